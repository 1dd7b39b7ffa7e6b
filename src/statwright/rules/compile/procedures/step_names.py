"""Check what steps name in plain words, which would otherwise go wrong only in play."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from statwright.errors import InputError, UnknownNameError
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.effects import ready_key
from statwright.rules.load.mistakes import Report
from statwright.rules.load.spec import (
    ActionSpec,
    EffectSpec,
    FightSpec,
    RulesetSpec,
    Source,
    StepSpec,
)
from statwright.rules.model.names import Names


class StepNames(Struct, frozen=True):
    spec: RulesetSpec
    names: Names
    definitions: Mapping[str, Definition]

    def check_game(self, report: Report) -> None:
        """Every action but those of items, which are read when they are wanted."""
        timed: list[EffectSpec | FightSpec] = [*self.spec.effects.values()]
        timed += filter(None, [self.spec.fight])
        hooks = [hook for each in timed for hook in (each.start_turn, each.end_turn) if hook]
        self.check([*self.spec.actions.values(), *hooks], report)

    def check(self, actions: Iterable[ActionSpec], report: Report) -> None:
        for step in (step for action in actions for step in action.steps.values()):
            if step.effect and _is_plain(step.effect) and not step.changes:
                with report.at(step.effect.at):
                    self._effect(step, step.effect.text)
            for field, amount in step.with_.items() if step.use else ():
                with report.at(amount.at):
                    self._used(field)

    def _effect(self, step: StepSpec, name: str) -> None:
        effects = self.spec.effects
        if key := ready_key(effects, name):
            if "value" in step.with_ and effects[key].value is None:
                raise InputError(f"The effect '{key}' has no value. Give it one, as in value = 1.")
            return
        condition = self.definitions.get(self.names.find(name) or "")
        if not (condition and condition.role == "condition"):
            known = [*effects, *(key for key, each in self.definitions.items() if each.switchable)]
            unknown = UnknownNameError.among("effect or condition", name, known)
            raise UnknownNameError(f"{unknown} A new one needs 'changes', or a place in [effects].")
        if not condition.switchable:
            raise InputError(f"'{name}' lasts until an action ends it. Write set.{name} = true.")

    def _used(self, field: str) -> None:
        fields = (each.fields.get(field) for each in self.names.lists.values())
        if any(each and not each.type.numeric for each in fields):
            raise InputError(f"Only a number can be used up, and '{field}' is not one.")


def _is_plain(name: Source) -> bool:
    return "{" not in name.text
