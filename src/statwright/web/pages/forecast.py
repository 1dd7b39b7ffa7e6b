"""Pick two sides, and see how their fight would go. The address holds all that is picked."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

from fastapi import Query
from pydantic import BaseModel

from statwright.analysis import limits
from statwright.service.play.sides import pick_fighters
from statwright.web.api.forecast import parse_side
from statwright.web.forms.sweep_fields import axis_picker, fighters_to_vary, rests_offered
from statwright.web.html_routes import TemplateContext, page
from statwright.web.responses import url_with_query
from statwright.web.web_user import GM

_OFFERED = 12
_FIGHTS = ("10000", "1000000", "10000000")
# The lists of fighters besides the two sides, each with its title and the word on its button.
_RIVALS = {
    "compare": ("In place of side 1", "Other"),
    "compare2": ("Or else", "Other 2"),
    "compare3": ("Or else, too", "Other 3"),
}
_LATER = {f"then{number}": (f"Fight {number}", f"Fight {number}") for number in (2, 3, 4)}
_SIDES = {"side": ("Side 1", "Side 1"), "against": ("Side 2", "Side 2")}


class Picks(BaseModel):
    side: list[str] = []
    against: list[str] = []
    compare: list[str] = []
    compare2: list[str] = []
    compare3: list[str] = []
    then2: list[str] = []
    then3: list[str] = []
    then4: list[str] = []
    rest2: str = ""
    rest3: str = ""
    rest4: str = ""
    # How many of the lists above are in use.
    comparing: str = ""
    later: str = ""
    q: str = ""
    focus: str = ""
    example: str = ""
    catches: str = ""
    variant: str = ""
    variant_side: str = ""
    fights: str = ""
    # For each axis: who, what of theirs, the values, and the axis that those were picked for.
    vary: str = ""
    key: str = ""
    values: list[str] = []
    of: str = ""
    vary2: str = ""
    key2: str = ""
    values2: list[str] = []
    of2: str = ""
    # Makes so many of the one who is varied.
    count: int | None = None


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
def forecast(user: GM, picks: Annotated[Picks, Query()]) -> TemplateContext:
    campaign, order, q = user.campaign, user.turn_order(), picks.q
    titles = _SIDES | _first(_RIVALS, picks.comparing) | _first(_LATER, picks.later)
    typed = {key: getattr(picks, key) for key in titles}
    if order and not any(typed.values()) and not q:
        for number, key in enumerate(_SIDES, start=1):
            typed[key] = [str(each.id) for each in order.fighters if each.side == number]
    sides = {key: [parse_side([text]) for text in texts] for key, texts in typed.items()}
    lists, characters, errors, stamp = pick_fighters(campaign, sides, picks.vary, picks.count)
    teams = [[characters[who] for who in lists[key]] for key in titles if key not in _RIVALS]
    fighters = fighters_to_vary(teams)
    axes = [axis_picker(fighters, picks.vary, picks.key, picks.values, picks.of)]
    if axes[0].who:
        axes.append(axis_picker(fighters, picks.vary2, picks.key2, picks.values2, picks.of2))
    variants = [each for each in campaign.games() if not each.bundled]
    if not any(each.id == picks.variant for each in variants):
        picks.variant = picks.variant_side = ""
    picks.fights *= picks.fights in _FIGHTS
    options = picks.model_dump(exclude={*_SIDES, *_RIVALS, *_LATER, "count"})
    picked = PickedSides(lists, options)
    groups = [each for each in user.groups() if q.casefold() in each.name.casefold()]
    return {
        "picked": picked,
        "titles": titles,
        "characters": characters,
        "errors": errors,
        "fighters": fighters,
        "axes": axes,
        "rests": rests_offered(teams[0]),
        "variants": variants,
        "fight_counts": _FIGHTS,
        "groups": [each for each in groups if each.members][:_OFFERED],
        "roster": campaign.roster(q, limit=_OFFERED, details=False),
        "bestiary": campaign.bestiary(q, _OFFERED, details=False, bundled=True),
        "under_way": order is not None,
        "source": _source(picked, [each.text for each in axes if each.who]),
        "stamp": stamp,
    }


def _first(lists: Mapping[str, tuple[str, str]], typed: str) -> dict[str, tuple[str, str]]:
    """Anything typed but a number, such as `true`, is one."""
    count = int(typed) if typed in ("2", "3") else bool(typed)
    return dict(list(lists.items())[:count])


def _source(picked: PickedSides, axes: list[str]) -> str:
    """The address of their forecast."""
    sides, options = picked.sides, picked.options
    whole = {key: ",".join(texts) for key, texts in sides.items() if texts}
    day = [
        (options[key.replace("then", "rest")].strip(), whole[key]) for key in _LATER if key in whole
    ]
    passed_on = ("focus", "example", "catches", "variant", "variant_side", "fights")
    return url_with_query(
        "/api/forecast/progress",
        view="whole",
        side=sides["side"],
        against=sides["against"],
        compare_too=[whole[key] for key in _RIVALS if key in whole],
        then=[step for steps in day for step in steps if step],
        vary=axes,
        **{key: options[key] for key in passed_on},
    )
