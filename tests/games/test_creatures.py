"""The fifth edition's creatures: the bundled bestiary, and how their entries are played."""

import pytest

import statwright as sw
from statwright.play.uses import parts_left
from statwright.service.roster.bundled import FILE

# One who fails every save, and whom every attack but a 1 hits.
FRAIL = {"hp.max": 200, "ac": 1} | {
    f"{ability}.save": -30 for ability in ("str", "dex", "con", "int", "wis", "cha")
}


@pytest.fixture
def campaign(tmp_path):
    with sw.Campaign(tmp_path / "creatures.campaign") as opened:
        opened.keep(sw.ruleset("dnd-5e").new("Ada", FRAIL, method="entered"))
        yield opened


@pytest.fixture
def against(campaign):
    def start(creature):
        campaign.spawn(creature, name="Foe")
        campaign.start_fight([("Foe", 20)], against=[("Ada", 1)])
        return campaign

    return start


def conditions(table, name="Ada"):
    character = table[name]
    return {key for key in character.state.rules.conditions if character[key]}


def test_all_of_them_open_and_none_is_the_campaigns_own(campaign):
    found = campaign.bestiary("", None, bundled=True)
    assert found.total == 330
    assert [row.name for row in found.rows if not row.pools] == []
    assert campaign.bestiary().total == 0
    with pytest.raises(sw.RefusedError, match="comes with its game"):
        campaign.remove_creatures("Wolf")


def test_ones_own_creature_and_numbered_copies_come_first(campaign):
    campaign.spawn("Wolf", 2)
    campaign.edit("Wolf 1", {"hp.max": 99})
    assert campaign.forecast("Ada", "Wolf*2", fights=1).fighters[1].points == 99
    campaign.keep_creature("Ada", "Ogre")
    assert campaign.creature("ogre").character["hp"] == 200
    assert [row.name for row in campaign.bestiary("ogre", bundled=True).rows] == [
        "Ogre",
        "Ogre Zombie",
    ]


def test_a_forecast_of_another_game_does_not_find_them(tmp_path):
    with sw.Campaign(tmp_path / "other.campaign") as campaign:
        campaign.keep(sw.ruleset("bonus-stats").new("Bo", method="entered"))
        with pytest.raises(sw.UnknownNameError):
            campaign.forecast("Bo", "Wolf")


def test_a_ruleset_of_ones_own_ships_an_export(campaign, tmp_path):
    export = campaign.export_bytes("json", "Ada").data.decode().replace("Ada", "Bogle")
    file = tmp_path / "fens.toml"
    file.write_text(f"format = 3\nextends = 'dnd-5e'\n[included.'{FILE}']\ntext = '''{export}'''\n")
    campaign.keep(sw.ruleset(file).new("Bo", method="entered"))
    campaign.spawn("Bogle")
    assert (campaign["Bogle"].game.id, campaign["Bogle"]["hp"]) == ("fens", 200)


def test_a_breath_is_spent_and_a_legendary_attack_takes_its_own_part(against):
    table = against("Adult Red Dragon")
    table.do("Foe", "Fire Breath", {"damage": 41}, on="Ada")
    assert table["Ada"]["hp"] == 159
    with pytest.raises(sw.RefusedError, match="no uses left"):
        table.do("Foe", "Fire Breath", on="Ada")
    table.attack("Foe", "Ada", "Pounce", params={"roll": 1})
    left = parts_left(table["Foe"].state)
    assert (left["action"], left["legendary"]) == (0, 2)
    sheet = table["Foe"].sheet()
    assert [each.label for each in sheet.reactions] == ["Legendary Resistance"]


def test_a_grapple_restrains_until_it_is_escaped_or_its_holder_dies(against):
    table = against("Crocodile")
    table.attack("Foe", "Ada", "Bite", params={"roll": 10})
    assert conditions(table) == {"grappled", "restrained"}
    table.do("Ada", "escape", {"roll": 11})
    assert conditions(table) == {"grappled", "restrained"}
    table.do("Ada", "escape", {"roll": 12})
    assert conditions(table) == set()
    table.attack("Foe", "Ada", "Bite", params={"roll": 10})
    table.do("Foe", "damage", {"amount": 50})
    assert conditions(table) == set()


def test_only_one_who_is_grappled_is_swallowed_and_takes_acid_each_turn(against):
    table = against("Behir")
    with pytest.raises(sw.RefusedError, match="only on one who is grappled"):
        table.do("Foe", "Swallow", on="Ada")
    table.do("Foe", "Constrict", {"damage": 0}, on="Ada")
    table.do("Foe", "Swallow", on="Ada")
    assert conditions(table) == {"blinded", "restrained"}
    table.next_turn()
    assert table["Ada"]["hp"] == 200 - 21


def test_a_second_failure_petrifies(against):
    table = against("Basilisk")
    table.do("Foe", "Petrifying Gaze", on="Ada")
    assert conditions(table) == {"restrained"}
    table.next_turn()
    table.next_turn()
    assert conditions(table) == {"petrified"}


def test_what_a_save_ends_goes_with_the_save(against):
    table = against("Vrock")
    table.do("Foe", "Spores", on="Ada")
    table.next_turn()
    assert (conditions(table), table["Ada"]["hp"]) == ({"poisoned"}, 195)
    table.edit("Ada", {"con.save": 30})
    table.next_turn()
    assert table["Ada"].effects == []


def test_drains_add_up_until_a_long_rest(against):
    table = against("Specter")
    for _ in range(2):
        table.attack("Foe", "Ada", "Life Drain", params={"roll": 10, "damage": 7})
    assert (table["Ada"]["hp"], table["Ada"]["hp.max"]) == (186, 186)
    table.do("Ada", "long_rest")
    assert table["Ada"]["hp"] == 200


def test_a_charge_is_in_the_first_round_unless_the_table_says(against):
    table = against("Boar")
    table.attack("Foe", "Ada", "Gore", params={"roll": 10, "charge": False})
    assert conditions(table) == set()
    table.attack("Foe", "Ada", "Gore", params={"roll": 10})
    assert conditions(table) == {"prone"}


def test_fire_stops_a_troll_regenerating_for_one_turn(against):
    table = against("Troll")
    table.next_turn()
    table.do("Foe", "damage", {"amount": 40, "type": "fire"})
    hurt = table["Foe"]["hp"]
    table.next_turn()
    assert table["Foe"]["hp"] == hurt
    table.next_turn()
    table.next_turn()
    assert table["Foe"]["hp"] == hurt + 15


def test_undead_fortitude_has_the_odds_of_its_save(campaign):
    zombie = campaign.creature("Zombie").character.do("damage", amount=10)
    # Con +3 against a DC of 5 + 9.
    assert zombie.prospects("damage", amount=9)[0].down == pytest.approx(0.5)
    assert zombie.prospects("damage", amount=9, type="radiant")[0].down == 1


def test_a_side_has_its_xp_and_the_party_its_budget(against):
    assert [each.text for each in against("Wolf").table_values()] == [
        "50, a low difficulty",
        "budget 50 low, 75 moderate, 100 high",
    ]


def test_an_area_takes_its_part_of_the_turn_once_however_many_it_catches(against):
    table = against("Adult Green Dragon")
    table.spawn("Wolf", join=True, side=2)
    table.do("Foe", "Noxious Miasma", on=["Ada", "Wolf"])
    assert parts_left(table["Foe"].state)["legendary"] == 2
