"""Explain, correct and export one character."""

from fastapi import Response

from statwright.rules.model.reserved import NOTES
from statwright.service.sharing import permissions
from statwright.web.dialogs.chosen import Chosen, Ids, part_of
from statwright.web.forms import fields
from statwright.web.router import Router
from statwright.web.visit import Seated

router = Router(prefix="/dialogs", include_in_schema=False)


@router.get("/explanation")
def explanation(visit: Seated, key: str, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    return chosen.render(
        "explanation", explained=visit.campaign.explain(chosen.everyone[0].id, key)
    )


@router.get("/edit")
def edit(visit: Seated, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    character, allowed, variants = chosen.first, None, {}
    if visit.is_gm:
        games = (visit.campaign.game(each.id) for each in visit.campaign.games())
        root = character.game.ruleset.lineage[0]
        variants = {each.id: each.name for each in games if each.ruleset.lineage[0] == root}
    else:
        with visit.campaign.reading() as ledger:
            allowed = permissions.open_in_play(ledger, character.state)
    inputs = fields.character_inputs(chosen.rules, character, allowed, play=True)
    return chosen.render("edit", inputs=inputs, variants=variants)


@router.get("/notes")
def notes(visit: Seated, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    return chosen.render("notes", notes=part_of("input", NOTES, chosen.rules.inputs))


@router.get("/export")
def export(visit: Seated, who: Ids = None) -> Response:
    return Chosen(visit, who).render("export")
