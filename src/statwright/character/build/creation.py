"""Create a character by a method, or correct one."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from statwright import dice
from statwright.character.build.inputs import InputReader
from statwright.character.build.legality import (
    Review,
    ScoreArray,
    arrays_of,
    review,
    score_range,
    scores_of,
)
from statwright.character.dice_source import DiceSource
from statwright.character.moved_trackers import with_trackers_moved
from statwright.character.record import FORMAT, Record
from statwright.character.state import State
from statwright.errors import BuildError, Problem, UnknownNameError
from statwright.language.specialize import bind
from statwright.language.syntax.tree import Value
from statwright.rules.compile.methods import Method, Score
from statwright.rules.model.inputs import find_key, read_name
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset


class BuildResult(NamedTuple):
    """A character as far as it could be made, legal or not."""

    # None where not even the sheet could be worked out.
    state: State | None
    review: Review
    # The roll for each score that was rolled.
    rolls: dict[str, dice.Roll]

    def legal_state(self, heading: str, who: str = "") -> State:
        if self.state is None or self.review.problems:
            raise BuildError(heading, self.review.problems, who=who)
        return self.state


def find_method(rules: Rules, name: str | None) -> Method:
    if (key := find_key(name or rules.method, rules.methods)) is None:
        raise UnknownNameError.among("method", str(name), rules.methods)
    return rules.methods[key]


def start_build(
    ruleset: Ruleset,
    layers: Iterable[Mapping[str, Any]],
    method_name: str | None,
    options: Iterable[str],
    *,
    allow_printed: bool = False,
) -> tuple[tuple[str, ...], Method, InputReader]:
    """Each layer of typed values is laid over the one before, and all over the game's defaults."""
    chosen = ruleset.choose(options)
    rules = ruleset.rules(chosen)
    method = find_method(rules, method_name)
    reader = InputReader(rules, {}, play=True)
    reader.enter(rules.spec.defaults)
    reader.enter(method.defaults)
    reader.given.clear()
    reader.play, reader.allow_printed = method.play, allow_printed
    reader.starting = {score.input for score in method.rolled}
    for layer in layers:
        reader.enter(layer)
    return chosen, method, reader


def build(
    ruleset: Ruleset,
    name: str,
    layers: Iterable[Mapping[str, Any]],
    method_name: str | None,
    options: Iterable[str],
    dice_source: DiceSource,
) -> BuildResult:
    chosen, method, reader = start_build(ruleset, layers, method_name, options, allow_printed=True)
    with reader.collect_errors("name"):
        name = read_name(name, "A character's name")
    rolls: dict[str, dice.Roll] = {}
    with reader.collect_errors(""):
        record = Record(name, ruleset.id, method.key, chosen, reader.inputs, format=FORMAT)
        state = State(reader.rules, record).with_grants()
        # Even a score that equals its default is stored, so that it outlasts a change of default.
        scores = {each.input: state.frame.stored[each.input] for each in scores_of(state, method)}
        scores |= _deal_missing_scores(state, method, reader.given, dice_source, rolls)
        if not scores.items() <= reader.inputs.items():
            state = state.replace(inputs=reader.inputs | scores)
        return _review_build(reader.finish(state), reader, rolls)
    return BuildResult(None, Review(reader.problems), rolls)


def revise(
    ruleset: Ruleset,
    before: State,
    typed: Mapping[str, Any],
    method_name: str | None,
    options: Iterable[str] | None,
) -> BuildResult:
    chosen = before.record.options
    if options is not None:
        # One that the rules no longer offer is dropped, rather than refused.
        withdrawn = set(chosen) - ruleset.options.keys()
        named = [options] if isinstance(options, str) else options
        chosen = ruleset.choose(name for name in named if name not in withdrawn)
    rules = ruleset.rules(chosen)
    method = find_method(rules, method_name).key if method_name else before.record.method
    reader = InputReader(rules, before.record.inputs, play=True, allow_printed=True)
    reader.enter(new_defaults(before.rules, rules))
    reader.enter(typed)
    with reader.collect_errors(""):
        for key in reader.given & rules.plain_scores & before.record.gains.keys():
            if isinstance(corrected := reader.inputs.get(key), int):
                gained = corrected + before.record.gains[key]
                reader.inputs[key] = int(rules.inputs[key].bounded(gained))
        record = structs.replace(before.record, method=method, options=chosen, inputs=reader.inputs)
        made = _review_build(
            reader.finish(State(rules, with_trackers_moved(ruleset, record))), reader, {}
        )
        if not method_name:
            # A rule that has changed since must not block a correction elsewhere.
            earlier = review(before).problems
            made.review.problems = [each for each in made.review.problems if each not in earlier]
        return made
    return BuildResult(None, Review(reader.problems), {})


def new_defaults(old: Rules, new: Rules) -> dict[str, Any]:
    """What an option or overlay would have typed in, had the character been made with it."""
    return {k: value for k, value in new.spec.defaults.items() if old.spec.defaults.get(k) != value}


def unassigned_numbers(state: State, array: ScoreArray, given: set[str]) -> list[int]:
    """The array, without the numbers that the given scores have taken."""
    left = list(array.numbers(state.frame))
    for score in array.scores:
        if score.input in given and state.frame.stored[score.input] in left:
            left.remove(state.frame.stored[score.input])
    return left


def rolled_value(state: State, score: Score, total: Any) -> Value:
    """What is stored for a roll. A number is brought into the score's range."""
    if isinstance(total, str):
        return state.rules.inputs[score.input].read(total)
    low, high = score_range(state, score)
    total = int(total if low is None else max(low, total))
    return int(total if high is None else min(high, total))


def _deal_missing_scores(
    state: State,
    method: Method,
    given: set[str],
    dice_source: DiceSource,
    rolls: dict[str, dice.Roll],
) -> dict[str, Value]:
    """The scores that the method decides, because the player did not. A roll sees earlier ones."""
    dealt: dict[str, Value] = {}
    for array in arrays_of(state, method):
        if missing := [score.input for score in array.scores if score.input not in given]:
            dealt |= zip(missing, unassigned_numbers(state, array, given), strict=False)
    for score in method.rolled:
        if score.roll and score.key in state.values and score.input not in given:
            seen = state.with_inputs({key: dealt[key] for key in score.reads & dealt.keys()})
            roll = rolls[score.key] = dice_source.roll(bind(score.roll, seen.frame, {}))
            dealt[score.input] = rolled_value(seen, score, roll.total)
    return dealt


def _review_build(state: State, reader: InputReader, rolls: dict[str, dice.Roll]) -> BuildResult:
    found = review(state := state.with_grants())
    unread = {problem.key for problem in reader.problems}
    method = state.rules.methods.get(state.record.method)
    if method and any(score.key in unread for score in method.scores):
        # The total means nothing while a score could not be read.
        found.problems = [each for each in found.problems if each.key not in ("", "budget")]
    problems: list[Problem] = reader.problems + found.problems
    return BuildResult(state.with_consequences(), structs.replace(found, problems=problems), rolls)
