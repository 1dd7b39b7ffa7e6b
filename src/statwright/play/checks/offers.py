"""Which follow-ups a roll is open to, and what one of them makes of it."""

from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from typing import NamedTuple

from statwright.errors import RefusedError
from statwright.language.syntax.tree import Node, Number
from statwright.play.checks.check_dice import NamedRolls
from statwright.play.checks.costs import Payer, cost_of
from statwright.play.checks.judge import Judgement
from statwright.play.checks.result import Cost
from statwright.rules.model.procedures import FollowUp


class PreparedFollowUp(NamedTuple):
    """A follow-up that is ready to roll. Unless `requested`, it is taken only if it is wanted."""

    follow_up: FollowUp
    rolls: NamedRolls
    # Only a bonus with dice. Any other is worked out from the first result.
    bonus: Node | None
    requested: bool = False


def is_allowed(
    follow_up: FollowUp, judged: Judgement, payer: Payer | None, owed: Sequence[Cost]
) -> bool:
    """Its `when` reads their sheet as it is once they have paid what they owe."""
    if judged.result.automatic:
        return False
    frame = payer.frame_after(owed) if payer and owed else judged.side.frame
    return follow_up.when is None or bool(follow_up.when(frame, judged.known))


def is_wanted(follow_up: FollowUp, judged: Judgement) -> bool:
    if follow_up.wanted is None:
        return not judged.result.success
    return bool(follow_up.wanted(judged.side.frame, judged.known))


def is_open(
    follow_up: FollowUp, judged: Judgement, payer: Payer | None, owed: Sequence[Cost]
) -> bool:
    """Whether it is allowed, and they can pay for it after all that they owe already."""
    if not is_allowed(follow_up, judged, payer, owed):
        return False
    cost = payer and _cost_in_advance(follow_up, judged)
    return not (payer and cost and payer.refusal([*owed, cost]))


def plain_bonus(follow_up: FollowUp, judged: Judgement) -> int:
    """What it adds to that roll without dice."""
    if follow_up.bonus is None or follow_up.bonus.random:
        return 0
    added: Number = follow_up.bonus(judged.side.frame, judged.known)
    return ceil(added)


def final_cost(follow_up: FollowUp, first: Judgement, final: Judgement) -> Cost | None:
    added = {"bonus": final.read.extra - first.read.extra}
    known = {**final.known, **added} if "bonus" in first.side.check.offered else final.known
    return cost_of(follow_up, first.side.frame, known)


def _cost_in_advance(follow_up: FollowUp, first: Judgement) -> Cost | None:
    """None if it is free, or depends on new dice or on something that is still to be typed."""
    side = first.side
    read = {name for each in follow_up.arguments.values() for name in each.locals_read}
    with suppress(RefusedError):
        if read <= {*side.check.params, *dict(side.check.lets)} - {"roll", "difficulty"}:
            return cost_of(follow_up, side.frame, side.params)
        if not (follow_up.rolls or (follow_up.bonus and follow_up.bonus.random)):
            final = first.with_bonus(plain_bonus(follow_up, first))
            return final_cost(follow_up, first, final)
    return None
