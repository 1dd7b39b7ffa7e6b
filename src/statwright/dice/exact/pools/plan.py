"""Finds an expression's readings of its named rolls, as totals of terms over its pools."""

from collections.abc import Mapping
from math import lcm
from typing import Any, NamedTuple

from statwright.dice.exact.pools.graph import PoolGraph
from statwright.dice.exact.pools.linear import LinearForm, as_linear_form
from statwright.dice.exact.pools.model import (
    DerivedPool,
    NoFastMethodError,
    PoolNode,
    PoolTerm,
)
from statwright.dice.exact.pools.names import STEPS_PER_NODE, names_in, throws_dice
from statwright.dice.exact.solver import Solver
from statwright.dice.expression import explodes
from statwright.dice.odds_budget import checked_outcome
from statwright.errors import StatwrightError
from statwright.language.functions import FUNCTIONS
from statwright.language.nesting import stack_safe
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Bound, Call, Constant, Node, unlabelled


class PlannedValue(NamedTuple):
    """A node's value is one of the plan's totals, over `scale`, plus `offset`, `// divisor`."""

    key: int
    total: int
    scale: int
    offset: int
    divisor: int


class PoolPlan(PoolGraph):
    def __init__(self, solver: Solver, rolls: Mapping[str, Node]) -> None:
        super().__init__(solver, rolls)
        self.readings: list[PlannedValue] = []
        # Whether there are still dice to roll once the readings are known.
        self.rolls_more = False

    @stack_safe
    def find_readings(self, node: Node, may_be_skipped: bool = False) -> None:
        self.work.spend(STEPS_PER_NODE)
        kind = type(node)
        if kind is Constant or id(node) in self.scope:
            return
        if (form := as_linear_form(node, self._is_unsolved_reading)) and form.parts:
            # Dice in a branch can be cut off only if that branch is taken.
            if may_be_skipped and self.solver.omit_cutoff and explodes(node):
                raise self._no_fast_method(node)
            self.read(node, form)
            return
        if kind is tree.Where:
            if not self.pool_names.isdisjoint(names_in(self.work, node)):
                raise self._no_fast_method(node)
            self.rolls_more = True
            return
        self.rolls_more |= throws_dice(node)
        for child in tree.children(node):
            self.find_readings(child, may_be_skipped or kind is tree.If or kind is tree.Logic)

    def read(self, node: Node, form: LinearForm | None = None) -> None:
        """Make the node one of the readings."""
        terms, form = [], form or LinearForm([(1, unlabelled(node))])
        for times, part in form.parts:
            try:
                terms.append((times, *self._term(part)))
            except (NoFastMethodError, StatwrightError) as error:
                raise self._no_fast_method(part, error) from None
        scale = lcm(*[each for _, _, each in terms])
        key = tuple([(term, times * scale // each) for times, term, each in terms])
        if key not in self.totals:
            place = self.totals[key] = len(self.totals)
            for term, times in key:
                term.adds_to.append((place, times))
        place = self.totals[key]
        self.readings.append(PlannedValue(id(node), place, scale, form.offset, form.divisor))

    def add_unread_rolls(self) -> None:
        """A roll that nothing reads is still made, so it can still fail or be cut off."""
        for name in self.pool_names.difference(self.pools):
            try:
                pool = self._named_pool(name)
            except (NoFastMethodError, StatwrightError) as error:
                raise self._no_fast_method(Bound(name), error) from None
            self.terms[name] = PoolTerm((pool,), dict.fromkeys(pool.values, 0), "", (), [])
        if self._mapped:
            self._settle_mapped_pools()

    def _no_fast_method(self, node: Node, cause: Exception | None = None) -> NoFastMethodError:
        """An error may be in a case that never comes up, which only enumeration can tell."""
        error = cause if isinstance(cause, NoFastMethodError) else NoFastMethodError(cause)
        mentioned = names_in(self.work, node)
        error.name = error.name or next((n for n in self.rolls if n in mentioned), None)
        return error

    def _is_unsolved_reading(self, node: Node) -> bool | None:
        self.work.spend(STEPS_PER_NODE)
        return None if id(node) in self.scope else self._reads_a_name(node)

    def _term(self, node: Node) -> tuple[PoolTerm, int]:
        """The term, and what its gains were multiplied by to make them whole."""
        gains: dict[int, Any] | None = None
        pools: tuple[PoolNode, ...]
        name, scale, numbers = "", 1, ()
        if type(node) is not Call or (function := FUNCTIONS[node.function]).gives == "pool":
            pools = (self.pool(node),)
            gains = {value: value for value in pools[0].values}
        elif function.die_gain and node.arguments[1:]:
            pools = (self.pool(node.arguments[0]),)
            self._require_independent(formula := node.arguments[1])
            at = self.solver.per_face(formula, pools[0].values).__getitem__
            gains = {value: function.die_gain(value, at) for value in pools[0].values}
            if not {int}.issuperset(map(type, gains.values())):
                scale = lcm(*[gain.denominator for gain in gains.values()])
                gains = {value: int(gain * scale) for value, gain in gains.items()}
        elif function.die_gain:
            pools, numbers = self._arguments(node)
            gains = {value: function.die_gain(value) for value in pools[0].values}
        elif node.function == "die_size":
            return self._die_size_term(node), 1
        elif function.fold:
            name, (pools, numbers) = node.function, self._arguments(node)
        else:
            raise NoFastMethodError
        # A die that `only` leaves out adds nothing, so the dice need not be put in order.
        while gains and type(pool := pools[0]) is DerivedPool and pool.function == "only":
            pools, gains = pool.pools, {v: g * (v in pool.numbers[0]) for v, g in gains.items()}
        self.work.spend(100 + 10 * len(gains or ()))
        key = (pools, name, numbers, tuple((gains or {}).items()))
        if key not in self.terms:
            checked_outcome(max(map(abs, gains.values())) if gains else 0)
            self.terms[key] = PoolTerm(pools, gains, name, numbers, [])
        return self.terms[key], scale
