"""Choose the lines of an explanation: the value's own, and one for each thing that it names."""

from collections import deque
from collections.abc import Iterator, Sequence

from statwright.views.context import Subject
from statwright.views.plain.lines import Line, write_line
from statwright.views.plain.reader import Reader
from statwright.views.plain.working import Term, Working, is_bare, within

_MOST_LINES = 12


def account(subjects: Sequence[Subject], beside: Sequence[Subject] = ()) -> list[Line]:
    """A line for each subject, then for whatever they name that is more than a given number."""
    lines: list[Line] = []
    asked = {each.identity for each in subjects}
    pending = deque({each.identity: each for each in [*subjects, *beside]}.values())
    seen = {each.identity for each in pending}
    while pending and len(lines) < max(_MOST_LINES, len(subjects)):
        subject = pending.popleft()
        working = Reader(subject).read(subject.node)
        origin = _origin(working)
        if not origin or subject.identity in asked:
            lines.append(write_line(subject, working, origin))
        for each in _named(working):
            if each.identity not in seen:
                seen.add(each.identity)
                pending.append(each)
    return lines


def _origin(working: Working) -> str:
    """Where a value came from, if it was not worked out from anything."""
    if not isinstance(working, Term) or working.because or working.note:
        return ""
    return "set by the rules" if is_bare(working) and not working.origin else working.origin


def _named(working: Working) -> Iterator[Subject]:
    """Where there is no arithmetic, the reasons are the working."""
    for shown in working.because if is_bare(working) else [working]:
        yield from (t.subject for t in within(shown) if isinstance(t, Term) and t.subject)
