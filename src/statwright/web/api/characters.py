"""Make, read, correct, copy and remove characters."""

from typing import Annotated

import msgspec
from fastapi import Query
from pydantic import Field

from statwright import limits
from statwright.service.ledger import Saved
from statwright.service.outcome import Outcome
from statwright.service.play import fights
from statwright.service.roster import builder
from statwright.service.roster.characters import Roster
from statwright.service.roster.draft import Draft
from statwright.service.roster.recipes import Recipe
from statwright.service.roster.samples import Samples
from statwright.service.sharing import links, permissions
from statwright.views.explanation.model import Explanation
from statwright.views.sheet_model import Sheet
from statwright.web.api.routes import Api, Body, InPath, Limit, Revision, Seed, Several, Typed
from statwright.web.visit import GM, Building, Creating, Seated, Visit

MOST_MOVES = MOST_ENTRIES = 200

api = Api("Characters")


class Move(Body):
    action: str
    params: Typed = Field(default={})


class Pick(Body):
    list: str
    name: str
    fields: Typed = Field(default={}, description="`effect.KEY` gives the entry an effect.")
    item: str | None = Field(
        default=None,
        description="Its key in the catalogue. Unless given, its name decides. Empty for none.",
    )


class New(Body):
    ruleset: str = Field(description="The id of a bundled or stored game.")
    name: str = ""
    values: Typed = Field(default={})
    method: str | None = None
    options: list[str] = Field(default=[])
    seed: Seed = None
    moves: list[Move] = Field(default=[], max_length=MOST_MOVES, description="An option's actions.")
    entries: list[Pick] = Field(default=[], max_length=MOST_ENTRIES)

    def recipe(self, visit: Visit) -> Recipe:
        checked = {"ruleset": visit.game(self.ruleset).id, "seed": visit.seed(self.seed)}
        return msgspec.convert(self.model_dump() | checked, Recipe)


class Edit(Body):
    values: Typed = Field(default={})
    method: str | None = None
    options: list[str] | None = Field(default=None, description="These replace the old ones.")
    ruleset: str | None = Field(default=None, description="Move to this variant of the game.")
    revision: Revision = None


class Rename(Body):
    name: str
    revision: Revision = None


class Copy(Body):
    name: str | None = None
    count: int | None = Field(default=None, ge=1, le=limits.COPIES)
    group: str | None = None
    wounded: bool = Field(default=False, description="Copy wounds too.")
    join: bool = Field(default=False, description="They join the fight, on the original's side.")


class Joined(msgspec.Struct):
    """The character that an invitation made, and its player's link."""

    id: int
    name: str
    link: str


@api("GET /characters")
def roster(
    visit: GM,
    search: str = "",
    group: str | None = None,
    limit: Limit = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Roster:
    """`rows`, by name, of the `total` that match."""
    return visit.campaign.roster(search, group, limit, offset)


@api("POST /characters", "created")
def new(visit: Creating, body: New) -> Saved | Joined:
    """The new character. An invitation becomes its player's `link`."""
    if not visit.invitation:
        visit.require_gm("do that")
    with visit.campaign.changing("new"):
        saved = builder.create(visit.campaign, body.recipe(visit), visit.invitation)
        if not visit.invitation:
            return saved
        link = links.player_link(visit.campaign, saved.id)
    return Joined(saved.id, saved.character.name, visit.site.url(link))


@api("POST /drafts", "draft")
def draft(visit: Building, body: New) -> Draft:
    """What would be made: its `values`, `scores`, `budget` and `problems`. Nothing is saved."""
    return builder.preview(visit.campaign, body.recipe(visit), visit.invitation)


@api("POST /samples", "samples")
def add_samples(visit: GM) -> Samples:
    """Add each bundled game's sample party, as one step."""
    return visit.campaign.add_samples()


@api("GET /characters/{one}")
def show(visit: Seated, one: InPath) -> Saved:
    """`id`, `revision`, `name`, `ruleset`, `values`, `effects` and `entries`."""
    return visit.campaign.lookup(visit.one(one))


@api("GET /characters/{one}/sheet")
def sheet(visit: Seated, one: InPath) -> Sheet:
    """The `panels` and `lists`, as the game lays them out."""
    return visit.campaign.get(visit.one(one)).sheet()


@api("GET /characters/{one}/explanation", "explanation")
def explain(visit: Seated, one: InPath, key: str) -> Explanation:
    """The `steps`, `effects` and `rulings` behind a value."""
    return visit.campaign.explain(visit.one(one), key)


@api("PATCH /characters/{one}", "outcome")
def edit(visit: Seated, one: InPath, body: Edit) -> Outcome:
    """Correct inputs. A player cannot change the table's settings or what the method rests on."""
    campaign, target = visit.campaign, visit.one(one)
    if body.method or body.ruleset or body.options is not None:
        visit.require_gm("change the method, the options or the game")
    if visit.character:
        return permissions.edit_as_player(campaign, visit.character, body.values, body.revision)
    return campaign.edit(
        target, body.values, body.method, body.options, body.ruleset, body.revision
    )


@api("POST /characters/{one}/rename", "outcome")
def rename(visit: GM, one: InPath, body: Rename) -> Outcome:
    """For the GM alone, since a name that is taken would tell a player who else is here."""
    return visit.campaign.rename(one, body.name, body.revision)


@api("POST /characters/{one}/copy", "outcome")
def copy(visit: GM, one: InPath, body: Copy) -> Outcome:
    """One copy called `name`, or `count` numbered ones."""
    with visit.campaign.changing("copy"):
        made = visit.campaign.copy(one, body.name, body.count, body.group, wounded=body.wounded)
        if body.join:
            fights.join_as_copies(
                visit.campaign, [each.id for each in made.reports if each.id], one
            )
        return made


@api("POST /remove", "outcome")
def remove(visit: GM, body: Several) -> Outcome:
    """Remove characters. Like every change, this can be undone."""
    return visit.campaign.remove(body.named)
