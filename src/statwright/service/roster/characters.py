"""Make, find, correct, copy and remove characters."""

import re
from collections.abc import Container, Iterable
from typing import Annotated

from msgspec import Struct

from statwright import limits
from statwright.character.build.creation import BuildResult
from statwright.character.dice_source import DiceSource
from statwright.character.record import Record
from statwright.character.unhurt import unhurt
from statwright.errors import StatwrightError
from statwright.facade.character import Character, Game
from statwright.language.syntax.tree import Value
from statwright.language.values import fold
from statwright.play.durations import as_copy
from statwright.play.events import Placed
from statwright.play.links import under_new_ids
from statwright.rules.model.inputs import Input, read_name
from statwright.service.games import rulesets, settings
from statwright.service.games.rulesets import Games
from statwright.service.operation import PLAYERS, change, query
from statwright.service.outcome import Outcome, change_each, outcome
from statwright.service.parameters import (
    LOCAL,
    GameOrId,
    Offset,
    One,
    PageSize,
    Param,
    Revision,
    Seed,
    Typed,
    Who,
)
from statwright.service.play.typed_dice import check_typed_dice
from statwright.service.roster import groups
from statwright.service.transaction import Saved, Transaction, decode, name_of
from statwright.storage.database import Thing
from statwright.views.history.changes import copy_words, edit_words, rename_words
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report, compare
from statwright.views.sheet import conditions_of, pools_of, subtitle_of
from statwright.views.sheet_model import Condition, Pool, Sheet

_COUNT = Input(key="count", label="The count", min=1, max=limits.COPIES)


class RosterRow(Struct, kw_only=True):
    """A character at a glance."""

    id: int
    name: str
    ruleset: str
    groups: list[str] = []
    game: str = ""
    subtitle: str = ""
    pools: list[Pool] = []
    conditions: list[Condition] = []


class Roster(Struct):
    rows: list[RosterRow]
    # How many match, of which `rows` may be one page.
    total: int


NEW = StepKind("new", did="was created")
COPY = StepKind("copy", did=copy_words, said_in_full=True)
REMOVE = StepKind("remove", did="was removed", said_in_full=True)
_FOR_THE_GM = Param(gm_only="change the method, the options or the game")


