"""The builder: what a recipe would make, making it, and what a character could pick."""

import msgspec
from fastapi import Response
from pydantic import Field

from statwright.errors import InputError
from statwright.service.roster.draft import Draft
from statwright.service.roster.recipes import PickedEntry, Recipe
from statwright.service.sharing.building import EntryHolder, create_character, preview_character
from statwright.service.transaction import Saved
from statwright.views.catalogue import Offers
from statwright.web.api.routes import ApiRoutes, IdOrName, RequestBody, SeedField, TypedValues
from statwright.web.responses import render
from statwright.web.web_user import AnyPerson, GMOrInvited, GMOrInvitedOrRetry, WebUser

_MOST_MOVES = _MOST_ENTRIES = _MOST_OFFERS = 200
_USUAL_OFFERS = 25

api = ApiRoutes("Builder")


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
    seed: SeedField = None
    moves: list[OptionActionBody] = Field(
        default=[], max_length=_MOST_MOVES, description="An option's actions."
    )
    entries: list[EntryBody] = Field(default=[], max_length=_MOST_ENTRIES)

    def recipe(self) -> Recipe:
        return msgspec.convert(self.model_dump(), Recipe)


class InvitedCharacter(msgspec.Struct):
    """The character that an invitation made, and its player's link."""

    id: int
    name: str
    link: str


@api("POST /characters")
def new(user: GMOrInvitedOrRetry, body: RecipeBody) -> Saved | InvitedCharacter:
    """The new character. An invitation becomes its player's `link`."""
    saved, link = create_character(user, body.recipe())
    return InvitedCharacter(saved.id, saved.character.name, user.site.url(link)) if link else saved


@api("POST /drafts")
def draft(user: GMOrInvited, body: RecipeBody) -> Draft:
    """What would be made: its `values`, `scores`, `budget` and `problems`. Nothing is saved."""
    return preview_character(user, body.recipe())


class HolderBody(RequestBody):
    who: IdOrName | None = None
    draft: RecipeBody | None = Field(
        default=None, description="One in the builder, in place of `who`."
    )

    def holder(self, user: WebUser) -> EntryHolder:
        if self.who is not None and self.draft is None:
            return EntryHolder.saved(user, self.who)
        if self.who is not None or self.draft is None:
            raise InputError("Give either 'who' or 'draft'.")
        return EntryHolder.drafted(user, self.draft.recipe())


class OffersBody(HolderBody):
    list: str | None = None
    search: str = ""
    link: str = Field(default="", description="Try each item as what this entry would become.")
    limit: int = Field(default=_USUAL_OFFERS, ge=0, le=_MOST_OFFERS)


class TryEntryBody(HolderBody, EntryBody):
    pass


@api("POST /offers")
def offered(user: AnyPerson, body: OffersBody) -> Offers | Response:
    """The catalogue for one character: each item's `changes`, or the `refusal` of it."""
    holder = body.holder(user)
    found = holder.offers(body.list, body.search, body.limit, body.link)
    if user.wants_html:
        return render("offers.html", user, found=found, holder=holder, link=body.link)
    return found


@api("POST /offers/try")
def try_entry(user: AnyPerson, body: TryEntryBody) -> list[str]:
    """What a new entry would change, in place of any of its name. Nothing is saved."""
    return body.holder(user).changes_from(msgspec.convert(body.model_dump(), PickedEntry))
