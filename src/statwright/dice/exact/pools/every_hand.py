"""The slow method, which needs only what a function means: go through every hand of dice."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

from statwright.dice.arithmetic import check_result
from statwright.dice.exact.die_modifiers import DieModifiers, fresh_die
from statwright.dice.exact.distribution import Distribution, certain, combine, flat_map, transform
from statwright.dice.exact.hands import hands_after
from statwright.dice.exact.pools.names import STEPS_PER_NODE, is_pool, names_in
from statwright.dice.hand import make_face
from statwright.dice.odds_budget import checked_outcomes
from statwright.dice.pool import Pool, make_pool
from statwright.dice.roll_compiler import RollCompiler
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.functions.implementations import Hand, hand_value
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Call, Node, Where

if TYPE_CHECKING:
    from statwright.dice.exact.solver import Solver

# A hand as an outcome: each die's value and faces, since equal values may be rerolled differently.
HandOutcome: TypeAlias = tuple[tuple[Any, Any], ...]


def enumerate_named_roll(
    solver: "Solver", rolls: Mapping[str, Node], name: str, body: Node
) -> Distribution:
    """Goes through that named roll, or first through one that it depends on."""
    for earlier in reversed([*rolls][: [*rolls].index(name)]):
        name = earlier if earlier in names_in(solver.work, rolls[name]) else name
    others = tuple((each, roll) for each, roll in rolls.items() if each != name)
    rest = Where(body, others) if others else body
    if _is_only_added(solver, name, rest):
        hands = transform(solver.work, solver.solve(rolls[name]), lambda total: ((total, None),))
    else:
        hands = _hand_odds(solver, rolls[name])
    solver.work.spend(len(hands.weights) * 300)
    return flat_map(
        solver.work, hands, lambda held: solver.with_known({name: _to_hand(held)}).solve(rest)
    )


def enumerate_call(solver: "Solver", call: Call) -> Distribution:
    if FUNCTIONS[call.function].gives == "pool":
        result = transform(
            solver.work, _hand_odds(solver, call), lambda h: hand_value(_to_hand(h)), 100
        )
    else:
        apply = _make_applier(solver, call)
        result = transform(
            solver.work, _argument_odds(solver, call), lambda a: check_result(apply(a)[0])
        )
    checked_outcomes(result.weights)
    return result


def _is_only_added(solver: "Solver", name: str, node: Node) -> bool:
    """Whether only the total of that name can matter."""
    for each in tree.walk(node):
        solver.work.spend(STEPS_PER_NODE)
        if type(each) is Call and FUNCTIONS[each.function].reads_dice:
            first = each.arguments[:1] if FUNCTIONS[each.function].takes[-1] in PER_DIE else None
            if any(name in names_in(solver.work, part) for part in first or each.arguments):
                return False
        if type(each) is Where:
            pools = (roll for _, roll in each.rolls if is_pool(roll, (), ()))
            if any(name in names_in(solver.work, roll) for roll in pools):
                return False
    return True


def _hand_odds(solver: "Solver", node: Node) -> Distribution:
    work, node = solver.work, tree.unlabelled(node)
    match node:
        case tree.Dice() if not tree.counts_successes(node):
            values = solver.together([*map(solver.solve, tree.parameters(node))])
            return flat_map(
                work, values, lambda each: _pool_hand_odds(solver, make_pool(node, each))
            )
        case tree.Bound(name):
            return certain(_to_outcome((solver.scope or {})[name]))
        case tree.If(branches, otherwise):
            return solver.choose(branches, otherwise, solve=lambda each: _hand_odds(solver, each))
        case Where(body, [(name, roll), *others]):
            rest = Where(body, tuple(others)) if others else body

            def given(held: HandOutcome) -> Distribution:
                return _hand_odds(solver.with_known({name: _to_hand(held)}), rest)

            return flat_map(work, _hand_odds(solver, roll), given)
        case Call("showing"):
            return certain(_to_outcome(RollCompiler().pool(node)(solver.roller())))
        case Call("reroll"):
            apply = _make_applier(solver, node)
            return flat_map(
                work, _argument_odds(solver, node), lambda a: _reroll_odds(solver, *apply(a))
            )
        case Call(function) if FUNCTIONS[function].gives == "pool":
            apply = _make_applier(solver, node)
            return transform(
                work, _argument_odds(solver, node), lambda each: _to_outcome(apply(each)[0])
            )
    return transform(work, solver.solve(node), lambda value: ((value, None),))


def _pool_hand_odds(solver: "Solver", pool: Pool) -> Distribution:
    if not pool.count:
        return certain(())
    rules = DieModifiers(
        solver.work, fresh_die(solver.work, pool), solver.depth, solver.discard_cut
    )
    hands = hands_after(rules, pool.count, pool.steps)
    steps = 10 + 3 * max(map(len, hands.weights), default=0)
    return transform(solver.work, hands, lambda h: tuple([(die, pool.faces) for die in h]), steps)


def _argument_odds(solver: "Solver", call: Call) -> Distribution:
    wanted = FUNCTIONS[call.function].wants(len(call.arguments))
    parts = [
        _hand_odds(solver, node) if kind in POOLS else solver.solve(node)
        for node, kind in zip(call.arguments, wanted, strict=True)
        if kind not in PER_DIE
    ]
    return solver.together(parts)


def _make_applier(solver: "Solver", call: Call) -> Callable[[tuple[Any, ...]], tuple[Any, Any]]:
    """From an outcome of `_argument_odds` to the call's result and its first argument."""
    function = FUNCTIONS[call.function]
    wanted = function.wants(len(call.arguments))
    per_die = [call.arguments[-1]] if wanted[-1] in PER_DIE else []
    formulas = [RollCompiler(solver.scope or ()).per_die(node)(solver.roller()) for node in per_die]

    def apply(outcomes: tuple[Any, ...]) -> tuple[Any, Any]:
        pairs = [*zip(outcomes, wanted, strict=False)]
        solver.work.spend(30 + sum([12 * len(each) for each, kind in pairs if kind in POOLS]))
        values = [_to_hand(each) if kind in POOLS else each for each, kind in pairs]
        return function.apply(*values, *formulas), values[0]

    return apply


def _reroll_odds(solver: "Solver", again: Hand, dice: Hand) -> Distribution:
    chosen = set(map(id, again))

    def becomes(die: Any) -> Distribution:
        [(_, faces)] = held = _to_outcome((die,))
        is_rolled = faces is not None and id(die) in chosen
        return _pool_hand_odds(solver, Pool(1, faces)) if is_rolled else certain(held)

    def merge(some: Distribution, more: Distribution) -> Distribution:
        return combine(solver.work, some, more, _merge_hands, 15 + 4 * len(dice))

    return reduce(merge, map(becomes, dice), certain(()))


def _merge_hands(some: HandOutcome, more: HandOutcome) -> HandOutcome:
    return tuple(sorted(some + more, key=lambda die: die[0]))


def _to_outcome(hand: Hand) -> HandOutcome:
    return tuple([(hand_value((die,)), getattr(die, "faces", None)) for die in hand])


def _to_hand(held: HandOutcome) -> Hand:
    return tuple([value if faces is None else make_face(value, faces) for value, faces in held])
