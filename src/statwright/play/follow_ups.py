"""Make a roll again as it fell, ready for a follow-up."""

from collections.abc import Mapping
from typing import Any

from statwright.character.dice_source import DiceSource
from statwright.character.parameters import resolve_param_names
from statwright.character.state import State
from statwright.errors import UnknownNameError
from statwright.language.syntax.tree import Constant
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.prepare import attempt
from statwright.play.checks.prepare_dice import make_follow_up, make_requested_follow_up
from statwright.play.checks.result import Replay
from statwright.rules.model.inputs import find_key


def replay_for_follow_up(
    state: State,
    replay: Replay,
    name: str,
    typed: Mapping[str, Any],
    opponent: tuple[State, Replay] | None = None,
) -> PreparedCheck:
    """The roll as it fell, ready for the follow-up of that name.

    `typed` has what the follow-up needs, and the faces of any new dice rolled at the table.
    """
    check = _replay_check(state, replay, {}).check
    if (key := find_key(name, check.follow_ups)) is None:
        raise UnknownNameError.among(f"follow-up to {check.label}", name, check.follow_ups)
    follow_up = check.follow_ups[key]
    of_the_dice = {k: check.params[k] for k in ("roll", *check.rolls) if k in check.params}
    given = resolve_param_names(typed, check.params_for_follow_up(follow_up) | of_the_dice, key)
    faces = {each: given.pop(each) for each in of_the_dice if each in given}
    made = _replay_check(state, replay, given)
    then = make_requested_follow_up(made.side, follow_up, faces, made.symbols)
    made.side_dice.followed(then.rolls, then.bonus)[1].check_typed_faces(faces)
    return made._replace(opponent=_replay_check(*opponent, {}) if opponent else None, then=then)


def _replay_check(state: State, replay: Replay, typed: Mapping[str, Any]) -> PreparedCheck:
    made = attempt(state, replay.check, {**replay.params, **typed}, DiceSource(), replayable=True)
    own = made.side_dice
    for key in replay.followed:
        then = make_follow_up(made.side, made.check.follow_ups[key])
        _, own = own.followed(then.rolls, then.bonus)
    total = own.total if own.rolls else Constant(replay.rolled)
    own = own.with_faces(replay.drawn)._replace(total=total, extra=Constant(replay.extra))
    return made._replace(side_dice=own, typed=not own.rolls, replay=replay)
