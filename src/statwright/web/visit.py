"""Who is asking, and whom they may ask about.

Every route takes one of the types at the end, such as `GM`, and passes each character that a
request names through its `Visit` before the campaign sees it.
"""

import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from statwright.errors import ForbiddenError, UnknownNameError
from statwright.facade.game import Game
from statwright.language.values import fold
from statwright.service.campaign import Campaign
from statwright.service.ledger import Everyone, One, Who
from statwright.service.past.undo_preview import Prospects
from statwright.service.sharing import permissions, players
from statwright.storage.author import Author, Role
from statwright.storage.history import LoggedRoll, Step
from statwright.storage.links import Link

# The same words whether or not the other character exists.
_NOT_YOURS = "Your link is for one character alone."


@dataclass(frozen=True)
class Site:
    campaign: Campaign
    shared: bool
    # Where other devices reach it, such as `http://192.168.1.20:8420`.
    address: str
    stopping: threading.Event = field(default_factory=threading.Event)

    def url(self, link: Link) -> str:
        return f"{self.address}/join/{link.token}"


@dataclass
class Visit:
    site: Site
    # None where the campaign is not shared, and so whoever reaches it is the GM.
    link: Link | None
    wants_html: bool
    # Whether the answer will fill the window, rather than be placed in a page by a script.
    navigating: bool = False
    # What the person at the browser has answered to the questions that this request raised.
    answers: tuple[str, ...] = ()
    # The same for a request and its repeats.
    idempotency_key: str = ""
    # A link for the browser to keep from now on.
    handed: Link | None = None

    @property
    def campaign(self) -> Campaign:
        return self.site.campaign

    @property
    def role(self) -> Role:
        return self.link.role if self.link else "gm"

    @property
    def author(self) -> Author:
        return self.link.author if self.link else Author()

    @property
    def is_gm(self) -> bool:
        return self.role == "gm"

    @property
    def character(self) -> int | None:
        """A player's own."""
        return self.link.character if self.link else None

    @property
    def invitation(self) -> Link | None:
        return self.link if self.role == "invitation" else None

    def one(self, named: One) -> One:
        if self.is_gm:
            return named
        own = self.character
        if own is None or (named != own and fold(str(named)) != fold(self.campaign.get(own).name)):
            raise ForbiddenError(_NOT_YOURS)
        return own

    def other(self, named: One | None, field: str) -> One | None:
        """A second character whom a request may name, in this `field`."""
        if named is None:
            return None
        try:
            with self.campaign.reading() as ledger:
                return ledger.thing(self.one(named)).id
        except UnknownNameError as error:
            raise error.about(field) from None

    def fellow(self, named: One | None, field: str) -> One | None:
        """As `other`, but a player may also name whomever they can see in their fight."""
        if named is None or not self.character:
            return self.other(named, field)
        with self.campaign.reading() as ledger:
            return players.fellow(ledger, self.character, named)

    def fellows(self) -> list[str]:
        """The names of those whom a player can see, their own among them."""
        with self.campaign.reading() as ledger:
            return list(players.fellows(ledger, self.character).values()) if self.character else []

    def log(self, named: One | None, limit: int) -> list[LoggedRoll]:
        one = self.subject(named)
        if self.character:
            return players.own_log(self.campaign, self.character, limit)
        return self.campaign.log(one, limit)

    def prospects(self, one: One | None) -> Prospects:
        """What the Undo and Redo buttons offer."""
        with self.campaign.reading() as ledger:
            found, own = self.campaign.prospects(one), self.character
            return permissions.offered_to_player(ledger, found) if own else found

    def undoable(self, steps: list[Step]) -> set[int]:
        """The steps that get a button to undo them."""
        own = self.character
        with self.campaign.reading() as ledger:
            mine = (s for s in steps if not (own and permissions.is_for_the_gm(ledger, s)))
            return {each.step for each in mine if not each.undone}

    def subject(self, named: One | None) -> One | None:
        """Where naming no one means everyone, for a player it means their own."""
        return self.character if named is None else self.one(named)

    def who(self, named: Who) -> Who:
        if self.is_gm:
            return named
        if isinstance(named, Everyone):
            raise ForbiddenError(_NOT_YOURS)
        return [self.one(each) for each in ([named] if isinstance(named, str | int) else named)]

    def seed(self, seed: int | None) -> int | None:
        if seed is not None:
            self.require_gm("choose a seed")
        return seed

    def game(self, ruleset_id: str) -> Game:
        if self.link and not self.is_gm and fold(ruleset_id) != self.own_ruleset():
            raise ForbiddenError("Your link is for another game.")
        return self.campaign.game(ruleset_id)

    def own_ruleset(self) -> str:
        assert self.link
        return self.campaign.get(self.character).game.id if self.character else self.link.ruleset

    def require_gm(self, doing: str) -> None:
        if not self.is_gm:
            raise ForbiddenError(f"Only the GM can {doing}.")


def _admitting(
    *roles: Role, repeating: Role | None = None
) -> Callable[[Request], Awaitable[Visit]]:
    async def admit(request: Request) -> Visit:
        visit: Visit = request.scope["visit"]
        if visit.role not in roles and not (visit.role == repeating and visit.idempotency_key):
            visit.require_gm("do that")
        return visit

    return admit


GM = Annotated[Visit, Depends(_admitting("gm"))]
Seated = Annotated[Visit, Depends(_admitting("gm", "player"))]
Building = Annotated[Visit, Depends(_admitting("gm", "invitation"))]
# Using an invitation makes its holder a player, who may yet send that request again.
Creating = Annotated[Visit, Depends(_admitting("gm", "invitation", repeating="player"))]
Anyone = Annotated[Visit, Depends(_admitting("gm", "player", "invitation"))]
Watching = Annotated[Visit, Depends(_admitting("gm", "player", "screen"))]
Showing = Annotated[Visit, Depends(_admitting("gm", "screen"))]
Linked = Annotated[Visit, Depends(_admitting("gm", "player", "invitation", "screen"))]
