"""The Act menu, and the forms for actions, checks and calculators."""

from fastapi import Response

from statwright.character.dice_source import NoDice
from statwright.character.entries import find_entry
from statwright.rules.model.reserved import REST
from statwright.web.dialogs.selection import Ids, Selection, find_by_key, suggested_names
from statwright.web.forms import check_fields, fields
from statwright.web.responses import render
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import GM, GMOrPlayer

router = ThreadedRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/menu")
def menu(user: GMOrPlayer, who: Ids = None) -> Response:
    chosen = Selection(user, who)
    games = {saved.character.state.rules for saved in chosen.everyone}
    checks = chosen.rules.checks
    effects = [{each.name for each in s.character.record.effects} for s in chosen.everyone]
    return chosen.render(
        "menu",
        everyone=chosen.everyone,
        effects=sorted(set.intersection(*effects)),
        actions=fields.actions_for([saved.character for saved in chosen.everyone]),
        checks=[checks[key] for key in checks if all(key in each.checks for each in games)],
    )


@router.get("/action")
def action(user: GMOrPlayer, key: str, who: Ids = None, pool: str = "") -> Response:
    chosen = Selection(user, who)
    move = chosen.first.move(key)
    found = move.action
    wanted = {k: each for k, each in found.params.items() if k not in move.typed}
    return chosen.render(
        "action",
        key=key,
        label=move.label if move.entry_used else found.label,
        action=found,
        params=fields.parameter_fields(wanted, chosen.first, fields.pool_argument(found, pool)),
        others=suggested_names(user),
    )


@router.get("/rest")
def rest(user: GM, group: str) -> Response:
    """It asks only for what everyone's rest takes."""
    members = {each.id: each.character for each in user.campaign.select(f"@{group}")}
    able = {who: each for who, each in members.items() if REST in each.state.rules.actions}
    rests, params = [each.action(REST) for each in able.values()], []
    if rests:
        shared = {k: p for k, p in rests[0].params.items() if all(k in r.params for r in rests)}
        params = fields.parameter_fields(shared, next(iter(able.values())))
    return render(
        "dialogs/rest.html",
        user,
        who=list(able),
        names=fields.names_of(able.values()),
        abouts={each.about for each in rests},
        params=params,
        restless=fields.names_of(each for who, each in members.items() if who not in able),
    )


@router.get("/check")
def check(user: GMOrPlayer, key: str, who: Ids = None) -> Response:
    chosen = Selection(user, who)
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
    return chosen.render(
        "check",
        key=key,
        label=label,
        check=found,
        params=fields.parameter_fields(
            {k: p for k, p in params.items() if k not in typed}, chosen.first
        ),
        faces=check_fields.face_fields(rules, found),
        others=suggested_names(user),
    )


@router.get("/follow")
def follow(user: GMOrPlayer, key: str, check: str = "", who: Ids = None) -> Response:
    chosen = Selection(user, who)
    found = find_by_key(
        "follow-up", key, find_by_key("check", check, chosen.rules.checks).follow_ups
    )
    return chosen.render(
        "follow",
        follow_up=found,
        params=check_fields.follow_up_params(chosen.first, check, key),
        last=next(iter(user.log(chosen.everyone[0].id, 1)), None),
    )


@router.get("/calculator")
def calculator(user: GMOrPlayer, key: str, who: Ids = None) -> Response:
    chosen = Selection(user, who)
    found = find_by_key("calculator", key, chosen.rules.calculators)
    params = fields.parameter_fields(found.params, chosen.first)
    return chosen.render("calculator", calculator=found, params=params)
