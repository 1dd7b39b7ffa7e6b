"""The Act menu, and the forms for actions, checks and calculators."""

from fastapi import APIRouter, Response

from statwright.character.dealer import NoDice
from statwright.character.entries import find_entry
from statwright.web import fields
from statwright.web.dialogs.chosen import Chosen, Ids, other_names, part_of
from statwright.web.visit import Seated

router = APIRouter(prefix="/dialogs", include_in_schema=False)


@router.get("/menu")
def menu(visit: Seated, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    games = {saved.character.state.rules for saved in chosen.everyone}
    checks = chosen.rules.checks
    effects = [{each.name for each in s.character.record.effects} for s in chosen.everyone]
    return chosen.render(
        "menu",
        effects=sorted(set.intersection(*effects)),
        actions=fields.actions_for([saved.character for saved in chosen.everyone]),
        checks=[checks[key] for key in checks if all(key in each.checks for each in games)],
    )


@router.get("/action")
def action(visit: Seated, key: str, who: Ids = None, pool: str = "") -> Response:
    chosen = Chosen(visit, who)
    found = chosen.first.action(key)
    params = fields.parameters(found.params, chosen.first, fields.aimed_at(found, pool))
    return chosen.render("action", action=found, params=params, others=other_names(visit))


@router.get("/check")
def check(visit: Seated, key: str, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    rules, entry = chosen.rules, find_entry(chosen.first.state, key)
    if key in rules.checks or not entry:
        found = part_of("check", key, rules.checks)
        label, params = found.label, found.params
    else:
        found = chosen.first.attempt(key, {}, NoDice()).check
        supplied = rules.lists[entry.list].arguments
        label, params = entry.name, {k: p for k, p in found.params.items() if k not in supplied}
    asked = fields.parameters(params, chosen.first)
    return chosen.render(
        "check", key=key, label=label, check=found, params=asked, others=other_names(visit)
    )


@router.get("/calculator")
def calculator(visit: Seated, key: str, who: Ids = None) -> Response:
    chosen = Chosen(visit, who)
    found = part_of("calculator", key, chosen.rules.calculators)
    params = fields.parameters(found.params, chosen.first)
    return chosen.render("calculator", calculator=found, params=params)
