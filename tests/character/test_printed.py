"""Derived numbers that are given as a stat block prints them."""

import pytest

import statwright as sw
from statwright.service.sharing.player_moves import Player
from tests.support import GAMES, inline_game

OGRE = {"hp": 50, "hp.max": 59, "ac": 11, "con": 16, "dex": 8}


@pytest.fixture
def ogre():
    return sw.ruleset("dnd-5e").new("Ogre", OGRE, "entered")


def test_the_gap_is_kept_and_later_changes_still_move_the_number(ogre):
    assert [ogre[key] for key in OGRE] == list(OGRE.values())
    assert ogre.record.printed == {"ac": 2, "hp.max": 48}
    assert ogre.with_effect("Shield", {"ac": 5})["ac"] == 16
    assert ogre.edit({"dex": 14})["ac"] == 14


def test_each_is_measured_after_those_that_it_reads():
    values = {"passive_perception": 23, "perception": 13, "wis.mod": 2, "proficiency": 6}
    dragon = sw.ruleset("dnd-5e").new("Dragon", values | {"perception.training": "yes"}, "entered")
    assert {key: dragon[key] for key in values} == values
    assert dragon.record.printed == {
        "passive_perception": 0,
        "perception": 5,
        "proficiency": 4,
        "wis.mod": 2,
    }
    assert dragon.game.new("Dragon", dragon.typed(), "entered").values == dragon.values


def test_an_edit_takes_in_gear_but_no_effect_and_can_clear_it(ogre):
    armed = ogre.with_entry("gear", "Buckler", {"effect.ac": 2}).with_effect("Cover", {"ac": 5})
    assert armed.edit({"ac": 15}).without_effect("Cover")["ac"] == 15
    assert ogre.edit({"ac": ""}).record.printed == {"hp.max": 48}
    assert ogre.edit({"ac": 9}).record.printed == {"ac": 0, "hp.max": 48}
    assert ogre.edit({"ac": None})["ac"] == 9


def test_a_wound_is_not_baked_in():
    game = inline_game(
        '[inputs]\nharm = { default = 0, temporary = true }\n[values]\nspeed = "10 - harm"'
    )
    hurt = game.new("Ada", {"harm": 3, "speed": 8}, "entered")
    assert hurt["speed"] == 8
    assert hurt.edit({"speed": 20}).edit({"harm": 0})["speed"] == 20


def test_a_gap_may_be_a_fraction(campaign):
    game = inline_game('[inputs]\nlegs = 2\n[values]\npace = "legs / 3"')
    campaign.keep(game.new("Ada", {"pace": 1}, "entered"))
    campaign.import_bytes(campaign.export_bytes("csv").data, "a.csv", existing="rename")
    assert campaign["Ada 2"].edit({"legs": 5})["pace"] == 2
    assert "1/3" in str(campaign["Ada 2"].explain("pace"))


@pytest.mark.parametrize("game_id", GAMES)
def test_any_game_takes_them(game_id):
    game = sw.ruleset(game_id)
    plain = game.new("Ada", method="entered")
    derived = {
        key: value + 1
        for key, value in plain.values.items()
        if (each := plain.state.rules.definitions[key]).adds_effects
        and not (each.input or each.adjusts or each.typed or each.notations)
        and not each.present
    }
    made = game.new("Ada", derived, "entered")
    assert derived
    assert {key: made[key] for key in derived} == derived


@pytest.mark.parametrize(
    ("values", "method", "said"),
    [
        ({"ac": 11}, "points", "To give it as printed, set 'method' to entered"),
        ({"ac": "high"}, "entered", "must be a whole number"),
        ({"bloodied": 1}, "entered", "is not typed"),
        ({"printed.level": 3}, "entered", "by its own name"),
        ({"printed.str": 31}, "entered", "the nearest that the rules allow is 30"),
    ],
)
def test_refusals(values, method, said):
    with pytest.raises(sw.BuildError, match=said):
        sw.ruleset("dnd-5e").new("Ada", values, method)


def test_a_gap_follows_a_renamed_key():
    old = inline_game('[values]\npace = "10"').new("Ada", {"pace": 12}, "entered")
    game = inline_game('renamed.pace = "speed"\n[values]\nspeed = "11"')
    assert game.restore(old.record)["speed"] == 13


@pytest.mark.parametrize("values", [{"ac": 30}, {"printed.stealth": 9}, {"hp.max": ""}])
def test_only_the_gm_prints(campaign, values):
    campaign.new("dnd-5e", "Ogre", OGRE, "entered")
    with pytest.raises(sw.RefusedError, match="Only the GM"):
        Player(campaign, campaign.lookup("Ogre").id).edit(values, None)
