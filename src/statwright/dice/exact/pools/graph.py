"""Builds the graph of pools for the parts of an expression that give pools."""

from collections.abc import Mapping, Set
from typing import Any

from statwright.dice.exact.die_modifiers import fresh_die
from statwright.dice.exact.distribution import certain
from statwright.dice.exact.pools import sources
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    LimitedReroll,
    NoFastMethodError,
    PoolNode,
    PoolTerm,
    SourcePool,
    VaryingValueError,
    with_dependencies,
)
from statwright.dice.exact.pools.names import STEPS_PER_NODE, is_pool, names_in
from statwright.dice.exact.pools.rerolls import joined_pools
from statwright.dice.exact.solver import Solver
from statwright.dice.odds_budget import checked_outcome
from statwright.dice.pool import Pool, make_pool
from statwright.dice.roll_compiler import RollCompiler
from statwright.language.functions import FUNCTIONS
from statwright.language.functions.function import PER_DIE, POOLS
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Bound, Call, Constant, Node, unlabelled

# With this in the solver's scope, the parts of `pool(…)` stay apart, so that their sizes are known.
_KEEP_APART = ":apart"


class PoolGraph:
    """`rolls` are the names that are still to be rolled. The rest are in the solver's scope."""

    def __init__(self, solver: Solver, rolls: Mapping[str, Node]) -> None:
        self.solver, self.scope, self.rolls = solver, solver.scope or {}, rolls
        self.work = solver.work
        self.work.spend(200 + 50 * len(rolls))
        self.pool_names: set[str] = set()
        for name, roll in rolls.items():
            if is_pool(roll, rolls, self.pool_names):
                self.pool_names.add(name)
        self.pools: dict[Any, PoolNode] = {}
        self.terms: dict[Any, PoolTerm] = {}
        # The place of each total that terms add to.
        self.totals: dict[Any, int] = {}
        self.limited_rerolls: list[LimitedReroll] = []
        # Each pool that `each` gave, with the pool that it stands in for and what each face became.
        self._mapped: dict[PoolNode, tuple[PoolNode, dict[int, int]]] = {}

    def _reads_a_name(self, node: Node) -> bool:
        if type(node) is Bound:
            return node.name in self.pool_names
        if type(node) is not Call or not FUNCTIONS[node.function].reads_dice:
            return False
        first = node.arguments[0]
        if type(first) is Bound and first.name in self.pool_names:
            return True
        return not self.pool_names.isdisjoint(names_in(self.work, node))

    def _arguments(self, call: Call) -> tuple[Any, Any]:
        """The call's pools, and its other arguments. A formula is worked out for each value."""
        pools, others = [], list[Any]()
        wanted = FUNCTIONS[call.function].wants(len(call.arguments))
        for node, kind in zip(call.arguments, wanted, strict=True):
            if kind in POOLS:
                pools.append(self.pool(node))
            elif kind in PER_DIE:
                self._require_independent(node)
                results = self.solver.per_face(node, pools[0].values)
                if kind == "test":
                    others.append(frozenset(filter(results.get, results)))
                else:
                    others.append(tuple([(v, int(checked_outcome(n))) for v, n in results.items()]))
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
                [dice], numbers = self._arguments(node)
                return self._rerolled_pool(dice, *numbers)
            case Call(function) if FUNCTIONS[function].gives == "pool":
                key = (function, *self._arguments(node))
                if key not in self.pools:
                    self.pools[key] = self._derived_pool(*key)
                return self.pools[key]
        raise NoFastMethodError

    def _derived_pool(self, function: str, pools: Any, numbers: Any) -> PoolNode:
        if function == "each":
            mapped = sources.map_pool(self.work, pools[0], dict(*numbers))
            mapped.named = True
            self._mapped[mapped] = pools[0], dict(*numbers)
            return mapped
        if not FUNCTIONS[function].fold or FUNCTIONS[function].throws:
            raise NoFastMethodError
        for each in pools if _KEEP_APART in self.scope else ():
            if type(each) is SourcePool:
                each.named = True
        return sources.derive_pool(function, pools, numbers)

    def _settle_mapped_pools(self) -> None:
        """A pool that `each` gave can stand in for its dice only if nothing else reads those.

        Otherwise it may only be added up, which is to add up something of the dice themselves.
        """
        changed = [pool for pool, _ in self._mapped.values()]
        if len({*changed}) == len(changed) and self._pools_read().isdisjoint(changed):
            return
        for term in self.terms.values():
            while term.gains is not None and term.pools[0] in self._mapped:
                pool, worths = self._mapped[term.pools[0]]
                term.pools, term.gains = (pool,), {v: term.gains[n] for v, n in worths.items()}
        read = self._pools_read()
        for mapped, (pool, _) in self._mapped.items():
            if mapped in read:
                error = NoFastMethodError()
                error.name = next((n for n in self.rolls if self.pools.get(n) is pool), None)
                raise error

    def _pools_read(self) -> set[PoolNode]:
        return {*with_dependencies([pool for term in self.terms.values() for pool in term.pools])}

    def _rerolled_pool(self, dice: PoolNode, again: Set[int], most: int | None = None) -> PoolNode:
        if most is not None and most < dice.most:
            return self._partly_rerolled_pool(dice, again, max(most, 0))
        if _KEEP_APART not in self.scope:
            return sources.reroll_pool(self.work, dice, again)
        parts = [sources.reroll_pool(self.work, p, again) for p in joined_pools(self.work, dice)]
        return self._derived_pool("pool", tuple(parts), ())

    def _partly_rerolled_pool(self, dice: PoolNode, again: Set[int], most: int) -> PoolNode:
        if len(sources.kinds_of_dice(dice)) > 1:
            self._keep_parts_apart()
        parts, fresh = sources.parts_by_kind(self.work, dice), []
        for faces in parts:
            if faces is None:
                raise NoFastMethodError
            fresh.append(IdenticalDice(fresh_die(self.work, Pool(1, faces)), most, faces))
        new = sources.from_groups(fresh)
        place = self.totals[new] = len(self.totals)
        self.terms[new] = PoolTerm((*parts.values(),), None, "count", (again, most), [(place, 1)])
        self.limited_rerolls.append(LimitedReroll(new, fresh, most, place))
        values = dice.values | new.values
        return DerivedPool("reroll", (dice, new), (again, most), values, dice.most)

    def _keep_parts_apart(self) -> None:
        """Start the plan again, unless it has kept them apart from the first."""
        if _KEEP_APART not in self.scope:
            raise VaryingValueError(_KEEP_APART, None, certain(1))

    def _die_size_term(self, call: Call) -> PoolTerm:
        self._keep_parts_apart()
        term = sources.die_size_term(self.work, self.pool(call.arguments[0]))
        return self.terms.setdefault((term.pools, term.function), term)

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
        if type(node) is Bound and node.name not in self.rolls:
            return
        self.work.spend(STEPS_PER_NODE)
        if self._reads_a_name(node):
            if tree.THIS in names_in(self.work, node):
                raise NoFastMethodError
            raise VaryingValueError(id(node), node, None)
        if type(node) is Bound:
            self._require_independent(roll := self.rolls[node.name])
            raise VaryingValueError(node.name, roll, self.solver.solve(roll))
        if type(node) is tree.Where and not names_in(self.work, node).isdisjoint(self.rolls):
            raise NoFastMethodError
        for child in () if type(node) is tree.Where else tree.children(node):
            self._require_independent(child)
