"""Numbers as printed: a derived value that is given, and stored as its gap from the rules."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from statwright.character.record import number_from_stored
from statwright.character.state import State
from statwright.errors import InputError
from statwright.language import types
from statwright.language.syntax.tree import Number
from statwright.language.values import show_value, storable
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.inputs import Input
from statwright.rules.model.program import effect_type

# As in `printed.stealth=6`, for a value whose bare name sets one of its inputs.
PREFIX = "printed."
# A formula that has a floor may swallow the first part of a gap.
_MOST_TRIES = 12


class PrintedOffset(Struct, frozen=True):
    """Given in place of a printed number, by a file that holds the gap itself."""

    # None hands the number back to the rules.
    size: Number | None


def is_printable(definition: Definition) -> bool:
    """A gap goes where effects do, so a number that the rules keep to themselves has none."""
    return definition.takes_effects and not definition.is_settable


def printed_name(definition: Definition) -> str:
    """What to type to give this value as printed."""
    return PREFIX + definition.key if definition.is_typed else definition.key


def with_printed(state: State, key: str, typed: Any, given: Collection[str]) -> State:
    """The state in which this value is the number typed. No effect or wound is baked in."""
    kind = effect_type(state.rules.definitions[key])
    if isinstance(typed, PrintedOffset):
        if typed.size is None:
            return state.replace(
                printed={k: n for k, n in state.record.printed.items() if k != key}
            )
        size: Any = Input(key=key, label="The gap", type=kind).read(typed.size)
        return state.replace(printed=_with_gap(state.record.printed, key, size))
    definition, bare = state.definition(key), as_printed(state, given)
    wanted: Any = Input(key=key, label=definition.label, type=definition.type).read(typed)
    gaps = _with_gap(
        state.record.printed, key, number_from_stored(state.record.printed.get(key, 0))
    )
    for _ in range(_MOST_TRIES):
        if not (short := wanted - bare.values[key]):
            return state if gaps == state.record.printed else state.replace(printed=gaps)
        if short.denominator != 1 and kind == types.WHOLE:
            break
        gaps = _with_gap(gaps, key, number_from_stored(gaps.get(key, 0)) + short)
        bare = bare.replace(printed=gaps)
    nearest = show_value(bare.values[key])
    raise InputError(
        f"{definition.label} cannot be {show_value(wanted)}: the nearest that the rules allow is"
        f" {nearest}."
    )


def keep_printed_numbers(state: State, before: State) -> State:
    """With each printed number as it was `before`. Those that others read are measured first."""
    if not before.record.printed:
        return state
    printed = as_printed(before).values
    for key in state.rules.program.types:
        wanted = key in before.record.printed and key in printed and key in state.values
        if wanted and is_printable(state.rules.definitions[key]):
            # The rules may now have a floor above it, and then the old gap is the nearest.
            with suppress(InputError):
                state = with_printed(state, key, printed[key], ())
    return state


def _with_gap(gaps: Mapping[str, int | str], key: str, gap: Number) -> dict[str, int | str]:
    """Sorted, so that equal characters are stored alike. A gap of 0 still marks it as printed."""
    gap = storable(gap)
    stored = gap if isinstance(gap, int) else str(gap)
    return dict(sorted({**gaps, key: stored}.items()))


def as_printed(state: State, given: Collection[str] = ()) -> State:
    """The state that a printed number describes: with gear, but no effect or wound not `given`."""
    record, inputs = state.record, state.lasting_inputs(given)
    if record.effects or len(inputs) < len(record.inputs):
        return state.replace(inputs=inputs, effects=())
    return state
