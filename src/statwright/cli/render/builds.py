"""Generated, optimized and converted characters, as lines for the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from statwright.analysis.build_request import assumed_defaults_note
from statwright.cli.render.text import (
    bold,
    dim,
    paragraphs,
    screen_width,
    table,
    width,
    wrap,
    wrap_all,
    yellow,
)
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import show_value
from statwright.phrases import plural
from statwright.service import analysis

if TYPE_CHECKING:
    from statwright.analysis.conversion import Converted, ScoreOrigin
    from statwright.analysis.optimize.optimum import Optimum

_MOST_LISTED = 20


def generated_lines(made: analysis.Generated) -> list[str]:
    what, seed = plural(made.count, "character"), dim(f"Seed {made.seed}.")
    if made.file:
        return wrap(" ".join([f"Wrote {what} to {made.file}.", *made.notices, seed]))
    shown = made.characters[:_MOST_LISTED]
    rows = _score_tables(
        [[each.name] for each in shown], [""], [e.scores for e in shown], made.labels
    )
    more = [dim(f"and {made.count - len(shown):,} more")] if made.count > len(shown) else []
    return paragraphs(rows + more, wrap(f"Saved {what} in the group @{made.group}. {seed}"))


def _score_tables(
    leads: Sequence[Sequence[str]],
    headings: Sequence[str],
    builds: Sequence[Mapping[str, Value]],
    labels: Mapping[str, str],
) -> list[str]:
    """A row for each build. Scores that do not fit the screen go on in a table below."""
    columns = [
        [label, *(show_value(each[key]) for each in builds)] for key, label in labels.items()
    ]
    margin = sum(max(map(width, cells)) + 2 for cells in zip(headings, *leads, strict=True))
    blocks: list[list[list[str]]] = [[]]
    used = margin
    for column in columns:
        needs = max(map(width, column)) + 2
        if blocks[-1] and used + needs > screen_width() + 2:
            blocks, used = [*blocks, []], margin
        blocks[-1].append(column)
        used += needs
    tables = []
    for block in blocks:
        top, *rows = (
            [*lead, *(column[row] for column in block)]
            for row, lead in enumerate([headings, *leads])
        )
        tables.append(table(rows, top, "<" + ">" * len(top)))
    return paragraphs(*tables)


def optimum_lines(optimum: "Optimum") -> list[str]:
    verdict = (
        f"Proved: no legal build by the method '{optimum.method}' does better."
        if optimum.proved
        else yellow(
            f"Not proved: the search of the method '{optimum.method}' reached its work limit."
            " Raise it with --effort."
        )
    )
    leads = [[str(n), _format_number(result)] for n, result in enumerate(optimum.results, start=1)]
    notes = []
    if filled := [label for key, label in optimum.labels.items() if key in optimum.filled]:
        notes.append(dim(f"Filled in with the points left over: {', '.join(filled)}."))
    budget = optimum.budgets[0]
    if budget and budget.total is not None and budget.spent < budget.total:
        notes.append(f"The best build leaves {show_value(budget.total - budget.spent)} unspent.")
    if optimum.saved:
        notes.append(f"Saved as {bold(optimum.saved)}.")
    return paragraphs(
        wrap(f"{optimum.goal} = {bold(_format_number(optimum.best))}")
        + wrap(f"{verdict} {assumed_defaults_note(optimum.held)}".strip()),
        _score_tables(leads, ["", "Goal"], optimum.builds, optimum.labels),
        wrap_all(notes),
    )


def _format_number(number: Number) -> str:
    """A fraction that has no short decimal gets a rounded one too."""
    text = show_value(number)
    return f"{text} ({float(number):.4g})" if "/" in text else text


def converted_lines(converted: "Converted", dry_run: bool) -> list[str]:
    source, target, name = converted.source, converted.target, bold(converted.character.name)
    rows = [
        [o.label, show_value(o.value), "; ".join(_conversion_notes(o))] for o in converted.origins
    ]
    scales = (
        f"The human average and peak are {source.average} and {source.peak} in {source.game},"
        f" and {target.average} and {target.peak} in {target.game}."
    )
    left = f"No counterpart: {', '.join(converted.left_behind)}." if converted.left_behind else ""
    return paragraphs(
        wrap(f"{name} is {converted.original} in {target.game}."),
        table(rows, ["", "", "From"], "<><", indent="  "),
        wrap_all([left, dim(scales), converted.caveat]),
        ["Nothing was saved."] if dry_run else [],
    )


def _conversion_notes(origin: "ScoreOrigin") -> Iterator[str]:
    if origin.scaled is not None:
        sources = " and ".join(f"{each.label} {show_value(each.score)}" for each in origin.sources)
        yield f"{sources} → {show_value(round(origin.scaled, 2))}"
    if origin.note:
        yield origin.note
