from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.analysis import limits
from statwright.analysis.api import optimize
from statwright.analysis.budget_graph import BudgetGraph
from statwright.analysis.optimize import intervals, search
from statwright.analysis.optimize.intervals import interval_around
from statwright.language.columns.arrays import FAULT
from statwright.language.columns.kernels import ColumnOperation, choose
from statwright.language.functions import FUNCTIONS
from statwright.language.operators import ARITHMETIC
from tests.analysis import formulas
from tests.analysis.games import SCORES, SMALL, legal_builds, small
from tests.support import GAMES, inline_game

NUMBERS = formulas.numbers([*SCORES, "guard", "edge", "hoard", "ratio"])
GOALS = [
    "might * wits * grace * luck",
    "(might - 2) * (wits - 3) * grace",
    "min(might, wits) + max(grace, luck) - guard",
    "max(might - wits, grace * 2, luck)",
    "hoard / (1 + luck * luck) - hoard * grace",
    "chance(strike, difficulty=6) + luck / 10",
    "might * wits - wits * grace + grace * luck - luck * might",
    "ratio",
    "temper == 'rash'",
]
BINARY = {min, max, *(each.apply for each in ARITHMETIC.values())}
NUMERIC = [each.apply for each in ARITHMETIC.values()] + [choose]
NUMERIC += [each.apply for each in FUNCTIONS.values() if each.safe]
TEN = ["con", "coord", "ref", "str", "cha", "int", "intu", "wis", "beau", "spd"]


def check_against_brute_force(name, goal, require=()):
    game, results = small(name), []
    for character, _ in legal_builds(name):
        with suppress(sw.StatwrightError):
            if all(map(character.evaluate, require)):
                results.append((character.evaluate(goal), character))
    if not results:
        with pytest.raises(sw.StatwrightError):
            optimize(game, goal, require=require)
        return
    optimum = optimize(game, goal, require=require, top=4)
    searched = [key for key in SCORES if key not in optimum.filled]
    apart = {tuple(each[key] for key in searched): value for value, each in results}
    assert optimum.proved
    assert optimum.results == sorted(apart.values(), reverse=True)[:4]
    for build, result in zip(optimum.builds, optimum.results, strict=True):
        made = game.new("A", build)
        assert made.evaluate(goal) == result
        assert all(map(made.evaluate, require))


@pytest.mark.parametrize("name", SMALL)
def test_optima_equal_brute_force(name):
    for goal in GOALS:
        check_against_brute_force(name, goal)
        check_against_brute_force(name, goal, ["wits + luck >= 3 and might != grace"])


@settings(max_examples=150)
@given(st.sampled_from(SMALL), NUMBERS, st.lists(formulas.flags(NUMBERS), max_size=1))
def test_optima_of_random_goals_equal_brute_force(name, goal, require):
    check_against_brute_force(name, goal, require)


@pytest.mark.parametrize(("block", "width"), [(7, 4), (40, 30), (20, 1000)])
def test_a_search_too_wide_to_hold_at_once_finds_the_same(block, width, monkeypatch):
    monkeypatch.setattr(search, "_BLOCK_SIZE", block)
    monkeypatch.setattr(search, "_MOST_HELD", width)
    monkeypatch.setattr(search, "_SMALL_BATCH", 0)
    for goal in GOALS:
        check_against_brute_force("steep", goal)
        check_against_brute_force("limits", goal, ["hoard / (grace + 1) > luck"])


@settings(max_examples=60)
@given(st.sampled_from(SMALL), NUMBERS | st.sampled_from(GOALS))
def test_dropping_hopeless_builds_loses_none_of_the_best(name, goal):
    with patch.object(limits, "QUICK_WORK", 0), patch.object(search, "_SMALL_BATCH", 0):
        check_against_brute_force(
            name, f"{goal} + might * luck - wits * grace" if "==" not in goal else goal
        )


