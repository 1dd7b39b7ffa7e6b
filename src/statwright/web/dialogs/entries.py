"""Pick an entry from a catalogue, or fill in its form, on a sheet or in the builder."""

from typing import Annotated, Any

from fastapi import Query, Response
from msgspec import structs
from pydantic import BaseModel

from statwright.errors import UnknownNameError
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.reserved import QUANTITY
from statwright.service.play import replacing
from statwright.service.sharing.building import EntryHolder
from statwright.service.sharing.offers import names_in_reach
from statwright.views.sheet_model import EntryLine
from statwright.web.api.builder import RecipeBody
from statwright.web.dialogs.selection import Selected, find_by_key
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, dialog
from statwright.web.responses import render
from statwright.web.web_user import GMOrInvited, GMOrPlayer, WebUser


class EntryQuery(BaseModel):
    """With only a list's `key`: its picker, or an empty form if it has no catalogue."""

    key: str
    who: int = 0
    # The entry to change, or to link to the catalogue.
    name: str = ""
    link: str = ""
    # The item that leaves fields open. Empty for an entry of one's own.
    item: str | None = None


@dialog("entry")
def entry(user: GMOrPlayer, wanted: Annotated[EntryQuery, Query()]) -> TemplateContext | Response:
    return _entry_dialog(user, EntryHolder.saved(user, wanted.who), wanted)


@dialog("entry", method="POST")
def draft_entry(
    user: GMOrInvited, wanted: Annotated[EntryQuery, Query()], draft: RecipeBody
) -> TemplateContext | Response:
    return _entry_dialog(user, EntryHolder.drafted(user, draft.recipe()), wanted)


@dialog("give")
def give(user: GMOrPlayer, chosen: Selected, name: str) -> TemplateContext:
    held = [its for entry, _, its in chosen.first.state.entries() if entry.name == name]
    if not held:
        raise replacing.no_longer_has(chosen.first, name)
    others = [each for each in names_in_reach(user) if each != chosen.first.name]
    return {"most": held[0].get(QUANTITY, 1), "others": others}


def _entry_dialog(
    user: WebUser, holder: EntryHolder, wanted: EntryQuery
) -> TemplateContext | Response:
    character = holder.character
    owner = find_by_key("list", wanted.key, character.state.rules.lists)
    shown: dict[str, Any] = {"holder": holder, "owner": owner, "names": character.name}
    if owner.catalogue and not wanted.name and wanted.item is None:
        return render("dialogs/picker.html", user, link=wanted.link, **shown)
    if wanted.item and wanted.item not in owner.catalogue:
        raise UnknownNameError.among(f"item in {owner.label}", wanted.item, owner.catalogue)
    line = _find_entry_line(holder, owner, wanted.name) if wanted.name else None
    item = owner.item_of(wanted.item or "")
    brought = item.fields if item else {}
    typed = {k: value for k, value in (line.typed if line else {}).items() if k not in brought}
    own = {
        key: structs.replace(
            each, default=brought.get(key, None if each.optional else each.default), hidden=False
        )
        for key, each in owner.fields.items()
        if key != "name"
    }
    return {
        "line": line,
        "item": item,
        "params": fields.parameter_fields(own, character, typed),
        "known": fields.effect_target_labels(character),
        "effects": {k: amount for k, amount in typed.items() if k not in own},
        "targets": fields.effect_targets(character),
        **shown,
    }


def _find_entry_line(holder: EntryHolder, owner: EntryList, name: str) -> EntryLine:
    [panel] = [each for each in holder.character.sheet().lists if each.key == owner.key]
    if line := next((each for each in panel.entries if each.name == name), None):
        return line
    raise replacing.no_longer_has(holder.character, name)
