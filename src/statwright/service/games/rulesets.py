"""The games that a campaign can play: bundled ones, and the user's own, which it stores."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from statwright.authoring import load
from statwright.errors import ConflictError
from statwright.facade.character import Game
from statwright.language.values import fold
from statwright.rules.load.layers import Finder, bundled_ids
from statwright.rules.load.toml import decode_text
from statwright.service.operation import BUILDERS, query
from statwright.service.parameters import GameOrId, Param
from statwright.service.roster.free_names import FreeNames
from statwright.service.session import Session
from statwright.service.transaction import StoredRuleset, Transaction, decode

if TYPE_CHECKING:
    from statwright.views.overview import Overview


class GameRow(Struct):
    id: str
    name: str
    about: str
    bundled: bool
    characters: int


class Games(Session):
    @query("GET /games")
    def games(self) -> list[GameRow]:
        """Every bundled and stored game."""
        with self.reading() as tx:
            counts = Counter(each.ruleset for each in tx.db.listings())
            found = map(tx.with_games_fixed().game, game_ids(tx))
        return [
            GameRow(g.id, g.name, g.ruleset.base.spec.about, g.ruleset.bundled, counts[g.id])
            for g in found
        ]

    def game(self, ruleset_id: str) -> Game:
        """A bundled or stored game. This never reads a file, so any id is safe to pass."""
        with self.reading() as tx:
            return tx.game(ruleset_id)

    def resolve(self, ruleset: str | Game) -> Game:
        return self.game(ruleset) if isinstance(ruleset, str) else ruleset

    @query("GET /games/{ruleset}", admits=BUILDERS)
    def overview(
        self, ruleset: GameOrId, options: Annotated[Sequence[str], Param("option")] = ()
    ) -> "Overview":
        """The rules in words, with the parameters of every action, check and calculator."""
        return self.resolve(ruleset).overview(options)

    def load_game(self, source: str | PathLike[str]) -> Game:
        """A game by id, or from a file, which may extend one that the campaign stores."""
        if isinstance(source, str) and not load.is_file_name(source):
            return self.game(source)
        return load.ruleset(source, _stored_texts(self))

    def upload_game(self, data: bytes, file_name: str) -> Game:
        """A game from a file's contents. It can extend a stored game, but reads no file."""
        text = decode_text(data, file_name)
        return load.from_text(text, file_name, _stored_texts(self, as_files=True))


def store_if_new(tx: Transaction, wanted: str | Game) -> Game:
    """The game to make a character in, stored if it is new. Stored rules are never replaced."""
    if isinstance(wanted, str) or wanted.ruleset.bundled:
        return tx.game(wanted)
    if (thing := tx.db.find("ruleset", wanted.id)) is None:
        from statwright.authoring.lint import lint_if_new

        lint_if_new(wanted)
        store(tx, wanted)
    elif decode(thing, StoredRuleset).text != wanted.ruleset.text:
        from statwright.authoring.versions import differences

        if found := differences(tx.game(wanted.id).ruleset, wanted.ruleset):
            more = f" and {len(found) - 3} more" if len(found) > 3 else ""
            raise ConflictError(
                f"The campaign has another version of {wanted.name}, which differs in"
                f" {', '.join(change.key for change in found[:3])}{more}. Name the game"
                f" '{wanted.id}' to play by that one, or first store this one with 'rules add'."
            )
    return wanted


def store(tx: Transaction, added: Game) -> None:
    added.ruleset.vet_options()
    text, name = added.ruleset.text, name_for(added, every_game(tx))
    body = StoredRuleset(name, text, load.parse_to_store(text, added.id))
    tx.put("ruleset", added.id, body, name)
    tx.forget_games()


def game_ids(tx: Transaction) -> list[str]:
    return list(dict.fromkeys([*bundled_ids(), *tx.db.keys("ruleset")]))


def every_game(tx: Transaction) -> list[Game]:
    return list(map(tx.game, game_ids(tx)))


def name_for(added: Game, games: Sequence[Game]) -> str:
    """A name that no other game has. A new version keeps the old one's, unless it changes it."""
    for old in (each for each in games if each.id == added.id):
        if load.stored(old.ruleset.text, old.id).name == added.name:
            return old.name
    return FreeNames(fold(each.name) for each in games if each.id != added.id).like(added.name)


def _stored_texts(session: Session, *, as_files: bool = False) -> Finder:
    """With `as_files`, `race.toml` also means the game `race`: an upload has no folder."""

    def find(name: str) -> str | None:
        key = fold(name).removesuffix(".toml") if as_files else fold(name)
        with session.reading() as tx:
            thing = tx.db.find("ruleset", key)
        return decode(thing, StoredRuleset).text if thing else None

    return find
