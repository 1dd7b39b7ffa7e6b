"""Files as 0.1.0 wrote them. They are never edited: a later version must migrate them."""

import json
import shutil
from pathlib import Path

import pytest

import statwright as sw

VERSION_1 = Path(__file__).parent / "1"
VALUES = json.loads((VERSION_1 / "values.json").read_text("utf-8"))
ZOE = "Zoë Łukasz 龍"
# Results that a correction to the game has moved: the unconscious go nowhere.
STILL = {"run": 0, "swim": 0}


def assert_everyone_is_whole(campaign):
    assert campaign.roster().total == len(VALUES)
    for name, expected in VALUES.items():
        values = sw.plain(campaign[name].values)
        corrected = expected | (STILL if expected.get("unconscious") and "run" in expected else {})
        assert {key: values.get(key) for key in expected} == corrected
    zoe = campaign[ZOE]
    assert [(effect.name, effect.rounds) for effect in zoe.effects] == [("Blessed", 2)]
    assert (zoe.without_entry("Riddles")["renown"], zoe.typed(play=False)["luck"]) == (5, 2)


@pytest.fixture
def old_campaign(tmp_path):
    with sw.Campaign(shutil.copy(VERSION_1 / "table.campaign", tmp_path)) as opened:
        yield opened


def test_a_campaign_opens_with_everything_in_it(old_campaign):
    assert_everyone_is_whole(old_campaign)
    assert old_campaign.group("wardens").members == ["Ada", "Grom"]
    assert old_campaign.fight().turn == "Mook 2"
    assert old_campaign.settings("vers").values == {"budget": 6}
    assert old_campaign.log(ZOE)[0].text.startswith("Riddles")


def test_its_history_can_be_redone_and_undone_to_the_start(old_campaign):
    assert old_campaign.redo().reports[0].lines() == ["HP 25 → 27"]
    for _ in old_campaign.history():
        old_campaign.undo()
    assert old_campaign.roster().total == 0


def test_exported_characters_import(campaign):
    campaign.import_file(VERSION_1 / "characters.json")
    assert_everyone_is_whole(campaign)


def test_a_ruleset_loads():
    hero = sw.ruleset(VERSION_1 / "heirloom.toml").new("Hero", {"might": 4, "GRC": 3})
    assert (hero["vigor"], hero["guard"], hero.chance("test") * 36) == (21, 11, 21)
