"""What a character, or a draft, could pick from a catalogue."""

import msgspec
from fastapi import Response
from pydantic import Field

from statwright.errors import InputError
from statwright.service.roster import recipes
from statwright.service.sharing.building import EntryHolder
from statwright.views.catalogue import Offers
from statwright.web.api.builder import EntryBody, RecipeBody
from statwright.web.api.routes import ApiRoutes, IdOrName, RequestBody
from statwright.web.responses import render
from statwright.web.web_user import AnyPerson, WebUser

SHOWN_OFFERS = 25
_MOST_TRIED = 200

api = ApiRoutes("Catalogues")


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
    limit: int = Field(default=SHOWN_OFFERS, ge=0, le=_MOST_TRIED)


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
    return body.holder(user).changes_from(msgspec.convert(body.model_dump(), recipes.PickedEntry))
