"""Files as 0.2.0 wrote them. They are never edited: a later version must migrate them."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import statwright as sw

VERSION_2 = Path(__file__).parent / "2"
VALUES = json.loads((VERSION_2 / "values.json").read_text("utf-8"))
ZOE = "Zoë Łukasz 龍"


def assert_everyone_is_whole(campaign):
    assert campaign.roster().total == len(VALUES)
    for name, expected in VALUES.items():
        values = sw.plain(campaign[name].values)
        assert {key: values.get(key) for key in expected} == expected
    effects = {name: [each.name for each in campaign[name].effects] for name in VALUES}
    assert (effects["Crow 1"], effects["Crow 2"]) == (["Daunted"], ["Burning"])
    # The sickle is granted by Zoë's trade, and the crow's guard is as printed.
    (odds,) = campaign[ZOE].prospects("attack", campaign["Crow 2"], tool="Sickle")
    assert (odds.hit, odds.mean) == (Fraction(7, 27), Fraction(7, 27) * Fraction(5, 2))


@pytest.fixture
def saved(tmp_path):
    with sw.Campaign(shutil.copy(VERSION_2 / "table.campaign", tmp_path)) as opened:
        yield opened


def test_a_campaign_opens_with_everything_in_it(saved):
    assert_everyone_is_whole(saved)
    fight = saved.fight()
    assert [(each.name, each.side, each.hidden) for each in fight.members][1:] == [
        ("Pell", 1, False),
        ("Crow 1", 2, False),
        ("Crow 2", 2, False),
        ("Ogre", 2, True),
    ]
    saved.restore("Gone")
    saved.spawn("Crow")
    assert (saved["Gone"].game.id, saved["Crow"]["guard"]) == ("vers", 2)


def test_its_fight_goes_on(saved):
    assert (saved.fight().turn, len(saved["Pell"].effects)) == ("Pell", 1)
    saved.next_turn()
    saved.next_turn()
    assert (len(saved["Pell"].effects), saved["Crow 2"]["grit"]) == (0, 7)


def test_its_history_can_be_redone_and_undone_to_the_start(saved):
    assert saved.redo().reports[0].lines() == ["Grit 8 → 6"]
    for _ in saved.history():
        saved.undo()
    assert saved.roster().total == saved.bestiary().total == 0


def test_exported_characters_import(campaign):
    campaign.import_file(VERSION_2 / "characters.json")
    assert_everyone_is_whole(campaign)


def test_a_ruleset_loads():
    hero = sw.ruleset(VERSION_2 / "keepsake.toml").new("Hero")
    assert (hero.chance("dare"), hero.chance("divine")) == (Fraction(5, 9), Fraction(4, 9))
