"""Characters that 0.2.0 saved, in games that have since gained names, prices and formulas."""

import json
import shutil
from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.load import from_text
from statwright.character.record import Record, Tracker

VERSION_2 = Path(__file__).parent / "2"
VALUES = json.loads((VERSION_2 / "grown.values.json").read_text("utf-8"))


def numbers(campaign):
    return {name: {key: campaign[name][key] for key in keys} for name, keys in VALUES.items()}


@pytest.fixture
def saved(tmp_path):
    with sw.Campaign(shutil.copy(VERSION_2 / "grown.campaign", tmp_path)) as opened:
        opened.restore("Vesna")
        yield opened


def test_a_campaign_keeps_its_numbers_when_it_is_saved_again_and_undone(saved):
    assert numbers(saved) == VALUES
    for name in VALUES:
        saved.edit(name, {"notes": "Seen."})
    assert numbers(saved) == VALUES
    for _ in VALUES:
        saved.undo()
    assert numbers(saved) == VALUES


def test_an_export_keeps_its_numbers_and_can_be_exported_again(campaign, tmp_path):
    campaign.import_file(VERSION_2 / "grown.json")
    campaign.export(tmp_path / "again.json")
    with sw.Campaign(tmp_path / "other.campaign") as other:
        other.import_file(tmp_path / "again.json")
        assert numbers(campaign) == numbers(other) == VALUES


def test_a_creature_keeps_its_printed_numbers(saved):
    saved.spawn("Dragon", name="Smoke")
    assert [saved["Smoke"][key] for key in ("proficiency", "stealth", "ac")] == [6, 6, 19]


def test_only_what_is_bought_now_has_a_price(saved):
    saved.add("Ace", "powers", "Armor", {"rank": 2})
    assert saved["Ace"]["spent"] == VALUES["Ace"]["spent"] + 2


def test_an_entry_that_undo_brings_back_keeps_what_it_cost(saved):
    dropped = next(each.step for each in saved.history("Ace") if each.kind == "drop")
    saved.edit("Ace", {"notes": "Seen."})
    saved.undo(step=dropped)
    assert [each.name for each in saved["Ace"].record.entries] == ["Blast", "Flight"]
    assert saved["Ace"]["spent"] == VALUES["Ace"]["spent"]


def test_a_tracker_keeps_its_name_beside_the_games(saved):
    saved.track(sw.ALL, "XP", {"gain": 1})
    saved.do("Ace", "award", {"amount": 4})
    saved.effect("Ace", "Drained", {"xp": -2})
    ace = saved["Ace"]
    assert (ace["xp"], ace.explain("XP").key, ace.values["xp"]) == (14, "own_xp", 4)


def test_an_overlay_keeps_its_names_beside_the_games(saved):
    housed = saved["Housed"].do("award").do("standard_award", amount=4)
    assert (housed["xp"], housed["standard_xp"], housed["standard_jump"]) == (27, 4, 6)


def test_a_power_above_the_later_highest_rank_is_imported_and_stays_in_a_catalogue(
    campaign, tmp_path
):
    power = {"list": "powers", "name": "Flight", "fields": {"rank": 16}}
    ace = {"name": "Ace", "ruleset": "bulletproof-blues", "method": "entered", "entries": [power]}
    (path := tmp_path / "ace.json").write_text(json.dumps({"format": 2, "characters": [ace]}))
    campaign.import_file(path)
    assert campaign["Ace"].evaluate("max(powers.rank)") == 16
    text = 'format = 2\nextends = "bulletproof-blues"\nlists.powers.catalogue.nova.rank = 16'
    (path := tmp_path / "cosmic.toml").write_text(text)
    assert sw.ruleset(path).ruleset.base.lists["powers"].catalogue["nova"].fields == {"rank": 16}


def test_what_format_2_stored_under_its_own_prefix_is_kept():
    house = from_text('format = 1\nextends = "dnd-5e"\ninputs.saves_made = 9', "house.toml")
    inputs = {"built_in_saves_made": 2}
    ada = house.restore(Record("Ada", "house", "entered", inputs=inputs))
    assert (ada["saves_made"], ada["standard_saves_made"]) == (9, 2)
    trackers = {"saves_made": Tracker("Saves made", 9)}
    record = Record("Bo", "dnd-5e", "entered", inputs=inputs, trackers=trackers)
    bo = sw.ruleset("dnd-5e").restore(record)
    assert (bo["saves_made"], bo.values["saves_made"]) == (9, 2)
