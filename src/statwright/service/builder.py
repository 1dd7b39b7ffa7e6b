"""The builder: a recipe for a character, what it comes to so far, and saving it."""

import zlib
from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from msgspec import Struct, structs

from statwright.character.build.creation import Build, find_method
from statwright.character.build.legality import Budget, cost_at, review, score_range, scores_of
from statwright.character.dealer import Dealer
from statwright.character.state import State
from statwright.errors import Problem, RefusedError, StatwrightError, UnknownNameError
from statwright.language.syntax.tree import Number, Value
from statwright.language.values import fold, plain
from statwright.library.character import Character
from statwright.library.game import Game
from statwright.rules.compile.methods import Method, Score
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Action
from statwright.rules.rules import Rules
from statwright.service import links, permissions, settings
from statwright.service.free_names import FreeNames
from statwright.service.ledger import Ledger, Saved, Session
from statwright.service.recipes import Recipe, steady_build
from statwright.service.settings import Settings
from statwright.storage.links import Link


class ScoreLine(Struct, kw_only=True):
    key: str
    # The stored input that it sets.
    input: str
    label: str
    value: int
    low: int | None
    high: int | None
    # What one more rank would add to the points spent, if it can be bought.
    next_cost: Number | None
    roll: str


class DraftData(TypedDict):
    ruleset: str
    method: str
    options: list[str]
    values: dict[str, Value]
    problems: list[Problem]
    notices: list[str]
    budget: Budget | None
    scores: list[ScoreLine]
    array: list[int]


class Draft(Struct, kw_only=True):
    game: Game
    rules: Rules
    table: Settings
    method: Method
    options: list[str]
    # As far as it could be made, legal or not.
    character: Character | None
    problems: list[Problem]
    notices: list[str]
    budget: Budget | None
    scores: list[ScoreLine]
    # The numbers to lay out, under a method that has an array.
    array: list[int]
    # The values that the method goes by, such as its budget.
    terms: set[str]
    # The moves on offer, and whether any has been made.
    moves: list[Action]
    moved: bool
    # Why the last move could not be made, if it could not.
    refused: StatwrightError | None
    # The inputs that an invited player may set; None for the GM.
    allowed: set[str] | None
    # The options that this visitor is shown.
    offered: list[str]
    named: bool

    def plain(self) -> DraftData:
        values = self.character.values if self.character else {}
        parts = structs.asdict(self)
        parts |= {"ruleset": self.game.id, "method": self.method.key, "values": values}
        data: DraftData = plain({part: parts[part] for part in DraftData.__annotations__})
        return data


def preview(session: Session, recipe: Recipe, invitation: Link | None = None) -> Draft:
    """Every problem with the recipe. Nothing is saved, and no other character is looked at."""
    with session.reading() as ledger:
        game = ledger.game(recipe.ruleset)
        table = settings.read(ledger, game.id)
        build, allowed, refused = _follow(ledger, game, recipe, invitation)
        _, method_name, chosen = settings.under(ledger, game, {}, recipe.method, recipe.options)
    options = game.ruleset.choose(chosen)
    rules, state = game.ruleset.rules(options), build.state
    method = find_method(rules, method_name)
    return Draft(
        game=game,
        rules=rules,
        table=table,
        method=method,
        options=list(options),
        character=Character(game, state) if state else None,
        problems=list(build.review.problems),
        notices=build.review.notices,
        budget=build.review.budget,
        scores=[_line(state, each, build) for each in scores_of(state, method)] if state else [],
        array=list(method.array(state.frame)) if state and method.array else [],
        terms=permissions.terms_of(rules, [method]) | permissions.behind(rules, [method.array]),
        moves=list(_moves(game, rules, options).values()),
        moved=bool(recipe.moves),
        refused=refused,
        allowed=allowed,
        offered=permissions.open_options(game, table) if invitation else list(game.ruleset.options),
        named=bool(recipe.name.strip()),
    )


