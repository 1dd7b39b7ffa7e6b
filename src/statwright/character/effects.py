"""Add and remove effects."""

from collections.abc import Iterable, Mapping
from typing import Any

from statwright import limits
from statwright.character.record import Changes, Effect
from statwright.character.state import State
from statwright.errors import InputError, LimitError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.model.inputs import Input, find_key, read_name, read_number, read_text, title
from statwright.rules.model.program import effect_type

_ROUNDS = Input(key="rounds", label="Rounds", min=1)


def with_effect(
    state: State, name: str, typed: Mapping[str, Any], rounds: Any, lasting: bool | None
) -> State:
    """With no changes given, the name may be one of the game's ready-made effects."""
    name = read_name(name, "An effect's name")
    ready = state.rules.spec.effects
    if not typed and (key := find_key(name, ready) or _by_label(name, state)):
        name = ready[key].label or title(key)
        typed = {target: source.text for target, source in ready[key].changes.items()}
        rounds = ready[key].rounds if rounds is None else rounds
        lasting = lasting or ready[key].lasting
    duration: Any = None if rounds is None else _ROUNDS.read(rounds)
    effect = Effect(name, read_changes(state, typed), duration, bool(lasting))
    others = [each for each in state.record.effects if fold(each.name) != fold(name)]
    return _having(state, [*others, effect])


def without_effect(state: State, name: str) -> State:
    effects = state.record.effects
    if (effect := find_effect(state, name)) is None:
        known = [each.name for each in effects]
        raise UnknownNameError.among(
            f"effect on {state.record.name}", name, known, who=state.record.name
        )
    return _having(state, [each for each in effects if each is not effect])


def find_effect(state: State, name: str) -> Effect | None:
    effects = {fold(each.name): each for each in state.record.effects}
    return effects.get(fold(name)) or effects.get(fold(name.replace("_", " ")))


def read_changes(state: State, typed: Mapping[str, Any]) -> Changes:
    """Each target under its key, with a whole number or a formula that has been type-checked."""
    changes: Changes = {}
    for name, amount in typed.items():
        target = state.definition(name)
        if not target.takes_effects:
            why = "is kept by the rules" if target.type.numeric else "is not a number"
            raise InputError(f"{target.label} {why}, so it cannot take an effect.")
        if target.key in changes:
            raise InputError(f"{target.label} is given twice.")
        number = read_number(amount)
        if isinstance(number, int):
            changes[target.key] = number
            continue
        if number is not None and effect_type(target).kind == "whole":
            raise InputError(f"An effect on {target.label} must be a whole number, not {amount}.")
        changes[target.key] = text = read_text(amount if number is None else number, target.label)
        state.program.formula(text, effect_type(target), asks=False)
    return dict(sorted(changes.items()))


def check_count(count: int, what: str) -> None:
    if count > limits.CHARACTER_PARTS:
        raise LimitError(f"A character has at most {limits.CHARACTER_PARTS:,} {what}.")


def _by_label(name: str, state: State) -> str | None:
    ready = state.rules.spec.effects
    return next((key for key, each in ready.items() if fold(each.label) == fold(name)), None)


def _having(state: State, effects: Iterable[Effect]) -> State:
    ordered = tuple(sorted(effects, key=lambda effect: fold(effect.name)))
    check_count(len(ordered), "effects")
    return state.replace(effects=ordered).settled()
