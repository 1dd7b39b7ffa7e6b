"""Make, find, correct, copy and remove characters."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import Any

from msgspec import Struct

from statwright import limits
from statwright.character.build.creation import Build
from statwright.character.dealer import Dealer
from statwright.character.record import Record
from statwright.character.unhurt import unhurt
from statwright.errors import StatwrightError
from statwright.facade.character import Character
from statwright.facade.game import Game
from statwright.language.values import fold
from statwright.play.durations import placed
from statwright.rules.model.inputs import Input, read_name
from statwright.service.games import rulesets, settings
from statwright.service.ledger import Ledger, One, Saved, Session, Who, decode, name_of
from statwright.service.outcome import Outcome, change_each, describe, outcome
from statwright.service.play.typed_dice import check_typed_dice
from statwright.service.roster import groups
from statwright.storage.transaction import Thing
from statwright.views.report import Report, compare
from statwright.views.sheet import conditions_of, pools_of, subtitle_of
from statwright.views.sheet_model import Condition, Pool

_COUNT = Input(key="count", label="The count", min=1, max=limits.COPIES)


class Row(Struct, kw_only=True):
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
    rows: list[Row]
    # How many match, of which `rows` may be one page.
    total: int


def new(
    session: Session,
    ruleset: str | Game,
    name: str,
    values: Mapping[str, Any] | None = None,
    method: str | None = None,
    options: Iterable[str] = (),
    seed: int | None = None,
) -> Character:
    """Create and save, under the table's settings. A game of one's own is stored with it."""
    with session.changing("new") as ledger:
        game = rulesets.adopt(ledger, ruleset)
        build = _draft(ledger, game, name, values or {}, method, options, seed)
        character = game.accept(build, name)
        check_typed_dice(character.state.rules.inputs, values)
        saved = ledger.add(character, f"created in {game.name}")
        for key, roll in build.rolls.items():
            ledger.log(saved, roll, f"{saved.character.state.rules.definitions[key].label}: ")
        return saved.character


def draft(
    session: Session,
    ruleset: str,
    name: str,
    values: Mapping[str, Any] | None = None,
    method: str | None = None,
    options: Iterable[str] = (),
    seed: int | None = None,
) -> Build:
    """What `new` would make, with every problem, and nothing saved."""
    with session.reading() as ledger:
        return _draft(ledger, ledger.game(ruleset), name, values or {}, method, options, seed)


def _draft(
    ledger: Ledger,
    game: Game,
    name: str,
    values: Mapping[str, Any],
    method: str | None,
    options: Iterable[str],
    seed: int | None,
) -> Build:
    layers, method, options = settings.under(ledger, game, values, method, options)
    return game.draft(name, layers, method, options, Dealer(seed))


def keep(session: Session, *characters: Character) -> Outcome:
    """Save characters that were made elsewhere, as one step."""
    with session.changing("new") as ledger:
        for game in {id(each.game): each.game for each in characters}.values():
            rulesets.adopt(ledger, game)
        added = [ledger.add(character) for character in characters]
        return outcome(ledger, map(made, added))


def made(saved: Saved) -> Report:
    return Report(name=saved.character.name, id=saved.id, changed=True, said=["Created."])


def get(session: Session, one: One) -> Character:
    return lookup(session, one).character


def lookup(session: Session, one: One) -> Saved:
    """The character with its permanent id and its revision."""
    with session.reading() as ledger:
        return ledger.find(one)


def select(session: Session, who: Who) -> list[Saved]:
    return list(session.snapshot(who))


def roster(
    session: Session,
    search: str = "",
    group: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    details: bool = True,
    but: Container[int] = (),
) -> Roster:
    """By name, with numbers in their natural order. Only `details` works out any sheet.

    `but` holds the ids of any to leave out.
    """
    with session.reading() as ledger:
        members = set(ledger.group(group)[1].members) if group else None
        wanted = fold(search)
        matches = sorted(
            (natural(key), thing_id)
            for key, thing_id in ledger.tx.keys("character").items()
            if wanted in key and thing_id not in but and (members is None or thing_id in members)
        )
        page = [thing_id for _, thing_id in matches[offset:][:limit]]
        things, teams = list(map(ledger.thing, page)), ledger.groups()
        games = ledger.with_games_as_they_are()
    rows = {thing.id: row_of(games, thing, details=details) for thing in things}
    for each in teams:
        for member in rows.keys() & each.members:
            rows[member].groups.append(each.name)
    return Roster(list(rows.values()), len(matches))


def natural(key: str) -> str:
    """A form that sorts `orc 9` before `orc 10`."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), key)


