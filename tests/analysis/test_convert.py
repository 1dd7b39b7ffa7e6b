from itertools import permutations

import pytest

import statwright as sw
from statwright.analysis.api import convert
from tests.support import GAMES, inline_game

PAIRS = list(permutations(GAMES, 2))
PERCENTILE = """
inputs.body = { default = 4, min = 1, max = 19 }
inputs.mind = { default = 4, min = 1, max = 19 }
inputs.fame = 0
[conversion]
average = 50
peak = 90
score = "5 * this"
traits = { body = ["strength", "stamina"], mind = "intellect" }
"""


def scale(game_id):
    return sw.ruleset(game_id).ruleset.base.conversion


def everything_at(game_id, score, **others):
    values = dict.fromkeys(scale(game_id).attributes, score) | others
    return sw.ruleset(game_id).new("Ada", values, "entered")


def scores(converted):
    return {origin.key: origin.value for origin in converted.origins}


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_an_average_human_stays_average_and_a_peak_one_at_the_peak(source, target):
    average = scores(convert(everything_at(source, scale(source).average), target))
    assert set(average.values()) == {scale(target).average}
    peak = scores(convert(everything_at(source, scale(source).peak), target))
    assert {peak[key] for key in scale(target).attributes} == {scale(target).peak}


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_higher_score_never_converts_lower(source, target):
    average, key = scale(source).average, next(iter(scale(source).attributes))
    ranks = [-5, -3, -1, 0] * (average == 0) + [1, 2, 4, 7, 11, 30]
    for made in (
        [everything_at(source, rank) for rank in ranks],
        [everything_at(source, average, **{key: rank}) for rank in ranks[::3]],
    ):
        for results in zip(*(scores(convert(each, target)).values() for each in made), strict=True):
            assert list(results) == sorted(results)


def test_fifth_edition_scores_become_their_modifiers():
    keys = list(scale("dnd-5e").attributes)
    for start in range(1, 31):
        values = {key: (start + 5 * n) % 30 + 1 for n, key in enumerate(keys)}
        ada = sw.ruleset("dnd-5e").new("Ada", values, "entered")
        assert scores(convert(ada, "bonus-stats")) == {key: ada[f"{key}.mod"] for key in keys}


def test_it_says_where_each_number_came_from_and_what_had_no_counterpart():
    ada = everything_at("bean-me", 10, str=18, con=14, beau=16, level=3)
    ada = ada.with_effect("Rage", {"str": 8}).with_entry("gear", "Rope")
    converted = convert(ada.do("harm", attribute="con", amount=5), "bulletproof-blues")
    origins = {each.key: each for each in converted.origins}
    brawn = origins["brawn"]
    assert [(each.key, each.score) for each in brawn.sources] == [("str", 18), ("con", 14)]
    assert (brawn.standing, brawn.scaled, brawn.value) == (0.75, 3.5, 3)
    assert "no counterpart" in origins["prowess"].note
    assert converted.left_behind == ["Beauty 16", "Speed 10", "Level 3", "Rope", "Rage"]
    assert "approximation" in converted.caveat


def test_the_weak_do_not_arrive_dead():
    converted = convert(everything_at("vers", -9), "bean-me")
    assert (converted.character["con"], converted.character["dead"]) == (1, False)
    assert "raised" in converted.origins[0].note


def test_a_users_game_converts_through_its_own_scale_and_within_its_bounds():
    game = inline_game(PERCENTILE)
    assert scores(convert(everything_at("dnd-5e", 10, int=30), game)) == {"body": 10, "mind": 19}
    back = scores(convert(game.new("Bo", {"body": 18, "mind": 6}), "dnd-5e", {"cha": 3}))
    assert back == {"str": 18, "dex": 10, "con": 18, "int": 6, "wis": 10, "cha": 3}


def test_a_game_that_gives_no_scale_is_refused():
    with pytest.raises(sw.RefusedError, match=r"needs a \[conversion\] section"):
        convert(everything_at("vers", 0), inline_game("inputs.a = 1"))
    with pytest.raises(sw.InputError, match="already in VERS"):
        convert(everything_at("vers", 0), "vers")


def test_a_name_is_not_a_character():
    with pytest.raises(sw.InputError, match="ask a campaign"):
        convert("Ada", inline_game(PERCENTILE))
