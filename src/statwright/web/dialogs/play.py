"""The Act menu, and the forms for actions, checks and calculators."""

from statwright.character.dice_source import NoDice
from statwright.character.entries import find_entry
from statwright.rules.model.reserved import REST
from statwright.service.sharing.suggestions import suggested_names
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
    given = {
        **fields.pool_argument(found, pool),
        **({found.tool.key: using} if found.tool and using else {}),
    }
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
        "restless": fields.names_of(each for who, each in members.items() if who not in able),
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
    found = find_by_key(
        "follow-up", key, find_by_key("check", check, chosen.rules.checks).follow_ups
    )
    return {
        "follow_up": found,
        "params": check_fields.follow_up_params(chosen.first, check, key),
        "last": next(iter(user.log(chosen.everyone[0].id, 1)), None),
    }


@dialog("calculator")
def calculator(user: GMOrPlayer, chosen: Selected, key: str) -> TemplateContext:
    found = find_by_key("calculator", key, chosen.rules.calculators)
    params = fields.parameter_fields(found.params, chosen.first)
    return {"calculator": found, "params": params}
