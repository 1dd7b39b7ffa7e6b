"""Files as format 3 was first written. They are never edited: a later version must upgrade them."""

import json
import shutil
from pathlib import Path

import statwright as sw

VERSION_3 = Path(__file__).parent / "3"
VALUES = json.loads((VERSION_3 / "values.json").read_text("utf-8"))


def test_exported_characters_import(campaign):
    campaign.import_file(VERSION_3 / "characters.json")
    assert {name: {k: campaign[name][k] for k in keys} for name, keys in VALUES.items()} == VALUES


def test_an_overlay_changes_what_its_game_gained_at_this_format():
    hero = sw.ruleset(VERSION_3 / "veterans.toml").new("Hero", {"brawn": 2})
    assert (hero["jump"], "standard_jump" in hero) == (8, False)


def test_a_campaigns_recorded_steps_are_played_again_with_their_dice(tmp_path):
    with sw.Campaign(shutil.copy(VERSION_3 / "table.campaign", tmp_path)) as saved:
        assert (saved["Ace"]["endurance"], saved.fight().turn) == (0, "Ace")
        saved.undo(step=3)
        notes = {each.step: each.touched[0].note for each in saved.history()}
        assert [notes[step] for step in (5, 7, 8)] == [
            "Endurance 11 → 8",
            "Endurance 8 → 5",
            "Endurance 5 → 7",
        ]
        saved.redo(step=10)
        assert saved["Thug"]["prowess"] == 4
