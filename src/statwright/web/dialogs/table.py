"""The GM's own forms: the roster, settings and links."""

from typing import Literal

from fastapi import Response

from statwright.service.sharing import links
from statwright.web.dialogs.chosen import MOST_SUGGESTIONS, Chosen, Ids
from statwright.web.forms import fields
from statwright.web.responses import render
from statwright.web.router import Router
from statwright.web.visit import GM

router = Router(prefix="/dialogs", include_in_schema=False)


@router.get("/manage/{dialog}")
def manage(
    visit: GM,
    dialog: Literal["more", "rename", "copy", "group", "remove"],
    who: Ids = None,
) -> Response:
    chosen = Chosen(visit, who)
    with visit.campaign.reading() as ledger:
        groups = [each.name for each in ledger.groups()][:MOST_SUGGESTIONS]
    fight = visit.campaign.fight()
    return chosen.render(dialog, everyone=chosen.everyone, groups=groups, fight=fight)


@router.get("/convert")
def convert(visit: GM, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    return chosen.render("convert", games=fields.game_names(visit.campaign, chosen.first.game.id))


@router.get("/settings")
def settings(visit: GM, ruleset: str) -> Response:
    game, table = visit.game(ruleset), visit.campaign.settings(ruleset)
    rules = game.ruleset.rules(table.options)
    inputs = fields.character_inputs(rules, None, None, play=False)
    return render(
        "dialogs/settings.html",
        visit,
        game=game,
        rules=rules,
        table=table,
        inputs=inputs,
        revision=table.revision,
    )


@router.get("/game")
def stored_game(visit: GM, ruleset: str) -> Response:
    return render("dialogs/game.html", visit, game=visit.game(ruleset))


@router.get("/link")
def link(visit: GM, id: int) -> Response:
    found = links.by_id(visit.campaign, id)
    return render("dialogs/link.html", visit, link=found, url=visit.site.url(found))
