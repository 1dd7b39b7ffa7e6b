from fractions import Fraction
from itertools import product

import pytest

from tests.support import inline_game

FORMULAS = ["base", "max(0, base + effects(this))", "min(4, max(0, base + effects(this)))"]
RULES = [
    "amount",
    "trunc(amount / 2)",
    "if amount > 0 then amount // 2 else amount",
    "step(amount)",
]


@pytest.mark.parametrize(("formula", "rule"), list(product(FORMULAS, RULES)))
def test_dice_do_what_the_numbers_that_they_show_would(formula, rule):
    game = inline_game(f"""
        [tables.step]
        "..0" = -1
        "1+" = 2
        [stats.might]
        typed = "base"
        inputs.base = 2
        formula = "{formula}"
        effect = "{rule}"
        [checks.lift]
        dice = "d20"
        bonus = "might"
        target = 12
    """)
    hero = game.new("Ada", method="entered").with_effect("Curse", {"might": -3})

    def chance(boon, bane):
        changed = hero.with_effect("Boon", {"might": boon}).with_effect("Bane", {"might": bane})
        return changed.chance("lift")

    falls = [chance(boon, -bane) for boon, bane in product(range(1, 9), range(1, 4))]
    assert chance("1d8", "-1d3") == Fraction(sum(falls), len(falls))
