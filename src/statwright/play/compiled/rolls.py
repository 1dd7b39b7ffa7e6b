"""Compile dice. The odds solver makes a table for each case of what they depend on."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import gcd
from typing import TYPE_CHECKING, Any

from statwright import dice
from statwright.errors import StatwrightError
from statwright.ir.expressions import Odds, UnsupportedError, draw
from statwright.ir.statements import Assign
from statwright.language.functions import FUNCTIONS
from statwright.language.scalar.compiler import NO_FRAME, Formula
from statwright.language.specialize import MAY_HOLD_DICE, prune_branches
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import (
    Bound,
    Call,
    Chain,
    Constant,
    Dice,
    If,
    Items,
    Node,
    map_children,
    walk,
)
from statwright.play.compiled.code import Code
from statwright.play.compiled.values import every_case, is_known, one_of

if TYPE_CHECKING:
    from statwright.play.compiled.formulas import Evaluator

# The most values of one number that the dice depend on, and of all of them together.
_WIDEST, _MOST_TABLES = 32, 256
_FEW_TABLES = 4


class Hole(Node, frozen=True):
    """A value that is known only at run time. With `notation`, it is dice as text."""

    value: Any
    notation: bool = False

    def filled(self, constant: Any) -> Node:
        if self.notation:
            return parse(constant)
        return Constant(int(constant) if type(constant) is bool else constant)


def is_roll(node: Node, random: frozenset[int]) -> bool:
    return type(node) is Dice or (id(node) in random and isinstance(node, MAY_HOLD_DICE))


def with_holes(evaluator: "Evaluator", root: Node) -> Node:
    """The tree as plain dice and numbers, as `specialize.bind` gives it."""
    plain, random = evaluator.but(random=frozenset()), evaluator.random

    def is_open(node: Node) -> bool:
        return any(id(each) in random or type(each) in (Bound, Dice) for each in walk(node))

    def hole(node: Node, *, notation: bool = False) -> Node:
        made = Hole(evaluator.code.keep(plain.evaluate(node)), notation)
        return made.filled(made.value) if is_known(made.value) else made

    def closed(node: Node) -> Node:
        if type(node) is Constant:
            return node
        if type(node) is not Dice and is_roll(node, random):
            return hole(node, notation=True)
        if not (is_open(node) or (type(node) is Call and FUNCTIONS[node.function].reads_dice)):
            return hole(node)
        if type(node) is If:
            tests = tuple((closed(test), result) for test, result in node.branches)
            left = prune_branches(If(tests, node.otherwise), _value, _is_not_constant)
            if type(left) is not If or left.otherwise is not node.otherwise:
                return closed(left)
            results = tuple((test, closed(result)) for test, result in left.branches)
            return If(results, closed(node.otherwise))
        return map_children(node, closed)

    return closed(root)


def as_one_roll(evaluator: "Evaluator", node: Node) -> Node | None:
    """A sum of rolls as one, if that takes few tables. It then has far fewer ways to fall."""
    if not any(type(each) is Chain for each in walk(node)):
        return None
    with evaluator.code.aside() as block:
        try:
            tree = with_holes(evaluator, node)
            holes, cases, _ = _cases(tree)
            if len(cases) > _FEW_TABLES or not all(type(each) is Assign for each in block):
                return None
            for case in cases:
                evaluator.code.program.spend(len(_odds(_filled(tree, holes, case))[0]) // 2)
        except (StatwrightError, UnsupportedError):
            return None
    evaluator.code.block += block
    return tree


def _value(node: Any) -> Any:
    return node.value


def _is_not_constant(node: Node) -> bool:
    return type(node) is not Constant


def roll(code: Code, tree: Node) -> Any:
    """What it comes to. For a list of readings, that is a tuple."""
    holes, cases, index = _cases(tree)
    return code.switch(
        index, {n: partial(_roll, code, tree, holes, c) for n, c in enumerate(cases)}
    )


def mean(tree: Node) -> Any:
    holes, cases, index = _cases(tree)
    return one_of(index, [dice.odds(_filled(tree, holes, each)).mean for each in cases])


def _cases(tree: Node) -> tuple[list[Any], list[tuple[Any, ...]], Any]:
    holes = list(dict.fromkeys(each.value for each in walk(tree) if type(each) is Hole))
    index, cases = every_case(holes, _WIDEST, _MOST_TABLES)
    return holes, cases, index


def _filled(tree: Node, holes: Sequence[Any], case: Sequence[Any]) -> Node:
    def fill(node: Node) -> Node:
        if type(node) is Hole:
            return node.filled(case[holes.index(node.value)])
        return map_children(node, fill)

    return fill(tree) if holes else tree


def _roll(code: Code, tree: Node, holes: Sequence[Any], case: Sequence[Any]) -> Any:
    outcomes, weights = _odds(_filled(tree, holes, case))
    code.program.spend(len(outcomes) // 2)
    if all(type(each) is int for each in outcomes):
        return code.let(draw(Odds(outcomes, weights)))
    index = code.let(draw(Odds(tuple(range(len(outcomes))), weights)))
    if type(outcomes[0]) is tuple:
        return tuple(one_of(index, column) for column in zip(*outcomes, strict=True))
    return one_of(index, outcomes)


@lru_cache(maxsize=1_024)
def _odds(tree: Node) -> tuple[tuple[Any, ...], tuple[int, ...]]:
    if not any(type(each) is Dice for each in walk(tree)):
        return (Formula(tree)(NO_FRAME),), (1,)
    is_joint = Items in (type(tree), type(getattr(tree, "body", None)))
    found = dice.joint_odds(tree)[0] if is_joint else dice.odds(tree).weights
    weights = {outcome: int(weight) for outcome, weight in sorted(found.items()) if weight}
    common = gcd(*weights.values())
    return tuple(weights), tuple(each // common for each in weights.values())
