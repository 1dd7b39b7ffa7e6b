"""Choose the lines of an explanation: the value's own, and one for each thing that it names."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statwright.views.explanation.context import Subject
from statwright.views.explanation.plain.lines import Line, write_line
from statwright.views.explanation.plain.reader import RUNNING_TOTAL, Reader
from statwright.views.explanation.plain.tally import Past, tally
from statwright.views.explanation.plain.working import Term, Working, is_bare, within

_MOST_LINES = 12


class Account(NamedTuple):
    lines: list[Line]
    # The values on the sheet that the lines name.
    keys: list[str]


def account(subjects: Sequence[Subject], beside: Sequence[Subject], past: Past | None) -> Account:
    """A line for each subject, then for whatever they name that is more than a given number."""
    lines: list[Line] = []
    asked = {each.identity for each in subjects}
    pending = deque({each.identity: each for each in [*subjects, *beside]}.values())
    seen = {each.identity: each for each in pending}
    while pending and len(lines) < max(_MOST_LINES, len(subjects)):
        subject = pending.popleft()
        working = Reader(subject).read(subject.node)
        if subject.is_effect and is_bare(working):
            continue
        lines += _lines(subject, working, past, asked=subject.identity in asked)
        for each in _named(working):
            if each.identity not in seen:
                seen[each.identity] = each
                pending.append(each)
    return Account(lines, sorted(s.key for s in seen.values() if s.on_sheet and not s.is_effect))


def _lines(subject: Subject, working: Working, past: Past | None, *, asked: bool) -> Iterator[Line]:
    origin, history = _origin(working), None
    if past and (subject.is_running_total or (asked and subject.is_set_by_actions)):
        history = tally(subject.context.state, subject.key, past)
    elif origin and subject.is_set_by_actions and not past:
        origin += " or gained in play"
    if not origin or (asked and not history):
        yield write_line(subject, working, origin)
    if history:
        total = subject._replace(label=RUNNING_TOTAL, value=history.value)
        yield write_line(subject if origin else total, history)


def _origin(working: Working) -> str:
    """Where a value came from, if it was not worked out from anything."""
    if not isinstance(working, Term) or working.because or working.note:
        return ""
    if working.origin or not is_bare(working):
        return working.origin
    return "as nothing has brought it on" if working.value is False else "set by the rules"


def _named(working: Working) -> Iterator[Subject]:
    """Where there is no arithmetic, the reasons are the working."""
    for shown in working.because if is_bare(working) else [working]:
        yield from (t.subject for t in within(shown) if isinstance(t, Term) and t.subject)
