"""The slow method, which needs only what a function means: go through every hand of dice."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

from statwright.dice.arithmetic import outcome
from statwright.dice.exact.distribution import Distribution, certain, combine, follow, transform
from statwright.dice.exact.each_die import EachDie, fresh_die
from statwright.dice.exact.hands import hands_after
from statwright.dice.exact.pools.names import STEPS_PER_NODE, is_pool, names_in
from statwright.dice.hand import face
from statwright.dice.pool import Pool, make_pool
from statwright.dice.programs import ProgramMaker
from statwright.dice.work import checked_outcomes
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.functions.meanings import Hand, as_one
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Call, Node, Where

if TYPE_CHECKING:
    from statwright.dice.exact.solver import Solver

# A hand as an outcome: each die's value and faces, since equal values may be rerolled differently.
Held: TypeAlias = tuple[tuple[Any, Any], ...]


def of_name(solver: "Solver", rolls: Mapping[str, Node], name: str, body: Node) -> Distribution:
    """Goes through that named roll, or first through one that it depends on."""
    for earlier in reversed([*rolls][: [*rolls].index(name)]):
        name = earlier if earlier in names_in(solver.work, rolls[name]) else name
    others = tuple((each, roll) for each, roll in rolls.items() if each != name)
    rest = Where(body, others) if others else body
    if _is_only_added(solver, name, rest):
        hands = transform(solver.work, solver.solve(rolls[name]), lambda total: ((total, None),))
    else:
        hands = _hands(solver, rolls[name])
    solver.work.spend(len(hands.weights) * 300)
    return follow(solver.work, hands, lambda held: solver.knowing({name: _hand(held)}).solve(rest))


def of_call(solver: "Solver", call: Call) -> Distribution:
    if FUNCTIONS[call.function].gives == "pool":
        result = transform(solver.work, _hands(solver, call), lambda h: as_one(_hand(h)), 100)
    else:
        apply = _applied(solver, call)
        result = transform(solver.work, _arguments(solver, call), lambda a: outcome(apply(a)[0]))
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


def _hands(solver: "Solver", node: Node) -> Distribution:
    work, node = solver.work, tree.unlabelled(node)
    match node:
        case tree.Dice() if not tree.counts_successes(node):
            values = solver.together([*map(solver.solve, tree.parameters(node))])
            return follow(work, values, lambda each: _of_pool(solver, make_pool(node, each)))
        case tree.Bound(name):
            return certain(_held((solver.scope or {})[name]))
        case tree.If(branches, otherwise):
            return solver.choose(branches, otherwise, solve=lambda each: _hands(solver, each))
        case Where(body, [(name, roll), *others]):
            rest = Where(body, tuple(others)) if others else body

            def given(held: Held) -> Distribution:
                return _hands(solver.knowing({name: _hand(held)}), rest)

            return follow(work, _hands(solver, roll), given)
        case Call("showing"):
            return certain(_held(ProgramMaker().pool(node)(solver.roller())))
        case Call("reroll"):
            apply = _applied(solver, node)
            return follow(work, _arguments(solver, node), lambda a: _rerolled(solver, *apply(a)))
        case Call(function) if FUNCTIONS[function].gives == "pool":
            apply = _applied(solver, node)
            return transform(work, _arguments(solver, node), lambda each: _held(apply(each)[0]))
    return transform(work, solver.solve(node), lambda value: ((value, None),))


def _of_pool(solver: "Solver", pool: Pool) -> Distribution:
    if not pool.count:
        return certain(())
    rules = EachDie(solver.work, fresh_die(solver.work, pool), solver.depth, solver.discard_cut)
    hands = hands_after(rules, pool.count, pool.steps)
    steps = 10 + 3 * max(map(len, hands.weights), default=0)
    return transform(solver.work, hands, lambda h: tuple([(die, pool.faces) for die in h]), steps)


def _arguments(solver: "Solver", call: Call) -> Distribution:
    wanted = FUNCTIONS[call.function].wants(len(call.arguments))
    parts = [
        _hands(solver, node) if kind in POOLS else solver.solve(node)
        for node, kind in zip(call.arguments, wanted, strict=True)
        if kind not in PER_DIE
    ]
    return solver.together(parts)


def _applied(solver: "Solver", call: Call) -> Callable[[tuple[Any, ...]], tuple[Any, Any]]:
    """From an outcome of `_arguments` to the call's result and its first argument."""
    function = FUNCTIONS[call.function]
    wanted = function.wants(len(call.arguments))
    per_die = [call.arguments[-1]] if wanted[-1] in PER_DIE else []
    formulas = [ProgramMaker(solver.scope or ()).per_die(node)(solver.roller()) for node in per_die]

    def apply(outcomes: tuple[Any, ...]) -> tuple[Any, Any]:
        pairs = [*zip(outcomes, wanted, strict=False)]
        solver.work.spend(30 + sum([12 * len(each) for each, kind in pairs if kind in POOLS]))
        values = [_hand(each) if kind in POOLS else each for each, kind in pairs]
        return function.apply(*values, *formulas), values[0]

    return apply


def _rerolled(solver: "Solver", again: Hand, dice: Hand) -> Distribution:
    chosen = set(map(id, again))

    def becomes(die: Any) -> Distribution:
        [(_, faces)] = held = _held((die,))
        is_rolled = faces is not None and id(die) in chosen
        return _of_pool(solver, Pool(1, faces)) if is_rolled else certain(held)

    def merge(some: Distribution, more: Distribution) -> Distribution:
        return combine(solver.work, some, more, _merged, 15 + 4 * len(dice))

    return reduce(merge, map(becomes, dice), certain(()))


def _merged(some: Held, more: Held) -> Held:
    return tuple(sorted(some + more, key=lambda die: die[0]))


def _held(hand: Hand) -> Held:
    return tuple([(as_one((die,)), getattr(die, "faces", None)) for die in hand])


def _hand(held: Held) -> Hand:
    return tuple([value if faces is None else face(value, faces) for value, faces in held])
