"""Any dice of any action can be typed as they were rolled at the table."""

from fractions import Fraction

import pytest

import statwright as sw
from statwright import dice
from statwright.dice.simplify import simplify_roll
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show

RULES = """
format = 2
inputs.score = 0

[checks.dare]
rolls.hand = "3d6"
dice = "best(hand)"
target = 5
follow_ups.push.bonus = 4

[actions]
plain.set.score = "2d6 + 1"
nested.steps.inner.do = "plain"
halved.set.score = "(1d4)d6 // 2"
forked.set.score = "if 1d6 > 3 then 1d4 else 1d20"
counted.set.score = "count(3d6, this >= 5)"
still.set.score = 1
own = { params.rolled = 0, set.score = "rolled + 1d1" }
dared = { let.try = "check(dare)", set.score = "if try.success then 1d100 else 0" }

[actions.challenge]
params.foes = { type = "character", several = true }
steps.each = { each = "foes", when = "passes(dare, by=it)", set.score = 1 }
"""


@pytest.fixture
def table(campaign, tmp_path):
    (tmp_path / "typed.toml").write_text(RULES, "utf-8")
    game = sw.ruleset(tmp_path / "typed.toml")
    campaign.keep(*map(game.new, ["Ada", "Bo", "Cy"]))
    return campaign


def score_odds(table, action, rolled, on=None):
    found = table.action_odds("Ada", action, {"rolled": rolled}, on=on)
    return [each.values["Score"] for each in found]


@pytest.mark.parametrize(
    ("action", "rolled", "score"),
    [
        ("plain", 9, 10),
        ("plain", "6 + 5", 12),
        ("nested", "2", 3),
        ("halved", "3,17", 8),
        ("forked", "2,19", 19),
        ("forked", "4 3", 3),
        ("counted", "6+2+5", 2),
        ("dared", "1+2+6,77", 77),
        ("own", 40, 41),
    ],
)
def test_typed_dice_stand_in_order(table, action, rolled, score):
    assert score_odds(table, action, rolled) == [{score: 1}]
    table.do("Ada", action, {"rolled": rolled})
    assert table["Ada"]["score"] == score


@pytest.mark.parametrize(
    ("action", "rolled", "reason"),
    [
        ("plain", "13", "2d6 cannot roll 13"),
        ("plain", "7+1", "cannot show 7"),
        ("plain", "nine", "'nine' is not a roll"),
        ("counted", "12", "Join faces with"),
        ("still", "1", "takes nothing"),
    ],
)
def test_what_the_dice_cannot_show_is_refused(table, action, rolled, reason):
    with pytest.raises(sw.StatwrightError, match=reason):
        table.do("Ada", action, {"rolled": rolled})
    assert table["Ada"]["score"] == 0


def test_the_checks_of_others_can_be_typed(table):
    table.do("Ada", "challenge", {"rolled": "1+1+4, 1+1+5"}, on=["Bo", "Cy"])
    assert (table["Bo"]["score"], table["Cy"]["score"]) == (0, 1)


def test_the_report_shows_what_was_used_and_what_was_not(table):
    lines = table.do("Ada", "plain", {"rolled": "9,4"}).reports[0].lines()
    assert lines[:2] == ["9 [2d6] + 1 = 10", "Typed, but not needed: 4."]


def test_a_question_mark_is_rolled(table):
    table.do("Ada", "forked", {"rolled": "?,4"}, seed=1)
    assert table["Ada"]["score"] == 4


def test_typed_dice_stand_when_the_check_is_followed_up(table):
    table.do("Ada", "dared", {"rolled": "1+2+3,77"})
    table.follow("Ada", "push")
    assert table["Ada"]["score"] == 77


def test_odds_are_of_the_dice_that_were_not_typed(table):
    assert score_odds(table, "forked", "?,4") == [{4: 1}]
    assert score_odds(table, "forked", "5") == [dict.fromkeys(range(1, 5), Fraction(1, 4))]
    assert score_odds(table, "challenge", "1+1+5", on=["Bo", "Cy"]) == [
        {1: 1},
        {0: Fraction(8, 27), 1: Fraction(19, 27)},
    ]
    with pytest.raises(sw.StatwrightError, match="2d6 cannot roll 13"):
        score_odds(table, "plain", "13")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("max(0, 2d6 + 0)", "2d6"),
        ("max(0, 1d4 - 2 + 0)", "max(0, 1d4 - 2)"),
        ("2d10 // 1", "2d10"),
        ("1d6 / 2 // 1", "1d6 / 2 // 1"),
        ("2d6 * 0 + 1", "2d6 * 0 + 1"),
    ],
)
def test_idle_arithmetic_is_left_out_of_a_roll(written, shown):
    assert show(simplify_roll(parse(written))) == show(parse(shown))
    assert dice.odds(written).weights == dice.odds(shown).weights
