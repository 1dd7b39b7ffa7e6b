"""How a number came about: in plain words and in full, with each effect and any ruling."""

from collections import deque

from statwright.character.state import State
from statwright.language.values import show_value
from statwright.views.effects import AnyModifier, effect_lines
from statwright.views.explanation.context import ExplainedValue
from statwright.views.explanation.formula_steps import FormulaStep, StepBuilder
from statwright.views.explanation.model import Explanation
from statwright.views.explanation.plain.explain import explain_plainly
from statwright.views.explanation.plain.running_total import ValueHistory
from statwright.views.explanation.topics import find_topic
from statwright.views.explanation.triggers import triggers_on

_MOST_STEPS = 40


def explain(state: State, name: str, past: ValueHistory | None = None) -> Explanation:
    """`name` is a value, an entry, a cell of a calculator's table, or an action or a check.

    With the character's `past`, a running total is added up from it.
    """
    topic = find_topic(state, name)
    steps, seen = _formula_steps(topic.subjects)
    keys = {key for on_sheet, key in seen if on_sheet}
    lines, named = explain_plainly(topic, past)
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
