"""Compile what belongs to no one fighter: groups, and values such as `table.fear`."""

from collections.abc import Callable
from typing import Any

from statwright.ir.expressions import Expr, all_of, equal, load, not_
from statwright.play.compiled.code import Code
from statwright.play.compiled.fighters import Fighter, fold_fighters
from statwright.play.compiled.values import LARGEST


def fold_group(
    code: Code, who: Fighter, group: str, first: Any, step: Callable[[Any, Fighter], Any]
) -> Any:
    """Like `Code.fold`, over their `allies`, their `foes` or their `side`."""

    def if_member(so_far: Any, other: Fighter) -> Any:
        is_member = equal(equal(other.side, who.side), group != "foes")
        is_member = all_of(is_member, group != "allies" or not_(other.is_same(who)))
        return code.branch(is_member, lambda: step(so_far, other), lambda: so_far)

    sides = {kind.side ^ (group == "foes") for kind in who.kinds}
    return fold_fighters(code, [k for k in code.program.kinds if k.side in sides], first, if_member)


def tally(code: Code, who: Fighter, name: str) -> Expr:
    if name not in code.memory.tallies:
        # It is `fight.round`.
        number = code.let(code.memory.round)
        assert isinstance(number, Expr)
        code.round_variables.add(number.args[0])
        return number
    found = who.kinds[0].rules.fight.tallies[name]
    low, high = (0, 1) if found.input.type.kind == "flag" else (found.input.min, found.input.max)
    place = code.memory.tallies[name].start + (who.side if found.owner == "side" else 0)
    return load(place, 0, -LARGEST if low is None else low, LARGEST if high is None else high)
