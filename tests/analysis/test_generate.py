from collections import Counter
from itertools import permutations
from math import sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.analysis import limits
from statwright.analysis.api import generate
from statwright.analysis.generate.exact_random import WeightedRows
from tests.analysis.games import SCORES, SMALL, legal_builds, scores_of, small
from tests.support import GAMES, inline_game

METHODS = [(game, key) for game in GAMES for key in sw.ruleset(game).ruleset.base.methods]
BUDGETS = {"vers": {"budget": 7}, "bulletproof-blues": {"budget": 25}}


def rolling(dice, more=""):
    return inline_game(f'inputs.a = 1\n[methods.m]\nscores = "a"\nroll = "{dice}"\n{more}')


def assert_follows(drawn, weights):
    """Pearson's statistic is within five deviations of what chance would give."""
    counts, total = Counter(drawn), sum(weights.values())
    assert counts.keys() <= weights.keys()
    expected = {key: len(drawn) * weight / total for key, weight in weights.items()}
    common = [key for key in weights if expected[key] >= 5]
    statistic = sum((counts[key] - expected[key]) ** 2 / expected[key] for key in common)
    assert common
    assert statistic < len(common) + 5 * sqrt(2 * len(common))


def rows(people, keys):
    return list(zip(*(people[key].tolist() for key in keys), strict=True))


@pytest.mark.parametrize(("game_id", "method"), METHODS)
@settings(max_examples=4)
@given(seed=st.integers(), data=st.data())
def test_new_accepts_every_generated_character(game_id, method, seed, data):
    game, values = sw.ruleset(game_id), BUDGETS.get(game_id, {})
    options = [name for name in game.ruleset.options if data.draw(st.booleans())]
    people = generate(game, 8, values, method=method, options=options, seed=seed)
    for each in people:
        typed = people.blueprint.scores_of(each)
        assert game.new("A", values | typed, method, options).values == each.values


@pytest.mark.parametrize("name", SMALL)
def test_point_buys_are_drawn_evenly_from_the_builds_that_spend_the_most(name):
    least = min(left for _, left in legal_builds(name))
    fullest = {scores_of(each): 1 for each, left in legal_builds(name) if left == least}
    drawn = rows(generate(small(name), 100 * len(fullest), seed=1), SCORES)
    assert set(drawn) == fullest.keys()
    assert_follows(drawn, fullest)


def test_a_requirement_filters_without_favoring_anyone():
    wanted = "might >= 2 and wits > grace"
    builds = {scores_of(each): 1 for each, _ in legal_builds("exact") if each.evaluate(wanted)}
    assert_follows(rows(generate(small("exact"), 5000, require=wanted, seed=1), SCORES), builds)


def test_a_requirement_may_rule_out_spending_everything():
    people = generate("bonus-stats", 50, require="spent <= 7", seed=1)
    assert set(people["spent"]) == {7}


def test_more_builds_than_64_bits_can_count_are_still_drawn_evenly():
    keys = [f"s{n}" for n in range(24)]
    method = f'scores = {keys}\nmin = 0\nmax = 20\ncost = "score"\nbudget = 240\nexact = true'
    game = inline_game("".join(f"inputs.{k} = 10\n" for k in keys) + f"[methods.m]\n{method}")
    people = generate(game, 4000, seed=1)
    assert (sum(people[key] for key in keys) == 240).all()
    others = sw.odds("23d21 - 23").weights
    for key in (keys[0], keys[-1]):
        assert_follows(people[key].tolist(), {n: others[240 - n] for n in range(21)})


@pytest.mark.parametrize("dice", ["3d6", "4d6kh3", "d4! - 2", "40d6", "2d6ro1 + d{0,0,9}"])
def test_rolled_scores_follow_their_dice(dice):
    assert_follows(generate(rolling(dice), 50_000, seed=1)["a"].tolist(), sw.odds(dice).weights)


def test_exploding_dice_go_past_the_usual_depth_of_the_odds():
    assert generate(rolling("d2!"), 100_000, seed=1)["a"].max() > sw.odds("d2!").highest


