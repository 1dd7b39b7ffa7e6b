"""The GM's own forms: the roster, settings and links."""

from typing import Literal

from fastapi import Response

from statwright.service.sharing import links
from statwright.web.dialogs.selection import MOST_SUGGESTIONS, Ids, Selection
from statwright.web.forms import fields
from statwright.web.responses import render
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import GM

router = ThreadedRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/manage/{dialog}")
def manage(
    user: GM,
    dialog: Literal["more", "rename", "copy", "group", "remove"],
    who: Ids = None,
) -> Response:
    chosen = Selection(user, who)
    with user.campaign.reading() as tx:
        groups = [each.name for each in tx.groups()][:MOST_SUGGESTIONS]
    fight = user.campaign.fight()
    return chosen.render(dialog, everyone=chosen.everyone, groups=groups, fight=fight)


@router.get("/convert")
def convert(user: GM, who: Ids = None) -> Response:
    chosen = Selection(user, who)
    return chosen.render("convert", games=fields.game_names(user.campaign, chosen.first.game.id))


@router.get("/settings")
def settings(user: GM, ruleset: str) -> Response:
    game, table = user.game(ruleset), user.campaign.settings(ruleset)
    rules = game.ruleset.rules(table.options)
    inputs = fields.character_inputs(rules, None, None, play=False)
    return render(
        "dialogs/settings.html",
        user,
        game=game,
        rules=rules,
        table=table,
        inputs=inputs,
        revision=table.revision,
    )


@router.get("/game")
def stored_game(user: GM, ruleset: str) -> Response:
    return render("dialogs/game.html", user, game=user.game(ruleset))


@router.get("/link")
def link(user: GM, id: int) -> Response:
    found = links.by_id(user.campaign, id)
    return render("dialogs/link.html", user, link=found, url=user.site.url(found))
