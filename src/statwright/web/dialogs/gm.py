"""The GM's own forms: the roster, settings and links."""

from typing import Literal

from statwright.service.sharing import links
from statwright.service.sharing.offers import MOST_SUGGESTIONS
from statwright.web.dialogs.selection import Selected
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, dialog
from statwright.web.web_user import GM

_MOST_READY_MADE = 200


@dialog("manage/{dialog}", "{dialog}")
def manage(
    user: GM, chosen: Selected, dialog: Literal["more", "rename", "copy", "group", "remove"]
) -> TemplateContext:
    groups = [each.name for each in user.groups()][:MOST_SUGGESTIONS]
    return {"groups": groups, "fight": user.campaign.fight()}


@dialog("convert")
def convert(user: GM, chosen: Selected) -> TemplateContext:
    return {"games": fields.game_names(user.campaign, chosen.first.game.id)}


@dialog("settings")
def settings(user: GM, ruleset: str) -> TemplateContext:
    game, table = user.game(ruleset), user.campaign.settings(ruleset)
    rules = game.ruleset.rules(table.options)
    inputs = fields.character_inputs(rules, None, None, play=False)
    return {"game": game, "rules": rules, "table": table, "inputs": inputs}


@dialog("game")
def stored_game(user: GM, ruleset: str) -> TemplateContext:
    return {"game": user.game(ruleset)}


@dialog("publish")
def publish(user: GM, ruleset: str) -> TemplateContext:
    game, everyone = user.game(ruleset), user.campaign.roster(details=False).rows
    playing = [each for each in everyone if each.ruleset == game.id]
    return {"game": game, "characters": playing[:_MOST_READY_MADE]}


@dialog("link")
def link(user: GM, id: int) -> TemplateContext:
    found = links.by_id(user.campaign, id)
    return {"link": found, "url": user.site.url(found)}


@dialog("campaign")
def campaign(user: GM, id: str) -> TemplateContext:
    return {"campaign": user.site.folder.find(id)}


@dialog("keep")
def keep(user: GM, chosen: Selected) -> TemplateContext:
    return {}
