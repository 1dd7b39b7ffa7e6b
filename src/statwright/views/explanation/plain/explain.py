"""Choose the lines of an explanation: the value's own, and one for each thing that it names."""

from collections import deque
from collections.abc import Iterator

from statwright.views.explanation.context import ExplainedValue
from statwright.views.explanation.plain.builder import RUNNING_TOTAL, WorkingBuilder
from statwright.views.explanation.plain.lines import Line, write_line
from statwright.views.explanation.plain.running_total import ValueHistory, total_from_history
from statwright.views.explanation.plain.working import Term, Working
from statwright.views.explanation.topics import Topic

_MOST_LINES = 12


def explain_plainly(topic: Topic, past: ValueHistory | None) -> tuple[list[Line], list[str]]:
    """The lines, and the keys of the values on the sheet that they name."""
    lines: list[Line] = []
    asked = {each.identity for each in topic.subjects}
    pending = deque({each.identity: each for each in topic.subjects + topic.shown_with}.values())
    seen = {each.identity: each for each in pending}
    while pending and len(lines) < max(_MOST_LINES, len(topic.subjects)):
        subject = pending.popleft()
        working = WorkingBuilder(subject).read(subject.node)
        if subject.is_effect and working.is_constant:
            continue
        lines += _lines_for(subject, working, past, asked=subject.identity in asked)
        for each in _values_named(working):
            if each.identity not in seen:
                seen[each.identity] = each
                pending.append(each)
    return lines, sorted(s.key for s in seen.values() if s.on_sheet and not s.is_effect)


def _lines_for(
    subject: ExplainedValue, working: Working, past: ValueHistory | None, *, asked: bool
) -> Iterator[Line]:
    origin, history = _origin_text(working), None
    if past and (subject.is_running_total or (asked and subject.is_set_by_actions)):
        history = total_from_history(subject.context.state, subject.key, past)
    elif origin and subject.is_set_by_actions and not past:
        origin += " or gained in play"
    if not origin or (asked and not history):
        yield write_line(subject, working, origin)
    if history:
        total = subject._replace(label=RUNNING_TOTAL, value=history.value)
        yield write_line(subject if origin else total, history)


def _origin_text(working: Working) -> str:
    """Where a value came from, if it was not worked out from anything."""
    if not isinstance(working, Term) or working.because or working.note:
        return ""
    if working.origin or not working.is_constant:
        return working.origin
    return "as nothing has brought it on" if working.value is False else "set by the rules"


def _values_named(working: Working) -> Iterator[ExplainedValue]:
    """The values that its arithmetic names or, if it is a constant, that its reasons name."""
    for shown in working.because if working.is_constant else [working]:
        yield from (t.subject for t in shown.walk() if isinstance(t, Term) and t.subject)
