"""The forms that open over a page. Each is filled in from the ruleset, and posts to the API."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Query, Response

from statwright.character.dealer import NoDice
from statwright.character.entries import find_entry
from statwright.character.trackers import TRACKER_PARAMS
from statwright.errors import InputError, UnknownNameError
from statwright.library.character import Character
from statwright.service import links, permissions
from statwright.web import fields
from statwright.web.live import fingerprint
from statwright.web.responses import render
from statwright.web.visit import GM, Seated, Visit

_MOST_SUGGESTIONS = 100

Ids = Annotated[list[int] | None, Query()]
_Part = TypeVar("_Part")

router = APIRouter(prefix="/dialogs", include_in_schema=False)


class _Chosen:
    """The characters that a dialog is about. Its form is drawn from the first one's game."""

    def __init__(self, visit: Visit, who: list[int] | None) -> None:
        if not who:
            raise InputError("Tick at least one character first.")
        self._visit, self.everyone = visit, visit.campaign.select(visit.who(who))
        self.first: Character = self.everyone[0].character
        self.rules = self.first.state.rules

    def render(self, dialog: str, **context: Any) -> Response:
        return render(
            f"dialogs/{dialog}.html",
            self._visit,
            who=[saved.id for saved in self.everyone],
            names=fields.names_of(saved.character for saved in self.everyone),
            saved=self.everyone[0],
            rules=self.rules,
            **context,
        )


@router.get("/menu")
def menu(visit: Seated, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    games = {saved.character.state.rules for saved in chosen.everyone}
    actions, checks = chosen.rules.actions, chosen.rules.checks
    effects = [{each.name for each in s.character.record.effects} for s in chosen.everyone]
    return chosen.render(
        "menu",
        effects=sorted(set.intersection(*effects)),
        actions=[actions[key] for key in actions if all(key in each.actions for each in games)],
        checks=[checks[key] for key in checks if all(key in each.checks for each in games)],
    )


@router.get("/action")
def action(visit: Seated, key: str, who: Ids = None, pool: str = "") -> Response:
    chosen = _Chosen(visit, who)
    found = chosen.first.action(key)
    params = fields.parameters(found.params, chosen.first, fields.aimed_at(found, pool))
    return chosen.render("action", action=found, params=params, others=_others(visit))


@router.get("/check")
def check(visit: Seated, key: str, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    rules, entry = chosen.rules, find_entry(chosen.first.state, key)
    if key in rules.checks or not entry:
        found = _part("check", key, rules.checks)
        label, params = found.label, found.params
    else:
        found = chosen.first.attempt(key, {}, NoDice()).check
        supplied = rules.lists[entry.list].arguments
        label, params = entry.name, {k: p for k, p in found.params.items() if k not in supplied}
    asked = fields.parameters(params, chosen.first)
    return chosen.render(
        "check", key=key, label=label, check=found, params=asked, others=_others(visit)
    )


@router.get("/calculator")
def calculator(visit: Seated, key: str, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    found = _part("calculator", key, chosen.rules.calculators)
    params = fields.parameters(found.params, chosen.first)
    return chosen.render("calculator", calculator=found, params=params)


@router.get("/explanation")
def explanation(visit: Seated, key: str, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    return chosen.render("explanation", explanation=chosen.first.explain(key))


@router.get("/effect")
def effect(visit: Seated, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    return chosen.render("effect", targets=fields.effect_targets(chosen.first))


@router.get("/entry")
def entry(visit: Seated, key: str, who: Ids = None, name: str = "") -> Response:
    chosen = _Chosen(visit, who)
    owner = _part("list", key, chosen.rules.lists)
    [panel] = [each for each in chosen.first.sheet().lists if each.key == key]
    typed = _part("entry", name, {e.name: e.typed for e in panel.entries}) if name else {}
    own = {k: each for k, each in owner.fields.items() if k != "name"}
    return chosen.render(
        "entry",
        owner=owner,
        name=name,
        params=fields.parameters(own, chosen.first, typed),
        effects={k: amount for k, amount in typed.items() if k not in own},
        targets=fields.effect_targets(chosen.first),
    )


@router.get("/tracker")
def tracker(
    visit: Seated, who: Ids = None, key: str = "", change: Literal["lose", "gain"] | None = None
) -> Response:
    chosen = _Chosen(visit, who)
    found = _part("tracker", key, chosen.first.record.trackers) if key else None
    return chosen.render("tracker", tracker=found, key=key, change=change, params=TRACKER_PARAMS)


@router.get("/edit")
def edit(visit: Seated, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    character, allowed, variants = chosen.first, None, {}
    if visit.is_gm:
        games = (visit.campaign.game(each.id) for each in visit.campaign.games())
        root = character.game.ruleset.lineage[0]
        variants = {each.id: each.name for each in games if each.ruleset.lineage[0] == root}
    else:
        with visit.campaign.reading() as ledger:
            allowed = permissions.open_in_play(ledger, character.state)
    inputs = fields.character_inputs(chosen.rules, character, allowed, play=True)
    return chosen.render("edit", inputs=inputs, variants=variants)


@router.get("/notes")
def notes(visit: Seated, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    return chosen.render("notes", notes=_part("input", fields.NOTES, chosen.rules.inputs))


@router.get("/export")
def export(visit: Seated, who: Ids = None) -> Response:
    return _Chosen(visit, who).render("export")


@router.get("/manage/{dialog}")
def manage(
    visit: GM,
    dialog: Literal["more", "rename", "copy", "group", "remove", "fight"],
    who: Ids = None,
) -> Response:
    chosen = _Chosen(visit, who)
    with visit.campaign.reading() as ledger:
        groups = [each.name for each in ledger.groups()][:_MOST_SUGGESTIONS]
    fight = visit.campaign.fight()
    return chosen.render(dialog, everyone=chosen.everyone, groups=groups, fight=fight)


@router.get("/convert")
def convert(visit: GM, who: Ids = None) -> Response:
    chosen = _Chosen(visit, who)
    return chosen.render("convert", games=fields.game_names(visit.campaign, chosen.first.game.id))


@router.get("/settings")
def settings(visit: GM, ruleset: str) -> Response:
    game, table = visit.game(ruleset), visit.campaign.settings(ruleset)
    rules = game.ruleset.rules(table.options)
    inputs = fields.character_inputs(rules, None, None, play=False)
    return render(
        "dialogs/settings.html",
        visit,
        game=game,
        rules=rules,
        table=table,
        inputs=inputs,
        revision=fingerprint(table),
    )


@router.get("/link")
def link(visit: GM, id: int) -> Response:
    found = links.by_id(visit.campaign, id)
    return render("dialogs/link.html", visit, link=found, url=visit.site.url(found))


def _part(what: str, key: str, parts: Mapping[str, _Part]) -> _Part:
    if key not in parts:
        raise UnknownNameError.among(what, key, parts)
    return parts[key]


def _others(visit: Visit) -> list[str]:
    """Names to suggest for an opponent or a source: the fight's, or else the roster's first."""
    if not visit.is_gm:
        return []
    if fight := visit.campaign.fight():
        return [each.name for each in fight.members[:_MOST_SUGGESTIONS]]
    return [row.name for row in visit.campaign.roster(limit=_MOST_SUGGESTIONS, details=False).rows]