@pytest.mark.parametrize("function", [*filter(intervals.has_interval_rule, NUMERIC)])
@settings(max_examples=25)
@given(st.data())
def test_an_interval_holds_the_exact_result(function, data):
    number = st.fractions(-9, 9, max_denominator=7) | st.integers(-(10**25), 10**25)
    operation = ColumnOperation(function)
    arity = {choose: 3}.get(function, 2 if function in BINARY else 1)
    ends = [sorted(data.draw(st.tuples(number, number, number))) for _ in range(arity)]
    spans = [
        intervals.Interval(interval_around(a).low, interval_around(c).high) for a, _, c in ends
    ]
    low, high = map(float, intervals.apply_to_intervals(function, *spans))
    for values in product(*ends):
        exact = operation.once(*values)
        assert exact is FAULT or not (exact < low or exact > high)


@pytest.mark.parametrize("game_id", GAMES)
@settings(max_examples=8)
@given(data=st.data())
def test_new_accepts_every_optimized_build(game_id, data):
    game = sw.ruleset(game_id)
    values = {"budget": 12} if game_id in ("vers", "bulletproof-blues") else {}
    keys = [score.key for score in game.ruleset.base.methods["points"].scores]
    terms = data.draw(st.dictionaries(st.sampled_from(keys), st.integers(-3, 3), min_size=1))
    goal = " + ".join(f"{weight} * {key}" for key, weight in terms.items())
    optimum = optimize(game, goal, values)
    made = [game.new("A", values | build, "points") for build in optimum.builds]
    assert [each.evaluate(goal) for each in made] == optimum.results


def test_only_what_matters_is_searched_and_the_rest_share_what_is_left():
    optimum = optimize("bean-me", "hp.max + 5*avoidance", {"level": 5})
    best = optimum.builds[0]
    assert (optimum.best, optimum.proved, best["con"], best["ref"]) == (99, True, 18, 18)
    assert set(optimum.filled) == set(TEN) - {"con", "ref"}
    assert {best[key] for key in optimum.filled} == {8, 9}


def test_a_required_score_leaves_the_others_even():
    best = optimize("bean-me", "con + ref", require="spd >= 13").builds[0]
    assert sorted(best.values()) == [8] * 7 + [13, 18, 18]


def test_choices_held_at_their_defaults_are_named():
    game = inline_game(
        'inputs = { a = 1, level = 2, luck = 0, calling = { default = "Sea Dog" } }\n'
        'values.power = "a * level"\nchecks.dare = { dice = "d6", bonus = "luck", target = 4 }\n'
        'methods.m = { scores = ["a"], min = 0, cost = "score", budget = 3 }'
    )
    assert optimize(game, "power + chance(dare)").held == {"level": 2, "luck": 0}
    assert optimize(game, "power", {"level": 3}).held == {}
    for work in (partial(optimize, game, "a"), partial(sw.generate, game)):
        with pytest.raises(sw.StatwrightError, match="assumes calling='Sea Dog'"):
            work(require="calling == 'Pilot'")


def test_a_long_product_is_searched_by_factor_unless_it_could_grow_too_large():
    goal = " * ".join(f"({key} + 1) * 2" for key in TEN)
    assert optimize("bean-me", goal, effort=0.001).best == 22**5 * 24**5
    # Only a Con of up to 9 keeps this within 300 digits.
    goal = " * ".join(["con * 10000000000000000000000000"] * 11 + ["con"] * 14)
    assert optimize("bean-me", goal).builds[0]["con"] == 9


@given(
    st.lists(st.lists(st.integers(-3, 9), min_size=1, max_size=4), min_size=1, max_size=4),
    st.integers(-5, 20),
    st.booleans(),
    st.sampled_from([1, 10**25]),
)
def test_spending_counts_every_build_whether_or_not_prices_have_gaps(prices, budget, exact, unit):
    costs = [np.array([unit * n for n in each], object if unit > 1 else int) for each in prices]
    spending = BudgetGraph(costs, unit * budget, exact=exact)
    totals = [n for n in map(sum, product(*prices)) if (n == budget if exact else n <= budget)]
    assert spending.totals[-1].tolist() == sorted({unit * total for total in totals})
    assert spending.completions[0][0] == len(totals)


