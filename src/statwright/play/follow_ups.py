"""Follow up a roll. One that was made inside an action has that action taken again."""

from collections.abc import Mapping, Set
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.dice_source import DiceSource
from statwright.character.parameters import resolve_param_names
from statwright.character.state import State
from statwright.character.tape import Tape
from statwright.dice.table_rolls import TableRolls
from statwright.errors import RefusedError, UnknownNameError
from statwright.language.syntax.tree import Constant
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.prepare import attempt
from statwright.play.checks.prepare_dice import make_follow_up, make_requested_follow_up
from statwright.play.checks.result import CheckResult, Replay, Retake
from statwright.play.events import Checked
from statwright.play.procedure import perform
from statwright.play.scene import PlayResult, Scene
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


def pay_follow_up_cost(
    scene: Scene, who: int, result: CheckResult, dice_source: DiceSource
) -> PlayResult:
    """Pay for the follow-up of a check that was not part of an action."""
    played = PlayResult(scene, [])
    if cost := result.cost:
        action = scene.states[who].rules.actions[cost.action]
        played = perform(scene, who, action, cost.params, dice_source)
    return PlayResult(played.scene, [Checked(who, result), *played.events])


class _RecordedCheck(NamedTuple):
    result: CheckResult
    follow_ups: dict[str, str]
    replay: Replay | None
    # Where its dice are on the tape.
    start: int
    stop: int


class RecordingDiceSource(DiceSource):
    """Records one action's dice, so that it can be taken again with its check followed up.

    Given that follow-up as `again`, every other die falls as it did before. So a hit that gets
    better keeps its damage roll.
    """

    def __init__(
        self,
        seed: int | None,
        speaker: State | None = None,
        again: PreparedCheck | None = None,
        tape: Tape | None = None,
    ) -> None:
        self._tape = tape or Tape()
        super().__init__(seed, speaker, self._tape)
        self._again, self._checks = again, list[_RecordedCheck]()
        self._earlier = again.replay.retake if again and again.replay else None
        self._tape.reuse_dice(self._earlier.dice if self._earlier else {})

    def check(self, attempt: Any, parts: Set[str]) -> CheckResult:
        tape, again, earlier = self._tape, self._again, self._earlier
        start = len(tape.noted)
        if again and earlier and earlier.check == len(self._checks):
            if attempt.check.key != again.check.key:
                raise RefusedError("Too much has changed to follow that roll up.")

            if self.table_rolls.left:
                # Its first dice may have been typed, and those are not for what comes after it.
                attempt.roll(self)
            later, self.table_rolls = self.table_rolls, TableRolls()
            result, self.table_rolls = again.roll(self), later
            result.owed = earlier.costs
        else:
            result = attempt.roll(self)
        rolled = _RecordedCheck(result, result.follow_ups, result.replay, start, len(tape.noted))
        self._checks.append(rolled)
        return result

    @property
    def has_follow_ups(self) -> bool:
        return any(each.replay for each in self._checks)

    def offer_follow_ups(self, actor: str, retake: Retake) -> CheckResult | None:
        """Once the action is over, open the actor's last check in it to its follow-ups."""
        places = [n for n, c in enumerate(self._checks) if c.replay and c.result.character == actor]
        if not places:
            return None
        place = self._earlier.check if self._earlier else places[-1]
        result, follow_ups, replay, start, stop = self._checks[place]
        assert replay
        noted = list(self._tape.noted.items())
        dice = dict(noted[:start] + noted[stop:])
        retake = structs.replace(retake, check=place, dice=dice, costs=result.costs)
        result.follow_ups, result.replay = follow_ups, structs.replace(replay, retake=retake)
        return result
