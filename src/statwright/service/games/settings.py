"""A table's defaults for new characters in a game."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct, structs

from statwright.character.build.creation import find_method
from statwright.character.build.inputs import InputReader
from statwright.character.restore import renamed_key
from statwright.errors import BuildError, Problem, StatwrightError
from statwright.facade.character import Game
from statwright.language.values import fold, plain
from statwright.rules.model.inputs import find_key
from statwright.rules.rules import Rules
from statwright.service.games import rulesets
from statwright.service.games.rulesets import Games
from statwright.service.operation import BUILDERS, change, query
from statwright.service.parameters import GameOrId, Revision, Typed
from statwright.service.transaction import Transaction, decode
from statwright.views.history.step_kind import StepKind


class Settings(Struct, frozen=True):
    ruleset: str
    method: str | None = None
    options: tuple[str, ...] = ()
    # As they were typed.
    values: dict[str, Any] = {}


class CurrentSettings(Settings, frozen=True):
    # Pass this to `configure`, so that it cannot overwrite a newer change.
    revision: int = 0


class TableSettings(Games):
    @query("GET /games/{ruleset}/settings", admits=BUILDERS)
    def settings(self, ruleset: GameOrId) -> CurrentSettings:
        """The table's `method`, `options` and `values` for new characters, and their `revision`."""
        with self.reading() as tx:
            key = tx.game(ruleset).id
            thing = tx.db.find("settings", key)
            table = structs.asdict(read(tx, key))
            return CurrentSettings(**table, revision=thing.revision if thing else 0)

    @change(
        StepKind("settings", "settings {values}", headline="The table's settings were changed"),
        "PATCH /games/{ruleset}/settings",
        guards=("settings",),
    )
    def configure(
        self,
        ruleset: GameOrId,
        values: Typed = None,
        method: str | None = None,
        options: Iterable[str] | None = None,
        reset: bool = False,
        revision: Revision = None,
    ) -> Settings:
        """Change what is given. An empty value is forgotten, and `reset` first forgets all."""
        tx = self.tx
        game = rulesets.store_if_new(tx, ruleset)
        old = Settings(game.id) if reset else read(tx, game.id)
        chosen = old.options if options is None else game.ruleset.choose(options)
        rules = game.ruleset.rules(chosen)
        method = find_method(rules, method).key if method else old.method
        typed = {rules.names.find(key) or fold(key): plain(v) for key, v in (values or {}).items()}
        merged = {
            key: value for key, value in (old.values | typed).items() if value not in ("", None)
        }
        if problems := _problems(rules, method, merged):
            raise BuildError("These cannot be the table's settings:", problems)
        new = Settings(game.id, method, chosen, merged)
        stored = None if new == Settings(game.id) else new
        tx.put("settings", game.id, stored, f"{game.id} settings")
        return new


def merge_options(
    game: Game, current: Sequence[str], added: Sequence[str], dropped: Sequence[str]
) -> list[str]:
    """The options in force after a change. One that the game no longer has can be dropped too."""
    gone = [find_key(name, current) or game.ruleset.choose([name])[0] for name in dropped]
    return [option for option in [*current, *game.ruleset.choose(added)] if option not in gone]


def with_defaults(
    tx: Transaction, game: Game, values: Typed, method: str | None, options: Iterable[str]
) -> tuple[list[Mapping[str, Any]], str | None, list[str]]:
    """The layers of values, the method and the options, with the table's settings beneath."""
    table = read(tx, game.id)
    chosen = [*table.options, *game.ruleset.choose(options)]
    return [table.values, values or {}], method or table.method, chosen


def read(tx: Transaction, ruleset_id: str) -> Settings:
    thing = tx.db.find("settings", ruleset_id)
    if thing is None:
        return Settings(ruleset_id)
    return fitted_to(decode(thing, Settings), tx.game(ruleset_id))[0]


def fitted_to(table: Settings, game: Game) -> tuple[Settings, list[str]]:
    """The settings under the game as it now is, and in words each that it has no place for."""
    ruleset, renames = game.ruleset, game.ruleset.base.spec.renamed
    lost: list[str] = []
    options: tuple[str, ...] = ()
    for option in table.options:
        try:
            options = ruleset.choose([*options, renamed_key(option, renames)])
        except StatwrightError:
            lost.append(f"the option '{option}'")
    rules = ruleset.rules(options)
    method = table.method and renamed_key(table.method, renames)
    if method and method not in rules.methods:
        lost.append(f"the method '{table.method}'")
        method = None
    values = {renamed_key(key, renames): value for key, value in table.values.items()}
    if _problems(rules, method, values):
        unfit = [key for key, value in values.items() if _problems(rules, method, {key: value})]
        lost += [f"{key} = {values.pop(key)}" for key in unfit]
    return Settings(table.ruleset, method, options, values), lost


def _problems(rules: Rules, method: str | None, values: Mapping[str, Any]) -> list[Problem]:
    trial = InputReader(rules, {}, play=find_method(rules, method).play)
    trial.enter(values)
    return trial.problems
