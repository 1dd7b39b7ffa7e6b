"""Makes the pools of the model: from a dice term, from known dice, and from other pools."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from statwright.dice.exact.distribution import certain, either, given
from statwright.dice.exact.each_die import EachDie, fresh_die
from statwright.dice.exact.pools.model import Alike, Dice, Picked, Rerolled, Source, TangledError
from statwright.dice.pool import KEEPS, Pool
from statwright.dice.work import Work, checked_outcome
from statwright.language.functions.meanings import Hand


def of_term(work: Work, pool: Pool, depth: int, discard_cut: bool) -> Dice:
    count, faces, steps = pool.count, pool.faces, pool.steps
    if not count:
        return source([])
    checked_outcome(count)
    die = fresh_die(work, pool)
    if not steps:
        return Source([Alike(die, count, faces)], {*die.weights}, count)
    rules = EachDie(work, die, depth, discard_cut)
    keeps = [step for step in steps if step.kind in KEEPS]
    others = [step for step in steps if step.kind not in KEEPS]
    after = steps[steps.index(keeps[0]) :] if keeps else ()
    # A floor or a cap leaves the dice in order, so it can as well come before they are chosen.
    if any(step.kind not in (*KEEPS, "min", "max") for step in after):
        raise TangledError
    explosions = sum(step.kind == "!" for step in others)
    dice: Dice
    if explosions:
        values = rules.values(others)
        most = count * (depth + 1) ** explosions
        dice = Source([Alike(die, count, faces, others, rules)], values, most)
    else:
        dice = source([Alike(rules.worth(die, others), count, faces)])
    for step in keeps:
        if explosions and step.kind in ("dh", "dl"):
            # How many dice stay is not known, but how many go is.
            dropped = picked("best" if step.kind == "dh" else "worst", (dice,), (step.amount,))
            dice = Picked("without", (dice, dropped), (), dice.values, dice.most)
            continue
        start, stop = step.kept_ranks(dice.most)
        function = "best" if step.kind in ("kh", "dl") else "worst"
        dice = Picked(function, (dice,), (stop - start,), dice.values, stop - start)
    return dice


def of_hand(hand: Hand) -> Source:
    alike = Counter((int(die), getattr(die, "faces", None)) for die in hand)
    return source([Alike(certain(value), count, faces) for (value, faces), count in alike.items()])


def source(groups: list[Alike]) -> Source:
    values = {value for group in groups for value in group.die.weights}
    return Source(groups, values, sum(group.count for group in groups))


def picked(function: str, pools: tuple[Dice, ...], numbers: tuple[Any, ...]) -> Dice:
    values = set[int]().union(*[each.values for each in pools])
    most = sum([each.most for each in pools])
    free = [each for each in pools if isinstance(each, Source) and not each.named]
    if function == "pool" and len(free) == len(pools):
        return Source([group for each in free for group in each.groups], values, most)
    return Picked(function, pools, numbers, values, most)


def rerolled(work: Work, dice: Dice, again: set[int], groups: Sequence[Alike]) -> Dice:
    """`groups` are all those that the dice come from."""
    if isinstance(dice, Source) and not dice.named and not any(each.steps for each in groups):
        return source([_rerolled(work, group, again.__contains__) for group in groups])
    work.spend(sum(len(group.faces or ()) for group in groups))
    values = dice.values.union(*[group.faces or () for group in groups])
    return Rerolled((dice,), again, values, dice.most)


def _rerolled(work: Work, group: Alike, is_rerolled: Callable[[int], bool]) -> Alike:
    again, stays = group.die.split(is_rerolled)
    if group.faces is None or not again.weights:
        return group
    new = given(work, again.mass, again.denominator, fresh_die(work, Pool(1, group.faces)))
    return Alike(either(work, [stays, new]), group.count, group.faces)
