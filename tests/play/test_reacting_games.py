"""The example games that react, against every way that their dice can fall, counted afresh here."""

from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import statwright as sw

KINDS = Path(__file__).parents[2] / "examples" / "kinds"


def spread(outcome, *sides):
    hands = list(product(*(range(1, each + 1) for each in sides)))
    counts = Counter(outcome(*hand) for hand in hands)
    return {value: Fraction(count, len(hands)) for value, count in counts.items()}


def chance(test, *sides):
    return spread(test, *sides).get(True, 0)


def blow(die, first, second, crit_on=20, guard=13):
    """The damage of an attack with Might 3."""
    return first + second if die >= crit_on else first * (die + 3 >= guard)


@pytest.fixture
def fight(tmp_path):
    """A and B against X and Y. Each is given as their traits, or as their values."""
    with sw.Campaign(tmp_path / "kinds.campaign") as table:

        def start(game="reacting-traits", **given):
            rules = sw.ruleset(KINDS / f"{game}.toml")
            for name in "ABXY":
                own = given.get(name, "")
                made = rules.new(name, own if isinstance(own, dict) else {})
                for trait in own.split() if isinstance(own, str) else ():
                    made = made.with_entry("traits", trait.replace("_", " "))
                table.keep(made)
            table.start_fight([("A", 4), ("B", 3)], against=[("X", 2), ("Y", 1)])
            return table

        yield start


def odds(table, who, action, on=None, **params):
    return {each.name: each for each in table.action_odds(who, action, params, on=on)}


def test_an_edge_a_keen_blade_rage_and_extra_dice_in_one_attack(fight):
    table = fight(A="pack_hunter keen sly")
    table.effect("A", "raging")

    def loss(one, other, first, second, extra):
        damage = blow(max(one, other), first, second, crit_on=19)
        return damage and damage + 2 + extra

    assert odds(table, "A", "attack", "X")["X"].loses == spread(loss, 20, 20, 6, 6, 6)


@pytest.mark.parametrize(
    ("reaction", "loss"),
    [
        ("parry", lambda *dice: blow(*dice, guard=16)),
        ("roll_with_it", lambda *dice: blow(*dice) // 2),
    ],
)
def test_a_reaction_that_is_always_taken(fight, reaction, loss):
    table = fight(X=reaction)
    table.always("X", reaction)
    assert odds(table, "A", "attack", "X")["X"].loses == spread(loss, 20, 6, 6)


def test_what_rides_on_a_hit_and_what_answers_it(fight):
    found = odds(fight(A="venomous", X="ember_skin"), "A", "attack", "X")
    assert found["A"].loses == spread(lambda die, burn: burn * (die + 3 >= 13), 20, 4)
    poisoned = chance(lambda die, save: die + 3 >= 13 and save + 3 < 12, 20, 20)
    assert found["X"].gains == {"Poisoned": poisoned}


def test_a_save_with_an_edge_and_a_bonus_after_which_nothing_is_taken(fight):
    table = fight(X="warded evasive", Y="indomitable")
    table.effect("X", "heartened")
    loses = spread(lambda one, other: 0 if max(one, other) + 4 >= 12 else 8, 20, 20)
    assert odds(table, "A", "blast", "X")["X"].loses == loses
    table.always("Y", "indomitable")
    assert odds(table, "A", "blast", "Y")["Y"].loses == {4: 1}


def test_concentration_breaks_and_frees_everyone(fight):
    table = fight(B="iron_blood")
    table.do("X", "hex", on="A,B,Y")

    def breaks(die, first, second, save):
        # Poison takes 2 from the attack.
        return blow(die, first, second, guard=15) > 0 and save + 3 < 10

    found, broken = odds(table, "A", "attack", "X"), chance(breaks, 20, 6, 6, 20)
    assert [found[name].ends["Poisoned"] for name in "AY"] == [broken] * 2
    assert not table["B"]["poisoned"]


def test_staying_up_or_bursting(fight):
    table = fight(X="undying volatile")
    table.do("X", "damage", {"amount": 16})

    def falls(die, first, second, save):
        damage = blow(die, first, second)
        return damage >= 4 and save + 3 < 5 + damage

    found, down = odds(table, "A", "attack", "X"), chance(falls, 20, 6, 6, 20)
    assert (found["X"].down, found["B"].loses) == (down, {0: 1 - down, 3: down})
    assert odds(table, "X", "damage", amount=6)["X"].down == 1 - Fraction(13, 20)


def test_a_breath_comes_back_within_two_turns(fight):
    table = fight(A="fire_breath")
    table.do("A", "Fire breath", on="X")
    said = odds(table, "A", "end_round", rounds=2)["A"].said
    assert said["Fire breath recharges."] == chance(lambda *dice: max(dice) >= 5, 6, 6)


def test_a_miss_draws_fire_while_there_is_a_reaction_left(fight):
    table = fight("turn-parts")
    table.always("X", "Return fire")
    loses = spread(lambda shot, back: 3 * (shot < 4 <= back), 6, 6)
    assert odds(table, "A", "Shoot", "X")["A"].loses == loses
    table.do("A", "Shoot", {"rolled": "1,1"}, on="X")
    assert "A" not in odds(table, "A", "Shoot", "X")


def test_each_ten_of_initiative_is_a_pass(fight):
    table, initiatives = fight("turn-parts"), {"A": 30, "B": 21, "X": 11, "Y": 10}
    table.end_fight()
    view, taken = table.start_fight(list(initiatives.items())), []
    while view.round == 1:
        taken.append(view.turn)
        view = table.next_turn()
    assert taken == [name for tens in (0, 10, 20) for name, n in initiatives.items() if n > tens]


def test_escalation_fear_and_morale_in_one_attack(fight):
    table = fight("sides-and-table", Y={"nerve": 8})
    table.do("X", "damage", {"amount": 3})
    for _ in range(8):
        table.next_turn()
    found = odds(table, "A", "attack", "X")
    assert found["X"].down == chance(lambda die: die + 1 + 2 >= 8, 10)
    assert found["Y"].down == chance(lambda die, a, b: die + 3 >= 8 and a + b > 8, 10, 6, 6)
    assert found["A"].values["Fear"] == spread(lambda die: int(die == 1), 10)


def test_a_side_rolls_initiative_once_and_is_weighed_as_a_whole(fight):
    table = fight("sides-and-table", A={"rank": 2}, X={"rank": 2}, Y={"rank": 3})
    table.end_fight()
    view = table.start_fight("A,B", against="X,Y")
    assert len(view.checks) == len({(each.side, each.initiative) for each in view.members}) == 2
    values = {(each.key, each.side): each.value for each in view.values}
    assert (values["side.budget", 1], values["side.experience", 2]) == (100 + 50, 100 + 225)
    assert (values["side.outmatched", 1], values["side.outmatched", 2]) == (True, False)
