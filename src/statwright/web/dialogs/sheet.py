"""Explain, correct and export one character, and change their effects and trackers."""

from typing import Literal

from msgspec import structs

from statwright.character.record import StoredAction
from statwright.rules.model.inputs import TRACKER_PARAMS, title
from statwright.rules.model.reserved import NOTES, REST
from statwright.rules.rules import Rules
from statwright.service.play import replacing
from statwright.service.sharing.offers import fighter_names
from statwright.web.dialogs.selection import Selected, find_by_key
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, dialog
from statwright.web.web_user import GMOrPlayer


@dialog("explanation")
def explanation(user: GMOrPlayer, chosen: Selected, key: str) -> TemplateContext:
    return {"explained": user.campaign.explain(chosen.everyone[0].id, key)}


@dialog("edit")
def edit(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    character, variants = chosen.first, {}
    if user.is_gm:
        games = (user.campaign.game(each.id) for each in user.campaign.games())
        root = character.game.ruleset.lineage[0]
        variants = {each.id: each.name for each in games if each.ruleset.lineage[0] == root}
    allowed = user.editable_inputs(character.state)
    inputs = fields.character_inputs(chosen.rules, character, allowed, play=True)
    return {"inputs": inputs, "variants": variants}


@dialog("notes")
def notes(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    return {"notes": find_by_key("input", NOTES, chosen.rules.inputs)}


@dialog("export")
def export(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    return {}


@dialog("effect")
def effect(user: GMOrPlayer, chosen: Selected, ready: str = "") -> TemplateContext:
    """With `ready`, the form for one of the game's effects that has a value to give."""
    rules = chosen.rules
    conditions = (rules.definitions[key] for key in rules.conditions)
    return {
        "ready": find_by_key("effect", ready, rules.effects) if ready else None,
        "targets": fields.effect_targets(chosen.first),
        "switches": {each.key: each.label for each in conditions if each.switchable},
        "types": sorted({each.type for each in rules.effects.values() if each.type}),
        "each_turn": [
            (action, next(each for each in action.params.values() if each.required))
            for action in rules.actions.values()
            if fields.takes_number_pad(action) and not action.target
        ],
        "fighters": fighter_names(user, chosen.everyone),
    }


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


@dialog("tracker")
def tracker(
    user: GMOrPlayer, chosen: Selected, key: str = "", change: Literal["lose", "gain"] | None = None
) -> TemplateContext:
    character = chosen.first
    found = character.record.trackers.get(key)
    if key and not found:
        raise replacing.no_longer_has(character, title(key))
    about = "It becomes full again. This needs a maximum."
    refill = structs.replace(
        TRACKER_PARAMS["refill"], about=about, choices=_refill_choices(chosen.rules)
    )
    return {
        "tracker": found,
        "params": TRACKER_PARAMS | {"refill": refill},
        "now": {
            "value": character.values.get(key),
            "max": found and found.max,
            "refill": str(found.refill or "") if found else None,
        },
    }
