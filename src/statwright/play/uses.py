"""Count the charges of moves and triggers, and the parts of a turn.

Charges bind everyone. The parts of a turn are only counted: nothing is refused for them.
"""

from collections import Counter

from statwright.character.entry_arguments import EntryArgument, usable_entries
from statwright.character.state import State
from statwright.errors import RefusedError
from statwright.language.scalar.compiler import Params
from statwright.rules.model.procedures import Action
from statwright.rules.model.triggers import key_with_entry


def entry_used(action: Action, params: Params) -> EntryArgument | None:
    return params.get(action.tool.key) if action.tool else None


def as_taken(state: State, action: Action, params: Params) -> Action:
    """The action with the charges and the parts of a turn that its entry gives it."""
    if not action.tool:
        return action
    entry = entry_used(action, params)
    return action.for_entry(entry.fields if entry else {}, state.rules.fight.parts)


def charges_key(action: Action, params: Params) -> str:
    entry = entry_used(action, params)
    return key_with_entry(action.counted_as, entry.name if entry else "")


def charges_left(state: State, action: Action, params: Params) -> int:
    """Of an action that has charges. `params` has its entry, if it is taken with one."""
    assert action.charges
    most: int = action.charges(state.frame, params)
    return max(0, most - state.record.spent.get(charges_key(action, params), 0))


def with_charge_spent(state: State, action: Action, params: Params) -> State:
    if charges_left(state, action, params) < 1:
        name = entry.name if (entry := entry_used(action, params)) else action.label
        raise RefusedError(f"{name} has no uses left.", who=state.record.name)
    key, spent = charges_key(action, params), state.record.spent
    return state.with_counts(spent=spent | {key: spent.get(key, 0) + 1})


def recharged(state: State, key: str) -> State:
    return state.with_counts(spent={k: n for k, n in state.record.spent.items() if k != key})


def parts_left(state: State) -> dict[str, int]:
    """How many of each part of their turn they still have."""
    parts, spent = state.rules.fight.parts, state.record.turn
    return {k: max(0, part.count(state.frame) - spent.get(k, 0)) for k, part in parts.items()}


def parts_taken(state: State, action: Action) -> Counter[str]:
    """A move that names no part takes all that are for the holder's own turn."""
    if action.takes is not None:
        return Counter(action.takes)
    parts = state.rules.fight.parts.items()
    return +Counter({key: part.count(state.frame) for key, part in parts if not part.off_turn})


def has_parts_for(state: State, action: Action, *, anew: bool = False) -> bool:
    """Whether what is left of their turn allows it. Unless `anew`, that may be as a repeat."""
    if action.takes == () or (state.record.turn.get(action.repeats_key) and not anew):
        return True
    left = parts_left(state)
    return all(left.get(key, 0) >= n for key, n in parts_taken(state, action).items())


def with_parts_spent(state: State, action: Action, params: Params) -> State:
    """A move that a turn allows several times takes its part once, and the repeats are free."""
    if not state.rules.fight.parts:
        return state
    turn, key = Counter(state.record.turn), action.repeats_key
    if turn[key]:
        turn[key] -= 1
    elif taken := parts_taken(state, action):
        turn.update(taken & Counter(parts_left(state)))
        turn[key] = max(0, _times_in_a_turn(state, action, params) - 1)
    return state.with_counts(turn={key: n for key, n in turn.items() if n})


def with_part_regained(state: State, part: str) -> State:
    turn = state.record.turn | {part: state.record.turn.get(part, 0) - 1}
    return state.with_counts(turn={key: n for key, n in turn.items() if n})


def _times_in_a_turn(state: State, action: Action, params: Params) -> int:
    routine, tool = action.routine, action.tool
    times: int = action.per_turn(state.frame, params) if action.per_turn else 1
    if routine and tool and routine(state.frame, params) > 0:
        each = (routine(state.frame, {tool.key: e}) for e in usable_entries(state, tool))
        return max(times, sum(each))
    return times
