"""What characters have in their lists, and the catalogues that they pick it from."""

from functools import partial
from typing import Annotated

import msgspec
from fastapi import Query, Response
from pydantic import Field

from statwright.character.entries import find_entry, without_entry
from statwright.errors import InputError
from statwright.service.outcome import Outcome
from statwright.service.roster import builder, purchases, recipes
from statwright.service.sharing import player_moves
from statwright.views.catalogue import Offers, consequences, offers
from statwright.web.api.characters import New, Pick
from statwright.web.api.routes import Api, Body, ByName, Limit, Named, Revision, Several
from statwright.web.forms import replacing
from statwright.web.forms.holder import Holder
from statwright.web.responses import render
from statwright.web.visit import Anyone, Seated, Visit

SHOWN_OFFERS = 25
_MOST_TRIED = 200

api = Api("Lists and catalogues")


class Add(Several, Pick):
    revision: Revision = None


class Give(Body):
    who: Named
    to: Named
    name: str
    quantity: int | None = Field(default=None, description="All of it, unless given.")


class ForSomeone(Body):
    who: Named | None = None
    draft: New | None = Field(default=None, description="One in the builder, in place of `who`.")

    def holder(self, visit: Visit) -> Holder:
        if self.who is not None and self.draft is None:
            return Holder.saved(visit, self.who)
        if self.who is not None or self.draft is None:
            raise InputError("Give either 'who' or 'draft'.")
        if not visit.invitation:
            visit.require_gm("do that")
        recipe = self.draft.recipe(visit)
        return Holder.drafted(builder.preview(visit.campaign, recipe, visit.invitation))


class Search(ForSomeone):
    list: str | None = None
    search: str = ""
    link: str = Field(default="", description="Try each item as what this entry would become.")
    limit: int = Field(default=SHOWN_OFFERS, ge=0, le=_MOST_TRIED)


class Trial(ForSomeone, Pick):
    pass


@api("GET /games/{ruleset}/catalogue")
def catalogue(
    visit: Anyone,
    ruleset: str,
    list: str | None = None,
    search: str = "",
    limit: Limit = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Offers:
    """`rows`, by list and name, of the `total` that match."""
    return visit.campaign.catalogue(visit.game(ruleset), list, search, limit, offset)


@api("POST /offers")
def offered(visit: Anyone, body: Search) -> Offers | Response:
    """The catalogue for one character: each item's `changes`, or the `refusal` of it."""
    holder = body.holder(visit)
    state, link = holder.character.state, body.link
    if link and not find_entry(state, link):
        raise replacing.gone(holder.character, link)
    found = offers(state.rules, body.list, body.search, state, body.limit, link=link)
    if visit.wants_html:
        return render("offers.html", visit, found=found, holder=holder, link=link)
    return found


@api("POST /offers/try", "consequences")
def try_entry(visit: Anyone, body: Trial) -> list[str]:
    """What a new entry would change, in place of any of its name. Nothing is saved."""
    holder = body.holder(visit)
    pick, before = msgspec.convert(body.model_dump(), recipes.Pick), holder.character.state
    old = None if holder.is_draft else find_entry(before, pick.name)
    cleared = without_entry(before, old.name) if old and old.list == pick.list else before
    return consequences(before, purchases.with_pick(cleared, pick, own_effects=holder.own_effects))


@api("POST /add", "outcome")
def add(visit: Seated, body: Add) -> Outcome:
    """Add a skill, item or the like to a list, change the fields given, or link it to an `item`."""
    who = visit.who(body.named)
    old = partial(replacing.entry, body.list, body.name)
    with visit.campaign.locked() as ledger:
        # A form with a revision was opened on the entry. Any other means a whole new one.
        if body.revision is None:
            for holder in replacing.agreed_holders(visit, who, old):
                saved = ledger.find(holder)
                ledger.save(saved, saved.character.without_entry(body.name))
        return visit.campaign.add(who, body.list, body.name, body.fields, body.revision, body.item)


@api("POST /give", "outcome")
def give(visit: Seated, body: Give) -> Outcome:
    """Hand over an entry. On their turn, a player can give to anyone whom they see."""
    giver, receiver = visit.one(body.who), visit.fellow(body.to, "to")
    assert receiver is not None
    if own := visit.character:
        return player_moves.give(visit.campaign, own, receiver, body.name, body.quantity)
    return visit.campaign.give(giver, receiver, body.name, body.quantity)


@api("POST /drop", "outcome")
def drop(visit: Seated, body: ByName) -> Outcome:
    """Drop an entry from its list."""
    return visit.campaign.drop(visit.who(body.named), body.name)
