"""Pick two sides, and see how their fight would go. The address holds all that is picked."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast.words import stem
from statwright.service.play.picked_sides import pick_fighters
from statwright.web.api.forecast import parse_side
from statwright.web.api.routes import QueryList
from statwright.web.html_routes import TemplateContext, page
from statwright.web.responses import url_with_query
from statwright.web.web_user import GM

_OFFERED = 12
_FIGHTS = ("10000", "1000000", "10000000")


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
        return url_with_query(
            "/forecast", **PickedSides({**self.lists, key: counts}, {}).sides, **self.options
        )


@page("/forecast", "forecast.html")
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
    campaign, order = user.campaign, user.turn_order()
    typed = {"side": side, "against": against, "compare": compare if comparing else None}
    if order and not any(typed.values()) and not q:
        for number, key in enumerate(("side", "against"), start=1):
            typed[key] = [str(each.id) for each in order.fighters if each.side == number]
    sides = {key: [parse_side([text]) for text in texts or ()] for key, texts in typed.items()}
    lists, names, errors, stamp = pick_fighters(campaign, sides, vary, count)
    groups = [each for each in user.groups() if q.casefold() in each.name.casefold()]
    stems = list({stem(names[who]): None for key in ("against", "side") for who in lists[key]})
    variants = [each for each in campaign.games() if not each.bundled]
    options = {
        "focus": focus and "true",
        "vary": vary if vary in stems else "",
        "variant": variant if any(each.id == variant for each in variants) else "",
        "fights": fights if fights in _FIGHTS else "",
    }
    picked = PickedSides(lists, options | {"q": q, "comparing": comparing})
    return {
        "picked": picked,
        "names": names,
        "errors": errors,
        "stems": stems,
        "variants": variants,
        "fight_counts": _FIGHTS,
        "groups": [each for each in groups if each.members][:_OFFERED],
        "roster": campaign.roster(q, limit=_OFFERED, details=False),
        "bestiary": campaign.bestiary(q, _OFFERED, details=False),
        "under_way": order is not None,
        "source": url_with_query("/api/forecast/progress", view="whole", **picked.sides, **options),
        "stamp": stamp,
    }
