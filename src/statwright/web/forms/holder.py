"""Whose lists a picker or an entry's form is about: a saved character's, or the builder's."""

from typing import NamedTuple

from statwright.errors import RefusedError
from statwright.facade.character import Character
from statwright.service.parameters import One
from statwright.service.roster.draft import Draft
from statwright.web.web_user import WebUser


class EntryHolder(NamedTuple):
    character: Character
    # Both None for a character who is still in the builder.
    id: int | None = None
    revision: int | None = None
    # Whether an entry may be given effects that the catalogue does not give it.
    own_effects: bool = True

    @classmethod
    def saved(cls, user: WebUser, one: One) -> "EntryHolder":
        found = user.campaign.lookup(user.one(one))
        return cls(found.character, found.id, found.revision)

    @classmethod
    def drafted(cls, draft: Draft) -> "EntryHolder":
        if draft.character is None:
            raise RefusedError("The character cannot be worked out yet. Fix that first.")
        return cls(draft.character, own_effects=draft.own_effects)

    @property
    def is_draft(self) -> bool:
        return self.id is None
