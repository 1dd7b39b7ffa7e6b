"""A recipe for a character, whose rolls stay as they fell while the rest of it is changed."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from statwright import dice
from statwright.character.build.creation import BuildResult
from statwright.character.dice_source import DiceSource
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Node, Where, walk
from statwright.service.games import settings
from statwright.service.transaction import Transaction


class OptionAction(Struct):
    """An action that an option brings, such as swapping two scores."""

    action: str
    params: dict[str, Any] = {}


class PickedEntry(Struct):
    """A skill, power or item, as it would be added to a list."""

    list: str
    name: str
    fields: dict[str, Any] = {}
    # Its key in the catalogue. None goes by its name, and an empty text makes it the player's own.
    item: str | None = None


class Recipe(Struct, kw_only=True):
    """The same recipe, with a seed, always comes to the same character."""

    ruleset: str
    name: str = ""
    values: dict[str, Any] = {}
    method: str | None = None
    options: list[str] = []
    seed: int | None = None
    moves: list[OptionAction] = []
    entries: list[PickedEntry] = []


def build_keeping_rolls(tx: Transaction, recipe: Recipe) -> BuildResult:
    """Typing one score, or changing its dice, leaves every other score's roll alone."""
    game = tx.game(recipe.ruleset)

    def build(
        values: Mapping[str, Any], options: list[str], dice_source: DiceSource
    ) -> BuildResult:
        layers, method, options = settings.with_defaults(tx, game, values, recipe.method, options)
        return game.draft(recipe.name, layers, method, options, dice_source)

    first = build(recipe.values, recipe.options, DiceSource(recipe.seed))
    if recipe.seed is None or not first.rolls or not (recipe.values or recipe.options):
        return first
    untouched = build({}, [], DiceSource(recipe.seed)).rolls
    return build(
        recipe.values, recipe.options, _RepeatingDealer(recipe.seed, first.rolls, untouched)
    )


class _RepeatingDealer(DiceSource):
    """Deals to `scores` in turn: the earlier roll if the dice are the same, or else its own."""

    def __init__(self, seed: int, scores: Iterable[str], earlier: Mapping[str, dice.Roll]) -> None:
        super().__init__(seed)
        self._salt, self._scores, self._earlier = seed, iter(scores), earlier

    def roll(self, tree: Node) -> dice.Roll:
        key = next(self._scores)
        own = dice.roll(tree, seed=zlib.crc32(f"{self._salt} {key}".encode()))
        earlier = self._earlier.get(key, own)
        return earlier if _in_full(earlier.tree) == _in_full(tree) else own


def _in_full(tree: Node) -> list[str]:
    """The dice as text, and the rows of any table, which that text leaves out."""
    rows = (each.body for each in walk(tree) if type(each) is Where)
    return [show(each) for each in (tree, *rows)]
