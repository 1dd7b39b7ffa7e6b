"""The balance report, summed up for the terminal."""

from collections import defaultdict
from collections.abc import Iterator

from statwright.analysis.balance.model import (
    AttributeWorth,
    Balance,
    Changes,
    CheckTable,
    DuelChanges,
    DuelStudy,
    GameStudy,
    MethodStudy,
    Spread,
)
from statwright.cli.render.reports import group_pairs
from statwright.cli.render.text import bold, dim, heading, paragraphs, table, wrap, wrap_all
from statwright.documents.balance_report import amount, figure, percent
from statwright.phrases import abbreviate_names

_MOST_ROWS = 14
_MOST_GAINS = 6
_MOST_ITEMS = 8
_RANKS_SHOWN = 6
_SAMPLED = "*"


def balance_lines(report: Balance, file: str) -> list[str]:
    studies = report.studies
    title = wrap(bold(" against ".join(each.name for each in studies)))
    body = (
        _change_blocks(report.changes, studies[0]) if report.changes else _study_blocks(studies[0])
    )
    basis = (
        f"Figures{' outside duels' * bool(studies[0].duels)} are exact, but {_SAMPLED} marks those"
        f" sampled from {report.sample:,} characters."
    )
    return paragraphs(title, *body, wrap(dim(basis)) + wrap(f"The whole report is in {file}."))


def _study_blocks(study: GameStudy) -> Iterator[list[str]]:
    yield from map(_method_lines, study.methods)
    alike = group_pairs((tuple(_chance_table(c)), c) for c in study.checks if not c.note)
    for place, (chances, checks) in enumerate(alike.items()):
        names = wrap("; ".join(map(_check_name, checks)))
        yield ([] if place else heading("Chances")) + names + list(chances)
    rows = []
    for worth in study.worth:
        gains = sorted(worth.gains, key=lambda gain: not gain.chance)
        bought = [f"{gain.label} {amount(gain.average, gain.chance)}" for gain in gains]
        more = [f"{len(gains) - _MOST_GAINS} more"] if gains[_MOST_GAINS:] else []
        rows.append(
            [worth.label, ", ".join(bought[:_MOST_GAINS] + more) or dim(_no_gain_note(worth))]
        )
    yield heading("What one more point buys, on average") + table(rows)
    if study.duels:
        yield from _duel_blocks(study.duels)
    unused = [each.label for each in study.idle if not each.checks]
    lines = wrap(f"{', '.join(unused)}." if unused else "There are none.")
    if picked := [each.label for each in study.idle if each.checks]:
        lines += wrap(f"Used only when picked for a check: {', '.join(picked)}.")
    yield heading("Attributes that affect nothing") + lines


def _duel_blocks(duels: DuelStudy) -> Iterator[list[str]]:
    rounds = f"A duel with a twin lasts {figure(duels.mean_rounds)} rounds."
    yield heading("Worth in wins") + wrap_all(
        [f"Tested on {duels.tested_on}. {rounds}", duels.note]
    )
    for kind, alike in group_pairs((e.kind, e) for e in (*duels.attributes, *duels.items)).items():
        idle = [each.label for each in alike if each.verdict == "never"]
        rest = [each for each in alike if each.verdict != "never"]
        rows = [
            [
                each.label,
                percent(each.gain, signed=True),
                "always worth taking" * bool(each.verdict),
            ]
            for each in rest
        ]
        if len(rows) > _MOST_ITEMS:
            rows[_MOST_ITEMS - 3 : -2] = [[dim(f"{len(rows) - _MOST_ITEMS + 1} more")]]
        never = f"Never worth taking in this duel: {abbreviate_names(idle)}." * bool(idle)
        title = {
            "Attributes": "A point of each attribute",
            "Weapons": "Weapons, in place of theirs",
        }
        yield [bold(title.get(kind, kind)), *table(rows, align="<><"), *wrap_all([never])]
    if duels.untested:
        yield wrap(f"There were too many items to test {abbreviate_names(duels.untested)}.")
    margin = percent(duels.margin)
    yield wrap(dim(f"Each is from {duels.fights:,} duels, give or take {margin}."))


