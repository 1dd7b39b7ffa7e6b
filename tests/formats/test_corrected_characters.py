"""Characters saved by 0.1.0 under rules that have since been corrected or added to."""

from pathlib import Path

import pytest

SAVED = Path(__file__).parent / "1" / "corrected.json"


@pytest.fixture
def table(campaign):
    campaign.import_file(SAVED)
    return campaign


def test_one_that_is_now_illegal_plays_on_with_a_notice(table):
    runt = table["Runt"]
    assert (runt["str"], runt["str.dice"]) == (2, "+1d6")
    assert runt.sheet().notices == ["Strength must be from 4 to 24, not 2."]
    assert runt.do("damage", amount=3).edit({"race": "Imp"})["hp"] == 7
    assert runt.edit({"str": 4}).sheet().notices == []


def test_a_saved_decrease_comes_off_the_bracketed_number(table):
    hound = table["Hound"]
    assert (hound["int"], hound["int.learn"]) == (3, 7)
    better = hound.do("improve", attribute="int")
    assert (better["int"], better["int.learn"]) == (4, 8)


def test_trackers_keep_the_names_that_the_game_took_later(table):
    knight = table["Knight"].edit({"race": "Human"})
    assert (knight["cannot_act"], knight["cannot_act.max"]) == (3, 4)
    assert knight.chance("attribute", attribute="str", difficulty=16) == 0.5
    assert knight.do("damage", amount=12).chance("attribute", attribute="str", difficulty=2) == 0


def test_a_tracker_that_the_game_read_as_an_input_becomes_that_input(table):
    knight, hound = table["Knight"].edit({"race": "Human"}), table["Hound"]
    # The tracker's 3, and 1 from an effect on it.
    assert (knight["dr"], hound["dr"]) == (4, 0)
    assert hound.attack(knight, roll=20).target["hp"] == 9
