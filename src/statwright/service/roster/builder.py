"""The builder: a recipe for a character, what it comes to so far, and saving it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from statwright.character.build.creation import BuildResult, find_method, revise
from statwright.character.build.legality import cost_at, review, score_range, scores_of
from statwright.character.build.printed import PREFIX
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import Problem, RefusedError, StatwrightError, UnknownNameError
from statwright.facade.character import Character, Game
from statwright.language.values import fold, show_value
from statwright.rules.compile.methods import Method, Score
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Action
from statwright.rules.rules import Rules
from statwright.service.games import settings
from statwright.service.operation import change
from statwright.service.roster import recipes
from statwright.service.roster.characters import NEW, log_creation_rolls
from statwright.service.roster.draft import Draft, RefusedEntry, ScoreLine
from statwright.service.roster.free_names import FreeNames
from statwright.service.roster.recipes import Recipe, build_keeping_rolls
from statwright.service.session import Session
from statwright.service.sharing import links, permissions
from statwright.service.transaction import Saved, Transaction
from statwright.storage.links import Link


class _RecipeResult(NamedTuple):
    build: BuildResult
    allowed: set[str] | None
    refused: StatwrightError | None
    unfit: list[RefusedEntry]


class Builder(Session):
    def preview_recipe(self, recipe: Recipe, invitation: Link | None = None) -> Draft:
        """Every problem with the recipe. Nothing is saved, and no other character is looked at."""
        with self.reading() as tx:
            game = tx.game(recipe.ruleset)
            table = settings.read(tx, game.id)
            build, allowed, refused, unfit = _apply_recipe(tx, game, recipe, invitation)
        options = game.ruleset.choose([*table.options, *game.ruleset.choose(recipe.options)])
        rules, state = game.ruleset.rules(options), build.state
        method = find_method(rules, recipe.method or table.method)
        scores = scores_of(state, method) if state else []
        lines = [_score_line(state, method, each, build) for each in scores if state]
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
            scores=lines,
            array=next((each.numbers for each in lines if each.array), []),
            terms=permissions.values_behind_methods(rules, [method])
            | permissions.values_read_by(rules, method.arrays.values()),
            moves=list(_option_actions(game, rules, options).values()),
            moved=bool(recipe.moves),
            refused=refused,
            purses=recipes.points_to_spend(state) if state else [],
            unfit=unfit,
            own_effects=_allows_own_effects(method, invitation),
            allowed=allowed,
            offered=permissions.selectable_options(game, table)
            if invitation
            else list(game.ruleset.options),
            named=bool(recipe.name.strip()),
        )

    @change(NEW, replays=False)
    def build(self, recipe: Recipe, invitation: Link | None = None) -> Saved:
        """Save what the recipe comes to, and spend the invitation in the same step."""
        tx = self.tx
        game = tx.game(recipe.ruleset)
        build = _apply_recipe(tx, game, recipe, invitation).build
        character = game.accept(build, recipe.name)
        if invitation:
            # A refusal would let a player try names until they had learned who else is here.
            names = FreeNames(tx.db.keys("character"))
            character = character.renamed(names.like(character.name))
        moves = Counter(fold(move.action) for move in recipe.moves)
        made = "".join(f", {action} ({times})" for action, times in moves.items())
        saved = tx.add(character, f"created in {game.name}{made}")
        if invitation:
            links.use_invitation(tx, invitation, saved.id)
        log_creation_rolls(tx, saved, build)
        return saved


def _apply_recipe(
    tx: Transaction, game: Game, recipe: Recipe, invitation: Link | None
) -> _RecipeResult:
    if invitation:
        offered = permissions.selectable_options(game, settings.read(tx, game.id))
        if recipe.method or not all(find_key(each, offered) for each in recipe.options):
            raise RefusedError("The GM chooses the method and the options.")
        recipe = structs.replace(recipe, seed=links.dice_seed_for(tx, invitation))
    build, allowed = build_keeping_rolls(tx, recipe), None
    if invitation:
        untouched = structs.replace(recipe, name="Untouched", values={})
        start = build_keeping_rolls(tx, untouched).state
        if start is None:
            raise RefusedError("The table's settings make no character. Tell the GM.")
        allowed = permissions.inputs_editable_at_creation(tx, start)
        if build.state:
            rolled = {score.input for score in _method(start).scores if score.key in build.rolls}
            permissions.require_only_allowed_changes(start, build.state, allowed | rolled)
            # Typing a roll as it first fell would keep it, though the scores behind it had changed.
            behind = (each for each in _method(start).rolled if each.reads & allowed)
            if pinned := [e.key for e in behind if e.key in start.values and e.input not in rolled]:
                raise RefusedError(f"Only the GM can set {start.definition(pinned[0]).label}.")
    if build.state and not recipe.name.strip():
        # For refusals to name. The lack of a name is still a problem, so this is never saved.
        build = build._replace(state=build.state.replace(name="This character"))
    build, refused = _apply_moves(game, build, recipe)
    build, unfit = _add_entries(game, build, recipe, invitation, allowed)
    return _RecipeResult(build, allowed, refused, unfit)


def _apply_moves(
    game: Game, build: BuildResult, recipe: Recipe
) -> tuple[BuildResult, StatwrightError | None]:
    if build.state is None or not recipe.moves:
        return build, None
    character, dice_source = Character(game, build.state), DiceSource(recipe.seed)
    offered, refused = _option_actions(game, build.state.rules, build.state.record.options), []
    for move in recipe.moves:
        if not find_key(move.action, offered):
            raise UnknownNameError.among("move in the builder", move.action, offered)
        try:
            character, last = character.perform(move.action, move.params, dice_source)[0], None
        except StatwrightError as error:
            last = error
            refused.append(error.with_key("moves").problem)
    return _reviewed_again(build, character.state, refused), last


def _add_entries(
    game: Game,
    build: BuildResult,
    recipe: Recipe,
    invitation: Link | None,
    allowed: set[str] | None,
) -> tuple[BuildResult, list[RefusedEntry]]:
    if build.state is None or not recipe.entries:
        return build, []
    method = _method(build.state)
    own_effects = _allows_own_effects(method, invitation)
    state, refused = recipes.with_picks(build.state, recipe.entries, own_effects=own_effects)
    unfit = [RefusedEntry(place, recipe.entries[place], error) for place, error in refused.items()]
    problems = [
        each.error.with_key("entries").with_prefix(each.pick.name[:40]).problem for each in unfit
    ]
    if method.play and (late := recipes.printed_values_that_read_entries(state, recipe.values)):
        # A printed Armor Class counts the armor already, so it is set again now that that is worn.
        again = revise(game.ruleset, state, late, None, None)
        if again.state and allowed is not None:
            permissions.require_only_allowed_changes(state, again.state, allowed)
        state, keys = again.state or state, {key.removeprefix(PREFIX) for key in late}
        build.review.problems = [each for each in build.review.problems if each.key not in keys]
        problems += [each for each in again.review.problems if each.key in keys]
    build = _reviewed_again(build, state, problems)
    found = build.review
    found.budget = budget = recipes.whole_budget(state, found.budget)
    if budget and budget.total is not None and budget.spent > budget.total:
        tally = f"{show_value(budget.spent)} of the {show_value(budget.total)} points"
        excess = "that the GM allows" if invitation else "in the budget"
        found.problems = [each for each in found.problems if each.key != "budget"]
        found.problems.append(Problem(f"That comes to {tally} {excess}.", "budget"))
    return build, unfit


def _allows_own_effects(method: Method, invitation: Link | None) -> bool:
    return method.play or not invitation


def _reviewed_again(build: BuildResult, state: State, more: list[Problem]) -> BuildResult:
    """What could not be read is still a problem; what the review found may no longer be."""
    earlier, found = review(build.state or state).problems, review(state)
    unread = [each for each in build.review.problems if each not in earlier]
    found.problems = unread + found.problems + more
    return BuildResult(state, found, build.rolls)


def _option_actions(game: Game, rules: Rules, chosen: Iterable[str]) -> dict[str, Action]:
    """The actions that options bring. Those of a `one_of` option, such as a race, are for play."""
    ruleset = game.ruleset
    usual = ruleset.rules(tuple(key for key in chosen if ruleset.options[key].one_of)).actions
    return {key: action for key, action in rules.actions.items() if key not in usual}


def _method(state: State) -> Method:
    return state.rules.methods[state.record.method]


def _score_line(state: State, method: Method, score: Score, build: BuildResult) -> ScoreLine:
    value = state.frame.stored[score.input]
    low, high = score_range(state, score)
    try:
        now, then = (cost_at(state, score, value + n) if score.cost else None for n in (0, 1))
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
        array=score.array,
        numbers=list(method.arrays[score.array](state.frame)) if score.array else [],
    )
