"""Pick an entry from a catalogue, or fill in its form, on a sheet or in the builder."""

from typing import Annotated, Any

from fastapi import Query, Response
from msgspec import structs
from pydantic import BaseModel

from statwright.errors import UnknownNameError
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.reserved import QUANTITY
from statwright.service.play import replacing
from statwright.views.sheet_model import EntryLine
from statwright.web.api.builder import New
from statwright.web.dialogs.chosen import Chosen, Ids, other_names, part_of
from statwright.web.forms import fields
from statwright.web.forms.holder import Holder
from statwright.web.responses import render
from statwright.web.router import Router
from statwright.web.web_user import Building, Playing, WebUser

router = Router(prefix="/dialogs", include_in_schema=False)


class Wanted(BaseModel):
    """With only a list's `key`: its picker, or an empty form if it has no catalogue."""

    key: str
    who: int = 0
    # The entry to change, or to link to the catalogue.
    name: str = ""
    link: str = ""
    # The item that leaves fields open. Empty for an entry of one's own.
    item: str | None = None


@router.get("/entry")
def entry(user: Playing, wanted: Annotated[Wanted, Query()]) -> Response:
    return _dialog(user, Holder.saved(user, wanted.who), wanted)


@router.post("/entry")
def draft_entry(user: Building, wanted: Annotated[Wanted, Query()], draft: New) -> Response:
    drafted = user.campaign.preview_recipe(draft.recipe(user), user.invitation)
    return _dialog(user, Holder.drafted(drafted), wanted)


@router.get("/give")
def give(user: Playing, name: str, who: Ids = None) -> Response:
    chosen = Chosen(user, who)
    held = [its for entry, _, its in chosen.first.state.entries() if entry.name == name]
    if not held:
        raise replacing.no_longer_has(chosen.first, name)
    others = other_names(user) if user.is_gm else user.visible_names()
    others = [each for each in others if each != chosen.first.name]
    return chosen.render("give", name=name, most=held[0].get(QUANTITY, 1), others=others)


def _dialog(user: WebUser, holder: Holder, wanted: Wanted) -> Response:
    character = holder.character
    owner = part_of("list", wanted.key, character.state.rules.lists)
    shown: dict[str, Any] = {"holder": holder, "owner": owner, "names": character.name}
    if owner.catalogue and not wanted.name and wanted.item is None:
        return render("dialogs/picker.html", user, link=wanted.link, **shown)
    if wanted.item and wanted.item not in owner.catalogue:
        raise UnknownNameError.among(f"item in {owner.label}", wanted.item, owner.catalogue)
    line = _line(holder, owner, wanted.name) if wanted.name else None
    item = owner.item_of(wanted.item or "")
    brought = item.fields if item else {}
    typed = {k: value for k, value in (line.typed if line else {}).items() if k not in brought}
    own = {
        key: structs.replace(
            each, default=brought.get(key, None if each.optional else each.default)
        )
        for key, each in owner.fields.items()
        if key != "name"
    }
    return render(
        "dialogs/entry.html",
        user,
        line=line,
        item=item,
        params=fields.parameters(own, character, typed),
        known=fields.changeable(character),
        effects={k: amount for k, amount in typed.items() if k not in own},
        targets=fields.effect_targets(character),
        **shown,
    )


def _line(holder: Holder, owner: EntryList, name: str) -> EntryLine:
    [panel] = [each for each in holder.character.sheet().lists if each.key == owner.key]
    if line := next((each for each in panel.entries if each.name == name), None):
        return line
    raise replacing.no_longer_has(holder.character, name)
