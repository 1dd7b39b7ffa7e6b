"""Who is asking, and what their link lets them name and do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from statwright.character.state import State
from statwright.errors import ForbiddenError, UnknownNameError
from statwright.facade.character import Game
from statwright.language.values import fold
from statwright.play.order import Order
from statwright.service.campaign import Campaign
from statwright.service.operation import Operation
from statwright.service.parameters import Everyone, One, Param, Who
from statwright.service.past.player_undo import is_for_the_gm
from statwright.service.scenes import read_order
from statwright.service.sharing import permissions, players
from statwright.service.sharing.player_moves import Player
from statwright.service.transaction import Group
from statwright.storage.author import Author, Role
from statwright.storage.history import LoggedRoll, Step
from statwright.storage.links import Link

# The same words whether or not the other character exists.
_NOT_YOURS = "Your link is for one character alone."


@dataclass
class User:
    campaign: Campaign
    # None where the campaign is not shared, and so whoever reaches it is the GM.
    link: Link | None

    @property
    def role(self) -> Role:
        return self.author.role

    @property
    def author(self) -> Author:
        return self.link.author if self.link else Author()

    @property
    def is_gm(self) -> bool:
        return self.author.is_gm

    @property
    def character(self) -> int | None:
        """A player's own."""
        return self.author.character

    @property
    def invitation(self) -> Link | None:
        return self.link if self.role == "invitation" else None

    def take(self, operation: Operation, arguments: Mapping[str, Any]) -> Any:
        """Carry out an operation, as far as its declaration lets this user."""
        if self.role not in operation.admits:
            self.require_gm("do that")
        given = {}
        for place, (name, param) in enumerate(operation.params.items()):
            if not place and param.names == "character":
                given[name] = self.subject(arguments.get(name))
            elif name in arguments:
                given[name] = self._permitted(param, arguments[name])
        if self.character:
            return Player(self.campaign, self.character).take(operation, given)
        return getattr(self.campaign, operation.name)(**given)

    def _permitted(self, param: Param, value: Any) -> Any:
        if value is None or value is False:
            return value
        if param.gm_only and value != "":
            self.require_gm(param.gm_only)
        match param.names:
            case "game":
                return self.game(value).id
            case "characters":
                return self.who(value, in_sight=param.in_sight)
            case "character":
                return self._id(self.one(value, in_sight=param.in_sight), param.called)
        return value

    def _id(self, named: One, field: str) -> int:
        """A name that is not known is laid at its field."""
        try:
            with self.campaign.reading() as tx:
                return tx.thing(named).id
        except UnknownNameError as error:
            raise error.with_key(field) from None

    def one(self, named: One, *, in_sight: bool = False) -> One:
        if self.is_gm:
            return named
        own = self.character
        if own and in_sight:
            with self.campaign.reading() as tx:
                return players.visible_id(tx, own, named)
        if own is None or (named != own and fold(str(named)) != fold(self.campaign.get(own).name)):
            raise ForbiddenError(_NOT_YOURS)
        return own

    def who(self, named: Who, *, in_sight: bool = False) -> Who:
        if self.is_gm:
            return named
        if isinstance(named, Everyone):
            raise ForbiddenError(_NOT_YOURS)
        several = [named] if isinstance(named, str | int) else named
        return [self.one(each, in_sight=in_sight) for each in several]

    def subject(self, named: One | None) -> One | None:
        """Where naming no one means everyone, for a player it means their own."""
        return self.character if named is None else self.one(named)

    def revision(self) -> int:
        """What a page that is drawn now has seen. For a player it moves only with their own."""
        own = self.character
        return self.campaign.lookup(own).revision if own else self.campaign.sequence()

    def turn_order(self) -> Order | None:
        """It has the hidden too, so a player is never shown it."""
        with self.campaign.reading() as tx:
            return read_order(tx)

    def groups(self) -> list[Group]:
        with self.campaign.reading() as tx:
            return tx.groups() if self.is_gm else []

    def editable_inputs(self, state: State) -> set[str] | None:
        """None for the GM, who can edit them all."""
        with self.campaign.reading() as tx:
            return None if self.is_gm else permissions.inputs_editable_in_play(tx, state)

    def visible_names(self) -> list[str]:
        """The names of those whom a player can see, their own among them."""
        own = self.character
        with self.campaign.reading() as tx:
            return list(players.visible_names(tx, own).values()) if own else []

    def log(self, named: One | None, limit: int) -> list[LoggedRoll]:
        found: list[LoggedRoll] = self.take(
            self.campaign.operations["log"], {"one": named, "limit": limit}
        )
        return found

    def undoable(self, steps: list[Step]) -> set[int]:
        """The steps that get a button to undo them."""
        own = self.character
        with self.campaign.reading() as tx:
            mine = (s for s in steps if not (own and is_for_the_gm(tx, s.step)))
            return {each.step for each in mine if not each.undone}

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