def test_a_goal_may_be_a_chance():
    optimum = optimize("bean-me", "chance(avoidance, difficulty=20)", require="ref < 18")
    assert optimum.best == Fraction(9, 20)


def test_a_given_score_keeps_its_notation_and_its_cost():
    build = optimize("bean-me", "str", {"con": "100(10)"}).builds[0]
    assert build.pop("con") == "100(10)"
    assert sum(build.values()) == 95


def test_seven_attributes_that_all_interact_are_proved():
    pairs = combinations(
        [s.key for s in sw.ruleset("vers").ruleset.base.methods["points"].scores][:7], 2
    )
    goal = " + ".join(f"{n % 5 - 2} * {a} * {b}" for n, (a, b) in enumerate(pairs))
    assert optimize("vers", goal, {"budget": 20}).proved
    assert optimize("bean-me", "con * str * ref * coord / (int + wis + cha)").best == 18**4 // 9


def test_past_the_work_limit_the_best_found_is_marked_unproved():
    goal = "-" + " - ".join(f"abs({a} - {b})" for a, b in combinations(TEN, 2))
    optimum = optimize("bean-me", goal, effort=0.1)
    assert not optimum.proved
    assert sorted(optimum.builds[0].values()) == [10] * 5 + [11] * 5
    assert (
        sw.ruleset("bean-me").new("A", optimum.builds[0], "points").evaluate(goal) == optimum.best
    )


def test_values_that_each_read_the_last_twice_do_not_blow_up():
    chain = "\n".join(f'v{n} = "v{n - 1} + v{n - 1} - b"' for n in range(1, 201))
    game = inline_game(
        'inputs = { a = 1, b = 1 }\nmethods.m = { scores = ["a", "b"], min = 0, cost = "score" }\n'
        f'[values]\nv0 = "a"\n{chain}'
    )
    assert optimize(game, "v200", {"budget": 3}).best == 3 * 2**200


def test_a_range_may_be_bounded_only_by_another_score():
    game = inline_game(
        "inputs = { a = { default = 1, max = 6 }, b = 1 }\n"
        'methods.m = { scores = ["a", "b"], min = 0, max = "a + 1", cost = "0", budget = 0 }'
    )
    assert optimize(game, "b").builds[0] == {"a": 6, "b": 7}


@pytest.mark.parametrize(
    ("game", "goal", "how", "message"),
    [
        ("vers", "logic", {}, "budget=N"),
        ("bean-me", "con", {"require": "con + str > 36"}, "No legal character meets"),
        ("bean-me", "con", {"method": "rolled"}, "not a point buy. Use 'points'"),
        ("bean-me", "alignment", {}, "gives text"),
        ("bean-me", "con + d6", {}, "Dice cannot be rolled here"),
        ("bean-me", "1 / (con - con)", {}, "divides by zero"),
        ("bean-me", "chance(avoidance)", {}, "Give a difficulty"),
        ("bean-me", "con", {"values": {"str": 30}}, "Strength must be from 3 to 18"),
        ("bean-me", "con", {"top": 0}, "number of builds"),
        ("bean-me", "con", {"effort": 0}, "work limit"),
        (inline_game("inputs.a = 1"), "a", {}, "has no point buy"),
    ],
)
def test_what_cannot_be_optimized_ends_with_the_reason(game, goal, how, message):
    with pytest.raises(sw.StatwrightError, match=message):
        optimize(game, goal, **how)


def test_a_condition_that_no_legal_score_brings_on_ties_no_score_to_the_goal():
    """Any Bean Me! check fails for the dead, and no build can be dead."""
    optimum = optimize("bean-me", "chance(attribute, attribute=wis, difficulty=15)")
    assert set(optimum.filled) == set(TEN) - {"wis"}
