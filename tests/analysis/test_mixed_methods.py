"""Methods that decide different scores in different ways, and entries granted at creation."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from pathlib import Path

import pytest

import statwright as sw
from tests.support import inline_game

PLAYBOOKS = Path(__file__).parents[2] / "examples/kinds/playbooks.toml"
GAME = """
[inputs]
might = { default = 0, tags = "attribute" }
wits = { default = 0, tags = "attribute" }
luck = { default = 0, tags = "attribute" }
melee = { default = 0, tags = "skill" }
lore = { default = 0, tags = "skill" }
grit = 0
gold = { default = 0, play = true }
[values]
total = "might + luck + melee"
[actions.spend]
set.gold = "gold - 5"
[lists.gear.catalogue]
belt.changes.might = 1
"""
MIXED = """
[methods.mixed]
cost.attribute = "score"
min.attribute = 1
max.attribute = 3
budget = 4
array.skill = [2, 0]
roll.gold = "1d2 * 10"
roll.grit = "1d2 + 10 * luck + 100 * might"
roll.luck = "1d4"
"""
# Each way that MIXED can go: the bought pair, the array, and the dice for luck, grit and gold.
WAYS = [
    {"might": m, "wits": 4 - m, "melee": a, "lore": b, "luck": min(luck, 3), "gold": 10 * gold}
    | {"grit": grit + 10 * min(luck, 3) + 100 * m}
    for m, (a, b), luck, grit, gold in product(
        (1, 2, 3), permutations((2, 0)), (1, 2, 3, 4), (1, 2), (1, 2)
    )
]


@pytest.fixture(scope="module")
def game():
    return inline_game(GAME + MIXED)


def scores(character):
    return {key: character[key] for key in WAYS[0]}


def test_new_decides_each_score_its_own_way(game):
    made = [scores(game.new("Ada", {"might": 3, "wits": 1}, seed=seed)) for seed in range(80)]
    wanted = [way for way in WAYS if way["might"] == 3 and way["melee"] == 2]
    assert {tuple(each.items()) for each in made} == {tuple(each.items()) for each in wanted}


def test_each_array_is_judged_apart(game):
    with pytest.raises(sw.BuildError, match="The skill scores must be 2, 0 in any order, not 2, 2"):
        game.new("Ada", {"might": 2, "wits": 2, "melee": 2, "lore": 2})


def test_rolled_gold_is_the_players_to_spend(game):
    ada = game.new("Ada", {"might": 2, "wits": 2, "gold": 7}).do("spend")
    assert (ada["gold"], ada.notices, ada.edit({"gold": 40})["gold"]) == (2, [], 40)


@pytest.mark.parametrize("require", [[], ["might + melee > luck + 1", "wits < 3"]])
def test_generate_draws_every_way_as_often_as_it_should(game, require):
    ways = [w for w in WAYS if not require or w["might"] + w["melee"] > w["luck"] + 1 > 0]
    wanted = Counter(tuple(w.values()) for w in ways if not require or w["wits"] < 3)
    many = sw.generate(game, 6000, require=require, seed=1)
    drawn = Counter(zip(*(many[key].tolist() for key in WAYS[0]), strict=True))
    assert drawn.keys() == wanted.keys()
    share = 6000 / wanted.total()
    assert all(abs(drawn[k] - n * share) < 4.5 * (n * share) ** 0.5 for k, n in wanted.items())
    assert all(scores(each) in WAYS for each in sw.generate(game, 10, require=require, seed=2))


def test_balance_is_exact_across_the_ways(game):
    [method] = sw.balance(game, sample=200).studies[0].methods
    spreads = {each.key: each for each in method.spreads}
    totals = [way["might"] + way["luck"] + way["melee"] for way in WAYS]
    assert spreads["total"].exact and not spreads["grit"].exact
    assert spreads["total"].mean == pytest.approx(Fraction(sum(totals), len(totals)))


def test_optimize_buys_only_what_is_bought_and_says_what_it_held(game):
    best = sw.optimize(game, "total", {"luck": 2, "lore": 0})
    assert (best.best, best.proved, best.held.keys()) == (7, True, {"melee", "grit", "gold"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MIXED.replace("budget = 4", 'budget = "2 + luck"'), "Luck decides what can be bought"),
        (
            MIXED + '[options.o]\ngrants = { entry = "gear.belt", when = "wits > 1" }',
            "Wits decides",
        ),
        (MIXED + '[limits]\nl = "might < 3"\n[options.o]\ngrants = "gear.belt"', "changes Might"),
    ],
)
def test_generate_refuses_what_it_would_draw_wrongly(text, message):
    game = inline_game(GAME + text)
    with pytest.raises(sw.StatwrightError, match=message):
        sw.generate(game, 5, options=game.ruleset.options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("array.skill = [1]\narray.attribute = [1, 2, 3]", "array for 'skill' has 1 numbers for 2"),
        ('roll.skil = "d6"', "roll.skil: .* Did you mean 'skill'"),
        ('roll.total = "d6"', "not a whole number that a player types"),
        ("array.notes = [1]", "not a whole number that a player types"),
        ('roll.gold = "d6"\nmin = 1', "needs 'scores'"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(sw.RulesetError, match=message):
        inline_game(f"{GAME}[methods.m]\n{text}")


def test_grants_add_up_and_go_with_their_option():
    game = inline_game("""
    grants = "gear.rope"
    lists.gear.catalogue = { rope = {}, axe = {}, bow = {} }
    options.dwarf.grants = "gear.axe"
    options.hunter = { label = "The Hunter", grants = "gear.bow" }
    """)
    ada = game.new("Ada", options=["dwarf", "hunter"])
    givers = [(each.name, each.granted) for each in ada.record.entries]
    assert givers == [("Rope", "the game"), ("Axe", "Dwarf"), ("Bow", "The Hunter")]
    assert [e.name for e in ada.edit({}, options=["hunter"]).record.entries] == ["Rope", "Bow"]


def test_a_playbooks_move_counts_in_every_generated_character():
    many = sw.generate(sw.ruleset(PLAYBOOKS), 200, options=["bulwark"], seed=1)
    drawn = set(zip(*(many[key].tolist() for key in ("cool", "hard", "caravan")), strict=True))
    assert drawn == {(c, h + 1, t) for c, h in permutations((2, 0, -1), 2) for t in (0, 1)}
    assert next(iter(many)).notices == ["Moves left to choose: 1."]
