"""Rename or remove a game that the campaign stores."""

from msgspec import Struct, structs

from statwright.errors import ConflictError, RefusedError
from statwright.facade.character import Game
from statwright.language.values import fold
from statwright.phrases import abbreviate_names
from statwright.rules.model.inputs import read_name
from statwright.service.games.rulesets import Games, every_game
from statwright.service.operation import change
from statwright.service.parameters import GameOrId
from statwright.service.transaction import PLAYED, StoredRuleset, Transaction, decode
from statwright.storage.database import Thing
from statwright.views.history.step_kind import StepKind


class ChangedGame(Struct):
    id: str
    name: str
    # None if nothing changed.
    step: int | None


class StoredGames(Games):
    @change(
        StepKind("rules rename", "rules rename {ruleset} {name}", headline="A game was renamed {}"),
        "POST /games/{ruleset}/rename",
    )
    def rename_game(self, ruleset: GameOrId, name: str) -> ChangedGame:
        """Change what a stored game is called here. Its id and its rules stay as they are."""
        tx, name = self.tx, read_name(name, "A game's name")
        game, thing = _find_stored_game(tx, ruleset)
        if any(fold(each.name) == fold(name) for each in every_game(tx) if each.id != game.id):
            raise ConflictError(f"There is already a game called {name}.", key="name")
        if name != game.name:
            body = structs.replace(decode(thing, StoredRuleset), name=name)
            tx.put("ruleset", game.id, body, name)
        return ChangedGame(game.id, name, tx.step)

    @change(
        StepKind("rules remove", "rules remove {ruleset}", headline="The game {} was removed"),
        "POST /games/{ruleset}/remove",
    )
    def remove_game(self, ruleset: GameOrId) -> ChangedGame:
        """Remove a stored game that nothing uses, with the table's settings for it."""
        tx = self.tx
        game, _ = _find_stored_game(tx, ruleset)
        listings = (each for kind in PLAYED for each in tx.db.listings(kind))
        players = [each.name for each in listings if each.ruleset == game.id]
        overlays = [g.name for g in every_game(tx) if game.id in g.ruleset.lineage[:-1]]
        uses = {"played by": players, "extended by": overlays}
        if told := [f"{how} {abbreviate_names(names)}" for how, names in uses.items() if names]:
            raise RefusedError(f"{game.name} is {', and '.join(told)}. Remove those first.")
        tx.put("ruleset", game.id, None, game.name)
        tx.put("settings", game.id, None, game.name)
        tx.forget_games()
        return ChangedGame(game.id, game.name, tx.step)


def _find_stored_game(tx: Transaction, ruleset: str | Game) -> tuple[Game, Thing]:
    game = tx.game(ruleset if isinstance(ruleset, str) else ruleset.id)
    if (thing := tx.db.find("ruleset", game.id)) is None:
        raise RefusedError(f"{game.name} is bundled, so it cannot be renamed or removed.")
    return game, thing
