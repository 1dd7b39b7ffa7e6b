"""The names that a form suggests to a user, and the fighters whom it takes for foes."""

import re

from statwright.service.roster.bundled import bundled_creatures
from statwright.service.sharing import links
from statwright.service.sharing.user import User
from statwright.service.transaction import Saved

MOST_SUGGESTIONS = 100


def suggested_names(user: User) -> list[str]:
    """Names to suggest for an opponent or a source: the fight's, or else the roster's first."""
    if not user.is_gm:
        return []
    if fight := user.campaign.fight():
        return [each.name for each in fight.members[:MOST_SUGGESTIONS]]
    return [row.name for row in user.campaign.roster(limit=MOST_SUGGESTIONS, details=False).rows]


def names_in_reach(user: User) -> list[str]:
    return suggested_names(user) if user.is_gm else user.visible_names()


def fighter_names(user: User, affected: list[Saved]) -> list[str]:
    """Those whose turn can end an effect on the affected, who must all be in the fight."""
    order = user.turn_order()
    return names_in_reach(user) if order and all(order.has(each.id) for each in affected) else []


def likely_foes(user: User, everyone: list[Saved]) -> set[int]:
    """Those who are numbered or from the bestiary, and their groups, less the players' groups."""
    played = {link.character for link in links.links(user.campaign)}
    with user.campaign.reading() as tx:
        groups = [set(each.members) for each in tx.groups()]
        creatures = {*tx.db.keys("creature"), *bundled_creatures(tx, played=True)}
        foes = {
            each.id
            for each in everyone
            if re.search(" [0-9]+$", each.thing.key) or each.thing.key in creatures
        }
    foes -= played.union(*(each for each in groups if each & played))
    return foes.union(*(each for each in groups if each & foes and not each & played))
