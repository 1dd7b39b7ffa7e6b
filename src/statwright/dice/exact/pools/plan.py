"""Finds an expression's readings of its named rolls, and builds the graph of pools for them."""

from collections.abc import Mapping
from math import lcm
from typing import Any, NamedTuple

from statwright.dice.exact.pools import sources
from statwright.dice.exact.pools.linear import LinearForm, as_linear_form
from statwright.dice.exact.pools.model import (
    IdenticalDice,
    NoFastMethodError,
    PoolNode,
    PoolTerm,
    SourcePool,
    VaryingValueError,
)
from statwright.dice.exact.pools.names import STEPS_PER_NODE, is_pool, names_in
from statwright.dice.exact.solver import Solver
from statwright.dice.expression import explodes
from statwright.dice.odds_budget import checked_outcome
from statwright.dice.pool import make_pool
from statwright.dice.roll_compiler import RollCompiler
from statwright.errors import StatwrightError
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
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


class PoolPlan:
    """`rolls` are the names that are still to be rolled. The rest are in the solver's scope."""

    def __init__(self, solver: Solver, rolls: Mapping[str, Node]) -> None:
        self.solver, self.scope, self.rolls = solver, solver.scope or {}, rolls
        self.work = solver.work
        self.work.spend(200 + 50 * len(rolls))
        self.pool_names: set[str] = set()
        for name, roll in rolls.items():
            if is_pool(roll, rolls, self.pool_names):
                self.pool_names.add(name)
        self.readings: list[PlannedValue] = []
        self.terms: dict[Any, PoolTerm] = {}
        self.totals: dict[Any, int] = {}
        self.pools: dict[Any, PoolNode] = {}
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
        if kind is tree.Dice or (type(node) is Call and FUNCTIONS[node.function].throws):
            self.rolls_more = True
        for child in tree.children(node):
            self.find_readings(child, may_be_skipped or kind is tree.If or kind is tree.Logic)

    def read(self, node: Node, form: LinearForm | None = None) -> None:
        """Make the node one of the readings."""
        terms, (parts, offset, divisor) = [], form or LinearForm([(1, unlabelled(node))])
        for times, part in parts:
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
        self.readings.append(PlannedValue(id(node), self.totals[key], scale, offset, divisor))

    def add_unread_rolls(self) -> None:
        """A roll that nothing reads is still made, so it can still fail or be cut off."""
        for name in self.pool_names.difference(self.pools):
            try:
                pool = self._named_pool(name)
            except (NoFastMethodError, StatwrightError) as error:
                raise self._no_fast_method(Bound(name), error) from None
            self.terms[name] = PoolTerm((pool,), dict.fromkeys(pool.values, 0), "", (), [])

    def _no_fast_method(self, node: Node, cause: Exception | None = None) -> NoFastMethodError:
        """An error may be in a case that never comes up, which only enumeration can tell."""
        error = cause if isinstance(cause, NoFastMethodError) else NoFastMethodError(cause)
        mentioned = names_in(self.work, node)
        error.name = error.name or next((n for n in self.rolls if n in mentioned), None)
        return error

    def _reads_a_name(self, node: Node) -> bool:
        if type(node) is Bound:
            return node.name in self.pool_names
        if type(node) is not Call or not FUNCTIONS[node.function].reads_dice:
            return False
        first = node.arguments[0]
        if type(first) is Bound and first.name in self.pool_names:
            return True
        return not self.pool_names.isdisjoint(names_in(self.work, node))

    def _is_unsolved_reading(self, node: Node) -> bool | None:
        self.work.spend(STEPS_PER_NODE)
        return None if id(node) in self.scope else self._reads_a_name(node)

    def _term(self, node: Node) -> tuple[PoolTerm, int]:
        """The term, and what its gains were multiplied by to make them whole."""
        gains: dict[int, Any] | None = None
        name, scale, numbers = "", 1, ()
        if type(node) is not Call or (function := FUNCTIONS[node.function]).gives == "pool":
            pools = (self.pool(node),)
            gains = {value: value for value in pools[0].values}
        elif function.die_gain and node.arguments[1:]:
            pools = (self.pool(node.arguments[0]),)
            self._require_independent(formula := node.arguments[1])
            worths = self.solver.gain_function(function, formula)(pools[0].values, {})
            scale = lcm(*[worth.denominator for worth in worths])
            gains = {v: int(w * scale) for v, w in zip(pools[0].values, worths, strict=True)}
        elif function.die_gain:
            pools, numbers = self._arguments(node)
            gains = {value: function.die_gain(value) for value in pools[0].values}
        elif function.fold:
            name, (pools, numbers) = node.function, self._arguments(node)
        else:
            raise NoFastMethodError
        self.work.spend(100 + 10 * len(gains or ()))
        key = (pools, name, numbers, tuple((gains or {}).items()))
        if key not in self.terms:
            checked_outcome(max(map(abs, gains.values())) if gains else 0)
            self.terms[key] = PoolTerm(pools, gains, name, numbers, [])
        return self.terms[key], scale

    def _arguments(self, call: Call) -> tuple[Any, Any]:
        """The call's pools, and its other arguments."""
        pools, others = [], []
        wanted = FUNCTIONS[call.function].wants(len(call.arguments))
        for node, kind in zip(call.arguments, wanted, strict=True):
            if kind in POOLS:
                pools.append(self.pool(node))
            elif kind in PER_DIE:
                self._require_independent(node)
                others.append(RollCompiler(self.scope).per_die(node)(self.solver.roller()))
            else:
                others.append(self._constant_value(node))
        return tuple(pools), tuple(others)

    def pool(self, node: Node) -> PoolNode:
        solver, node = self.solver, unlabelled(node)
        if type(node) is Bound and node.name in self.pool_names:
            return self._named_pool(node.name)
        if type(node) is Bound and node.name in self.scope:
            return sources.from_hand(self.scope[node.name])
        if not is_pool(node, self.rolls, self.pool_names):
            self._require_independent(node)
            return sources.from_groups([IdenticalDice(solver.solve(node), 1)])
        match node:
            case tree.Dice():
                pool = make_pool(node, [*map(self._constant_value, tree.parameters(node))])
                return sources.from_dice_term(solver, pool)
            case tree.If(branches, otherwise):
                taken = (result for test, result in branches if self._constant_value(test))
                return self.pool(next(taken, otherwise))
            case Call("showing") if names_in(self.work, node).isdisjoint(self.rolls):
                return sources.from_hand(RollCompiler().pool(node)(solver.roller()))
            case Call("reroll"):
                [dice], [test] = self._arguments(node)
                return sources.reroll_pool(self.work, dice, {*filter(test, dice.values)})
            case Call(function) if FUNCTIONS[function].fold:
                key = (function, *self._arguments(node))
                if key not in self.pools:
                    self.pools[key] = sources.derive_pool(*key)
                return self.pools[key]
        raise NoFastMethodError

    def _named_pool(self, name: str) -> PoolNode:
        if name not in self.pools:
            try:
                dice = self.pools[name] = self.pool(self.rolls[name])
            except NoFastMethodError as error:
                error.name = error.name or name
                raise
            if type(dice) is SourcePool:
                dice.named = True
        return self.pools[name]

    def _constant_value(self, node: Node) -> Any:
        if type(node) is Constant:
            return node.value
        self._require_independent(node)
        odds = self.solver.solve(node)
        if [*odds.weights.values()] != [odds.denominator]:
            raise VaryingValueError(id(node), node, odds)
        return next(iter(odds.weights))

    def _require_independent(self, node: Node) -> None:
        """Raises if the node depends on a name that is still to be rolled."""
        if not self.rolls or type(node) is Constant or id(node) in self.scope:
            return
        self.work.spend(STEPS_PER_NODE)
        if self._reads_a_name(node):
            if tree.THIS in names_in(self.work, node):
                raise NoFastMethodError
            raise VaryingValueError(id(node), node, None)
        if type(node) is Bound:
            if node.name not in self.rolls:
                return
            self._require_independent(roll := self.rolls[node.name])
            raise VaryingValueError(node.name, roll, self.solver.solve(roll))
        if type(node) is tree.Where and not names_in(self.work, node).isdisjoint(self.rolls):
            raise NoFastMethodError
        for child in () if type(node) is tree.Where else tree.children(node):
            self._require_independent(child)
