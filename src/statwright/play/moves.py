"""What a character can do now: its actions, and the ways in which it can act on another."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from statwright.character.entry_arguments import EntryArgument, usable_entries
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.scalar.compiler import Formula, Params
from statwright.play.uses import charges_left
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import ATTACK, QUANTITY


class Move(NamedTuple):
    """An action, with the entry that it is taken with if it takes one."""

    action: Action
    entry_used: EntryArgument | None = None
    # Set where the entry alone does not say which action is meant.
    name: str = ""

    @property
    def label(self) -> str:
        tool = self.action.tool
        if self.entry_used:
            return self.name or self.entry_used.name
        return (tool and tool.otherwise) or self.action.label

    @property
    def typed(self) -> dict[str, Any]:
        """What to give the action, to take it this way."""
        return {key: entry.name for key, entry in self.params.items()}

    @property
    def params(self) -> Params:
        tool = self.action.tool
        return {tool.key: self.entry_used} if tool and self.entry_used else {}

    def per_turn(self, state: State) -> int:
        """How many times one turn allows it."""
        return _evaluate_count(self.action.per_turn, state, self.params, 1)

    def in_routine(self, state: State) -> int:
        """How many times it comes in a turn that is spent on a set of different attacks."""
        return _evaluate_count(self.action.routine, state, self.params, 0)


def available_actions(state: State) -> list[Action]:
    """The actions that are not sure to be refused, the quick ones first."""
    able = [
        action
        for action in state.rules.actions.values()
        if any(may_be_taken(state, move) for move in _moves_of(state, action))
    ]
    return sorted(able, key=lambda action: not action.quick)


def targeted_moves(state: State) -> list[Move]:
    """Each way to act on another character that is not sure to be refused, attacks first."""
    return [each for each in every_move(state) if each.action.target and may_be_taken(state, each)]


def untargeted_entry_moves(state: State) -> list[Move]:
    """What their entries let them do to no one else, that is not sure to be refused."""
    moves = (each for each in every_move(state) if each.entry_used and not each.action.target)
    return [each for each in moves if may_be_taken(state, each)]


def find_move(state: State, name: str) -> Move | None:
    """By an action's key, or else by the name of an entry that it is for, or by its label."""
    if key := find_key(name, state.rules.actions):
        return Move(state.rules.actions[key])
    if move := find_entry_move(state, name):
        return move
    moves = chain(map(Move, state.rules.actions.values()), every_move(state))
    return next((each for each in moves if entry_key(each.action.label) == entry_key(name)), None)


def find_entry_move(state: State, name: str) -> Move | None:
    """The action that an entry of theirs is for, as when a spell is named by itself."""
    wanted = entry_key(name)
    by_entry = None
    for move in every_move(state, wanted):
        if move.action.tool and entry_key(move.label) == wanted:
            return move
        if not by_entry and move.entry_used and entry_key(move.entry_used.name) == wanted:
            by_entry = move
    with_tools = (each for each in every_move(state) if each.action.tool)
    return by_entry or next((m for m in with_tools if entry_key(m.action.key) == wanted), None)


def entry_action_names(state: State) -> list[str]:
    """The names by which the actions that their entries bring are taken."""
    return [each.label for each in every_move(state) if each.action.is_of_an_item]


def every_move(state: State, label: str | None = None, *, charged: bool = False) -> Iterator[Move]:
    """The game's attack, then the actions that entries bring, then the game's other actions.

    An entry is passed over, and its actions left uncompiled, if they could not have this `label`
    or, with `charged`, if none of them has charges.
    """
    actions = state.rules.actions
    if ATTACK in actions:
        yield from _moves_of(state, actions[ATTACK])
    for entry, owner, fields in state.entries():
        if entry.source not in owner.catalogue:
            continue
        if label is not None and not label.startswith(entry_key(entry.name)):
            continue
        if charged and not owner.catalogue[entry.source].has_charges(fields):
            continue
        own = owner.catalogue.actions(entry.source)
        for action in own.values():
            several = len(own) > 1 or _is_weapon(state, fields)
            name = f"{entry.name} {action.label.lower()}" if several else ""
            used = EntryArgument(owner.key, entry.name, fields, state.frame)
            yield Move(action.for_entry(fields, state.rules.fight.parts), used, name)
    for key, action in actions.items():
        if key != ATTACK:
            yield from _moves_of(state, action)


def _is_weapon(state: State, fields: Params) -> bool:
    attack = state.rules.actions.get(ATTACK)
    return bool(
        attack
        and attack.tool
        and any(each.fields is fields for each in usable_entries(state, attack.tool))
    )


def _moves_of(state: State, action: Action) -> Iterator[Move]:
    parts = state.rules.fight.parts
    for used in usable_entries(state, action.tool) if action.tool else ():
        yield Move(action.for_entry(used.fields, parts), used)
    if not action.tool or action.tool.optional:
        yield Move(action.for_entry({}, parts))


def may_be_taken(state: State, move: Move) -> bool:
    """Only what needs no dice and nothing typed can rule an action out."""
    is_used_up = move.entry_used and not move.entry_used.fields.get(QUANTITY, 1)
    return not (is_used_up or refusal_reason(state, move))


def refusal_reason(state: State, move: Move) -> str:
    """Why its requirements are sure to refuse it, or nothing."""
    action, params = move.action, dict(move.params)
    known = {action.tool.key} if action.tool else set()
    # A trigger's may depend on the value of its effect, and have been counted already.
    if (
        action.charges
        and action.charges.locals_read <= known
        and not charges_left(state, action, params)
    ):
        return f"{move.label} has no uses left."

    def value(formula: Formula) -> Any:
        if formula.locals_read <= known and not needs_dice(formula):
            with suppress(StatwrightError):
                return formula(state.frame, params)
        return None

    for name, formula in action.lets:
        if (found := value(formula)) is not None:
            params[name] = found
            known.add(name)
    failed = (each for each in action.requirements if value(each.that) is False)
    return " ".join(value(each.message) or f"{move.label} is not allowed." for each in failed)


def needs_dice(formula: Formula) -> bool:
    """Whether it rolls, or makes or asks about a check."""
    return bool(formula.random or formula.asks)


def _evaluate_count(formula: Formula | None, state: State, params: Params, usual: int) -> int:
    return max(0, formula(state.frame, params)) if formula else usual
