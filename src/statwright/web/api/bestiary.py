"""The creatures that are kept apart from the roster."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import Field

from statwright.service.ledger import Saved
from statwright.service.outcome import Outcome
from statwright.service.roster.bestiary import USUAL_PAGE
from statwright.service.roster.characters import Roster
from statwright.views.sheet_model import Sheet
from statwright.web.api.routes import Api, Body, InAddress, Limit, Named
from statwright.web.visit import GM

Creature = Annotated[InAddress, Path(description="A creature's id or name.")]

api = Api("Bestiary")


class Keep(Body):
    who: Named
    name: str | None = None
    replace: bool = False


class Spawn(Body):
    count: int | None = None
    name: str | None = None
    group: str | None = None
    join: bool = Field(default=False, description="The copies join the fight.")
    hidden: bool = Field(default=False, description="Keep them from the players.")
    side: int | None = Field(default=None, description="The side that they join.")


@api("GET /bestiary")
def bestiary(
    visit: GM, q: str = "", limit: Limit = USUAL_PAGE, offset: Annotated[int, Query(ge=0)] = 0
) -> Roster:
    """The creatures with every word of `q` in their names, the closest first."""
    return visit.campaign.bestiary(q, limit, offset)


@api("POST /bestiary", "outcome")
def keep_creature(visit: GM, body: Keep) -> Outcome:
    """Keep an unhurt copy of a character as a creature."""
    return visit.campaign.keep_creature(body.who, body.name, replace=body.replace)


@api("GET /bestiary/{one}")
def creature(visit: GM, one: Creature) -> Saved:
    """Its values, as for a character."""
    return visit.campaign.creature(one)


@api("GET /bestiary/{one}/sheet")
def creature_sheet(visit: GM, one: Creature) -> Sheet:
    """Its sheet, laid out."""
    return visit.campaign.creature(one).character.sheet()


@api("POST /bestiary/{one}/spawn", "outcome")
def spawn(visit: GM, one: Creature, body: Spawn) -> Outcome:
    """Bring copies into play, and with `join` into the fight, as one step."""
    with visit.campaign.locked():
        made = visit.campaign.spawn(one, body.count, body.group, body.name)
        if body.join:
            ids = [each.id for each in made.reports if each.id]
            visit.campaign.join_fight(ids, side=body.side, hidden=ids if body.hidden else ())
        return made


@api("POST /bestiary/{one}/remove", "outcome")
def remove_creature(visit: GM, one: Creature) -> Outcome:
    """The copies that are in play stay. Like every change, this can be undone."""
    return visit.campaign.remove_creatures(one)
