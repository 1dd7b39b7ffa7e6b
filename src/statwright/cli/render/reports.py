"""What a change did, as lines for the terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from statwright.cli.output import emit
from statwright.cli.render.text import bold, dim, pad, width, wrap, wrap_all
from statwright.phrases import abbreviate_names
from statwright.play.checks.result import CheckResult
from statwright.service.outcome import Outcome
from statwright.views.report import Report

if TYPE_CHECKING:
    from statwright.views.fight import OpenReaction

_K = TypeVar("_K")
_V = TypeVar("_V")
_WIDEST_MARGIN = 20


def emit_outcome(outcome: Outcome) -> None:
    emit(outcome, lambda: _outcome_lines(outcome))


def _outcome_lines(outcome: Outcome) -> list[str]:
    lines = wrap_all((f"Rolled {roll}" for roll in outcome.amounts), rest="  ")
    lines += report_lines(outcome.reports)
    if outcome.passed_over:
        lines += wrap(dim(f"Passed over: {abbreviate_names(outcome.passed_over)}."))
    return lines


def report_lines(reports: Iterable[Report]) -> list[str]:
    """Each name, and beside it what happened. Characters with the same lines share them."""
    alike = group_pairs((_report_sentences(report), report.name) for report in reports)
    return lines_by_name((abbreviate_names(names), list(lines)) for lines, names in alike.items())


def _report_sentences(report: Report) -> tuple[str, ...]:
    offers = [*(line for result in report.checks for line in result.offer), *report.offer]
    return *report.shown(), *map(dim, offers)


def reaction_lines(reactions: "Iterable[OpenReaction]") -> list[str]:
    """Each reaction that is on offer, with what it would answer."""
    alike = group_pairs(((each.name, each.step, each.to), each.label) for each in reactions)
    return lines_by_name(
        (name, [f"Can react with: {', '.join(labels)}. {dim(to)}"])
        for (name, _, to), labels in alike.items()
    )


def check_lines(results: Iterable[CheckResult]) -> list[str]:
    """An opponent's roll comes first, since it sets the target."""
    rolls = (each for result in results for each in (result.opponent, result) if each)
    return lines_by_name(
        (r.character, [str(r), *r.consequences, *map(dim, r.offer)]) for r in rolls
    )


def lines_by_name(named: Iterable[tuple[str, list[str]]]) -> list[str]:
    """Sentences beside the names that they are about. A long name gets a line of its own."""
    blocks = list(named)
    margin = max((width(n) for n, _ in blocks if width(n) <= _WIDEST_MARGIN), default=2) + 2
    lines = []
    for name, sentences in blocks:
        lead = bold(name)
        if width(name) > _WIDEST_MARGIN:
            lines += wrap(lead)
            lead = ""
        for sentence in sentences:
            lines += wrap(sentence, first=pad(lead, margin), rest=" " * (margin + 2))
            lead = ""
    return lines


def group_pairs(pairs: Iterable[tuple[_K, _V]]) -> dict[_K, list[_V]]:
    """The values for each key, in the order given."""
    groups: dict[_K, list[_V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
