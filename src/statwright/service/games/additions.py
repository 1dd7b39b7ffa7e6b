"""Store a ruleset, or a new version of one, and say everything that follows from it."""

import re
from itertools import count
from typing import Annotated

from msgspec import Struct

from statwright.authoring import load
from statwright.authoring.lint import lint
from statwright.authoring.versions import RuleChange, differences, with_id, with_new_base
from statwright.character.build.violations import rule_violations
from statwright.character.record import Record
from statwright.character.restore import renamed_key
from statwright.errors import StatwrightError
from statwright.facade.character import Character, Game
from statwright.language.values import fold, show_value
from statwright.rules.load.layers import bundled_ids
from statwright.service.games import rulesets, settings
from statwright.service.games.settings import Settings
from statwright.service.games.stored_games import StoredGames
from statwright.service.operation import change
from statwright.service.parameters import Param
from statwright.service.request import ask, can_ask
from statwright.service.transaction import PLAYED, Transaction, decode
from statwright.storage.database import Thing
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report, SheetChange, compare
from statwright.views.sheet_changes import sheet_changes

# What browsers and file managers add to the name of a second copy.
_COPY_MARK = re.compile(r"(\s*\(\d+\)|[ _-]+(copy|\d+)(\s*\(?\d+\)?)?)$")


class Overlay(Struct):
    """A stored game that extends the one being added, and is rebuilt on it."""

    id: str
    name: str


class Addition(Struct):
    id: str
    name: str
    # `new`, `changed` or `unchanged`.
    status: str
    # The characters whose sheets differ, or who break a rule that they kept.
    reports: list[Report] = []
    # None after a dry run, or if nothing changed.
    step: int | None = None
    # What differs from the stored version.
    rules: list[RuleChange] = []
    overlays: list[Overlay] = []
    # What becomes of the table's settings, and of any overlay that cannot follow.
    notices: list[str] = []
    # How many characters and creatures play by the rules that change.
    players: int = 0
    # The other id that `store_as` might be: that of a stored game which a new one looks like a
    # version of, or a free one under which a changed version would stand beside the old.
    alternative: str | None = None


class _CampaignSnapshot(Struct):
    """All that an addition bears on, so that a preview need not hold the file."""

    games: Transaction
    ids: list[str]
    things: list[Thing]
    settings: dict[str, Settings]


class Additions(StoredGames):
    @change(
        StepKind("rules add", "rules add {ruleset}", headline="The rules of {} were stored"),
        replays=False,
    )
    def add_game(
        self,
        added: Annotated[Game, Param("ruleset")],
        dry_run: bool = False,
        *,
        store_as: str | None = None,
    ) -> Addition:
        """Nothing else replaces stored rules. No character's stored data is touched.

        Stored games that extend this one follow it. `store_as` gives it another id than its own.
        """
        lint(added)
        if can_ask() and not dry_run:
            store_as = _ask_which_id(self.tx, added, store_as)
        added = added if store_as is None else with_id(added, store_as)
        if added.ruleset.bundled:
            return Addition(added.id, added.name, "unchanged")
        if dry_run:
            with self.reading() as tx:
                stored = _take_snapshot(tx)
            return _plan(stored, added)[0]
        tx = self.tx
        addition, versions = _plan(_take_snapshot(tx), added)
        for game in versions:
            rulesets.store(tx, game)
        addition.step = tx.step
        return addition


def _ask_which_id(tx: Transaction, game: Game, store_as: str | None) -> str | None:
    """Ask whether a lookalike is a new version, and show what a new version would change."""

    def preview(key: str | None) -> Addition:
        return _plan(_take_snapshot(tx), game if key is None else with_id(game, key))[0]

    found = preview(store_as)
    if found.status == "new" and found.alternative and ask("twin", found) == "version":
        found = preview(store_as := found.alternative)
    replaces = found.status == "changed" or found.overlays
    return found.alternative if replaces and ask("version", found) == "beside" else store_as


def _take_snapshot(tx: Transaction) -> _CampaignSnapshot:
    db = tx.db
    return _CampaignSnapshot(
        tx.with_games_fixed(),
        list(db.keys("ruleset")),
        [thing for kind in PLAYED for thing in db.every(kind)],
        {thing.key: decode(thing, Settings) for thing in db.every("settings")},
    )


