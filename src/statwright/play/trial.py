"""Try an action on the actor's own double, which can tell of nobody else."""

from collections.abc import Mapping
from typing import Any

from statwright.character.dealer import Dealer
from statwright.character.state import State
from statwright.character.unhurt import fresh
from statwright.errors import StatwrightError
from statwright.play.moves import Move
from statwright.play.procedure import perform
from statwright.play.scene import Played, Scene, points

_ACTOR, _DOUBLE = 0, 1
# An amount that gets past any armor.
_PLENTY = 1000


def on_double(state: State, move: Move, typed: Mapping[str, Any]) -> Played:
    """An action with no target is the double's to take. A refusal raises."""
    scene = Scene({_ACTOR: state, _DOUBLE: fresh(state)})
    who, on = (_ACTOR, [_DOUBLE]) if move.action.target else (_DOUBLE, [])
    return perform(scene, who, move.action, {**move.typed, **typed}, Dealer(0), on)


def is_hostile(state: State, move: Move) -> bool:
    """Whether it is for foes: it hits or misses, takes points away or brings on a condition."""
    action, before = move.action, fresh(state)
    if action.hit or any(step.hit for step in action.steps):
        return True
    amounts = (each for each in action.params.values() if each.required and each.type.numeric)
    try:
        played = on_double(state, move, {each.key: each.max or _PLENTY for each in amounts})
    except StatwrightError:
        # As first aid is, for one who is unhurt.
        return False
    after = played.scene.states[_DOUBLE]
    gained = (after.values.get(k) and not before.values.get(k) for k in state.rules.conditions)
    return points(after) < points(before) or any(gained)
