"""A table's defaults for new characters in a game."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from statwright.character.build.creation import find_method
from statwright.character.build.inputs import Entering
from statwright.errors import BuildError
from statwright.language.values import fold, plain
from statwright.library.game import Game
from statwright.service import rulesets
from statwright.service.ledger import Ledger, Session, decode
from statwright.service.outcome import describe


class Settings(Struct, frozen=True):
    ruleset: str
    method: str | None = None
    options: tuple[str, ...] = ()
    # As they were typed.
    values: dict[str, Any] = {}


def settings(session: Session, ruleset: str) -> Settings:
    with session.reading() as ledger:
        return read(ledger, ledger.game(ruleset).id)


def configure(
    session: Session,
    ruleset: str | Game,
    values: Mapping[str, Any] | None = None,
    method: str | None = None,
    options: Iterable[str] | None = None,
    reset: bool = False,
) -> Settings:
    """Change what is given. An empty value is forgotten, and `reset` first forgets everything."""
    with session.changing("settings", describe("settings", values), values=values) as ledger:
        game = rulesets.adopt(ledger, ruleset)
        old = Settings(game.id) if reset else read(ledger, game.id)
        chosen = old.options if options is None else game.ruleset.choose(options)
        rules = game.ruleset.rules(chosen)
        method = find_method(rules, method).key if method else old.method
        typed = {rules.names.find(key) or fold(key): plain(v) for key, v in (values or {}).items()}
        merged = {
            key: value for key, value in (old.values | typed).items() if value not in ("", None)
        }
        trial = Entering(rules, {}, play=find_method(rules, method).play)
        trial.enter(merged)
        if trial.problems:
            raise BuildError("These cannot be the table's settings:", trial.problems)
        new = Settings(game.id, method, chosen, merged)
        ledger.put(
            "settings", game.id, None if new == Settings(game.id) else new, f"{game.id} settings"
        )
        return new


def under(
    ledger: Ledger,
    game: Game,
    values: Mapping[str, Any],
    method: str | None,
    options: Iterable[str],
) -> tuple[list[Mapping[str, Any]], str | None, list[str]]:
    """The layers of values, the method and the options, with the table's settings beneath."""
    table = read(ledger, game.id)
    offered = [option for option in table.options if option in game.ruleset.options]
    return [table.values, values], method or table.method, [*offered, *game.ruleset.choose(options)]


def read(ledger: Ledger, ruleset_id: str) -> Settings:
    thing = ledger.tx.find("settings", ruleset_id)
    return decode(thing, Settings) if thing else Settings(ruleset_id)
