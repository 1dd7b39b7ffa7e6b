"""What the dialogs share: whom each is about, and the part of their game that it names."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from fastapi import Query, Response

from statwright.errors import InputError, UnknownNameError
from statwright.facade.character import Character
from statwright.storage.author import acting_as
from statwright.web.forms import fields
from statwright.web.responses import render
from statwright.web.web_user import WebUser

MOST_SUGGESTIONS = 100

Ids = Annotated[list[int] | None, Query()]
_Part = TypeVar("_Part")


class Selection:
    """The characters that a dialog is about. Its form is drawn from the first one's game."""

    def __init__(self, user: WebUser, who: list[int] | None) -> None:
        if not who:
            raise InputError("Tick at least one character first.")
        with acting_as(user.author):
            self._user, self.everyone = user, user.campaign.select(user.who(who))
        self.first: Character = self.everyone[0].character
        self.rules = self.first.state.rules

    def render(self, dialog: str, **context: Any) -> Response:
        return render(
            f"dialogs/{dialog}.html",
            self._user,
            who=[saved.id for saved in self.everyone],
            names=fields.names_of(saved.character for saved in self.everyone),
            saved=self.everyone[0],
            rules=self.rules,
            **context,
        )


def find_by_key(what: str, key: str, parts: Mapping[str, _Part]) -> _Part:
    if key not in parts:
        raise UnknownNameError.among(what, key, parts)
    return parts[key]


def suggested_names(user: WebUser) -> list[str]:
    """Names to suggest for an opponent or a source: the fight's, or else the roster's first."""
    if not user.is_gm:
        return []
    if fight := user.campaign.fight():
        return [each.name for each in fight.members[:MOST_SUGGESTIONS]]
    return [row.name for row in user.campaign.roster(limit=MOST_SUGGESTIONS, details=False).rows]
