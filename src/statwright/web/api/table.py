"""Groups, the fight, the history and undo."""

from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

from fastapi import Query
from pydantic import Field

from statwright.campaign.history import LoggedRoll, Step
from statwright.service import allowance
from statwright.service.fights import Entrant, FightView
from statwright.service.groups import Members
from statwright.service.history import Reversal
from statwright.web.api.routing import (
    MOST_ROWS,
    Api,
    Body,
    InAddress,
    Named,
    Revision,
    Seed,
    Several,
)
from statwright.web.visit import GM, Seated, Visit

Limit = Annotated[int, Query(ge=0, le=MOST_ROWS)]
Before = Annotated[int | None, Query(ge=1, description="Only steps older than this one.")]

api = Api("The table")


class Group(Several):
    name: str


class Entering(Body):
    who: list[Named] = Field(description="Ids, names or `@group`.")
    initiative: list[int | str | None] = Field(
        default=[], description="As rolled at the table, in order."
    )
    seed: Seed = None

    def entrants(self) -> list[Entrant]:
        typed = dict(enumerate(self.initiative))
        return [
            one if typed.get(place) in (None, "") else (one, typed[place])
            for place, one in enumerate(self.who)
        ]


class NextTurn(Body):
    revision: Revision = None
    seed: Seed = None


class Redo(Body):
    who: Named | None = Field(default=None, description="Only this character's part.")


class Undo(Redo):
    step: int | None = Field(default=None, description="The newest, unless given.")


@api("GET /groups")
def groups(visit: GM) -> list[Members]:
    """Each group's `name` and `members`."""
    return visit.campaign.groups()


@api("POST /group", "group")
def group(visit: GM, body: Group) -> Members:
    """Add characters to a group, which is made if need be."""
    return visit.campaign.group(body.name, body.named)


@api("POST /ungroup", "group")
def ungroup(visit: GM, body: Group) -> Members:
    """Take characters out of a group. With `all`, disband it."""
    return visit.campaign.ungroup(body.name, None if body.all else body.named)


@api("GET /fight")
def fight(visit: GM) -> FightView | None:
    """The `round`, whose `turn` it is, and the `members` in order; null if there is no fight."""
    return visit.campaign.fight()


@api("POST /fight/start", "fight")
def start_fight(visit: GM, body: Entering) -> FightView:
    """Initiative that is not given is rolled, where the game has a check for it."""
    return visit.campaign.start_fight(body.entrants(), body.seed)


@api("POST /fight/join", "fight")
def join_fight(visit: GM, body: Entering) -> FightView:
    """One who is in the fight already moves to the initiative given."""
    return visit.campaign.join_fight(body.entrants(), body.seed)


@api("POST /fight/next", "fight")
def next_turn(visit: GM, body: NextTurn | None = None) -> FightView:
    """Passing the last turn ends the round."""
    body = body or NextTurn()
    return visit.campaign.next_turn(body.revision, body.seed)


@api("POST /fight/leave", "fight")
def leave_fight(visit: GM, body: Several) -> FightView | None:
    """The fight ends when its last member leaves."""
    return visit.campaign.leave_fight(body.named)


@api("POST /fight/end", "fight_over")
def end_fight(visit: GM) -> FightView:
    """The fight as it stood."""
    return visit.campaign.end_fight()


@api("GET /history")
def history(
    visit: Seated, who: InAddress | None = None, limit: Limit = 50, before: Before = None
) -> list[Step]:
    """Changes, newest first. A player gets their own character's part of each."""
    return visit.campaign.history(visit.subject(who), limit, before)


@api("GET /log")
def log(visit: Seated, who: InAddress | None = None, limit: Limit = 50) -> list[LoggedRoll]:
    """Checks and rolls, newest first. A player gets their own."""
    return visit.campaign.log(visit.subject(who), limit)


@api("POST /undo", "undone")
def undo(visit: Seated, body: Undo | None = None) -> Reversal:
    """Reverse the newest step, or an earlier one that no later step depends on."""
    body = body or Undo()
    with _reversing(visit, "undo"):
        return visit.campaign.undo(visit.subject(body.who), body.step)


@api("POST /redo", "redone")
def redo(visit: Seated, body: Redo | None = None) -> Reversal:
    """Put back what the newest undo took away."""
    with _reversing(visit, "redo"):
        return visit.campaign.redo(visit.subject(body.who if body else None))


def _reversing(visit: Visit, verb: str) -> AbstractContextManager[None]:
    own = visit.character
    return allowance.reversing_as_player(visit.campaign, own, verb) if own else nullcontext()
