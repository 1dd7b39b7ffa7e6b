"""What the dialogs share: whom each is about, and the part of their game that it names."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query

from statwright.errors import InputError, UnknownNameError
from statwright.facade.character import Character
from statwright.rules.rules import Rules
from statwright.service.transaction import Saved
from statwright.web.forms import fields
from statwright.web.web_user import AnyRole, WebUser

_Part = TypeVar("_Part")


@dataclass
class Selection:
    """The characters that a dialog is about. Its form is drawn from the first one's game."""

    user: WebUser
    ids: list[int]

    @cached_property
    def everyone(self) -> list[Saved]:
        if not self.ids:
            raise InputError("Tick at least one character first.")
        return self.user.campaign.select(self.user.who(self.ids))

    @property
    def first(self) -> Character:
        return self.everyone[0].character

    @property
    def rules(self) -> Rules:
        return self.first.state.rules

    def context(self) -> dict[str, Any]:
        return {
            "who": [saved.id for saved in self.everyone],
            "names": fields.names_of(saved.character for saved in self.everyone),
            "saved": self.everyone[0],
            "rules": self.rules,
        }


async def _selection(user: AnyRole, who: Annotated[list[int] | None, Query()] = None) -> Selection:
    return Selection(user, who or [])


# A handler that takes this as `chosen` has its `context` in its template.
Selected = Annotated[Selection, Depends(_selection)]


def find_by_key(what: str, key: str, parts: Mapping[str, _Part]) -> _Part:
    if key not in parts:
        raise UnknownNameError.among(what, key, parts)
    return parts[key]
