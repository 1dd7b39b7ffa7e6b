"""The moves and triggers of a character that have charges, and how many are left."""

from collections.abc import Iterator

from msgspec import Struct

from statwright.character.state import State
from statwright.language.scalar.compiler import Params
from statwright.play.moves import every_move
from statwright.play.trigger_run import own_params
from statwright.play.uses import charges_key, charges_left
from statwright.rules.model.procedures import Action


class Charges(Struct):
    # What they are counted under.
    key: str
    label: str
    left: int
    most: int
    # Whether they simply come back with each turn, so that their count is no news.
    each_turn: bool


def charges_of(state: State) -> list[Charges]:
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
            found[key] = Charges(key, label, left, most, key in every_turn)
    return list(found.values())


def _limited(state: State) -> Iterator[tuple[str, Action, Params]]:
    for move in every_move(state):
        if move.action.charges:
            yield move.label, move.action, move.params
    for held in state.triggers.held:
        if held.trigger.action.charges and (own := own_params(state, held)) is not None:
            yield held.label, held.trigger.action, own
