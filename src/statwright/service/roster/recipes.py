"""A recipe for a character: rolls that stay as they fell while it changes, and its entries."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from statwright import dice
from statwright.character.build.creation import BuildResult
from statwright.character.build.legality import Budget, evaluate_if_known
from statwright.character.build.printed import PREFIX
from statwright.character.dice_source import DiceSource
from statwright.character.entries import find_entry, find_list, with_entry
from statwright.character.state import State
from statwright.errors import ConflictError, RefusedError, StatwrightError
from statwright.language.resolved import keys_read
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import Node, Number, Where, walk
from statwright.language.values import fold
from statwright.rules.model.inputs import find_key
from statwright.service.games import settings
from statwright.service.parameters import Typed
from statwright.service.play.typed_dice import check_typed_fields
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


class PointsToSpend(Struct):
    """Points that entries are paid from."""

    key: str
    label: str
    spent: int
    left: Number
    # The lists that it pays for.
    lists: list[str]


def build_keeping_rolls(tx: Transaction, recipe: Recipe) -> BuildResult:
    """Typing one score, or changing its dice, leaves every other score's roll alone."""
    game = tx.game(recipe.ruleset)

    def build(values: Typed, options: list[str], source: DiceSource) -> BuildResult:
        defaults = settings.with_defaults(tx, game, values, recipe.method, options)
        return game.draft(recipe.name, *defaults, source)

    first = build(recipe.values, recipe.options, DiceSource(recipe.seed))
    if recipe.seed is None or not first.rolls or not (recipe.values or recipe.options):
        return first
    untouched = build({}, [], DiceSource(recipe.seed)).rolls
    repeating = _RepeatingDice(recipe.seed, first.rolls, untouched)
    return build(recipe.values, recipe.options, repeating)


class _RepeatingDice(DiceSource):
    """Gives each of `scores` in turn its earlier roll if the dice are the same, or a new one."""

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


def with_picks(
    state: State, picks: Sequence[PickedEntry], *, own_effects: bool
) -> tuple[State, dict[int, StatwrightError]]:
    """The state with all that can be taken, and by its place, why each of the rest cannot."""
    refused: dict[int, StatwrightError] = {}
    # Those refused are tried again, since one may need another that was picked after it.
    for places in (range(len(picks)), refused):
        for place in list(places):
            try:
                state = with_pick(state, picks[place], own_effects=own_effects)
                refused.pop(place, None)
            except StatwrightError as error:
                refused[place] = error
    return state, refused


def with_pick(state: State, pick: PickedEntry, *, own_effects: bool) -> State:
    """Without `own_effects`, it does only what the catalogue says, and costs the usual price."""
    after = with_entry(state, pick.list, pick.name, pick.fields, pick.item)
    check_typed_fields(state, pick.list, pick.name, pick.fields)
    if len(after.record.entries) <= len(state.record.entries):
        old = find_entry(state, pick.name)
        raise ConflictError(f"There is already {old.name if old else pick.name}.", key="name")
    had = set(map(id, state.record.entries))
    if not own_effects and any(e.changes for e in after.record.entries if id(e) not in had):
        raise RefusedError("Under this method, only the GM can give an entry effects of its own.")
    if not own_effects and _total_price(after) < _total_price(_at_usual_price(state, pick, after)):
        raise RefusedError("Under this method, only the GM can lower an entry's price.")
    return after


def _at_usual_price(state: State, pick: PickedEntry, after: State) -> State:
    """The pick without what can override a price: optional numbers, and what its item sets."""
    owner, entry = find_list(state.rules, pick.list), find_entry(after, pick.name)
    item = owner.item_of(entry.source) if entry else None
    overrides = [key for key, each in owner.fields.items() if each.optional and each.type.numeric]
    overrides += item.fields if item else ()
    usual = {key: value for key, value in pick.fields.items() if not find_key(key, overrides)}
    return with_entry(state, pick.list, pick.name, usual, pick.item)


def _total_price(state: State) -> Number:
    extras = evaluate_if_known(state.rules.methods[state.record.method].extras, state)
    return (extras or 0) + sum(each.cost for each in state.purchases)


def printed_values_that_read_entries(state: State, typed: Mapping[str, Any]) -> dict[str, Any]:
    """By key, what was typed for the finished sheet: printed numbers, and a pool's points left."""
    found, lists = {}, state.rules.lists.values()
    # What they come with was paid for before these points were left over.
    left = {
        k for each in lists if each.partial and each.paid_from for k in keys_read(each.paid_from)
    }
    for name, value in typed.items():
        if key := state.rules.names.find(name):
            definition = state.rules.definitions[key]
            if definition.adjusts or not definition.is_typed or key in left:
                found[key] = value
        elif fold(name).startswith(PREFIX):
            found[fold(name)] = value
    return found


def whole_budget(state: State, scores: Budget | None) -> Budget | None:
    """What the scores cost, with whatever else the method pays for from the same points."""
    extras = evaluate_if_known(state.rules.methods[state.record.method].extras, state)
    return Budget(scores.spent + extras, scores.total) if scores and extras else scores


def points_to_spend(state: State) -> list[PointsToSpend]:
    """Those that hold points, or did."""
    lists, found = state.rules.lists.values(), []
    for key, definition in state.rules.definitions.items():
        if key in state.rules.purses and key in state.values:
            spent = sum(each.cost for each in state.purchases if each.key == key)
            pays = [e.key for e in lists if e.paid_from and key in keys_read(e.paid_from)]
            found.append(PointsToSpend(key, definition.label, spent, state.values[key], pays))
    return [each for each in found if each.spent or each.left]