def create(session: Session, recipe: Recipe, invitation: Link | None = None) -> Saved:
    """Save what the recipe comes to, and spend the invitation in the same step."""
    with session.changing("new") as ledger:
        game = ledger.game(recipe.ruleset)
        build = _follow(ledger, game, recipe, invitation)[0]
        character = game.accept(build, recipe.name)
        if invitation:
            # A refusal would let a player try names until they had learned who else is here.
            names = FreeNames(ledger.tx.keys("character"))
            character = character.renamed(names.like(character.name))
        moves = Counter(fold(move.action) for move in recipe.moves)
        made = "".join(f", {action} ({times})" for action, times in moves.items())
        saved = ledger.add(character, f"created in {game.name}{made}")
        if invitation:
            links.spend(ledger, invitation, saved.id)
        for key, roll in build.rolls.items():
            ledger.log(saved, roll, f"{character.state.rules.definitions[key].label}: ")
        return saved


def _follow(
    ledger: Ledger, game: Game, recipe: Recipe, invitation: Link | None
) -> tuple[Build, set[str] | None, StatwrightError | None]:
    if invitation:
        offered = permissions.open_options(game, settings.read(ledger, game.id))
        if recipe.method or not all(find_key(each, offered) for each in recipe.options):
            raise RefusedError("The GM chooses the method and the options.")
        # An invitation has one set of rolls, however often the page is loaded.
        recipe = structs.replace(recipe, seed=zlib.crc32(invitation.token.encode()))
    build, allowed = steady_build(ledger, recipe), None
    if invitation:
        untouched = structs.replace(recipe, name="Untouched", values={})
        start = steady_build(ledger, untouched).state
        if start is None:
            raise RefusedError("The table's settings make no character. Tell the GM.")
        allowed = permissions.open_at_creation(ledger, start)
        if build.state:
            rolled = {score.input for score in _method(start).scores if score.key in build.rolls}
            permissions.keep_within(start, build.state, allowed | rolled)
    build, refused = _moved(game, build, recipe)
    return build, allowed, refused


def _moved(game: Game, build: Build, recipe: Recipe) -> tuple[Build, StatwrightError | None]:
    if build.state is None or not recipe.moves:
        return build, None
    character, dealer = Character(game, build.state), Dealer(recipe.seed)
    offered, refused = _moves(game, build.state.rules, build.state.record.options), []
    for move in recipe.moves:
        if not find_key(move.action, offered):
            raise UnknownNameError.among("move in the builder", move.action, offered)
        try:
            character, last = character.perform(move.action, move.params, dealer)[0], None
        except StatwrightError as error:
            last = error
            refused.append(error.about("moves").problem)
    # What could not be read is still a problem; what the review found may no longer be.
    earlier, found = review(build.state).problems, review(character.state)
    unread = [each for each in build.review.problems if each not in earlier]
    found.problems = unread + found.problems + refused
    return Build(character.state, found, build.rolls), last


def _moves(game: Game, rules: Rules, chosen: Iterable[str]) -> dict[str, Action]:
    """The actions that options bring. Those of a `one_of` option, such as a race, are for play."""
    ruleset = game.ruleset
    usual = ruleset.rules(tuple(key for key in chosen if ruleset.options[key].one_of)).actions
    return {key: action for key, action in rules.actions.items() if key not in usual}


def _method(state: State) -> Method:
    return state.rules.methods[state.record.method]


def _line(state: State, score: Score, build: Build) -> ScoreLine:
    value = state.frame.stored[score.input]
    low, high = score_range(state, score)
    try:
        now, then = cost_at(state, score, value), cost_at(state, score, value + 1)
    except RefusedError:
        # A price list may end before the range does.
        now = then = None
    return ScoreLine(
        key=score.key,
        input=score.input,
        label=state.rules.definitions[score.key].label,
        value=value,
        low=low,
        high=high,
        next_cost=None if now is None or then is None else then - now,
        roll=str(build.rolls.get(score.key, "")),
    )
