"""Pick two sides, and see how their fight would go. The address holds all that is picked."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast.words import stem
from statwright.errors import StatwrightError
from statwright.service.play.sides import read_side
from statwright.service.request import fingerprint
from statwright.service.scenes import read_order
from statwright.service.transaction import Transaction, name_of
from statwright.web.api.forecast import parse_side
from statwright.web.api.routes import QueryList
from statwright.web.pages.routes import PageRoutes, TemplateContext
from statwright.web.responses import address
from statwright.web.web_user import GM

_OFFERED = 12
_FIGHTS = ("10000", "1000000", "10000000")

pages = PageRoutes()


class PickedSides(NamedTuple):
    """Each list holds how many there are of each character or creature, by id."""

    lists: Mapping[str, Mapping[int, int]]
    options: Mapping[str, Any]

    @property
    def sides(self) -> dict[str, list[str]]:
        return {
            key: [f"{who}*{n}" if n > 1 else str(who) for who, n in counts.items() if n]
            for key, counts in self.lists.items()
        }

    def url_with_count(self, key: str, ids: Iterable[int], change: int) -> str:
        """The address with so many more of each of these in one list."""
        counts = dict(self.lists[key])
        counts |= {who: min(counts.get(who, 0) + change, limits.FIGHTERS) for who in ids}
        return address(
            "/forecast", **PickedSides({**self.lists, key: counts}, {}).sides, **self.options
        )


@pages("/forecast", "forecast.html")
def forecast(
    user: GM,
    side: QueryList = None,
    against: QueryList = None,
    compare: QueryList = None,
    q: str = "",
    focus: str = "",
    vary: str = "",
    variant: str = "",
    fights: str = "",
    comparing: str = "",
    count: int | None = None,
) -> TemplateContext:
    """With a `count`, there are that many of the one who is varied."""
    campaign, slips = user.campaign, list[str]()
    with campaign.reading() as tx:
        order = read_order(tx)
        typed = {"side": side, "against": against, "compare": compare if comparing else None}
        if order and not any(typed.values()) and not q:
            for number, key in enumerate(("side", "against"), start=1):
                typed[key] = [str(each.id) for each in order.fighters if each.side == number]
        lists = {key: _count_fighters(tx, texts or [], slips) for key, texts in typed.items()}
        things = {who: thing for c in lists.values() for who in c if (thing := tx.db.get(who))}
        fight, groups = tx.db.find("fight", ""), tx.groups()
    names = {who: name_of(thing) for who, thing in things.items()}
    if count:
        _set_varied_count(lists, [who for who, name in names.items() if stem(name) == vary], count)
    stems = list({stem(names[who]): None for key in ("against", "side") for who in lists[key]})
    variants = [each for each in campaign.games() if not each.bundled]
    options = {
        "focus": focus and "true",
        "vary": vary if vary in stems else "",
        "variant": variant if any(each.id == variant for each in variants) else "",
        "fights": fights if fights in _FIGHTS else "",
    }
    picked = PickedSides(lists, options | {"q": q, "comparing": comparing})
    is_present = bool(order and all(map(order.has, things)))
    return {
        "picked": picked,
        "names": names,
        "slips": slips,
        "stems": stems,
        "variants": variants,
        "fight_counts": _FIGHTS,
        "groups": [g for g in groups if g.members and q.casefold() in g.name.casefold()][:_OFFERED],
        "roster": campaign.roster(q, limit=_OFFERED, details=False),
        "bestiary": campaign.bestiary(q, _OFFERED, details=False),
        "under_way": order is not None,
        "source": address("/api/forecast/progress", view="whole", **picked.sides, **options),
        # It is made again when anything that it rests on changes, and not for other play.
        "stamp": campaign.sequence()
        if is_present
        else fingerprint([bool(fight), *(each.revision for each in things.values())]),
    }


def _set_varied_count(lists: Mapping[str, dict[int, int]], alike: list[int], count: int) -> None:
    """The first stands for them all, on the second side or else the first, as in the forecast."""
    for counts in (lists["against"], lists["side"]):
        if found := [who for who in counts if who in alike]:
            for who in found[1:]:
                del counts[who]
            counts[found[0]] = max(1, min(count, limits.FIGHTERS))
            return


def _count_fighters(tx: Transaction, texts: list[str], slips: list[str]) -> dict[int, int]:
    """Anyone who has since been removed is left out, with a word."""
    counts: dict[int, int] = {}
    for text in texts:
        try:
            counts |= {thing.id: count for thing, count in read_side(tx, parse_side([text]))}
        except StatwrightError as error:
            slips.append(str(error))
    return counts
