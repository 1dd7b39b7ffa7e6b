"""Choose a target, and enter or rearrange the fight."""

import re

from fastapi import Response

from statwright.character.entry_arguments import find_usable_entry
from statwright.language import types
from statwright.service.sharing import links
from statwright.service.transaction import Saved
from statwright.web.dialogs.selection import Ids, Selection
from statwright.web.forms import fields, offers
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import GM, GMOrPlayer, WebUser

router = ThreadedRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/aim")
def choose_target(
    user: GMOrPlayer, key: str, who: Ids = None, using: str = "", several: bool = False
) -> Response:
    chosen = Selection(user, who)
    move = chosen.first.move(key)
    if using and move.action.tool:
        move = move._replace(
            entry_used=find_usable_entry(chosen.first.state, move.action.tool, using)
        )
    action = move.action
    asked = {
        name: each
        for name, each in action.params.items()
        if each is not action.tool and (each.type != types.CHARACTER or user.is_gm)
        if each is not action.target
    }
    return chosen.render(
        "aim",
        key=key,
        using=using,
        move=move,
        several=several or bool(action.target and action.target.several),
        targets=offers.grouped_targets(user, chosen.everyone, move),
        params=fields.parameter_fields(asked, chosen.first),
    )


@router.get("/fight")
def enter_fight(user: GM, who: Ids = None) -> Response:
    chosen, fight = Selection(user, who), user.campaign.fight()
    return chosen.render(
        "fight",
        everyone=chosen.everyone,
        fight=fight,
        fighting={each.id: each for each in fight.members} if fight else {},
        foes=_likely_foes(user, chosen.everyone),
    )


def _likely_foes(user: WebUser, everyone: list[Saved]) -> set[int]:
    """Those who are numbered or from the bestiary, and their groups, less the players' groups."""
    played = {link.character for link in links.links(user.campaign)}
    with user.campaign.reading() as tx:
        groups = [set(each.members) for each in tx.groups()]
        foes = {
            each.id
            for each in everyone
            if re.search(" [0-9]+$", each.thing.key) or tx.db.find("creature", each.thing.key)
        }
    foes -= played.union(*(each for each in groups if each & played))
    return foes.union(*(each for each in groups if each & foes and not each & played))
