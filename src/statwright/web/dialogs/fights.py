"""Choose a target, react, set the table's values, and enter or rearrange the fight."""

from statwright.character.entry_arguments import find_usable_entry
from statwright.errors import RefusedError
from statwright.language import types
from statwright.play.reactions import asked_params, held_reaction
from statwright.service.sharing import offers
from statwright.service.sharing.suggestions import likely_foes
from statwright.web.dialogs.selection import Selected, find_by_key
from statwright.web.forms import fields
from statwright.web.html_routes import TemplateContext, dialog
from statwright.web.web_user import GM, GMOrPlayer


@dialog("aim")
def choose_target(
    user: GMOrPlayer, chosen: Selected, key: str, using: str = "", several: bool = False
) -> TemplateContext:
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
    return {
        "move": move,
        "several": several or bool(action.target and action.target.several),
        "targets": offers.grouped_targets(user, chosen.everyone, move),
        "params": fields.parameter_fields(asked, chosen.first),
    }


@dialog("react")
def react(user: GMOrPlayer, chosen: Selected, key: str) -> TemplateContext:
    offers_now = {each.key: each for each in user.campaign.reactions(chosen.everyone[0].id)}
    if not (key in offers_now and (held := held_reaction(chosen.first.state, key))):
        raise RefusedError("That reaction is no longer on offer.")
    target = held.trigger.action.target
    asked = {name: each for name, each in asked_params(held).items() if each is not target}
    return {
        "reaction": offers_now[key],
        "target": target,
        "targets": offers.grouped_targets(user, chosen.everyone, None) if target else {},
        "params": fields.parameter_fields(asked, chosen.first),
    }


@dialog("value")
def table_value(user: GM, key: str, game: str, side: int = 0) -> TemplateContext:
    values = user.campaign.table_values()
    known = {each.key: each for each in values if (each.game, each.side) == (game, side)}
    return {"value": find_by_key("value", key, known)}


@dialog("fight")
def enter_fight(user: GM, chosen: Selected) -> TemplateContext:
    fight = user.campaign.fight()
    return {
        "fight": fight,
        "fighting": {each.id: each for each in fight.members} if fight else {},
        "foes": likely_foes(user, chosen.everyone),
    }
