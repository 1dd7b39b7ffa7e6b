"""Add and remove effects."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.moved_trackers import resolve_tracker_name
from statwright.character.parameters import read_stored_action
from statwright.character.record import Effect, EffectChanges, Link, Until, check_count
from statwright.character.state import State
from statwright.errors import InputError, StatwrightError, UnknownNameError, blame_field
from statwright.language import types
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Dice, walk
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.effects import (
    NO_CHECK_ADDS,
    change_target,
    find_effect_key,
    require_place_for_dice,
    takes_dice,
)
from statwright.rules.model.fight import ReadyEffect
from statwright.rules.model.inputs import Input, find_key, read_name, read_number, read_text
from statwright.rules.model.program import CHECKS
from statwright.rules.rules import Rules

_ROUNDS = Input(key="rounds", label="Rounds", min=1)
_VALUE = Input(key="value", label="Value", min=1)
_ON = Input(key="", label="A condition", type=types.FLAG)


class EffectSettings(NamedTuple):
    """Everything about an effect but its name and changes, as it was typed."""

    rounds: Any = None
    lasting: bool | None = False
    value: Any = None
    type: str = ""
    each_turn: str = ""
    until: Until | None = None
    place: int = 0
    hangs_on: Link | None = None
    # Whether a step of the rules puts it on, which is not held to its `max`.
    by_rule: bool = False


def apply_effect(
    state: State, name: str, typed: Mapping[str, Any], settings: EffectSettings
) -> tuple[State, list[str]]:
    """The state with the effect, and a sentence for each part of it that they are immune to.

    With no changes given, the name may be a ready-made effect's, or a condition's.
    """
    effect = new_effect(state, name, typed, settings)
    others = [each for each in state.record.effects if fold(each.name) != fold(effect.name)]
    ready, known = state.rules.effects.get(effect.source), state.rules.definitions
    if ready and ready.max and not settings.by_rule:
        structs.replace(_VALUE, label=effect.name, max=ready.max).read(effect.value)
    whole = structs.replace(effect, changes=ready.changes) if ready else effect
    if ready and (spent := state.record.spent):
        # An effect that is put on afresh has all of its charges.
        own = {each.key for each in ready.triggers}
        state = state.with_counts(spent={k: n for k, n in spent.items() if k not in own})
    return with_effects(state, [*others, effect]), [
        f"{known[key].label if key else effect.name} has no effect. {reason}"
        for key, reason in state.immunity_reasons(whole).items()
    ]


def new_effect(
    state: State, name: str, typed: Mapping[str, Any], settings: EffectSettings
) -> Effect:
    name = read_name(name, "An effect's name")
    rounds, lasting, value, source = settings.rounds, settings.lasting, settings.value, ""
    ready = None if typed else find_ready_made(state.rules, name)
    # Some ready-made effects only act each turn. Given another action, such a name is the player's
    # own effect.
    if ready and (ready.changes or not settings.each_turn):
        name, source, lasting = ready.label, ready.key, lasting or ready.lasting
        rounds = ready.rounds if rounds is None and not settings.until else rounds
        if value is not None and ready.value is None:
            raise InputError(f"{name} has no value.", key="value")
        if value is None and ready.value is not None:
            had = find_effect(state, ready.key) if ready.stacks else None
            value = ready.value + ((had.value or 0) if had and had.source == source else 0)
    elif not typed and (key := state.rules.names.find(name)) in state.rules.conditions:
        condition = state.rules.definitions[key or ""]
        name, typed = (
            (condition.label, {condition.key: True}) if condition.switchable else (name, {})
        )
    if rounds is not None and settings.until:
        raise InputError("An effect lasts for some rounds or until a turn, not both.", key="rounds")
    with blame_field("each_turn"):
        text = settings.each_turn
        each_turn = read_stored_action(state, text, complete=True) if text else None
    return Effect(
        name,
        read_changes(state, typed, valued=value is not None),
        rounds=_read_optional(_ROUNDS, rounds),
        lasting=bool(lasting),
        source=source,
        type=settings.type and fold(read_name(settings.type, "An effect's type")),
        value=_read_optional(_VALUE, value),
        each_turn=each_turn,
        place=settings.place if rounds else 0,
        until=settings.until,
        hangs_on=settings.hangs_on,
    )


def _read_optional(wanted: Input, typed: Any) -> Any:
    return None if typed is None else wanted.read(typed)


def without_effect(state: State, name: str) -> State:
    effects = state.record.effects
    if (effect := find_effect(state, name)) is None:
        known = [each.name for each in effects]
        raise UnknownNameError.among(
            f"effect on {state.record.name}", name, known, who=state.record.name
        )
    return with_effects(state, [each for each in effects if each is not effect])


def without_penalties(state: State, keys: Set[str]) -> State:
    """Remove temporary effects' penalties to these values. An effect left empty ends."""
    lowering = {
        (each.name, each.key)
        for each in state.modifiers.contributions
        if each.key in keys and not each.lasting and state.amount_before_stacking(each) < 0
    }
    kept = []
    for stored, whole in zip(state.record.effects, state.effects, strict=True):
        rest = {k: each for k, each in whole.changes.items() if (whole.name, k) not in lowering}
        if rest == whole.changes:
            kept.append(stored)
        elif rest:
            # It is no longer the ready-made effect, whose changes would come back.
            kept.append(structs.replace(whole, changes=rest, source=""))
    return with_effects(state, kept) if lowering else state