class Characters(Games):
    @change(NEW, replays=False)
    def new(
        self,
        ruleset: GameOrId,
        name: str,
        values: Typed = None,
        method: str | None = None,
        options: Iterable[str] = (),
        seed: Seed = None,
    ) -> Character:
        """Create and save, under the table's settings. A game of one's own is stored with it."""
        tx = self.tx
        game = rulesets.store_if_new(tx, ruleset)
        build = self.draft(game, name, values, method, options, seed)
        character = game.accept(build, name)
        check_typed_dice(character.state.rules.inputs, values)
        saved = tx.add(character, f"created in {game.name}")
        log_creation_rolls(tx, saved, build)
        return saved.character

    def draft(
        self,
        ruleset: GameOrId,
        name: str,
        values: Typed = None,
        method: str | None = None,
        options: Iterable[str] = (),
        seed: Seed = None,
    ) -> BuildResult:
        """What `new` would make, with every problem, and nothing saved."""
        with self.reading() as tx:
            game = tx.game(ruleset)
            defaults = settings.with_defaults(tx, game, values, method, options)
        return game.draft(name, *defaults, DiceSource(seed))

    @change(NEW, replays=False)
    def keep(self, *characters: Character) -> Outcome:
        """Save characters that were made elsewhere, as one step."""
        tx = self.tx
        for game in {id(each.game): each.game for each in characters}.values():
            rulesets.store_if_new(tx, game)
        added = {each.id: each for each in map(tx.add, characters)}
        for who, state in under_new_ids({k: e.character.state for k, e in added.items()}).items():
            tx.save(added[who], Character(added[who].character.game, state), "created")
        return outcome(tx, map(created_report, added.values()))

    def get(self, one: One) -> Character:
        return self.lookup(one).character

    __getitem__ = get

    @query("GET /characters/{one}/sheet", admits=PLAYERS)
    def sheet(self, one: One) -> Sheet:
        """The `panels` and `lists`, as the game lays them out."""
        return self.get(one).sheet()

    @query("POST /calc", admits=PLAYERS)
    def calc(self, one: One, calculator: str, params: Typed = None) -> dict[str, Value]:
        """A calculator's outputs, by key."""
        return self.get(one).calc(calculator, **params or {})

    @query("GET /characters/{one}", admits=PLAYERS)
    def lookup(self, one: One) -> Saved:
        """The character with its permanent id and its revision."""
        with self.reading() as tx:
            return tx.find(one)

    def select(self, who: Who) -> list[Saved]:
        return list(self.snapshot(who))

    @query("GET /characters")
    def roster(
        self,
        search: str = "",
        group: str | None = None,
        limit: PageSize = None,
        offset: Offset = 0,
        details: Annotated[bool, LOCAL] = True,
        but: Annotated[Container[int], LOCAL] = (),
    ) -> Roster:
        """By name, with numbers in their natural order. Only `details` works out any sheet.

        `but` holds the ids of any to leave out.
        """
        with self.reading() as tx:
            members = set(tx.group(group)[1].members) if group else None
            wanted = fold(search)
            matches = sorted(
                (natural_sort_key(key), thing_id)
                for key, thing_id in tx.db.keys("character").items()
                if wanted in key
                and thing_id not in but
                and (members is None or thing_id in members)
            )
            page = [thing_id for _, thing_id in matches[offset:][:limit]]
            things, teams = list(map(tx.thing, page)), tx.groups()
            games = tx.with_games_fixed()
        rows = {thing.id: row_of(games, thing, details=details) for thing in things}
        for each in teams:
            for member in rows.keys() & each.members:
                rows[member].groups.append(each.name)
        return Roster(list(rows.values()), len(matches))

    @change(
        StepKind("edit", "edit {values}", did=edit_words, cause="edited", sets_inputs=True),
        "PATCH /characters/{one}",
        admits=PLAYERS,
        guards=("character",),
    )
    def edit(
        self,
        one: One,
        values: Typed = None,
        method: Annotated[str | None, _FOR_THE_GM] = None,
        options: Annotated[Iterable[str] | None, _FOR_THE_GM] = None,
        ruleset: Annotated[str | Game | None, _FOR_THE_GM] = None,
        revision: Revision = None,
    ) -> Outcome:
        """Correct inputs. `options` replace the old ones; `ruleset` is a variant to move to."""
        tx = self.tx
        target = tx.find(one)
        game = rulesets.store_if_new(tx, ruleset) if ruleset else None

        def edited(before: Character) -> tuple[Character, Report]:
            after = (before.moved_to(game) if game else before).edit(values, method, options)
            check_typed_dice(after.state.rules.inputs, values, before.state.values)
            report = compare(before.state, after.state)
            earlier = before.notices
            report.notices = [each for each in after.notices if each not in earlier]
            return after, report

        reports = change_each(tx, [target], edited, remarks=True)
        if reports[1:]:
            tx.tell(Placed(target.id))
        return outcome(tx, reports)

    @change(StepKind("rename", did=rename_words), "POST /characters/{one}/rename")
    def rename(self, one: One, name: str, revision: Revision = None) -> Outcome:
        """For the GM alone, since a name that is taken would tell a player who else is here."""
        tx = self.tx
        target = tx.find(one)
        return outcome(tx, change_each(tx, [target], lambda each: each.renamed(name)))

    @change(COPY, "POST /characters/{one}/copy", guards=())
    def copy(
        self,
        one: One,
        name: str | None = None,
        count: int | None = None,
        group: str | None = None,
        *,
        wounded: bool = False,
        join: bool = False,
    ) -> Outcome:
        """One copy called `name`, or else numbered copies, which may be put in a group.

        They are unhurt unless `wounded`. With `join`, they join the fight on the original's side.
        """
        tx = self.tx
        found = tx.find(one)
        original = found.character
        model = original if wounded else Character(original.game, unhurt(original.state))
        if name is None:
            name, count = re.sub(" [0-9]+$", "", original.name), 1 if count is None else count
        done = add_copies(tx, model, name, count, group, "copied")
        for report in done.reports if model != original else ():
            report.notices = [f"Unhurt, unlike {original.name}."]
        if join:
            from statwright.service.play.open_fight import OpenFight

            OpenFight(tx).join_as_copies([each.id for each in done.reports if each.id], found.id)
        return done

    @change(REMOVE, "POST /remove")
    def remove(self, who: Who) -> Outcome:
        """They leave their groups and the fight in the same step."""
        from statwright.service.play.open_fight import remove_from_fight

        tx = self.tx
        things = tx.things(who)
        gone = {thing.id for thing in things}
        groups.remove_members(tx, tx.groups(), gone)
        reports = [
            Report(name=name_of(t), id=t.id, changed=True, said=["Removed."]) for t in things
        ]
        others = remove_from_fight(tx, gone)
        if any(each.kind == "character" for each in tx.db.pending.values()):
            tx.tell(*(Placed(each.id) for each in things))
        for thing, report in zip(things, reports, strict=True):
            tx.db.delete(thing, report.name, "removed")
        return outcome(tx, reports + others)


def log_creation_rolls(tx: Transaction, saved: Saved, build: BuildResult) -> None:
    for key, roll in build.rolls.items():
        tx.log(saved, roll, f"{saved.character.state.rules.definitions[key].label}: ")


def created_report(saved: Saved) -> Report:
    return Report(name=saved.character.name, id=saved.id, changed=True, said=["Created."])


def natural_sort_key(key: str) -> str:
    """A form that sorts `orc 9` before `orc 10`."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), key)


def row_of(tx: Transaction, thing: Thing, *, details: bool) -> RosterRow:
    row = RosterRow(id=thing.id, name=thing.key, ruleset="")
    try:
        record = decode(thing, Record)
        row.name, row.ruleset = record.name, record.ruleset
        if details:
            game = tx.game(record.ruleset)
            state = game.restore(record).state
            row.game, row.subtitle = game.name, subtitle_of(state)
            row.pools, row.conditions = pools_of(state), conditions_of(state)
    except StatwrightError as error:
        # One character that cannot be opened must not hide the others.
        row.subtitle = str(error)
    return row


def add_copies(
    tx: Transaction, model: Character, name: str, count: int | None, group: str | None, note: str
) -> Outcome:
    """With a `count`, their names are numbered. They are in no fight, so they wait for no turn."""
    name = read_name(name, "A character's name")
    names = [name] if count is None else tx.numbered_names(name, int(_COUNT.bounded(count)))
    states = (as_copy(model.renamed(each).state) for each in names)
    copies = [tx.add(Character(model.game, each), note) for each in states]
    if group:
        groups.add_members(tx, group, [saved.id for saved in copies])
    return outcome(tx, map(created_report, copies))
