"""The forms for what a character has: effects and trackers."""

from typing import Literal

from fastapi import Response
from msgspec import structs

from statwright.character.record import StoredAction
from statwright.rules.model.inputs import TRACKER_PARAMS, title
from statwright.rules.model.reserved import REST
from statwright.rules.rules import Rules
from statwright.service.play import replacing
from statwright.service.scenes import read_order
from statwright.web.dialogs.selection import Ids, Selection, find_by_key, suggested_names
from statwright.web.forms import fields
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import GMOrPlayer, WebUser

router = ThreadedRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/effect")
def effect(user: GMOrPlayer, who: Ids = None, ready: str = "") -> Response:
    """With `ready`, the form for one of the game's effects that has a value to give."""
    chosen = Selection(user, who)
    rules = chosen.rules
    conditions = (rules.definitions[key] for key in rules.conditions)
    return chosen.render(
        "effect",
        ready=find_by_key("effect", ready, rules.effects) if ready else None,
        targets=fields.effect_targets(chosen.first),
        switches={each.key: each.label for each in conditions if each.switchable},
        types=sorted({each.type for each in rules.effects.values() if each.type}),
        each_turn=[
            (action, next(each for each in action.params.values() if each.required))
            for action in rules.actions.values()
            if fields.takes_number_pad(action) and not action.target
        ],
        fighters=_fighter_names(user, chosen),
    )


def _fighter_names(user: WebUser, chosen: Selection) -> list[str]:
    """Those whose turn can end an effect on the chosen, who must all be in the fight."""
    with user.campaign.reading() as tx:
        order = read_order(tx)
    if not (order and all(order.has(each.id) for each in chosen.everyone)):
        return []
    return suggested_names(user) if user.is_gm else user.visible_names()


def _refill_choices(rules: Rules) -> dict[str, str]:
    """What can refill a pool: any rest, each kind of it, and then the game's other actions."""
    found = {}
    for action in sorted(rules.actions.values(), key=lambda each: each.key != REST):
        if not (action.target or action.quick):
            found[action.key] = action.label
        for param in action.params.values() if action.key == REST else ():
            for choice, label in () if param.picks else param.choices.items():
                found[str(StoredAction(REST, {param.key: choice}))] = f"{action.label}: {label}"
    return found


@router.get("/tracker")
def tracker(
    user: GMOrPlayer, who: Ids = None, key: str = "", change: Literal["lose", "gain"] | None = None
) -> Response:
    chosen = Selection(user, who)
    character = chosen.first
    found = character.record.trackers.get(key)
    if key and not found:
        raise replacing.no_longer_has(character, title(key))
    about = "It becomes full again. This needs a maximum."
    refill = structs.replace(
        TRACKER_PARAMS["refill"], about=about, choices=_refill_choices(chosen.rules)
    )
    return chosen.render(
        "tracker",
        tracker=found,
        key=key,
        change=change,
        params=TRACKER_PARAMS | {"refill": refill},
        now={
            "value": character.values.get(key),
            "max": found and found.max,
            "refill": str(found.refill or "") if found else None,
        },
    )
