"""The slow, general method: enumerate every hand of dice, and apply the function to each."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any, TypeAlias

from statwright.dice.exact.distribution import (
    Distribution,
    certain,
    combine,
    flat_map,
    sum_weights,
    transform,
)
from statwright.dice.exact.hands import hands_after
from statwright.dice.exact.pools.names import is_only_added, names_in, throws_dice
from statwright.dice.exact.solver import Solver
from statwright.dice.hand import make_face
from statwright.dice.odds_budget import checked_outcomes
from statwright.dice.pool import Pool, make_pool
from statwright.dice.roll_compiler import RollCompiler
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.functions.implementations import Hand, hand_value
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Call, Node, Where
from statwright.language.values import check_result

# A hand as an outcome: each die's value and faces, since equal values may be rerolled differently.
HandOutcome: TypeAlias = tuple[tuple[Any, Any], ...]


def enumerate_named_roll(
    solver: Solver, rolls: Mapping[str, Node], name: str, body: Node
) -> Distribution:
    """Enumerates the hands of that named roll, or first of one that it depends on."""
    for earlier in reversed([*rolls][: [*rolls].index(name)]):
        name = earlier if earlier in names_in(solver.work, rolls[name]) else name
    others = tuple((each, roll) for each, roll in rolls.items() if each != name)
    rest = Where(body, others) if others else body
    if is_only_added(solver.work, name, rest):
        hands = _total_as_hand(solver, rolls[name])
    else:
        hands = _hand_odds(solver, rolls[name])
    if not any(map(throws_dice, tree.walk(rest))):
        solver.work.spend(8 * sum(map(len, hands.weights)))
        results = solver.evaluate(rest, [name], [(_to_hand(hand),) for hand in hands.weights])
        checked_outcomes(weights := sum_weights(results, hands.weights.values()))
        return Distribution(weights, hands.denominator)
    solver.work.spend(len(hands.weights) * 300)
    return flat_map(solver.work, hands, lambda hand: _with_hand(solver, name, hand).solve(rest))


def enumerate_call(solver: Solver, call: Call) -> Distribution:
    if FUNCTIONS[call.function].gives == "pool":
        hands = _hand_odds(solver, call)
        result = transform(solver.work, hands, lambda hand: hand_value(_to_hand(hand)), 100)
    else:
        arguments, apply = _prepare_call(solver, call)
        result = transform(solver.work, arguments, lambda each: check_result(apply(each)[0]))
    checked_outcomes(result.weights)
    return result


def _hand_odds(solver: Solver, node: Node) -> Distribution:
    work, node = solver.work, tree.unlabelled(node)
    match node:
        case tree.Dice() if not tree.counts_successes(node):
            values = solver.parameter_odds(node)
            return flat_map(work, values, lambda each: _pool_odds(solver, make_pool(node, each)))
        case tree.Bound(name):
            return certain(_to_outcome((solver.scope or {})[name]))
        case tree.If():
            return solver.solve_branches(node, partial(_hand_odds, solver))
        case Where(body, [(name, roll), *others]):
            rest, hands = Where(body, tuple(others)) if others else body, _hand_odds(solver, roll)
            return flat_map(work, hands, lambda h: _hand_odds(_with_hand(solver, name, h), rest))
        case Call("showing"):
            return certain(_to_outcome(RollCompiler().pool(node)(solver.roller())))
        case Call(function) if FUNCTIONS[function].gives == "pool":
            arguments, apply = _prepare_call(solver, node)
            if function == "reroll":
                return flat_map(work, arguments, lambda each: _reroll_odds(solver, *apply(each)))
            return transform(work, arguments, lambda each: _to_outcome(apply(each)[0]))
    return _total_as_hand(solver, node)


def _total_as_hand(solver: Solver, node: Node) -> Distribution:
    return transform(solver.work, solver.solve(node), lambda total: ((total, None),))


def _with_hand(solver: Solver, name: str, hand: HandOutcome) -> Solver:
    return solver.with_known({name: _to_hand(hand)})


def _pool_odds(solver: Solver, pool: Pool) -> Distribution:
    if not pool.count:
        return certain(())
    hands = hands_after(solver.die_modifiers(pool), pool.count, pool.steps)
    steps = 10 + 3 * max(map(len, hands.weights), default=0)
    return transform(solver.work, hands, lambda h: tuple([(die, pool.faces) for die in h]), steps)


def _prepare_call(solver: Solver, call: Call) -> tuple[Distribution, Callable[[Any], Any]]:
    """The odds of its arguments, and a function from those to its result and first argument."""
    function, parts = FUNCTIONS[call.function], []
    wanted = function.wants(len(call.arguments))
    for node, kind in zip(call.arguments, wanted, strict=True):
        if kind in PER_DIE:
            parts.append(certain(RollCompiler(solver.scope or ()).per_die(node)(solver.roller())))
        else:
            parts.append(_hand_odds(solver, node) if kind in POOLS else solver.solve(node))

    def apply(outcomes: tuple[Any, ...]) -> tuple[Any, Any]:
        pairs = [*zip(outcomes, wanted, strict=True)]
        solver.work.spend(30 + sum([12 * len(each) for each, kind in pairs if kind in POOLS]))
        values = [_to_hand(each) if kind in POOLS else each for each, kind in pairs]
        return function.apply(*values), values[0]

    return solver.joint_odds(parts), apply


def _reroll_odds(solver: Solver, again: Hand, dice: Hand) -> Distribution:
    chosen = set(map(id, again))

    def becomes(die: Any) -> Distribution:
        [(_, faces)] = held = _to_outcome((die,))
        return _pool_odds(solver, Pool(1, faces)) if id(die) in chosen else certain(held)

    def merge(some: Distribution, more: Distribution) -> Distribution:
        return combine(solver.work, some, more, _merge_hands, 15 + 4 * len(dice))

    return reduce(merge, map(becomes, dice), certain(()))


def _merge_hands(some: HandOutcome, more: HandOutcome) -> HandOutcome:
    return tuple(sorted(some + more, key=lambda die: (die[0], -len(die[1] or ()))))


def _to_outcome(hand: Hand) -> HandOutcome:
    return tuple([(hand_value((die,)), getattr(die, "faces", None)) for die in hand])


def _to_hand(held: HandOutcome) -> Hand:
    return tuple([value if faces is None else make_face(value, faces) for value, faces in held])
