"""The creatures that come with a ruleset. None is stored, or read until it is asked for."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from msgspec import DecodeError, Raw, Struct, json, structs

from statwright.character.record import Record
from statwright.errors import FileError
from statwright.language.values import fold
from statwright.rules.load.layers import GAMES, bundled_ids
from statwright.rules.load.toml import read_text
from statwright.service.transaction import Transaction, encode
from statwright.storage.database import Thing

FILE = "bestiary.json"
# Their ids are past any that a campaign reaches, and stay the same from one release to the next.
_FIRST_ID = 1 << 40


class _Export(Struct):
    characters: list[Raw]


class _Named(Struct):
    name: str


class Bundled(NamedTuple):
    id: int
    name: str
    game: str
    body: Raw

    def thing(self, tx: Transaction) -> Thing:
        """One from a user's ruleset is checked as an import would be."""
        if self.game in bundled_ids():
            return Thing(self.id, "creature", fold(self.name), 0, bytes(self.body).decode())
        from statwright.documents.validation import validate_record

        try:
            record = structs.replace(json.decode(self.body, type=Record), ruleset=self.game)
        except DecodeError as error:
            raise FileError(
                f"{self.name}, in the {FILE} of {self.game}, is damaged. {error}"
            ) from None
        record = validate_record(tx.game(self.game), record)[0]
        return Thing(self.id, "creature", fold(self.name), crc32(self.body), encode(record))


def is_bundled(thing_id: int) -> bool:
    return thing_id >= _FIRST_ID


def bundled_creatures(tx: Transaction, *, played: bool = False) -> dict[str, Bundled]:
    """By key, with those of the campaign's own rulesets first.

    `played` keeps to the games that its characters play, if it has any, and what those extend.
    """
    games = [*tx.db.keys("ruleset"), *bundled_ids()]
    if played and (lineage := set(_games_played(tx))):
        games = [each for each in games if each in lineage]
    found: dict[str, Bundled] = {}
    for game in games:
        for each in _of_bundled_game(game) if game in bundled_ids() else _included(tx, game):
            found.setdefault(fold(each.name), each)
    return found


def creature_names(tx: Transaction) -> list[str]:
    """The campaign's own, then those of the games that it plays."""
    own = [each.name for each in tx.db.listings("creature")]
    return own + [each.name for each in bundled_creatures(tx, played=True).values()]


def find_bundled(tx: Transaction, one: str | int, *, played: bool = False) -> Thing | None:
    if isinstance(one, str):
        found = bundled_creatures(tx, played=played).get(fold(one))
    else:
        every = bundled_creatures(tx).values() if is_bundled(one) else ()
        found = next((each for each in every if each.id == one), None)
    return found and found.thing(tx)


def _games_played(tx: Transaction) -> Iterator[str]:
    for game in {each.ruleset for each in tx.db.listings()}:
        yield game
        if game not in bundled_ids() and tx.db.find("ruleset", game):
            yield from tx.game(game).ruleset.lineage


@lru_cache
def _of_bundled_game(game: str) -> list[Bundled]:
    path = GAMES / game / FILE
    return _read(read_text(path), game) if path.exists() else []


def _included(tx: Transaction, game: str) -> Iterable[Bundled]:
    from statwright.documents.mapping.shipped import included_files

    thing = tx.db.find("ruleset", game)
    if not (thing and FILE in thing.body):
        return []
    ruleset = tx.game(game).ruleset
    files = included_files(ruleset.text, ruleset.file)
    return [each for name, text in files if name == FILE for each in _read(text, game)]


def _read(text: str, game: str) -> list[Bundled]:
    try:
        bodies = json.decode(text, type=_Export).characters
        names = [json.decode(each, type=_Named).name for each in bodies]
    except DecodeError as error:
        raise FileError(f"The {FILE} of {game} is not a Statwright export. {error}") from None
    return [
        Bundled(_FIRST_ID + crc32(f"{game}/{fold(name)}".encode()), name, game, body)
        for name, body in zip(names, bodies, strict=True)
    ]