def row_of(ledger: Ledger, thing: Thing, *, details: bool) -> Row:
    row = Row(id=thing.id, name=thing.key, ruleset="")
    try:
        record = decode(thing, Record)
        row.name, row.ruleset = record.name, record.ruleset
        if details:
            game = ledger.game(record.ruleset)
            state = game.restore(record).state
            row.game, row.subtitle = game.name, subtitle_of(state)
            row.pools, row.conditions = pools_of(state), conditions_of(state)
    except StatwrightError as error:
        # One character that cannot be opened must not hide the others.
        row.subtitle = str(error)
    return row


def edit(
    session: Session,
    one: One,
    values: Mapping[str, Any] | None = None,
    method: str | None = None,
    options: Iterable[str] | None = None,
    ruleset: str | Game | None = None,
    revision: int | None = None,
) -> Outcome:
    """Correct inputs. `options` replace the old ones; `ruleset` moves to a variant of the game."""
    with session.changing("edit", describe("edit", values), values=values) as ledger:
        target = ledger.find(one, revision)
        game = rulesets.adopt(ledger, ruleset) if ruleset else None

        def change(before: Character) -> tuple[Character, Report]:
            after = (before.moved_to(game) if game else before).edit(values, method, options)
            check_typed_dice(after.state.rules.inputs, values, before.state.values)
            report = compare(before.state, after.state)
            earlier = before.notices
            report.notices = [each for each in after.notices if each not in earlier]
            return after, report

        return outcome(ledger, change_each(ledger, [target], change))


def rename(session: Session, one: One, name: str, revision: int | None = None) -> Outcome:
    with session.changing("rename") as ledger:
        target = ledger.find(one, revision)
        return outcome(ledger, change_each(ledger, [target], lambda each: each.renamed(name)))


def copy(
    session: Session,
    one: One,
    name: str | None = None,
    count: int | None = None,
    group: str | None = None,
    *,
    wounded: bool = False,
) -> Outcome:
    """One copy called `name`, or else numbered copies, which may be put in a group.

    They are unhurt unless `wounded`.
    """
    with session.changing("copy") as ledger:
        original = ledger.find(one).character
        model = original if wounded else Character(original.game, unhurt(original.state))
        if name is None:
            name, count = re.sub(" [0-9]+$", "", original.name), 1 if count is None else count
        done = add_copies(ledger, model, name, count, group, "copied")
        for report in done.reports if model != original else ():
            report.notices = [f"Unhurt, unlike {original.name}."]
        return done


def add_copies(
    ledger: Ledger, model: Character, name: str, count: int | None, group: str | None, note: str
) -> Outcome:
    """With a `count`, their names are numbered. They are in no fight, so they wait for no turn."""
    model = Character(model.game, placed(model.state, 0))
    name = read_name(name, "A character's name")
    names = [name] if count is None else ledger.numbered_names(name, int(_COUNT.bounded(count)))
    copies = [ledger.add(model.renamed(each), note) for each in names]
    if group:
        groups.enlist(ledger, group, [saved.id for saved in copies])
    return outcome(ledger, map(made, copies))


def remove(session: Session, who: Who) -> Outcome:
    """They leave their groups and the fight in the same step."""
    from statwright.service.play import fights

    with session.changing("remove") as ledger:
        things = ledger.things(who)
        gone = {thing.id for thing in things}
        groups.discharge(ledger, ledger.groups(), gone)
        reports = [
            Report(name=name_of(t), id=t.id, changed=True, said=["Removed."]) for t in things
        ]
        others = fights.withdraw(ledger, gone)
        for thing, report in zip(things, reports, strict=True):
            ledger.tx.delete(thing, report.name, "removed")
        return outcome(ledger, reports + others)
