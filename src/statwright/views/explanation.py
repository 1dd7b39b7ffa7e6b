"""How a number came about: the steps behind it, each effect and any ruling."""

from collections import deque

from msgspec import Struct

from statwright.character.entries import find_entry, list_label
from statwright.character.state import State
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.rules import Ruling
from statwright.views.derivation import Reading, Step
from statwright.views.sheet import effect_lines, switched_off
from statwright.views.sheet_model import EffectLine

_MOST_STEPS = 40


class Explanation(Struct, kw_only=True):
    key: str
    label: str
    about: str
    value: Value
    # The value's own step, then those of the values that it reads, nearest first.
    steps: list[Step]
    effects: list[EffectLine]
    rulings: list[Ruling]
    steps_left_out: int = 0

    def __str__(self) -> str:
        lines = [f"{self.label} = {show_value(self.value)}", *filter(None, [self.about])]
        for step in self.steps:
            if step.formula:
                forms = dict.fromkeys([step.formula, step.working, show_value(step.value)])
                line = " = ".join([step.key, *forms])
                lines += (
                    ["", line] if len(line) < 80 else ["", step.key, *(f"  = {f}" for f in forms)]
                )
                lines += [f"  because {reason}" for reason in step.because]
        if given := [step for step in self.steps if not step.formula]:
            lines += ["", "Stored: " + ", ".join(f"{s.key} {show_value(s.value)}" for s in given)]
        if self.steps_left_out:
            lines.append(f"…and {self.steps_left_out} more. Explain any of the above to go on.")
        lines += [f"Effect: {effect}" for effect in self.effects]
        lines += [f"Ruling: {ruling.text} {ruling.reason}".strip() for ruling in self.rulings]
        return "\n".join(lines)


def explain(state: State, name: str) -> Explanation:
    if not state.program.names.find(name) and find_entry(state, name):
        return _explain_entry(state, name)
    subject = state.definition(name)
    steps, seen = _steps(state, [subject.key])
    return Explanation(
        key=subject.key,
        label=subject.label,
        about=subject.about or subject.text,
        value=state.values[subject.key],
        steps=steps,
        effects=effect_lines(state, lambda each: each.key in seen),
        rulings=state.rules.rulings_on(*seen),
        steps_left_out=len(seen) - len(steps),
    )


def _steps(state: State, keys: list[str]) -> tuple[list[Step], set[str]]:
    steps: list[Step] = []
    seen, pending = set(keys), deque(keys)
    while pending:
        definition = state.program.definitions[pending.popleft()]
        reads = definition.reads
        if len(steps) < _MOST_STEPS:
            reading = Reading(state)
            steps.append(reading.step(definition))
            reads = reading.reads
        fresh = [key for key in dict.fromkeys(reads) if key not in seen and key in state.values]
        seen.update(fresh)
        pending.extend(fresh)
    return steps, seen


def _explain_entry(state: State, name: str) -> Explanation:
    entry = find_entry(state, name)
    assert entry
    own: list[Step] = []
    reads: list[str] = []
    about = ""
    for each, owner, fields in state.entries():
        if each is not entry:
            continue
        about = owner.about
        if entry.changes and not fields["active"]:
            about = f"Switched off. When active: {', '.join(switched_off(state, entry))}."
        formulas = {key: value.formula for key, value in owner.values.items()}
        for key, formula in (formulas | {"cost": owner.cost, "bonus": owner.bonus}).items():
            if formula:
                reading = Reading(state, fields)
                own.append(reading.worked(key, key, formula(state.frame, fields), formula.node))
                reads += reading.reads
        reads += [
            fields[key] for key, field in owner.fields.items() if field.picks and key in fields
        ]
        own += [Step(key=k, label=k, value=v) for k, v in fields.items() if k != "name" and v != ""]
    steps, seen = _steps(state, [key for key in dict.fromkeys(reads) if key in state.values])
    return Explanation(
        key=entry.name,
        label=entry.name,
        about=about,
        value=f"an entry in {list_label(state, entry)}",
        steps=own + steps,
        effects=effect_lines(state, lambda each: each.name == entry.name or each.key in seen),
        rulings=state.rules.rulings_on(f"lists.{entry.list}", *seen),
    )