def _duel_change_lines(changes: DuelChanges, tested_on: str) -> list[str]:
    said = [f"Tested on {tested_on}."]
    if rounds := changes.mean_rounds:
        said.append(f"A duel between twins lasts {' → '.join(map(figure, rounds))} rounds.")
    if (wins := changes.variant_wins) is not None:
        said.append(f"Under the variant, one beats a twin who is not {percent(wins)} of the time.")
    rows = [
        [each.label, " → ".join(percent(n, signed=True) for n in (each.before, each.after))]
        for each in changes.worth
    ]
    return heading("Worth in wins") + wrap_all(said) + _merged_rows_table(rows, [], "<>")


def _no_gain_note(worth: AttributeWorth) -> str:
    return f"only used by {', '.join(worth.used_by)}" if worth.used_by else "nothing"


def _method_lines(method: MethodStudy) -> list[str]:
    rows = [[spread.label, *_spread_cells(spread)] for spread in method.spreads]
    lines = _merged_rows_table(rows, ["", "Mean", "Deviation", "90% in", "All in", ""], "<>>>>")
    return heading(f"Method: {method.label}") + wrap_all([method.note]) + lines


def _spread_cells(spread: Spread) -> tuple[str, ...]:
    basis = "" if spread.exact else _SAMPLED
    if spread.flag:
        return _format_mean(spread), "", "", "", basis
    ranges = ((spread.low, spread.high), (spread.lowest, spread.highest))
    spans = (f"{figure(low)} to {figure(high)}" for low, high in ranges)
    return _format_mean(spread), figure(spread.deviation), *spans, basis


def _format_mean(spread: Spread | None) -> str:
    return amount(spread.mean, spread.flag, signed=False) if spread else "none"


def _merged_rows_table(rows: list[list[str]], headings: list[str], align: str) -> list[str]:
    """A short table, in which rows with the same figures are one."""
    alike = group_pairs((tuple(figures), label) for label, *figures in rows)
    merged = [[abbreviate_names(labels), *figures] for figures, labels in alike.items()]
    more = [dim(f"and {len(merged) - _MOST_ROWS} more")] if merged[_MOST_ROWS:] else []
    return table(merged[:_MOST_ROWS], headings, align) + more if rows else []


def _check_name(check: CheckTable) -> str:
    about = abbreviate_names(check.picks or check.attributes)
    return f"{bold(check.label)} ({about})" if about else bold(check.label)


def _chance_table(check: CheckTable) -> list[str]:
    last = len(check.ranks) - 1
    shown = sorted({round(n * last / (_RANKS_SHOWN - 1)) for n in range(_RANKS_SHOWN)})
    ranks = ["Anyone" if check.ranks[n] is None else f"Score {check.ranks[n]}" for n in shown]
    rows = [
        [
            (word or "Chance") if difficulty is None else f"{word} {figure(difficulty)}".strip(),
            *("-" if (chance := row[n]) is None else percent(chance) for n in shown),
        ]
        for difficulty, word, row in zip(
            check.difficulties, check.words, check.chances, strict=True
        )
    ]
    return table(rows, [check.parameter.capitalize(), *ranks], "<" + ">" * len(shown))


def _change_blocks(changes: Changes, before: GameStudy) -> Iterator[list[str]]:
    if not (changes.notes or changes.spreads or changes.checks or changes.gains or changes.duels):
        yield ["Nothing that the report measures changes."]
    yield wrap_all(changes.notes)
    if changes.duels and before.duels:
        yield _duel_change_lines(changes.duels, before.duels.tested_on)
    by_method = defaultdict(list)
    for change in changes.spreads:
        both = (change.before, change.after)
        means = " → ".join(map(_format_mean, both))
        deviations = " → ".join(figure(each.deviation) for each in both if each and not each.flag)
        basis = "" if change.exact else _SAMPLED
        by_method[change.method].append([change.label, means, deviations, basis])
    for method, rows in by_method.items():
        yield heading(f"Method: {method}") + _merged_rows_table(
            rows, ["", "Mean", "Deviation", ""], "<>>"
        )
    if rows := [
        [_check_name(each.table), f"by up to {percent(each.largest, signed=True)}"]
        if each.table and each.largest
        else [each.label, each.status]
        for each in changes.checks
    ]:
        yield heading("Chances") + _merged_rows_table(rows, [], "")
    if rows := [
        [f"{g.attribute}: {g.label}", " → ".join(amount(n, g.chance) for n in (g.before, g.after))]
        for g in changes.gains
    ]:
        yield heading("What one more point buys, on average") + _merged_rows_table(rows, [], "<>")
