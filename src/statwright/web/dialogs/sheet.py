"""Explain, correct and export one character."""

from fastapi import Response

from statwright.rules.model.reserved import NOTES
from statwright.service.sharing import permissions
from statwright.web.dialogs.selection import Ids, Selection, find_by_key
from statwright.web.forms import fields
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import GMOrPlayer

router = ThreadedRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/explanation")
def explanation(user: GMOrPlayer, key: str, who: Ids = None) -> Response:
    chosen = Selection(user, who)
    return chosen.render("explanation", explained=user.campaign.explain(chosen.everyone[0].id, key))


@router.get("/edit")
def edit(user: GMOrPlayer, who: Ids = None) -> Response:
    chosen = Selection(user, who)
    character, allowed, variants = chosen.first, None, {}
    if user.is_gm:
        games = (user.campaign.game(each.id) for each in user.campaign.games())
        root = character.game.ruleset.lineage[0]
        variants = {each.id: each.name for each in games if each.ruleset.lineage[0] == root}
    else:
        with user.campaign.reading() as tx:
            allowed = permissions.inputs_editable_in_play(tx, character.state)
    inputs = fields.character_inputs(chosen.rules, character, allowed, play=True)
    return chosen.render("edit", inputs=inputs, variants=variants)


@router.get("/notes")
def notes(user: GMOrPlayer, who: Ids = None) -> Response:
    chosen = Selection(user, who)
    return chosen.render("notes", notes=find_by_key("input", NOTES, chosen.rules.inputs))


@router.get("/export")
def export(user: GMOrPlayer, who: Ids = None) -> Response:
    return Selection(user, who).render("export")
