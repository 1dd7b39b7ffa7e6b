"""What a designer's own game can ask of the engine that no bundled game does."""

from fractions import Fraction

import pytest

import statwright as sw
from statwright.authoring.load import from_text
from statwright.character.dice_source import NoDice
from tests.support import inline_game

MOVES = """
inputs = { cool = { tags = "stat" }, hard = { tags = "stat" }, sharp = { tags = "stat", max = 3 } }
methods.array = { scores = "stat", array = [2, 1, 0] }
options.pilot.one_of = "playbook"
options.witch.one_of = "Playbook"
options.veteran = {}
actions.advance = { params.stat.of = "stat", set.stat = "stat + 1" }

[checks.move]
params.stat.of = "stat"
dice = "2d6"
bonus = "stat"
grades = { strong_hit = "total >= 10", weak_hit = "total >= 7", miss = true }
"""


@pytest.fixture
def mara():
    return inline_game(MOVES).new("Mara", options=["pilot", "veteran"])


def test_advancing_a_plain_score_leaves_the_build_legal_and_survives_an_edit(mara):
    mara = mara.do("advance", stat="sharp").do("advance", stat="sharp")
    assert (mara["sharp"], mara.notices, mara.typed(play=False)["sharp"]) == (2, [], 0)
    swapped = mara.edit({"hard": 0, "sharp": 1})
    assert (swapped["hard"], swapped["sharp"]) == (0, 3)
    with pytest.raises(sw.BuildError, match="Sharp must be at most 3, not 4"):
        mara.edit({"cool": 0, "sharp": 2})


def test_a_check_names_its_grade_and_the_chance_of_each(mara):
    assert str(mara.check("hard", roll=8)) == "Move (Hard): rolled 8, +1 = 9: Weak hit"
    assert mara.attempt("hard", {}, NoDice()).grades() == {
        "Strong hit": Fraction(5, 18),
        "Weak hit": Fraction(4, 9),
        "Miss": Fraction(5, 18),
    }


def test_only_one_option_of_a_set_can_be_taken(mara):
    with pytest.raises(sw.InputError, match="Choose one playbook: pilot or witch"):
        mara.edit(options=["witch", "pilot"])


def test_moving_to_an_overlay_drops_an_option_that_it_removes(mara):
    overlay = 'format = 1\nextends = "test-game"\nremove = "options.pilot"'
    grim = from_text(overlay, "grim.toml", lambda _: mara.game.ruleset.text)
    assert mara.moved_to(grim).record.options == ("veteran",)


def test_comparing_a_pick_with_one_of_its_choices_is_a_mistake():
    with pytest.raises(sw.RulesetError, match=r"stat\.key == 'cool'"):
        inline_game(MOVES + 'fails = "stat == cool"')
