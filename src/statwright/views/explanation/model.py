"""An explanation, as the terminal, the browser and a program receive it."""

from msgspec import Struct

from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.rules import Ruling
from statwright.views.explanation.formula_steps import FormulaStep
from statwright.views.explanation.plain.lines import Line
from statwright.views.sheet_model import EffectLine


class TriggerLine(Struct):
    label: str
    text: str


class Explanation(Struct, kw_only=True):
    key: str
    label: str
    about: str
    value: Value
    # As the sheet prints it.
    text: str
    # In plain words: the value's own line, then those of the values that it names.
    lines: list[Line]
    # The keys of what those lines are about.
    named: list[str]
    # In full: the value's own step, then those of all the values that it reads, nearest first.
    steps: list[FormulaStep]
    effects: list[EffectLine]
    rulings: list[Ruling]
    # Those that can change it, or that it brings or sets off.
    triggers: list[TriggerLine] = []
    steps_left_out: int = 0

    def remarks(self, *, near: bool) -> tuple[list[EffectLine], list[Ruling]]:
        """The effects and rulings on what the plain lines name, or else all the others."""
        named = set(self.named)

        def is_near(effect: EffectLine) -> bool:
            return not named.isdisjoint([effect.name, *(change.key for change in effect.changes)])

        return (
            [each for each in self.effects if is_near(each) == near],
            [each for each in self.rulings if named.isdisjoint(each.affects) != near],
        )

    def __str__(self) -> str:
        """In plain words."""
        own = [line.text for line in self.lines[:1] if line.label == self.label]
        beneath = [f"{'  ' * len(own)}{each.label}: {each.text}" for each in self.lines[len(own) :]]
        return self._full_text(["", *own, *beneath] if self.lines else [], *self.remarks(near=True))

    def in_full(self) -> str:
        """Every formula as the ruleset has it, with every value that it reads."""
        lines = []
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
        return self._full_text(lines, self.effects, self.rulings)

    def _full_text(
        self, working: list[str], effects: list[EffectLine], rulings: list[Ruling]
    ) -> str:
        remarks = [f"Effect: {effect}" for effect in effects]
        remarks += [f"Trigger: {each.label}. {each.text}" for each in self.triggers]
        remarks += [f"Ruling: {ruling.text} {ruling.reason}".strip() for ruling in rulings]
        heading = [f"{self.label} = {self.text}", *filter(None, [self.about])]
        return "\n".join([*heading, *working, *[""] * bool(remarks), *remarks])
