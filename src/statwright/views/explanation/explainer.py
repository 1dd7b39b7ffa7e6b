"""How a number came about: in plain words and in full, with each effect and any ruling."""

from collections import deque
from collections.abc import Iterator

from statwright.character.state import State
from statwright.language.values import show_value
from statwright.views.effects import AnyModifier, effect_lines
from statwright.views.explanation.context import ExplainedValue
from statwright.views.explanation.formula_steps import FormulaStep, StepBuilder
from statwright.views.explanation.model import Explanation
from statwright.views.explanation.plain.builder import RUNNING_TOTAL, WorkingBuilder
from statwright.views.explanation.plain.lines import Line, write_line
from statwright.views.explanation.plain.running_total import ValueHistory, total_from_history
from statwright.views.explanation.plain.working import Term, Working
from statwright.views.explanation.topics import Topic, find_topic
from statwright.views.explanation.triggers import triggers_on

_MOST_STEPS = 40
_MOST_LINES = 12


def explain(state: State, name: str, past: ValueHistory | None = None) -> Explanation:
    """`name` is a value, an entry, a cell of a calculator's table, or an action or a check.

    With the character's `past`, a running total is added up from it.
    """
    topic = find_topic(state, name)
    steps, seen = _formula_steps(topic.subjects)
    keys = {key for on_sheet, key in seen if on_sheet}
    lines, named = _plain_lines(topic, past)
    stats = (state.program.definitions[key].stat for key in named)
    rulings = state.rules.rulings_on(*topic.sections, *keys)
    near = [each for each in topic.sections if state.rules.rulings_on(each)]

    def is_relevant(each: AnyModifier) -> bool:
        return each.key in keys or each.name == topic.entry

    return Explanation(
        key=topic.key,
        label=topic.label,
        about=topic.about,
        value=topic.value,
        text=show_value(topic.value) if topic.text is None else topic.text,
        lines=topic.field_lines + lines,
        named=list(filter(None, dict.fromkeys([topic.entry, *near, *named, *stats]))),
        steps=steps[: len(topic.subjects)] + topic.fields + steps[len(topic.subjects) :],
        effects=effect_lines(state, is_relevant),
        rulings=rulings,
        triggers=triggers_on(state, topic, keys),
        steps_left_out=len(seen) - len(steps),
    )


def _formula_steps(
    subjects: list[ExplainedValue],
) -> tuple[list[FormulaStep], set[tuple[bool, str]]]:
    """The first steps, breadth first, and the identity of every value that is read."""
    steps: list[FormulaStep] = []
    seen, pending = {each.identity for each in subjects}, deque(subjects)
    while pending:
        subject = pending.popleft()
        if len(steps) < _MOST_STEPS:
            step, reads = StepBuilder(subject.context).step(subject)
            steps.append(step)
        else:
            reads = subject.context.values_read_by(subject.node)
        for each in reads:
            if each.identity not in seen:
                seen.add(each.identity)
                pending.append(each)
    return steps, seen


def _plain_lines(topic: Topic, past: ValueHistory | None) -> tuple[list[Line], list[str]]:
    """The topic's own, then one for each value that they name. Also the keys of those values."""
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
