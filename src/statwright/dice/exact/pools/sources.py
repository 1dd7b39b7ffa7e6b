"""Makes the pools of the model: from a dice term, from known dice, and from other pools."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any

from statwright.dice.exact.die_modifiers import fresh_die, reroll
from statwright.dice.exact.distribution import certain, transform
from statwright.dice.exact.pools.model import (
    DerivedPool,
    IdenticalDice,
    NoFastMethodError,
    PoolNode,
    PoolTerm,
    RerolledPool,
    SourcePool,
    with_dependencies,
)
from statwright.dice.exact.pools.rerolls import joined_pools
from statwright.dice.exact.solver import Solver
from statwright.dice.odds_budget import OddsBudget, checked_outcome
from statwright.dice.pool import KEEPS, Pool
from statwright.language.functions.implementations import Hand


def from_dice_term(solver: Solver, pool: Pool) -> PoolNode:
    count, faces, steps = pool.count, pool.faces, pool.steps
    if not count:
        return from_groups([])
    checked_outcome(count)
    modifiers = solver.die_modifiers(pool)
    die = modifiers.fresh
    if not steps:
        return SourcePool([IdenticalDice(die, count, faces)], {*die.weights}, count)
    keeps = [step for step in steps if step.kind in KEEPS]
    others = [step for step in steps if step.kind not in KEEPS]
    after = steps[steps.index(keeps[0]) :] if keeps else ()
    # A floor or a cap leaves the dice in order, so it can as well come before they are chosen.
    if any(step.kind not in (*KEEPS, "min", "max") for step in after):
        raise NoFastMethodError
    explosions = sum(step.kind == "!" for step in others)
    dice: PoolNode
    if explosions:
        values = modifiers.values(others)
        most = count * (solver.depth + 1) ** explosions
        dice = SourcePool([IdenticalDice(die, count, faces, others, modifiers)], values, most)
    else:
        dice = from_groups([IdenticalDice(modifiers.die_total(die, others), count, faces)])
    for step in keeps:
        if explosions and step.kind in ("dh", "dl"):
            # The number of dice kept varies, but the number dropped is fixed.
            dropped = derive_pool("best" if step.kind == "dh" else "worst", (dice,), (step.amount,))
            dice = DerivedPool("without", (dice, dropped), (), dice.values, dice.most)
            continue
        start, stop = step.kept_ranks(dice.most)
        function = "best" if step.kind in ("kh", "dl") else "worst"
        dice = DerivedPool(function, (dice,), (stop - start,), dice.values, stop - start)
    return dice


def from_hand(hand: Hand) -> SourcePool:
    alike = Counter((int(die), getattr(die, "faces", None)) for die in hand)
    return from_groups(
        [IdenticalDice(certain(value), count, faces) for (value, faces), count in alike.items()]
    )


def from_groups(groups: list[IdenticalDice]) -> SourcePool:
    values = {value for group in groups for value in group.die.weights}
    return SourcePool(groups, values, sum(group.count for group in groups))


def derive_pool(function: str, pools: tuple[PoolNode, ...], numbers: tuple[Any, ...]) -> PoolNode:
    values = set[int]().union(*[each.values for each in pools])
    most = sum([each.most for each in pools])
    free = [each for each in pools if isinstance(each, SourcePool) and not each.named]
    if function == "pool" and len(free) == len(pools):
        return SourcePool([group for each in free for group in each.groups], values, most)
    return DerivedPool(function, pools, numbers, values, most)


def map_pool(work: OddsBudget, dice: PoolNode, worths: Mapping[int, int]) -> SourcePool:
    """It stands in for those dice, so nothing else may read them."""
    if not isinstance(dice, SourcePool) or any(each.steps for each in dice.groups):
        raise NoFastMethodError
    return from_groups(
        [IdenticalDice(transform(work, g.die, worths.__getitem__), g.count) for g in dice.groups]
    )


def kinds_of_dice(dice: PoolNode) -> set[Sequence[int] | None]:
    """The faces of each kind of die that can be in the pool."""
    return {group.faces for group in _groups_under(dice)}


def _groups_under(dice: PoolNode) -> list[IdenticalDice]:
    parts = with_dependencies([dice])
    return [group for part in parts if type(part) is SourcePool for group in part.groups]


def parts_by_kind(work: OddsBudget, dice: PoolNode) -> dict[Sequence[int] | None, PoolNode]:
    """The pool in parts that each have one kind of die, the largest first."""
    found: dict[Sequence[int] | None, list[PoolNode]] = {}
    for part in joined_pools(work, dice):
        faces, *others = kinds_of_dice(part) or [None]
        if others:
            raise NoFastMethodError
        found.setdefault(faces, []).append(part)
    sides = {faces: len(faces or ()) for faces in found}
    if len({*sides.values()}) < len(sides):
        raise NoFastMethodError
    return {
        faces: same[0] if len(same) == 1 else derive_pool("pool", tuple(same), ())
        for faces, same in sorted(found.items(), key=lambda each: -sides[each[0]])
    }


def die_size_term(work: OddsBudget, dice: PoolNode) -> PoolTerm:
    """The term for dice that were picked, in any number of steps, from pools of one size each."""
    whole, skipping = dice, list[PoolNode]()
    while type(whole) is DerivedPool and whole.function in ("best", "worst", "without", "only"):
        skipping += [whole.pools[0], whole] if whole.function == "best" else []
        whole = whole.pools[0]
    parts = parts_by_kind(work, whole)
    sides = tuple([len(faces or ()) for faces in parts])
    return PoolTerm((dice, *parts.values(), *skipping), None, "die_size", sides, [])


def reroll_pool(work: OddsBudget, dice: PoolNode, again: Set[int]) -> PoolNode:
    groups = _groups_under(dice)
    if isinstance(dice, SourcePool) and not dice.named and not any(each.steps for each in groups):
        return from_groups([_reroll_group(work, group, again) for group in groups])
    work.spend(sum(len(group.faces or ()) for group in groups))
    values = dice.values.union(*[group.faces or () for group in groups])
    return RerolledPool((dice,), again, values, dice.most)


def _reroll_group(work: OddsBudget, group: IdenticalDice, again: Set[int]) -> IdenticalDice:
    if group.faces is None or again.isdisjoint(group.die.weights):
        return group
    new = fresh_die(work, Pool(1, group.faces))
    return IdenticalDice(reroll(work, group.die, again, new), group.count, group.faces)
