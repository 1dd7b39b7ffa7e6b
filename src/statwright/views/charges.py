"""What a character has left to spend: charges, the parts of their turn, and their reactions."""

from collections.abc import Iterator
from typing import Any

from statwright.character.state import State
from statwright.errors import InputError, UnknownNameError
from statwright.language.scalar.compiler import Params
from statwright.play.moves import every_move
from statwright.play.reactions import find_reactions, needed_params
from statwright.play.trigger_run import own_params
from statwright.play.uses import charges_key, charges_left, parts_left
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Action
from statwright.views.sheet_model import Reaction, Uses


def charges_of(state: State) -> list[Uses]:
    every_turn = {
        each.key
        for each in state.triggers.held
        if each.trigger.recharges and each.trigger.moment.name == "turn" and not each.trigger.when
    }
    found = {}
    for label, action, params in _limited(state):
        assert action.charges
        key, most = charges_key(action, params), action.charges(state.frame, params)
        if most > 0:
            left = charges_left(state, action, params)
            found[key] = Uses(key, label, left, most, key in every_turn)
    return list(found.values())


def with_charges_left(state: State, name: str | None, left: Any) -> State:
    """Those that are shown under that name, or else all, are set by hand. None is all of them."""
    if name is None:
        if left is not None:
            raise InputError("Name the move that has that many left.", key="move")
        return state.with_counts(spent={})
    known, spent = {each.key: each for each in charges_of(state)}, dict(state.record.spent)
    labels, who = {key: each.label for key, each in known.items()}, state.record.name
    if not (keys := find_reactions(str(name), labels)):
        what = f"move of {who} that has charges"
        raise UnknownNameError.among(what, str(name), labels.values(), who=who)
    for key in keys:
        wanted = Input(key="left", label="The charges left", min=0, max=known[key].most)
        kept: Any = known[key].most if left is None else wanted.read(left)
        spent[key] = known[key].most - kept
    return state.with_counts(spent={key: count for key, count in spent.items() if count})


def parts_of(state: State) -> list[Uses]:
    """Each part of a turn that they have, then each move of which they still have free repeats."""
    parts, left, turn = state.rules.fight.parts, parts_left(state), state.record.turn
    found = [
        Uses(k, each.label, left[k], each.count(state.frame), off_turn=each.off_turn)
        for k, each in parts.items()
    ]
    if turn.keys() - parts.keys():
        labels = {
            each.action.repeats_key: each.action.label for each in reversed([*every_move(state)])
        }
        found += [Uses(k, f"{labels[k]} again", n, n) for k, n in turn.items() if k in labels]
    return [each for each in found if each.most > 0 or each.left]


def reaction_lines(state: State) -> list[Reaction]:
    held = {each.key: each for each in state.triggers.held if each.trigger.reaction}
    return [
        Reaction(key, each.label, key in state.record.always, not needed_params(each))
        for key, each in held.items()
    ]


def _limited(state: State) -> Iterator[tuple[str, Action, Params]]:
    for move in every_move(state, charged=True):
        if move.action.charges:
            yield move.label, move.action, move.params
    for held in state.triggers.held:
        if held.trigger.action.charges and (own := own_params(state, held)) is not None:
            yield held.label, held.trigger.action, own
