"""Tactics that are found by playing come close to the best, and a further choice does no harm."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from tests.analysis.test_simulator import USUAL, forecast, lineup_of
from tests.play.test_drawn_triggers import QUICK
from tests.support import inline_game

# An attack hits on a d6 that is at most its maker's aim, and takes a d(power).
DUEL = """
inputs = { aim = 4, power = 4, speed = 0 }
fight.pool = "hp"
checks.initiative = { dice = "0", bonus = "speed" }
effects.rage.changes.power = 4
effects.hex.changes.aim = -2
[stats.hp]
formula = "max - lost"
adjusts = "-lost"
inputs = { lost = { default = 0, min = 0, temporary = true }, max = 10 }
[actions.damage]
params.amount.min = 0
set.hp = "hp - amount"
[actions.attack]
params.foe.type = "character"
hit = "true"
steps.hit = { when = "d6 <= aim", on = "foe", do = "damage", with.amount = "1d(power)" }
[lists.gear.catalogue]
buff.actions.use.steps.up.effect = "rage"
potion.actions.use.steps = { empty.use = "this", heal.set.hp = "min(hp.max, hp + 12)" }
snack.actions.use.steps = { heal.set.hp = "min(hp.max, hp + 1)" }
curse.actions.use.params.foe.type = "character"
curse.actions.use.steps.hex = { on = "foe", effect = "hex" }
trap.actions.use.params.foe.type = "character"
trap.actions.use.steps.burn = { on = "foe", do = "damage", with.amount = 3 }
trap.actions.use.steps.back = { do = "damage", with.amount = 4 }
gift.actions.use.params.foe.type = "character"
gift.actions.use.steps.burn = { on = "foe", do = "damage", with.amount = 3 }
gift.actions.use.steps.anger = { on = "foe", effect = "rage" }
"""
ITEMS = ["Buff", "Curse", "Potion", "Trap", "Gift", "Snack"]


@cache
def game():
    return inline_game(DUEL)


def fighter(name, hp, items=(), **values):
    made = game().new(name, {"hp.max": hp, **values})
    for item in items:
        made = made.with_entry("gear", item)
    return made


def chance(first, second):
    return forecast(lineup_of(first, second), fights=20_000)[2][0].results[0] / 20_000


def best_play(own_hp, their_hp, items):
    """The hero's chance with the best choice in every state, going first, by value iteration."""

    @cache
    def hero(rounds, hp, theirs, raging, hexed, angry, potions):
        if not rounds:
            return 0

        def then(hp=hp, theirs=theirs, raging=raging, hexed=hexed, angry=angry, potions=potions):
            if hp <= 0 or theirs <= 0:
                return hp > 0
            return foe(rounds, hp, theirs, raging, hexed, angry, potions)

        power = 8 if raging else 4
        ways = [
            sum(then(theirs=theirs - n) for n in range(1, power + 1)) / power * 4 / 6
            + then() * 2 / 6
        ]
        others = {
            "Buff": lambda: then(raging=True),
            "Curse": lambda: then(hexed=True),
            "Potion": lambda: potions and then(hp=min(own_hp, hp + 12), potions=0),
            "Trap": lambda: then(hp=hp - 4, theirs=theirs - 3),
            "Gift": lambda: then(theirs=theirs - 3, angry=True),
        }
        return max(ways + [others[item]() for item in items])

    @cache
    def foe(rounds, hp, theirs, raging, hexed, angry, potions):
        hits, power = (2 if hexed else 4) / 6, 8 if angry else 4
        left = [
            hp - n > 0 and hero(rounds - 1, hp - n, theirs, raging, hexed, angry, potions)
            for n in range(power + 1)
        ]
        return left[0] * (1 - hits) + sum(left[1:]) / power * hits

    return hero(40, own_hp, their_hp, False, False, False, 1)


@pytest.mark.parametrize(
    ("own_hp", "their_hp", "items"),
    [
        (12, 18, ["Buff"]),
        (4, 5, ["Buff"]),
        (12, 16, ["Curse"]),
        (14, 18, ["Potion"]),
        (12, 12, ["Trap"]),
        (16, 16, ["Gift"]),
        (13, 36, ["Buff", "Curse", "Potion", "Trap"]),
        (8, 12, ["Buff", "Curse", "Potion", "Trap"]),
        # In these, no one change leads from the first good plan to the best.
        (4, 8, ["Buff", "Curse"]),
        (8, 9, ["Buff", "Gift"]),
        (5, 7, ["Buff", "Curse", "Potion", "Trap"]),
    ],
)
def test_it_is_within_five_points_of_the_best_play(own_hp, their_hp, items):
    found = chance([fighter("Hero", own_hp, items, speed=1)], [fighter("Foe", their_hp)])
    assert -0.015 < best_play(own_hp, their_hp, items) - found < 0.05


def test_what_the_last_fight_needs_is_kept_for_it():
    bomb = """
    bomb.actions.use.params.foe.type = "character"
    bomb.actions.use.steps.go.use = "this"
    bomb.actions.use.steps.bang = { on = "foe", do = "damage", with.amount = 50 }
    """
    new = inline_game(DUEL + bomb).new
    hero = new("Hero", {"hp.max": 12, "speed": 1}).with_entry("gear", "Bomb")
    rat, ogre = new("Rat", {"hp.max": 2, "power": 1}), new("Ogre", {"hp.max": 50, "power": 9})
    result = sw.forecast(hero, rat, then=[ogre], fights=2_000, seed=1)
    assert result.wins[0] > 0.99 and "Bomb from fight 2 on" in result.tactics[0]


def test_a_side_that_is_sure_to_win_does_not_drink_to_end_unhurt():
    result = sw.forecast(fighter("Hero", 60, ["Potion"]), fighter("Foe", 10), fights=2_000, seed=1)
    assert result.wins[0] == 1 and not result.used_up


FIGHTERS = st.tuples(st.integers(3, 16), st.sets(st.sampled_from(ITEMS), max_size=2).map(sorted))
SIDES = st.lists(FIGHTERS, min_size=1, max_size=2)


@settings(QUICK, max_examples=20)
@given(first=SIDES, second=SIDES, item=st.sampled_from(ITEMS))
def test_one_more_move_never_costs_its_side_over_five_points(first, second, item):
    def side(letter, drawn):
        return [fighter(f"{letter}{n}", hp, items) for n, (hp, items) in enumerate(drawn)]

    (hp, items), *others = first
    more = [(hp, sorted({*items, item})), *others]
    assert (
        chance(side("A", more), side("B", second))
        > chance(side("A", first), side("B", second)) - 0.05
    )


def test_the_plan_says_what_they_did_and_what_they_passed_over():
    lineup = lineup_of([fighter("Hero", 14, ["Buff", "Potion", "Snack"])], [fighter("Foe", 30)])
    simulator, tactics, [tally] = forecast(lineup, USUAL)
    plan = simulator.plan(tactics, lineup.fighters[0])
    habits = {each.label: each.conditions for each in plan.habits}
    assert habits.keys() == {"Buff", "Potion", "Attack"} and plan.passed_over == ["Snack"]
    assert habits["Potion"][0].startswith("when down to") and not habits["Attack"]
    assert (
        0 < tally.fighters[0].used_up["Potion"] == tally.fighters[0].uses["Potion"] <= tally.fights
    )
