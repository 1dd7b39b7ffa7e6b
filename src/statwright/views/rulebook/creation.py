"""The chapter on making a character."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from statwright.language.values import fold
from statwright.rules.compile.methods import Method, Score
from statwright.rules.load.spec import LimitSpec, SourceText
from statwright.views.rulebook.formulas import Words, constant, to_roll
from statwright.views.rulebook.lists import grants_text
from statwright.views.rulebook.model import Item, Section, listed, merged, named, sentences
from statwright.views.rulebook.terms import BookScope, Term

_OPTIONS = "Agree with the GM which of the Options you take, if any, since they change these rules."
_STEPS = (
    "Choose any other number or detail that is not worked out, or keep what it starts as.",
    "Take any skills, gear and the like, and pay for those that have a cost.",
    "Work out the rest of your numbers.",
)


def creation(words: Words) -> Iterator[Section]:
    rules, spec = words.rules, words.rules.spec
    # Copying a character in is for the program, and is no rule of the game.
    methods = [key for key, each in rules.methods.items() if each.scores or not each.play]
    first = (
        "Settle your scores as described below." if methods else "Agree your scores with the GM."
    )
    steps = [*[_OPTIONS] * bool(spec.options), first, *_STEPS]
    opening = [Item("To make a character:", tuple(map(Item, steps)), ordered=True)]
    if text := sentences(
        _defaults_text(spec.defaults, words),
        grants_text("you start with", chain(*spec.grants.values()), words),
    ):
        opening.append(Item(text))
    yield Section("", [*opening])
    for key in sorted(methods, key=lambda key: key != rules.method):
        usual = key == rules.method and len(methods) > 1
        yield Section(rules.methods[key].label + " (the usual way)" * usual, [*_method(key, words)])
    always = (_limit(each, words) for each in spec.limits.values() if not each.methods)
    yield Section("Limits on every character", [*always])


def _method(key: str, words: Words) -> Iterator[Item]:
    spec = words.rules.spec.methods[key]
    if spec.about:
        yield Item(spec.about)
    method, scores = words.rules.methods[key], []
    for score in [*method.rolled, *(each for each in method.scores if each not in method.rolled)]:
        label = words.rules.definitions[score.key].label
        label += " (if you have it)" * (score.key in words.rules.names.optional)
        scores.append(named(label, _score_text(score, method, words)))
    yield from merged(scores)
    rest = sentences(
        spec.budget and f"the points to spend are {words.amount(spec.budget)}",
        spec.extras and f"they must also pay for {words.amount(spec.extras)}",
        spec.exact and "all of them must be spent",
        _defaults_text(spec.defaults, words),
    )
    yield from [Item(rest)] * bool(rest)
    limits = words.rules.spec.limits.values()
    yield from (_limit(each, words) for each in limits if key in map(fold, each.methods))


def _score_text(score: Score, method: Method, outer: Words) -> str:
    words = Words(
        BookScope(outer.rules, {"score": Term("the score")}, score.key, rolls=True), ordinary=True
    )
    formulas = (score.roll, score.min, score.max, score.cost, method.arrays.get(score.array))
    roll, low, high, cost, array = (f and words.amount(SourceText(f.text)) for f in formulas)
    bounds = [
        f"{end} {number}" for end, number in {"at least": low, "at most": high}.items() if number
    ]
    return sentences(
        array and f"it takes one of these numbers, each of which is used once: {array}",
        roll and not array and to_roll(roll),
        bounds and f"it is {listed(bounds)}",
        cost and ("it costs 1 a point" if cost == "the score" else f"its whole cost is {cost}"),
    )


def _limit(spec: LimitSpec, words: Words) -> Item:
    members = words.rules.names.members(spec.each)
    test = words.within(stat=next(iter(members), "")).statement(spec.that) if spec.that else ""
    each = f"for {words.scope.group(spec.each)}, " * bool(members)
    return Item(sentences(f"{each}{'it is usual' if spec.notice else 'it must be so'} that {test}"))


def _defaults_text(defaults: Mapping[str, Any], words: Words) -> str:
    told = [f"{words.scope.group([key])} at {constant(value)}" for key, value in defaults.items()]
    return f"start with {listed(told)}" if told else ""
