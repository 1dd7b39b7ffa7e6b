"""Try an action on a copy of the actor, which reveals nothing about anyone else."""

from collections.abc import Mapping
from typing import Any

from msgspec import structs

from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.character.unhurt import fully_recovered
from statwright.errors import InputError, StatwrightError
from statwright.play.engine import perform
from statwright.play.moves import Move, needs_dice
from statwright.play.scene import Scene, points
from statwright.rules.model.reserved import SCENE

_ACTOR, _COPY = 0, 1
# An amount that gets past any armor.
_PLENTY = 1000


def _run_on_copy(state: State, copy: State, move: Move, typed: Mapping[str, Any]) -> State:
    """The copy's state afterwards. The copy takes an action that has no target."""
    who, on = (_ACTOR, [_COPY]) if move.action.target else (_COPY, [])
    scene, given = Scene({_ACTOR: state, _COPY: copy}), {**move.typed, **typed}
    return perform(scene, who, move.action, given, DiceSource(0, state), on).scene.states[_COPY]


def dry_run_error(state: State, move: Move, typed: Mapping[str, Any]) -> StatwrightError | None:
    try:
        _run_on_copy(state, state, move, typed)
    except StatwrightError as error:
        return error
    return None


def check_actor_requirements(state: State, move: Move, typed: Mapping[str, Any]) -> None:
    """Raise what would be wrong whoever the target was, such as a roll that no die can show."""
    action = move.action
    if isinstance(slip := dry_run_error(state, move, typed), InputError):
        raise slip
    if not action.target:
        return
    unknown = {action.target.key, SCENE}
    for name, formula in action.lets:
        if needs_dice(formula) or formula.locals_read & unknown:
            unknown.add(name)
    own = structs.replace(
        action,
        lets=[(name, formula) for name, formula in action.lets if name not in unknown],
        requirements=[
            each
            for each in action.requirements
            if not (
                each.that.random or (each.that.locals_read | each.message.locals_read) & unknown
            )
        ],
        steps=[],
        hit=None,
        known_as=frozenset(),
    )
    _run_on_copy(state, state, move._replace(action=own), typed)


def is_hostile(state: State, move: Move) -> bool:
    """Whether it is for foes: it hits or misses, takes points away or brings on a condition."""
    action, before = move.action, fully_recovered(state)
    if action.hit or any(step.hit for step in action.steps):
        return True
    amounts = (each for each in action.params.values() if each.required and each.type.numeric)
    typed = {each.key: each.max or _PLENTY for each in amounts}
    try:
        after = _run_on_copy(state, before, move, typed)
    except StatwrightError:
        # As first aid is, for one who is unhurt.
        return False
    gained = (after.values.get(k) and not before.values.get(k) for k in state.rules.conditions)
    return points(after) < points(before) or any(gained)
