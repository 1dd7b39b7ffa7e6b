"""The Act menu, and the forms for actions, checks, reactions, calculators and the fight."""

from statwright.character.dice_source import NoDice
from statwright.character.entries import find_entry
from statwright.character.entry_arguments import find_usable_entry
from statwright.errors import RefusedError
from statwright.language import types
from statwright.play.reactions import asked_params, held_reaction
from statwright.rules.model.reserved import REST
from statwright.service.sharing import offers
from statwright.service.sharing.offers import likely_foes, suggested_names
from statwright.web.dialogs.selection import Selected, find_by_key
from statwright.web.forms import check_fields, fields
from statwright.web.html_routes import TemplateContext, dialog
from statwright.web.web_user import GM, GMOrPlayer


@dialog("menu")
def menu(user: GMOrPlayer, chosen: Selected) -> TemplateContext:
    games = {saved.character.state.rules for saved in chosen.everyone}
    checks = chosen.rules.checks
    effects = [{each.name for each in s.character.record.effects} for s in chosen.everyone]
    return {
        "effects": sorted(set.intersection(*effects)),
        "actions": fields.actions_for([saved.character for saved in chosen.everyone]),
        "checks": [checks[key] for key in checks if all(key in each.checks for each in games)],
    }


@dialog("action")
def action(
    user: GMOrPlayer, chosen: Selected, key: str, pool: str = "", using: str = ""
) -> TemplateContext:
    move = chosen.first.move(key)
    found = move.action
    wanted = {k: each for k, each in found.params.items() if k not in move.typed}
    given = fields.pool_argument(found, pool)
    if found.tool and using:
        given[found.tool.key] = using
    return {
        "label": move.label if move.entry_used else found.label,
        "action": found,
        "params": fields.parameter_fields(wanted, chosen.first, given),
        "others": suggested_names(user),
    }


@dialog("rest")
def rest(user: GM, group: str) -> TemplateContext:
    """It asks only for what everyone's rest takes."""
    members = {each.id: each.character for each in user.campaign.select(f"@{group}")}
    able = {who: each for who, each in members.items() if REST in each.state.rules.actions}
    rests, params = [each.action(REST) for each in able.values()], []
    if rests:
        shared = {k: p for k, p in rests[0].params.items() if all(k in r.params for r in rests)}
        params = fields.parameter_fields(shared, next(iter(able.values())))
    return {
        "who": list(able),
        "names": fields.names_of(able.values()),
        "abouts": {each.about for each in rests},
        "params": params,
        "unable": fields.names_of(each for who, each in members.items() if who not in able),
    }


@dialog("check")
def check(user: GMOrPlayer, chosen: Selected, key: str) -> TemplateContext:
    rules, entry = chosen.rules, find_entry(chosen.first.state, key)
    if key in rules.checks or not entry:
        found = find_by_key("check", key, rules.checks)
        label, params = found.label, found.params
    else:
        found = chosen.first.attempt(key, {}, NoDice()).check
        supplied = rules.lists[entry.list].arguments
        label, params = entry.name, {k: p for k, p in found.params.items() if k not in supplied}
    # Named rolls take faces, and so have no use for a total.
    typed = {*found.rolls, "roll"} if found.rolls else set()
    return {
        "label": label,
        "check": found,
        "params": fields.parameter_fields(
            {k: p for k, p in params.items() if k not in typed}, chosen.first
        ),
        "faces": check_fields.face_fields(rules, found),
        "others": suggested_names(user),
    }


@dialog("follow")
def follow(user: GMOrPlayer, chosen: Selected, key: str, check: str = "") -> TemplateContext:
    follow_ups = find_by_key("check", check, chosen.rules.checks).follow_ups
    return {
        "follow_up": find_by_key("follow-up", key, follow_ups),
        "params": check_fields.follow_up_params(chosen.first, check, key),
        "last": next(iter(user.log(chosen.everyone[0].id, 1)), None),
    }


@dialog("calculator")
def calculator(user: GMOrPlayer, chosen: Selected, key: str) -> TemplateContext:
    found = find_by_key("calculator", key, chosen.rules.calculators)
    params = fields.parameter_fields(found.params, chosen.first)
    return {"calculator": found, "params": params}


@dialog("aim")
def choose_target(
    user: GMOrPlayer, chosen: Selected, key: str, using: str = "", several: bool = False
) -> TemplateContext:
    move = chosen.first.move(key)
    if using and move.action.tool:
        used = find_usable_entry(chosen.first.state, move.action.tool, using)
        move = move._replace(entry_used=used)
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
