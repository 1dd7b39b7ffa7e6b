"""Explain, correct and export one character."""

from statwright.rules.model.reserved import NOTES
from statwright.web.dialogs.selection import Selected, find_by_key
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, dialog
from statwright.web.web_user import GMOrPlayer


@dialog("explanation")
def explanation(user: GMOrPlayer, chosen: Selected, key: str) -> TemplateContext:
    return {"explained": user.campaign.explain(chosen.everyone[0].id, key)}


@dialog("edit")
def edit(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    character, variants = chosen.first, {}
    if user.is_gm:
        games = (user.campaign.game(each.id) for each in user.campaign.games())
        root = character.game.ruleset.lineage[0]
        variants = {each.id: each.name for each in games if each.ruleset.lineage[0] == root}
    allowed = user.editable_inputs(character.state)
    inputs = fields.character_inputs(chosen.rules, character, allowed, play=True)
    return {"inputs": inputs, "variants": variants}


@dialog("notes")
def notes(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    return {"notes": find_by_key("input", NOTES, chosen.rules.inputs)}


@dialog("export")
def export(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    return {}
