"""The one table of functions, which rolls, odds, bounds, wording, sheets and columns all read."""

import math

from statwright.language.functions import fair_dice, folds, implementations
from statwright.language.functions.function import Function
from statwright.language.values import show_signed

__all__ = ["FUNCTIONS", "Function"]

_PLAIN = Function(abs, gives="alike", safe=True, reserved=True)
_EXTREME = _PLAIN._replace(takes=("number", "number"), repeats=True, keeps_order=True)
_ROUNDING = _PLAIN._replace(gives="whole", keeps_order=True)

FUNCTIONS: dict[str, Function] = {
    "min": _EXTREME._replace(
        apply=min, words="the lowest of {all}", example="min(1d20, 1d12)", prefers="<="
    ),
    "max": _EXTREME._replace(
        apply=max, words="the highest of {all}", example="max(1d20, 1d12)", prefers=">="
    ),
    "abs": _PLAIN._replace(words="{0} without its sign"),
    "floor": _ROUNDING._replace(apply=math.floor, words="{0} rounded down"),
    "ceil": _ROUNDING._replace(apply=math.ceil, words="{0} rounded up"),
    "trunc": _ROUNDING._replace(apply=math.trunc, words="{0} rounded toward zero"),
    "round": _ROUNDING._replace(
        apply=implementations.round_half_away, words="{0} rounded to the nearest whole number"
    ),
    "text": Function(
        implementations.text, ("any",), "text", "{all} as text", fewest=0, repeats=True
    ),
    "signed": Function(show_signed, ("number",), "text", "{0} with its sign"),
    "count": Function(
        implementations.count,
        ("pool", "test"),
        "whole",
        ("the number of dice in {0}", "the number of dice in {0} for which {1}"),
        "count(5d10, this >= 7)",
        fewest=1,
        reserved=True,
        die_gain=implementations.passes,
        fold=folds.count_up_to,
        folds_by_order=True,
    ),
    "sum": Function(
        implementations.total,
        ("pool", "each"),
        "alike",
        ("the total of {0}", "the total, over {0}, of {1}"),
        "sum(3d6, this * 2)",
        fewest=1,
        reserved=True,
        die_gain=implementations.die_value,
    ),
    "pool": Function(
        implementations.together,
        ("part",),
        "pool",
        "{all} together",
        "pool(1d12, 2d8)",
        repeats=True,
        fold=folds.together,
        folds_by_order=True,
    ),
    "best": Function(
        implementations.best,
        ("pool", "size"),
        "pool",
        ("the highest die of {0}", "the highest {1} of {0}"),
        "best(4d6, 3)",
        fewest=1,
        fold=folds.best,
        folds_by_order=True,
        closed_form=fair_dice.best,
        picks_by_rank=True,
    ),
    "worst": Function(
        implementations.worst,
        ("pool", "size"),
        "pool",
        ("the lowest die of {0}", "the lowest {1} of {0}"),
        "worst(4d6, 3)",
        fewest=1,
        fold=folds.worst,
        folds_by_order=True,
        picks_by_rank=True,
        starts_low=True,
    ),
    "without": Function(
        implementations.without,
        ("pool", "pool"),
        "pool",
        "{0}, less one equal die for each of {1}",
        "without(4d6, 2d6)",
        fold=folds.without,
    ),
    "only": Function(
        implementations.filter_dice,
        ("pool", "test"),
        "pool",
        "those of {0} for which {1}",
        "only(5d6, this > 1)",
        fold=folds.only,
        folds_by_order=True,
    ),
    "each": Function(
        implementations.each_as,
        ("pool", "each"),
        "pool",
        "{0}, with each die read as {1}",
        "each(3d6, this + 1)",
    ),
    "faces": Function(
        lambda dice: tuple(map(int, dice)), ("pool",), "list", "the faces of {0}", "faces(3d6)"
    ),
    "die_size": Function(
        lambda dice: max(map(implementations.sides_of, dice), default=0),
        ("pool",),
        "whole",
        "the size of the largest die in {0}",
        "die_size(best(pool(1d8, 1d6)))",
        fold=folds.die_size,
    ),
    "matches": Function(
        lambda dice: len(implementations.largest_set(dice)),
        ("pool",),
        "whole",
        "the size of the largest set of equal dice in {0}",
        "matches(5d6)",
        counted=implementations.largest_set,
        fold=folds.matches,
        closed_form=fair_dice.matches,
    ),
    "straight": Function(
        lambda dice: len(implementations.longest_run(dice)),
        ("pool",),
        "whole",
        "the length of the longest run in {0}",
        "straight(5d6)",
        counted=implementations.longest_run,
        fold=folds.straight,
        closed_form=fair_dice.straight,
    ),
    "beats": Function(
        lambda dice, others: len(implementations.winning_dice(dice, others)),
        ("pool", "pool"),
        "whole",
        "the number of pairs, from the highest down, that {0} wins against {1}",
        "beats(3d6, 2d6)",
        counted=implementations.winning_dice,
        fold=folds.beats,
        closed_form=fair_dice.beats,
    ),
    "reroll": Function(
        implementations.dice_to_reroll,
        ("pool", "test", "size"),
        "pool",
        (
            "{0}, rolling again each die for which {1}",
            "{0}, rolling again up to {2} of the dice for which {1}",
        ),
        "reroll(5d6, this < 6)",
        fewest=2,
        throws=True,
        fold=folds.reroll,
        folds_by_order=True,
    ),
    "showing": Function(
        lambda _, *faces: faces,
        ("part", "face"),
        "pool",
        "{0} showing {rest}",
        "showing(3d6, 2, 5, 6)",
        fewest=1,
        repeats=True,
        throws=True,
    ),
}
