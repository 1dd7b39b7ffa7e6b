"""Rolls that choose their dice or cost what they need, against brute force."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import factorial, prod
from pathlib import Path

import pytest

import statwright as sw
from statwright.character.dice_source import NoDice
from tests.support import inline_game

PATH = Path(__file__).parents[2] / "examples" / "kinds" / "chosen-dice.toml"


@pytest.fixture(scope="module")
def game():
    return sw.ruleset(PATH)


def falls(*sides):
    return product(*[range(1, each + 1) for each in sides])


def chances(outcomes):
    counts = Counter(outcomes)
    return {each: Fraction(count, counts.total()) for each, count in counts.items()}


def engine(character, check, *parts, **params):
    found = Counter()
    for result, chance in character.attempt(check, params, NoDice()).outcomes({*parts}, None):
        paid = result.cost and result.cost.params.get("amount", True)
        found[(*map(result.part, parts), paid)] += chance
    return found


@pytest.mark.parametrize(("edge", "luck"), [(0, 0), (0, 99), (2, 12), (-2, 30)])
def test_luck_on_a_percentile_roll(game, edge, luck):
    def search(units, *tens):
        rolled = (max if edge < 0 else min)((10 * (t - 1) + units - 1) or 100 for t in tens)
        short = rolled - 50
        pays = 0 < short <= luck and rolled < 100
        return rolled, short <= 0 or pays, short if pays else None

    expected = chances(search(*each) for each in falls(*[10] * (2 + abs(edge))))
    ada = game.new("Ada", {"luck": luck})
    assert engine(ada, "search", "roll", "success", edge=edge, modifier=5, then="luck") == expected


@pytest.mark.parametrize("momentum", [0, 7, 10])
def test_burning_momentum_on_any_weak_result(game, momentum):
    def dare(effort, *risk):
        hits, burnt = (sum(die < total for die in risk) for total in (effort + 2, momentum))
        return (momentum, burnt, True) if burnt > hits else (effort + 2, hits, None)

    expected = chances(dare(*each) for each in falls(6, 10, 10))
    ada = game.new("Ada", {"momentum": momentum})
    assert engine(ada, "dare", "total", "hits", then="burn") == expected


@pytest.mark.parametrize(("crew", "favors"), [(2, 1), (7, 1), (7, 0), (15, 1)])
def test_rerolling_three_failures(game, crew, favors):
    def hands(count):
        """A 2 stands for any of 2 to 6, and a 7 for any success."""
        for hand in combinations_with_replacement((1, 2, 7), count):
            orders = factorial(count) // prod(map(factorial, Counter(hand).values()))
            yield hand, Fraction(orders * 5 ** hand.count(2) * 4 ** hand.count(7), 10**count)

    expected = Counter()
    for hand, chance in hands(crew):
        pays = bool(favors) and hand.count(7) < 5
        again = min(3, crew - hand.count(7)) * pays
        for new, share in hands(again):
            final = hand[again:] + new
            expected[final.count(7), final.count(1), pays or None] += chance * share
    ada = game.new("Ada", {"crew": crew, "favors": favors})
    assert engine(ada, "teamwork", "total", "slips", difficulty=5, then="favor") == expected


@pytest.mark.parametrize("sides", [(8, 6, 10), (6, 12, 6)])
def test_the_best_two_and_the_largest_left(game, sides):
    def crack(faces):
        usable = [die for die in zip(faces, sides, strict=True) if die[0] > 1]
        usable.sort(key=lambda die: (-die[0], die[1]))
        return sum(face for face, _ in usable[:2]), max([4, *(s for _, s in usable[2:])]), None

    ada = game.new("Ada", dict(zip(("brains", "hands", "kit"), sides, strict=True)))
    assert engine(ada, "crack", "total", "haul") == chances(map(crack, falls(*sides)))
    for faces in list(falls(*sides))[::7]:
        rolled = ada.check("crack", pool=",".join(map(str, faces)))
        assert (rolled.total, rolled.parts["haul"], None) == crack(faces)


def test_luck_is_offered_only_to_one_who_has_enough_and_is_spent_in_one_step(game, tmp_path):
    with sw.Campaign(tmp_path / "c") as table:
        table.keep(game.new("Ada"))

        def offers(tens, units):
            done = table.check("Ada", "search", {"tens": tens, "units": units})
            return list(done[0].follow_ups)

        assert [offers("40", "5"), offers("60", "6"), offers("60", "5")] == [[], [], ["luck"]]
        assert table.follow("Ada", "luck").reports[0].checks[0].success
        assert table["Ada"]["luck"] == 0
        table.undo()
        assert table["Ada"]["luck"] == 20


def test_a_percentile_roll_shows_only_the_faces_that_came_up(game):
    rolled = game.new("Ada").check("search", edge=1, tens="60,70", units="3")
    assert str(rolled).startswith("Search: tens (60, 70), units (3); total 63 against 45 or less")


DUEL = """
inputs.luck = { default = 2, min = 0 }
actions.pay = { params.amount.min = 0, set.luck = "luck - amount" }
actions.gamble.set.luck = "max(0, luck - 1d4)"
actions.ask.require.odds = { that = "chance(duel, then='vain') > 0", message = "Hopeless." }
[checks.duel]
params.difficulty = 4
dice = "d4"
target = "difficulty"
follow_ups.luck = { bonus = "-margin", do = "pay", with.amount = "bonus" }
follow_ups.nudge = { bonus = 1, repeats = true, do = "pay", with.amount = 2 }
follow_ups.surge = { bonus = "d4", do = "pay", with.amount = "bonus" }
follow_ups.wager = { bonus = 1, do = "gamble" }
follow_ups.vain = { bonus = 1, do = "ask" }
"""


def test_luck_makes_up_a_margin_against_an_opponent():
    ada, bo = map(inline_game(DUEL).new, ("Ada", "Bo"))
    wins = chances(theirs - own <= 2 for own, theirs in falls(4, 4))[True]
    assert ada.chance("duel", against=bo, then="luck") == wins


def test_a_roll_stands_if_new_dice_cost_more_than_they_have():
    ada = inline_game(DUEL).new("Ada")
    wins = chances(own == 4 or (more <= 2 and own + more >= 4) for own, more in falls(4, 4))[True]
    assert ada.chance("duel", then="surge") == wins
    rolls = [ada.check("duel", roll=1, then="surge", seed=seed) for seed in range(20)]
    assert {(each.total, bool(each.cost)) for each in rolls} == {(1, False), (2, True), (3, True)}


@pytest.mark.parametrize("follow_up", ["wager", "vain"])
def test_a_cost_can_roll_or_ask_for_its_own_check(follow_up):
    assert inline_game(DUEL).new("Ada").chance("duel", then=follow_up) == Fraction(1, 2)


def test_what_was_just_paid_counts_against_the_next_offer():
    ada = inline_game(DUEL).new("Ada")
    assert "nudge" in ada.check("duel", roll=1).follow_ups
    assert "nudge" not in ada.check("duel", roll=1, then="nudge").follow_ups


def test_a_let_can_name_the_dice_that_are_under_the_total():
    check = """
        rolls = { own = "1d4", risk = "3d4" }
        dice = "own"
        let.low = "only(risk, this < total)"
        parts.top = "best(low) + count(risk, this + own > total + 3)"
    """
    tops = (
        (max([0, *(die for die in risk if die < own)]) + risk.count(4), None)
        for own, *risk in falls(4, 4, 4, 4)
    )
    assert engine(inline_game(f"[checks.c]{check}").new("Ada"), "c", "top") == chances(tops)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('follow_ups.f = { bonus = "-margin", do = "pay", with.n = "-margin" }', "write 'bonus'"),
        ('follow_ups.f.bonus = "1d6 - margin"', "Dice cannot be rolled here"),
        ('parts.size = "die_size(only(p, this < total))"', "cannot depend on the roll's result"),
        ('parts.half = "best(each(p, this / 2))"', "whole number"),
        ('let.q = "pool(p, q)"\ndice = "best(q)"', "1 mistake:\n.*'q' cannot be read here"),
        (
            "".join(f'let.p{"p" * n}p = "pool(p{"p" * n}, p{"p" * n})"\n' for n in range(40)),
            "too large",
        ),
    ],
)
def test_mistakes(line, cause):
    with pytest.raises(sw.StatwrightError, match=cause):
        inline_game(f'actions.pay.params.n = 0\n[checks.c]\nrolls.p = "2d6"\ntarget = 7\n{line}')
