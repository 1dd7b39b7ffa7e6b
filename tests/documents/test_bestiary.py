"""Creatures apart from the roster, and unhurt copies."""

import pytest

import statwright as sw

ROSTER = b"name,ac,hp\nHobgoblin,18,11\nGoblin Boss,17,21\nGoblin,15,7\nOld Goblin,9,3\nRat,10,1\n"


@pytest.fixture
def stocked(campaign):
    campaign.import_bytes(ROSTER, "m.csv", ruleset="dnd-5e", bestiary=True)
    return campaign


def names(found):
    return [row.name for row in found.rows]


def test_creatures_stay_off_the_roster_until_they_are_spawned(stocked):
    assert stocked.select(sw.ALL) == []
    stocked.spawn("goblin", 2, "raid")
    for _ in range(2):
        stocked.spawn("Rat")
    assert names(stocked.roster()) == ["Goblin 1", "Goblin 2", "Rat", "Rat 1"]
    assert stocked.group("raid").members == ["Goblin 1", "Goblin 2"]
    assert [stocked["Goblin 2"][key] for key in ("hp", "hp.max", "ac")] == [7, 7, 15]


def test_the_closest_name_comes_first(stocked):
    assert names(stocked.bestiary("GOBLIN")) == ["Goblin", "Goblin Boss", "Old Goblin", "Hobgoblin"]
    assert names(stocked.bestiary("boss gob")) == ["Goblin Boss"]
    page = stocked.bestiary(limit=1, offset=1)
    assert (names(page), page.total) == (["Goblin Boss"], 5)


def test_removing_leaves_the_copies_and_can_be_undone(stocked):
    stocked.spawn("Old Goblin")
    stocked.remove_creatures(["Old Goblin", "old goblin"])
    assert names(stocked.roster()) == ["Old Goblin"]
    with pytest.raises(sw.UnknownNameError, match="no creature in the bestiary called 'Old Gob"):
        stocked.spawn("Old Goblin")
    stocked.undo()
    assert stocked.creature("Old Goblin").character == stocked["Old Goblin"]


def test_a_characters_id_is_no_creature(stocked):
    [report] = stocked.spawn("Rat").reports
    with pytest.raises(sw.UnknownNameError):
        stocked.remove_creatures(report.id)


def test_copies_are_unhurt_unless_asked(stocked):
    stocked.spawn("Goblin", name="Snik")
    stocked.track("Snik", "Arrows", {"max": 9, "lose": 2})
    stocked.effect("Snik", "Cowed", {"ac": -1})
    stocked.do("Snik", "damage", {"amount": 99})
    assert stocked.copy("Snik", "Twin").reports[0].notices == ["Unhurt, unlike Snik."]
    stocked.copy("Snik", "Corpse", wounded=True)
    stocked.keep_creature("Snik")
    assert stocked.history(limit=1)[0].sentence == "Snik was kept in the bestiary"
    keys = ("hp", "dead", "arrows", "ac")
    assert [stocked["Twin"][key] for key in keys] == [7, False, 9, 14]
    assert stocked["Corpse"].values == stocked["Snik"].values
    assert [stocked.creature("Snik").character[key] for key in keys] == [7, False, 9, 15]


def test_a_creature_is_replaced_only_when_asked(stocked):
    stocked.spawn("Rat")
    stocked.edit("Rat", {"ac": 12})
    with pytest.raises(sw.ConflictError, match="already has Rat"):
        stocked.keep_creature("Rat")
    with pytest.raises(sw.BadImportError, match="in use"):
        stocked.import_bytes(ROSTER, "m.csv", ruleset="dnd-5e", bestiary=True)
    stocked.keep_creature("Rat", replace=True)
    assert stocked.creature("Rat").character["ac"] == 12


def test_a_bestiary_travels_to_another_campaign(stocked, other):
    other.import_bytes(stocked.export_bytes("json", bestiary=True).data, "b.json", bestiary=True)
    assert other.creature("Goblin").character == stocked.creature("Goblin").character
    assert other.bestiary().total == 5
