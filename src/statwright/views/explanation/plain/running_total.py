"""The working of a running total, which is its history: `8 (Grant) − 3 (Damage) = 5`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.views.explanation.plain.working import Term, Working, make_sum


class ValueChange(NamedTuple):
    """One change to a stored number. None is its default."""

    cause: str
    old: Any
    new: Any
    # The inputs that have moved since, as they were just before it.
    earlier: Callable[[], dict[str, Any]]


# The last few changes to the stored field at a path, newest first.
ValueHistory: TypeAlias = Callable[[tuple[str, ...]], Sequence[ValueChange]]


def total_from_history(state: State, key: str, past: ValueHistory) -> Working | None:
    """The sum of its changes since it was last 0, or None if there are none."""
    owner, _, part = key.partition(".")
    tracked = owner in state.trackers
    path = ("trackers", owner, part or "value") if tracked else ("inputs", key)
    default = 0 if tracked else state.rules.inputs[key].default
    total, terms = state.frame.stored[key], []
    for cause, old, new, earlier in past(path) if total else ():
        before = default if old is None else old
        if before is None:
            before = _value_before_set(state, earlier(), key, total)
        if total != (default if new is None else new) or type(before) is not int:
            break
        terms.append(Term(value=total - before, note=(cause,) if cause else (), amount=True))
        if not (total := before):
            break
    if not terms:
        return None
    return make_sum(("+", term) for term in [Term(value=total, note=("before",)), *reversed(terms)])


def _value_before_set(state: State, earlier: dict[str, Any], key: str, first: int) -> Any:
    """What an optional input counted as while unset, found from a value that adjusts it."""
    inputs = {k: v for k, v in (state.record.inputs | earlier).items() if v is not None}
    adjusted = (d for d in state.rules.definitions.values() if d.adjusts and d.adjusts[0] == key)
    # The rules may have changed since, so that the character as they were cannot be worked out.
    with suppress(StatwrightError, KeyError):
        for each in adjusted:
            assert each.adjusts
            unset, given = (state.replace(inputs=inputs | more) for more in ({}, {key: first}))
            return first - (given.values[each.key] - unset.values[each.key]) * each.adjusts[1]
    return None
