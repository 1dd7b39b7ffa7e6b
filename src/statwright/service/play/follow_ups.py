"""Follow up a character's last roll."""

from collections.abc import Mapping
from typing import Any

import msgspec

from statwright.character.state import State
from statwright.errors import InputError, RefusedError
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.result import Replay, Retake
from statwright.play.events import Opposed
from statwright.play.follow_ups import pay_follow_up_cost, replay_for_follow_up
from statwright.service.operation import PLAYERS, change
from statwright.service.outcome import Outcome, outcome
from statwright.service.parameters import One, Seed, Typed
from statwright.service.play.actions import take_again
from statwright.service.scenes import SceneCharacters, read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction
from statwright.storage import changes, patch
from statwright.storage.author import current_author
from statwright.storage.database import Thing
from statwright.storage.history import LoggedRoll, is_between_characters, rolls
from statwright.views.history.step_kind import StepKind

# How far back a roll is looked for.
_MOST_ROLLS_SINCE = 200


class FollowUps(Session):
    @change(
        StepKind("follow", "follow {follow_up} {params}"), "POST /follow", admits=PLAYERS, guards=()
    )
    def follow(self, one: One, follow_up: str, params: Typed = None, seed: Seed = None) -> Outcome:
        """Follow up their last check, as by pushing it, and pay whatever that costs.

        If the check was part of an action, what the action did gives way to what it does now.
        """

        tx = self.tx
        saved = tx.find(one)
        last, made, before = prepare_follow_up(tx, saved, follow_up, params or {})
        if is_between_characters(tx.db, last.step):
            tx.tell(Opposed(saved.id))
        if made.replay and made.replay.retake:
            return take_again(tx, saved.id, made, before, seed)
        dice_source = tx.dice_source(seed)
        characters = SceneCharacters(tx, [saved], secret=last.secret)
        played = pay_follow_up_cost(
            characters.scene(read_order(tx)), saved.id, made.roll(dice_source), dice_source
        )
        return outcome(tx, characters.save(played))


def prepare_follow_up(
    tx: Transaction, saved: Saved, follow_up: str, params: Mapping[str, Any]
) -> tuple[LoggedRoll, PreparedCheck, dict[int, State]]:
    """Their last check, its follow-up ready to roll, and those whom it changed as they were."""
    last = _last_check(tx, saved)
    replay = msgspec.convert(last.detail["replay"], Replay)
    before = _states_before_action(tx, replay.retake) if replay.retake else {}

    def state_of(who: int) -> State:
        return before.get(who) or tx.find(who).character.state

    opponent = None
    if replay.opponent:
        opponent = state_of(replay.opponent[0]), _opponents_roll(tx, *replay.opponent)
    return (
        last,
        replay_for_follow_up(state_of(saved.id), replay, follow_up, params, opponent),
        before,
    )


def _last_check(tx: Transaction, saved: Saved) -> LoggedRoll:
    """Among their newest step's rolls, since damage is rolled after the check that hit."""
    recent = rolls(tx.db, saved.id, _MOST_ROLLS_SINCE, secrets=current_author().role == "gm")
    for each in recent:
        if each.step == recent[0].step and each.detail.get("follow_ups"):
            return each
    name = saved.character.name
    raise RefusedError(f"{name}'s last roll is not one that can be followed up.", who=name)


def _opponents_roll(tx: Transaction, who: int, step: int) -> Replay:
    for each in rolls(tx.db, who, _MOST_ROLLS_SINCE, secrets=True):
        if each.step == step and each.detail.get("replay"):
            return msgspec.convert(each.detail["replay"], Replay)
    raise InputError("That roll was made too long ago to follow up.")


def _states_before_action(tx: Transaction, retake: Retake) -> dict[int, State]:
    """Everyone whom the action changed, as they were before it."""
    db, things = tx.db, dict[int, Thing]()
    for step in reversed(retake.steps):
        if changes.find(db, "undone with", step):
            raise RefusedError("That roll was undone, so it cannot be followed up.")
        for each in changes.find(db, "step", step):
            newest = changes.last_on(db, each.id)
            if newest and newest.step not in retake.steps:
                raise RefusedError("It is too late to follow that roll up: play has moved on.")
            if each.kind == "character":
                thing = things[each.id] = things.get(each.id) or tx.thing(each.id)
                body = each.old_body or patch.applied(thing.body, each.patch or "[]", forward=False)
                things[each.id] = thing._replace(body=body)
    return {who: tx.open(thing).character.state for who, thing in things.items()}