def test_dice_with_too_many_totals_to_list_are_rolled():
    found = generate(rolling("d1000000000"), 2000, require="a % 2 == 0", seed=1)["a"]
    assert_follows((found // 10**8).tolist(), dict.fromkeys(range(10), 1))
    assert not (found % 2).any()


def test_a_roll_is_held_to_the_range_as_new_holds_it():
    found = generate(rolling("d6", "min = 3\nmax = 5"), 6000, seed=1)["a"].tolist()
    assert_follows(found, {3: 3, 4: 1, 5: 2})


def test_a_draw_on_a_boundary_is_settled_by_the_bits_beyond():
    class OnTheBoundary:
        bytes = np.random.default_rng(1).bytes

        def integers(self, _bound, size):
            return np.zeros(size, int)

    chances = WeightedRows(lambda row: [[5, 5], [1, 2**42 - 1]][row], rows=2)
    assert_follows(chances.sample(OnTheBoundary(), np.ones(2000, int)).tolist(), {0: 1, 1: 3})


def test_an_array_is_shuffled_evenly_around_what_is_given():
    keys = ["dex", "con", "int", "wis", "cha"]
    people = generate("bonus-stats", 4000, {"str": 2}, method="array", seed=1)
    assert set(people["str"]) == {2}
    assert_follows(rows(people, keys), dict.fromkeys(permutations([4, 0, -1, -1, -1]), 1))


def test_given_values_stay_in_the_games_notation():
    people = generate(
        "bean-me", 20, {"int": "3(10)", "con.dice": "10*3d6(3d6)", "level": 4}, seed=1
    )
    assert set(rows(people, ["int", "int.learn", "level"])) == {(3, 10, 4)}
    assert (people["con"] == 10 * people["con.learn"]).all()


def test_a_seed_repeats():
    first, again, other = (generate("bean-me", 9, seed=seed).plain() for seed in (-5, -5, 6))
    assert first == again != other


def test_rare_requirements_on_single_scores_cost_nothing():
    keys = ["con", "str", "ref", "int", "wis"]
    people = generate("bean-me", 1000, require=[f"{key} == 18" for key in keys], seed=1)
    assert set(rows(people, keys)) == {(18,) * 5}


def test_a_method_with_no_budget_at_all_takes_one():
    game = inline_game(
        'inputs = { a = 0, b = 0 }\nmethods.m = { scores = ["a", "b"], min = 0, cost = "score" }'
    )
    assert set(rows(generate(game, 99, {"budget": 2}, seed=1), "ab")) == {(0, 2), (1, 1), (2, 0)}
    with pytest.raises(sw.InputError, match="budget=N"):
        generate(game)


@pytest.mark.parametrize(
    ("game", "how", "message"),
    [
        ("vers", {}, "no budget of its own. Give one, as budget=N"),
        ("bean-me", {"require": "con > 18"}, "No legal character meets `con > 18`"),
        ("bean-me", {"require": "con + str > 36"}, "None of .* met `con \\+ str > 36`"),
        ("bean-me", {"require": "con + str > 36", "method": "points"}, "`con \\+ str > 36`"),
        ("bean-me", {"require": "con + str + ref > 48", "count": 10**7}, "Only about 1 in"),
        ("bean-me", {"require": "con"}, "true or false is needed"),
        ("bean-me", {"require": "rac > 1"}, "'rac' has no value"),
        ("bean-me", {"require": "chance(avoidance) > 0"}, "Give a difficulty"),
        ("bean-me", {"values": {"con": 25}}, "Constitution must be from 3 to 18, not 25"),
        ("bean-me", {"values": {"budget": 500}, "method": "points"}, "cost 180 of 500"),
        ("bean-me", {"values": {"budget": 5}, "method": "points"}, "cost 30 of 5"),
        ("bean-me", {"values": {"cno": 5}}, "Did you mean 'con'"),
        ("bean-me", {"values": {"hp": "many"}, "method": "entered"}, "must be a whole number"),
        ("bean-me", {"count": 0}, "The count must be from 1"),
        ("dnd-5e", {"values": {"str": 9}, "method": "array"}, "in any order"),
        ("dnd-5e", {"values": {"str": 16}, "method": "points"}, "from 8 to 15, not 16"),
        ("vers", {"values": {"budget": 10**6}}, "more than 10,000 values"),
    ],
)
def test_what_cannot_be_generated_ends_with_the_reason(game, how, message, monkeypatch):
    monkeypatch.setattr(limits, "DRAWS_BEFORE_GIVING_UP", 200_000)
    with pytest.raises(sw.StatwrightError, match=message):
        generate(game, seed=1, **how)