def _plan(stored: _CampaignSnapshot, added: Game) -> tuple[Addition, list[Game]]:
    """What would follow, and the games to store."""
    name = rulesets.name_for(added, [*map(stored.games.game, (*bundled_ids(), *stored.ids))])
    addition, versions = Addition(added.id, name, "unchanged"), {}
    if added.id not in stored.ids:
        addition.status, addition.alternative = "new", _lookalike_id(stored, added)
        versions[added.id] = added
    elif (old := stored.games.game(added.id)).ruleset.text != added.ruleset.text:
        addition.status, addition.alternative = "changed", _free_id(stored, added.id)
        addition.rules = differences(old.ruleset, added.ruleset)
        versions[added.id] = added
    for overlay in map(stored.games.game, stored.ids):
        if added.id in overlay.ruleset.lineage[:-1] and overlay.id not in added.ruleset.lineage:
            versions |= _rebased_overlay(overlay, added, addition)
    if addition.overlays and addition.status == "unchanged":
        addition.status = "changed"
    replaced = [key for key in versions if key in stored.ids]
    for key in replaced:
        if table := stored.settings.get(key):
            addition.notices += _settings_lost(table, stored.games.game(key), versions[key])
    for thing in stored.things if replaced else ():
        if (record := decode(thing, Record)).ruleset in versions:
            addition.players += 1
            after = versions[record.ruleset].restore(record)
            if report := _report(stored.games, thing, after):
                addition.reports.append(report)
    return addition, list(versions.values())


def _lookalike_id(stored: _CampaignSnapshot, added: Game) -> str | None:
    stem = _COPY_MARK.sub("", added.id)
    others = [key for key in stored.ids if key not in added.ruleset.lineage]
    namesakes = (key for key in others if fold(stored.games.game(key).name) == fold(added.name))
    return stem if stem in others else next(namesakes, None)


def _free_id(stored: _CampaignSnapshot, taken: str) -> str:
    ids = (f"{taken}-{number}" for number in count(2))
    return next(each for each in ids if each not in (*stored.ids, *bundled_ids()))


def _rebased_overlay(overlay: Game, base: Game, addition: Addition) -> dict[str, Game]:
    """The overlay on its new base, unless that makes no difference to it or it no longer fits."""
    try:
        moved = load.from_text(with_new_base(overlay.ruleset.text, base), f"{overlay.id}.toml")
    except StatwrightError as error:
        why = " ".join(str(problem) for problem in error.problems[:3])
        addition.notices.append(
            f"{overlay.name} does not fit this version, so it keeps the one that it has. {why}"
        )
        return {}
    if not differences(overlay.ruleset, moved.ruleset):
        return {}
    addition.overlays.append(Overlay(overlay.id, overlay.name))
    return {overlay.id: moved}


def _settings_lost(table: Settings, old: Game, new: Game) -> list[str]:
    had = settings.fitted_to(table, old)[1]
    lost = [each for each in settings.fitted_to(table, new)[1] if each not in had]
    return [f"The table's settings for {new.name} lose {each}." for each in lost]


def _report(games: Transaction, thing: Thing, after: Character) -> Report | None:
    try:
        before = games.open(thing).character
        sheet = before.sheet()
    except StatwrightError:
        return Report(name=after.name, id=thing.id, changed=True, said=["Can be played again."])
    report = compare(before.state, after.state, everything=True)
    report.id, report.changed, report.said = thing.id, True, []
    report.changes = _as_renamed(report.changes, after.game.ruleset.base.spec.renamed)
    report.changes += sheet_changes(before.state, sheet, after.state, after.sheet())
    known = rule_violations(before.state)
    report.notices = [
        text for rule, text in rule_violations(after.state).items() if rule not in known
    ]
    lost = set(after.record.options) & set(before.game.ruleset.options)
    report.notices += [
        f"The option '{option}' is gone."
        for option in sorted(lost - after.game.ruleset.options.keys())
    ]
    return report if report.lines() else None


def _as_renamed(changes: list[SheetChange], renames: dict[str, str]) -> list[SheetChange]:
    """A value is not lost by being renamed, and one that is only new alters nothing relied on."""
    arrivals = {each.key: each for each in changes if each.before is None}
    told = []
    for each in changes:
        if each.before is None:
            continue
        successor = arrivals.get(renamed_key(each.key, renames)) if each.after is None else None
        if successor is None or successor.after is None:
            told.append(each)
        elif successor.after != each.before:
            text = f"{successor.label} {show_value(each.before)} → {show_value(successor.after)}"
            told.append(
                SheetChange(successor.key, successor.label, each.before, successor.after, text)
            )
    return told
