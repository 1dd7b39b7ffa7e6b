"""Groups and the fight."""

from pydantic import Field

from statwright.service.fights import Entrant
from statwright.service.groups import Members
from statwright.views.fight import FightView
from statwright.web.api.routes import (
    Api,
    Body,
    Named,
    Revision,
    Seed,
    Several,
)
from statwright.web.visit import GM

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
