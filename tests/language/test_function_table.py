"""A function is one entry in the table, and works wherever a formula does."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import statwright as sw
from statwright.dice import bounds, describe, odds, roll
from statwright.language.columns import arrays
from statwright.language.columns.graph import GraphEvaluator
from statwright.language.columns.tracer import Tracer
from statwright.language.functions import FUNCTIONS, Function

GAME = """
format = 1
id = "trial"
name = "Trial"
[inputs.near]
default = 2
[inputs.far]
default = 5
"""


@pytest.fixture
def game(tmp_path):
    def load(text):
        path = tmp_path / "trial.toml"
        path.write_text(GAME + text)
        return sw.ruleset(path).new("Ada")

    return load


@pytest.fixture(autouse=True)
def _entries(monkeypatch):
    gap = Function(lambda a, b: abs(a - b), ("number", "number"), "alike", "the gap between {all}")
    monkeypatch.setitem(FUNCTIONS, "gap", gap)
    monkeypatch.setitem(FUNCTIONS, "kinds", Function(lambda dice: len({*dice}), ("pool",), "whole"))


def value(formula):
    return f'[values.it]\nformula = "{formula}"\n'


def chances(text):
    found = odds(text)
    return {total: found.exactly(total) for total in found.weights}


def counted(totals):
    counts = Counter(totals)
    return {total: Fraction(count, counts.total()) for total, count in counts.items()}


def test_a_new_function_of_numbers():
    rolled = roll("gap(1d6, 1d4)", seed=5)
    assert rolled.total == abs(rolled.throws[0].total - rolled.throws[1].total)
    assert odds("gap(5, 2)").weights == {3: 1}
    assert chances("gap(1d6, 1d4)") == counted(abs(a - b) for a, b in product(range(6), range(4)))
    assert bounds("gap(1d6, 1d4) + 1") == (1, 6)
    assert describe("gap(1d6, 3)") == "the gap between 1 die of 6 sides and 3"


def test_a_new_function_of_pools():
    rolled = roll("kinds(4d4)", seed=5)
    assert rolled.total == len({die.value for die in rolled.throws[0].dice})
    hands = [*product(range(1, 5), repeat=4)]
    assert chances("kinds(4d4)") == counted(len({*hand}) for hand in hands)
    assert chances("kinds(p) * p where p = 4d4") == counted(len({*h}) * sum(h) for h in hands)
    assert bounds("kinds(4d4)") == (1, 4)
    assert describe("kinds(4d4)") == "kinds of 4 dice of 4 sides"


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        ("gap(near, far)", lambda near: abs(near - 5)),
        ("kinds(pool(near, far, 3))", lambda near: len({near, 5, 3})),
        ("best(pool(near, far, 3), 2)", lambda near: sum(sorted([near, 5, 3])[1:])),
        ("count(pool(far, 3), this > near)", lambda near: (near < 5) + (near < 3)),
        ("x * x + y where x = near + 1, y = x - far", lambda near: (near + 1) ** 2 + near - 4),
        ("if x > 0 then far // near else 9 where x = near", lambda near: 5 // near if near else 9),
    ],
)
def test_sheets_and_columns(game, formula, meaning):
    ada = game(value(formula))
    assert ada["it"] == meaning(2)
    assert str(ada.explain("it"))
    tracer = Tracer(ada.state.program.definitions, ada.state.frame, ["near"])
    run = GraphEvaluator({tracer.inputs["near"]: arrays.integer_column(np.arange(6))})
    assert arrays.to_list(run(tracer.value("it")), 6) == [*map(meaning, range(6))]


def test_a_rulesets_own_names_win_over_newer_ones(game):
    ada = game(
        "[tables.best]\n2 = 40\n[inputs.where]\ndefault = 1\n[inputs.pool]\ndefault = 300\n"
        + value("best(near) + where + pool")
    )
    assert ada["it"] == 341
    assert ada.odds("x + where where x = best(1d1 + 1)").weights == {41: 1}


@pytest.mark.parametrize(
    "text",
    [
        "if 1d2-1 then 3 else 4",
        "not 1d2-1 or 2 and 3",
        "count(c, this < a) where a = 1d6 + 2, c = 2d10",
        "count(3d6!, true) + sum(pool(1d4, 2), this * 2)",
        "if best(p) >= 4 then 'hit' else 'miss' where p = 3d6",
    ],
)
def test_a_character_reads_dice_as_anyone_does(game, text):
    assert game("").odds(text).weights == odds(text).weights


def test_a_sum_of_two_rolls_is_still_that(game):
    assert game("").odds("sum(1d6, 1d4)").weights == odds("1d6 + 1d4").weights


def test_a_table_can_be_read_for_each_die(game):
    ada = game("[tables.hits]\n1 = 0\n2 = 0\n3 = 1\n4 = 2\n")
    symbols = "sum(pool((near)d4, 1d3), hits(this))"
    assert ada.odds(symbols).weights == odds("2d{0,0,1,2} + 1d{0,0,1}").weights
    rolled = ada.roll(symbols, seed=1)
    assert rolled.total == sum(max(die.value - 2, 0) for t in rolled.throws for die in t.dice)
    assert "hits(this)" in str(rolled)


def test_a_ruleset_keeps_a_spelling_that_cannot_be_typed(game):
    ada = game('[checks.swing]\ndice = "1d20cs>=19+5"\ntarget = "6"\n')
    assert ada.chance("swing") == Fraction(1, 10)
    for solve in (ada.odds, ada.roll, odds, roll):
        with pytest.raises(sw.StatwrightError, match="two readings"):
            solve("1d20cs>=19+5")


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("count(pool(1, 2), count(pool(1, 2), this > 1) > this)", "inside another"),
        ("c where a = pool(1,1,1,1,1), b = pool(a,a,a,a,a), c = pool(b,b,b,b,b)", "100 numbers"),
        ("best(3d6)", "cannot be rolled here"),
    ],
)
def test_a_sheet_reads_only_small_pools_of_numbers(game, formula, reason):
    with pytest.raises(sw.StatwrightError, match=reason):
        game(value(formula))
