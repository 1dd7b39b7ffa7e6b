"""The forms for what a character has: effects and trackers."""

from typing import Literal

from fastapi import APIRouter, Response

from statwright.rules.model.inputs import TRACKER_PARAMS, title
from statwright.web import fields, replacing
from statwright.web.dialogs.chosen import Chosen, Ids
from statwright.web.visit import Seated

router = APIRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/effect")
def effect(visit: Seated, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    return chosen.render("effect", targets=fields.effect_targets(chosen.first))


@router.get("/tracker")
def tracker(
    visit: Seated, who: Ids = None, key: str = "", change: Literal["lose", "gain"] | None = None
) -> Response:
    chosen = Chosen(visit, who)
    character = chosen.first
    found = character.record.trackers.get(key)
    if key and not found:
        raise replacing.gone(character, title(key))
    return chosen.render(
        "tracker",
        tracker=found,
        key=key,
        change=change,
        params=TRACKER_PARAMS,
        now={"value": character.values.get(key), "max": found and found.max},
    )
