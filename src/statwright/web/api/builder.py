"""The builder: what a recipe would make, and making it."""

import msgspec
from pydantic import Field

from statwright.service.roster.draft import Draft
from statwright.service.roster.recipes import Recipe
from statwright.service.sharing.building import create_character, preview_character
from statwright.service.transaction import Saved
from statwright.web.api.routes import ApiRoutes, RequestBody, Seed, TypedValues
from statwright.web.web_user import GMOrInvited, GMOrInvitedRetrying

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

    def recipe(self) -> Recipe:
        return msgspec.convert(self.model_dump(), Recipe)


class InvitedCharacter(msgspec.Struct):
    """The character that an invitation made, and its player's link."""

    id: int
    name: str
    link: str


@api("POST /characters")
def new(user: GMOrInvitedRetrying, body: RecipeBody) -> Saved | InvitedCharacter:
    """The new character. An invitation becomes its player's `link`."""
    saved, link = create_character(user, body.recipe())
    return InvitedCharacter(saved.id, saved.character.name, user.site.url(link)) if link else saved


@api("POST /drafts")
def draft(user: GMOrInvited, body: RecipeBody) -> Draft:
    """What would be made: its `values`, `scores`, `budget` and `problems`. Nothing is saved."""
    return preview_character(user, body.recipe())