def find_effect(state: State, name: str) -> Effect | None:
    effects = {fold(each.name): each for each in state.record.effects}
    if found := effects.get(fold(name)) or effects.get(fold(name.replace("_", " "))):
        return found
    return next((each for each in effects.values() if each.source == fold(name)), None)


def find_ready_made(rules: Rules, name: str) -> ReadyEffect | None:
    key = find_effect_key(rules.spec.effects, name)
    return rules.effects[key] if key else None


def read_changes(state: State, typed: Mapping[str, Any], *, valued: bool = False) -> EffectChanges:
    """Each target under its key, with a whole number or a formula that has been type-checked."""
    changes: EffectChanges = {}
    names, definitions = state.program.names, state.program.definitions
    for given, amount in typed.items():
        name = _check_or_value_key(state, resolve_tracker_name(state.record, given), amount)
        tagged = [] if names.find(name) else names.tagged(name) or []
        for member in [key for key in tagged if key in state.values] or [name]:
            with blame_field(given):
                label = state.definition(member).label if names.find(member) else f"'{member}'"
                key, wanted = change_target(member, definitions, names)
                if key in changes:
                    raise InputError(f"{label} is given twice.")
                changes[key] = _read_amount(state, key, label, amount, wanted, valued)
    return dict(sorted(changes.items()))


def _check_or_value_key(state: State, name: str, amount: Any) -> str:
    """A name that is both a value's and a check's means the check for dice."""
    check = find_key(name, state.rules.checks)
    if check and isinstance(amount, str) and read_number(amount) is None:
        with suppress(StatwrightError):
            if any(type(node) is Dice for node in walk(parse(amount))):
                return CHECKS + check
    return name


def _read_amount(
    state: State, key: str, label: str, amount: Any, wanted: Type, valued: bool
) -> int | str:
    if wanted == types.FLAG:
        if not _ON.read(amount):
            raise InputError(f"An effect can switch {label} on, but not off.")
        return 1
    number = read_number(amount)
    if isinstance(number, int):
        return number
    if number is not None and wanted.kind == "whole":
        raise InputError(f"An effect on {label} must be a whole number, not {amount}.")
    text = read_text(amount if number is None else number, label)
    rolled = state.program.amount(key, text, valued=valued).random
    if rolled and not takes_dice(key, state.rules.checks):
        raise InputError(NO_CHECK_ADDS.format(label))
    if rolled:
        require_place_for_dice(key, state.rules.checks)
    return text


def with_effects(state: State, effects: Iterable[Effect]) -> State:
    ordered = tuple(sorted(effects, key=lambda effect: fold(effect.name)))
    check_count(len(ordered), "effects")
    return state.replace(effects=ordered).with_consequences()
