"""Create a character by a method, or correct one."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from statwright import dice
from statwright.character.build.inputs import Entering
from statwright.character.build.legality import Review, review, score_range, scores_of
from statwright.character.dealer import Dealer
from statwright.character.moved_trackers import with_trackers_moved
from statwright.character.record import FORMAT, Record
from statwright.character.state import State
from statwright.errors import BuildError, Problem, UnknownNameError
from statwright.language.specialize import bind
from statwright.rules.compile.methods import Method
from statwright.rules.model.inputs import find_key, read_name
from statwright.rules.rules import Rules
from statwright.rules.ruleset import Ruleset


class Build(NamedTuple):
    """A character as far as it could be made, legal or not."""

    # None where not even the sheet could be worked out.
    state: State | None
    review: Review
    # The roll for each score that was rolled.
    rolls: dict[str, dice.Roll]

    def accepted(self, heading: str, who: str = "") -> State:
        if self.state is None or self.review.problems:
            raise BuildError(heading, self.review.problems, who=who)
        return self.state


def find_method(rules: Rules, name: str | None) -> Method:
    if (key := find_key(name or rules.method, rules.methods)) is None:
        raise UnknownNameError.among("method", str(name), rules.methods)
    return rules.methods[key]


def begin(
    ruleset: Ruleset,
    layers: Iterable[Mapping[str, Any]],
    method_name: str | None,
    options: Iterable[str],
    *,
    printing: bool = False,
) -> tuple[tuple[str, ...], Method, Entering]:
    """Each layer of typed values is laid over the one before, and all over the game's defaults."""
    chosen = ruleset.choose(options)
    rules = ruleset.rules(chosen)
    method = find_method(rules, method_name)
    entering = Entering(rules, {}, play=True)
    entering.enter(rules.spec.defaults)
    entering.enter(method.defaults)
    entering.given.clear()
    entering.play, entering.printing = method.play, printing
    for layer in layers:
        entering.enter(layer)
    return chosen, method, entering


def build(
    ruleset: Ruleset,
    name: str,
    layers: Iterable[Mapping[str, Any]],
    method_name: str | None,
    options: Iterable[str],
    dealer: Dealer,
) -> Build:
    chosen, method, entering = begin(ruleset, layers, method_name, options, printing=True)
    with entering.noting("name"):
        name = read_name(name, "A character's name")
    rolls: dict[str, dice.Roll] = {}
    with entering.noting(""):
        record = Record(name, ruleset.id, method.key, chosen, entering.inputs, format=FORMAT)
        state = State(entering.rules, record)
        # Even a score that equals its default is stored, so that it outlasts a change of default.
        scores = {each.input: state.frame.stored[each.input] for each in scores_of(state, method)}
        scores |= _decided_scores(state, method, entering.given, dealer, rolls)
        if not scores.items() <= entering.inputs.items():
            state = state.replace(inputs=entering.inputs | scores)
        return _reviewed(entering.finish(state), entering, rolls)
    return Build(None, Review(entering.problems), rolls)


def revise(
    ruleset: Ruleset,
    before: State,
    typed: Mapping[str, Any],
    method_name: str | None,
    options: Iterable[str] | None,
) -> Build:
    chosen = before.record.options
    if options is not None:
        # One that the rules no longer offer is dropped, rather than refused.
        withdrawn = set(chosen) - ruleset.options.keys()
        named = [options] if isinstance(options, str) else options
        chosen = ruleset.choose(name for name in named if name not in withdrawn)
    rules = ruleset.rules(chosen)
    method = find_method(rules, method_name).key if method_name else before.record.method
    entering = Entering(rules, before.record.inputs, play=True, printing=True)
    entering.enter(new_defaults(before.rules, rules))
    entering.enter(typed)
    with entering.noting(""):
        for key in entering.given & rules.plain_scores & before.record.gains.keys():
            if isinstance(corrected := entering.inputs.get(key), int):
                gained = corrected + before.record.gains[key]
                entering.inputs[key] = int(rules.inputs[key].bounded(gained))
        record = structs.replace(
            before.record, method=method, options=chosen, inputs=entering.inputs
        )
        made = _reviewed(
            entering.finish(State(rules, with_trackers_moved(ruleset, record))), entering, {}
        )
        if not method_name:
            # A rule that has changed since must not block a correction elsewhere.
            earlier = review(before).problems
            made.review.problems = [each for each in made.review.problems if each not in earlier]
        return made
    return Build(None, Review(entering.problems), {})


def new_defaults(old: Rules, new: Rules) -> dict[str, Any]:
    """What an option or overlay would have typed in, had the character been made with it."""
    return {k: value for k, value in new.spec.defaults.items() if old.spec.defaults.get(k) != value}


def array_left(state: State, method: Method, given: set[str]) -> list[int]:
    """The method's array, without the numbers that the given scores have taken."""
    left = list(method.array(state.frame)) if method.array else []
    for score in scores_of(state, method):
        if score.input in given and state.frame.stored[score.input] in left:
            left.remove(state.frame.stored[score.input])
    return left


def _decided_scores(
    state: State, method: Method, given: set[str], dealer: Dealer, rolls: dict[str, dice.Roll]
) -> dict[str, int]:
    """The scores that the method decides, because the player did not."""
    open_scores = [score for score in scores_of(state, method) if score.input not in given]
    if method.array and open_scores:
        left = array_left(state, method, given)
        return {score.input: value for score, value in zip(open_scores, left, strict=False)}
    decided = {}
    for score in open_scores:
        if score.roll:
            roll = rolls[score.key] = dealer.roll(bind(score.roll, state.frame, {}))
            low, high = score_range(state, score)
            total = int(roll.total if low is None else max(low, roll.total))
            decided[score.input] = total if high is None else min(high, total)
    return decided


def _reviewed(state: State, entering: Entering, rolls: dict[str, dice.Roll]) -> Build:
    found = review(state)
    unread = {problem.key for problem in entering.problems}
    method = state.rules.methods.get(state.record.method)
    if method and any(score.key in unread for score in method.scores):
        # The total means nothing while a score could not be read.
        found.problems = [each for each in found.problems if each.key not in ("", "budget")]
    problems: list[Problem] = entering.problems + found.problems
    return Build(state.settled(), structs.replace(found, problems=problems), rolls)
