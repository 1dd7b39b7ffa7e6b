"""A transaction in the game's own terms: characters, games, groups and the fight."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct, json

from statwright.authoring import load
from statwright.character.dice_source import DiceSource
from statwright.character.record import Record
from statwright.errors import CampaignError, ConflictError, InputError, UnknownNameError
from statwright.facade.character import Character, CharacterData, Game
from statwright.language.values import fold, plain
from statwright.rules.load.layers import bundled_ids
from statwright.service.operation import truncated
from statwright.service.parameters import ALL, One, Who
from statwright.storage.database import Database, Kind, Thing

_Body = TypeVar("_Body")
_MOST_KEPT_OPEN = 128


# The things whose body is a character's record.
PLAYED: tuple[Kind, ...] = ("character", "creature")


class Group(Struct, frozen=True):
    name: str
    members: tuple[int, ...]


class StoredRuleset(Struct, frozen=True):
    name: str
    text: str
    # The same as JSON, so that a large catalogue need not be parsed for every command.
    parsed: str = ""


class _OfRuleset(Struct):
    ruleset: str


class SavedData(CharacterData):
    id: int
    revision: int


class Saved(NamedTuple):
    """A character as the campaign holds it."""

    thing: Thing
    character: Character

    @property
    def id(self) -> int:
        return self.thing.id

    @property
    def revision(self) -> int:
        """Pass this to an edit, so that it cannot overwrite a newer change."""
        return self.thing.revision

    def plain(self) -> SavedData:
        return {**self.character.plain(), "id": self.id, "revision": self.revision}


class Transaction:
    def __init__(
        self, db: Database, rulesets: dict[str, Thing] | None = None, *, for_player: bool = False
    ) -> None:
        """`for_player` opens characters as their player may read them, so none may be saved."""
        self.db, self._rulesets, self._for_player = db, rulesets, for_player
        self._games: dict[str, Game] = {}

    @property
    def step(self) -> int | None:
        """This step's number, unless nothing has happened in it."""
        return self.db.step if self.db.is_step else None

    def dice_source(self, seed: int | None = None) -> DiceSource:
        return DiceSource(seed, tape=self.db.tape)

    def game(self, ruleset: str | Game) -> Game:
        """The stored or bundled game of that id, which never reads a file."""
        if isinstance(ruleset, Game):
            return ruleset
        key = fold(ruleset)
        if key not in self._games:
            fixed = self._rulesets
            if thing := self.db.find("ruleset", key) if fixed is None else fixed.get(key):
                self._games[key] = _stored_game(thing)
            elif key in bundled_ids():
                self._games[key] = load.bundled(key)
            else:
                known = [*bundled_ids(), *(self.db.keys("ruleset") if fixed is None else fixed)]
                raise UnknownNameError.among("game", ruleset, known)
        return self._games[key]

    def with_games_fixed(self) -> "Transaction":
        """One whose `game` and `open` no longer read the file, and so ignore later changes."""
        rulesets = {thing.key: thing for thing in self.db.every("ruleset")}
        return Transaction(self.db, rulesets, for_player=self._for_player)

    def forget_games(self) -> None:
        self._games.clear()

    def open(self, thing: Thing) -> Saved:
        character = _restored(self.game(_ruleset_of(thing)), thing)
        if self._for_player:
            # Imported here, with all that draws a fight, since no command is a player's.
            from statwright.views.seen_fight import without_secret_values

            character = Character(character.game, without_secret_values(character.state))
        return Saved(thing, character)

    def thing(self, one: One) -> Thing:
        thing = self.db.get(one) if isinstance(one, int) else self._find_by_name(one)
        if thing and thing.kind == "character":
            return thing
        if isinstance(one, int):
            raise UnknownNameError("That character is no longer in the campaign.")
        if self.db.find("group", group := fold(one).removeprefix("@")):
            raise UnknownNameError(
                f"{one} is a group. Name one character here."
                if group != fold(one)
                else f"There is no character called '{one}'. The group is written '@{group}'."
            )
        raise UnknownNameError.among("character", one, (each.name for each in self.db.listings()))

    def find(self, one: One) -> Saved:
        return self.open(self.thing(one))

    def things(self, who: Who) -> list[Thing]:
        """The characters meant, in the order given and each once."""
        if who is ALL:
            return list(self.db.every("character"))
        named = [who] if isinstance(who, str | int) else who
        found = [thing for one in named for thing in self._expand_name(one)]
        if not found:
            raise InputError("Name at least one character.")
        return list({thing.id: thing for thing in found}.values())

    def several(self, who: Who) -> list[Saved]:
        return [self.open(thing) for thing in self.things(who)]

    def _find_by_name(self, name: str) -> Thing | None:
        """In a step that is taken again, a name means whom it meant the first time."""
        db, key = self.db, fold(name)
        if db.horizon == db.step and key in db.names:
            return db.get(db.names[key])
        if thing := db.find("character", key):
            db.names[key] = thing.id
        return thing

    def _expand_name(self, one: One) -> list[Thing]:
        if isinstance(one, int):
            return [self.thing(one)]
        if whole := self._find_by_name(one):
            return [whole]
        if one.strip().startswith("@") and ("," not in one or self.db.find("group", fold(one)[1:])):
            return [self.thing(member) for member in self.group(one.strip()[1:])[1].members]
        if "," in one:
            names = filter(str.strip, one.split(","))
            return [thing for name in names for thing in self._expand_name(name)]
        return [self.thing(one)]

    def group(self, name: str) -> tuple[Thing, Group]:
        if thing := self.db.find("group", fold(name)):
            return thing, decode(thing, Group)
        raise UnknownNameError.among("group", name, self.db.keys("group"))

    def groups(self) -> list[Group]:
        return [decode(thing, Group) for thing in self.db.every("group")]

    def add(self, character: Character, note: str = "created") -> Saved:
        self.check_free(character.name)
        name, body = character.name, encode(character.record)
        return Saved(self.db.insert("character", fold(name), body, name, note), character)

    def save(self, saved: Saved, character: Character, note: str = "") -> Saved:
        if character == saved.character:
            return saved
        name, body = character.name, encode(character.record)
        if fold(name) != saved.thing.key:
            self.check_free(name)
        thing = self.db.update(saved.thing, fold(name), body, name, truncated(note))
        return Saved(thing, character)

    def put(self, kind: Kind, key: str, body: Struct | None, name: str, note: str = "") -> None:
        """Make, replace or, with no body, delete anything other than a character."""
        old = self.db.find(kind, key)
        if body is None:
            if old:
                self.db.delete(old, name, note)
        elif old:
            self.db.update(old, key, encode(body), name, note)
        else:
            self.db.insert(kind, key, encode(body), name, note)

    def numbered(self, name: str) -> dict[int, str]:
        """The keys of the characters called `Mook 1`, `Mook 2` and so on, by number."""
        pattern = re.compile(re.escape(fold(name)) + " ([0-9]{1,9})")
        return {int(m[1]): m[0] for m in map(pattern.fullmatch, self.db.keys("character")) if m}

    def numbered_names(self, name: str, count: int) -> list[str]:
        """More such names, going on from the highest number in use."""
        highest = max(self.numbered(name), default=0)
        last = self.db.tape.as_before(f"numbers {name}", lambda: highest)
        return [f"{name} {number}" for number in range(last + 1, last + count + 1)]

    def log(
        self, saved: Saved | None, rolled: object, prefix: str = "", *, secret: bool = False
    ) -> None:
        """Record a roll or a check, which undo passes over. A secret one is kept from players."""
        thing_id, name = (saved.id, saved.character.name) if saved else (None, "")
        self.db.log_roll(thing_id, name, f"{prefix}{rolled}", encode(plain(rolled)), secret=secret)

    def tell(self, *events: Struct) -> None:
        """Add to the step's account of what happened. Events alone do not make it a step."""
        for event in events:
            config = event.__struct_config__
            tag = {config.tag_field: config.tag} if config.tag_field else {}
            self.db.events.append(tag | plain(event))

    def check_free(self, name: str) -> None:
        if holder := self.db.find("character", fold(name)):
            raise ConflictError(
                f"There is already a character called {name_of(holder)}.", key="name"
            )


@lru_cache(maxsize=32)
def _stored_game(thing: Thing) -> Game:
    body = decode(thing, StoredRuleset)
    return load.stored(body.text, thing.key, body.parsed, body.name)


# A rule may ask for everyone in a fight at each action, and most have not changed since the last.
@lru_cache(maxsize=_MOST_KEPT_OPEN)
def _restored(game: Game, thing: Thing) -> Character:
    return game.restore(decode(thing, Record))


@lru_cache(maxsize=_MOST_KEPT_OPEN)
def _ruleset_of(thing: Thing) -> str:
    return decode(thing, _OfRuleset).ruleset


def encode(body: object) -> str:
    return json.encode(body).decode()


def decode(thing: Thing, shape: type[_Body]) -> _Body:
    try:
        body: _Body = json.decode(thing.body, type=shape)
    except (msgspec.DecodeError, TypeError):
        damaged = f"The campaign's {thing.kind} '{thing.key}' is damaged."
        raise CampaignError(f"{damaged} Go back to a backup.") from None
    return body


def name_of(thing: Thing) -> str:
    """Even of a damaged character, so that it can be removed."""
    try:
        return decode(thing, Record).name
    except CampaignError:
        return thing.key
