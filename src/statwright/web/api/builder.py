"""The builder: what a recipe would make, and making it."""

import msgspec
from pydantic import Field

from statwright.service.roster.draft import Draft
from statwright.service.roster.recipes import Recipe
from statwright.service.sharing import links
from statwright.service.transaction import Saved
from statwright.web.api.routes import ApiRoutes, RequestBody, Seed, TypedValues
from statwright.web.web_user import GMOrInvited, GMOrInvitedRetrying, WebUser

MOST_MOVES = MOST_ENTRIES = 200

api = ApiRoutes("Characters")


class OptionActionBody(RequestBody):
    action: str
    params: TypedValues = Field(default={})


class EntryBody(RequestBody):
    list: str
    name: str
    fields: TypedValues = Field(default={}, description="`effect.KEY` gives the entry an effect.")
    item: str | None = Field(
        default=None,
        description="Its key in the catalogue. Unless given, its name decides. Empty for none.",
    )


class RecipeBody(RequestBody):
    ruleset: str = Field(description="The id of a bundled or stored game.")
    name: str = ""
    values: TypedValues = Field(default={})
    method: str | None = None
    options: list[str] = Field(default=[])
    seed: Seed = None
    moves: list[OptionActionBody] = Field(
        default=[], max_length=MOST_MOVES, description="An option's actions."
    )
    entries: list[EntryBody] = Field(default=[], max_length=MOST_ENTRIES)

    def recipe(self, user: WebUser) -> Recipe:
        checked = {"ruleset": user.game(self.ruleset).id, "seed": user.seed(self.seed)}
        return msgspec.convert(self.model_dump() | checked, Recipe)


class InvitedCharacter(msgspec.Struct):
    """The character that an invitation made, and its player's link."""

    id: int
    name: str
    link: str


@api("POST /characters", "created")
def new(user: GMOrInvitedRetrying, body: RecipeBody) -> Saved | InvitedCharacter:
    """The new character. An invitation becomes its player's `link`."""
    if not user.invitation:
        user.require_gm("do that")
    with user.campaign.locked():
        saved = user.campaign.build(body.recipe(user), user.invitation)
        if not user.invitation:
            return saved
        link = links.player_link(user.campaign, saved.id)
    return InvitedCharacter(saved.id, saved.character.name, user.site.url(link))


@api("POST /drafts", "draft")
def draft(user: GMOrInvited, body: RecipeBody) -> Draft:
    """What would be made: its `values`, `scores`, `budget` and `problems`. Nothing is saved."""
    return user.campaign.preview_recipe(body.recipe(user), user.invitation)
