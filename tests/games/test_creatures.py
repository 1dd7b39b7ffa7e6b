"""The fifth edition's creatures: the bundled bestiary, and how their entries are played."""

import pytest

import statwright as sw
from statwright.play.moves import every_move
from statwright.play.uses import parts_left
from statwright.service.play.choices import choices_by_game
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
    assert conditions(table) == {"blinded", "restrained", "swallowed"}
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
    table = against("Wolf")
    assert [(each.text, each.hidden) for each in table.table_values()] == [
        ("50, a low difficulty", True),
        ("budget 50 low, 75 moderate, 100 high", True),
    ]
    assert table["Foe"].sheet().subtitle.startswith("Challenge 1/4 ")


def test_an_area_takes_its_part_of_the_turn_once_however_many_it_catches(against):
    table = against("Adult Green Dragon")
    table.spawn("Wolf", join=True, side=2)
    table.do("Foe", "Noxious Miasma", on=["Ada", "Wolf"])
    assert parts_left(table["Foe"].state)["legendary"] == 2


def hit(table, damage, **more):
    return table.attack("Ada", "Foe", params={"roll": 19, "modifier": 9, "damage": damage, **more})


def end_of_round(table):
    table.next_turn()
    table.next_turn()


@pytest.mark.parametrize(("damage", "is_out"), [(14, False), (15, True)])
def test_enough_damage_from_inside_in_one_turn_gets_one_spat_out(against, damage, is_out):
    table = against("Behir")
    table.edit("Foe", {"con.save": -30})
    table.do("Foe", "Constrict", {"damage": 0}, on="Ada")
    table.do("Foe", "Swallow", on="Ada")
    hit(table, 20)
    table.next_turn()
    hit(table, damage)
    hit(table, damage)
    table.next_turn()
    assert conditions(table) == ({"prone"} if is_out else {"blinded", "restrained", "swallowed"})


def test_a_remorhaz_burns_with_acid_and_with_fire(against):
    table = against("Remorhaz")
    table.edit("Ada", {"resistances": "fire"})
    table.effect("Ada", "grabbed")
    table.do("Foe", "Swallow", on="Ada")
    table.next_turn()
    assert table["Ada"]["hp"] == 200 - 10 - 5


@pytest.mark.parametrize(("kind", "heads", "healed"), [("cold", 6, 20), ("fire", 4, 0)])
def test_a_hydra_grows_two_heads_for_one_unless_it_is_burnt(against, kind, heads, healed):
    table = against("Hydra")
    for _ in range(4):
        table.do("Foe", "damage", {"amount": 13, "type": kind})
    hurt = table["Foe"]["hp"]
    assert table["Foe"]["heads"] == 4
    end_of_round(table)
    hydra = table["Foe"]
    assert (hydra["heads"], hydra["attacks_per_turn"], hydra["hp"]) == (heads, heads, hurt + healed)


@pytest.mark.parametrize(("d20", "expected"), [(8, {"poisoned"}), (7, {"poisoned", "unconscious"})])
def test_a_sting_that_is_failed_by_five_puts_them_to_sleep(against, d20, expected):
    table = against("Pseudodragon")
    table.edit("Ada", {"con.save": 0})
    table.do("Foe", "Sting", {"damage": 3, "rolled": str(d20)}, on="Ada")
    assert conditions(table) == expected
    table.do("Ada", "damage", {"amount": 1})
    assert conditions(table) == {"poisoned"}


def test_a_phase_spider_leaves_its_prey_stable_and_paralyzed(against):
    table = against("Phase Spider")
    table.attack("Foe", "Ada", "Bite", params={"roll": 10, "damage": 200})
    assert conditions(table) == {"unconscious", "stable", "poisoned", "paralyzed"}


@pytest.mark.parametrize(("charge", "lost"), [(False, 1), (True, 1 + 2 + 4)])
def test_a_charge_is_followed_by_a_bite(against, charge, lost):
    table = against("Allosaurus")
    typed = {"roll": 10, "damage": 1, "charge": charge} | ({"rolled": "10+10,2"} if charge else {})
    table.attack("Foe", "Ada", "Claws", params=typed)
    assert table["Ada"]["hp"] == 200 - lost


def test_a_parry_that_makes_a_miss_is_followed_by_a_riposte(against):
    table = against("Pirate Captain")
    table.always("Foe", "Riposte")
    just_hits = table["Foe"]["ac"] - 11
    hit(table, 5, roll=just_hits + 3)
    assert table["Ada"]["hp"] == 200
    table.edit("Foe", {"critical_range": 1})
    hit(table, 5, roll=just_hits)
    assert table["Foe"]["hp.max"] - table["Foe"]["hp"] == 5
    assert table["Ada"]["hp"] < 200


def test_a_marilith_can_parry_once_in_every_turn(against):
    table = against("Marilith")
    table.spawn("Wolf", join=True, side=2)
    table.always("Foe", "Parry")
    table.next_turn()
    for _ in range(2):
        had = table["Foe"]["hp"]
        for _ in range(2):
            hit(table, 5, roll=table["Foe"]["ac"] - 11)
        assert table["Foe"]["hp"] == had - 5
        table.next_turn()


def test_a_war_cry_and_a_deflected_missile(against):
    table = against("Frost Giant")
    table.do("Foe", "War Cry", {"rolled": "9"}, on="Foe")
    assert (table["Foe"]["hp.temp"], [e.name for e in table["Foe"].effects]) == (14, ["Roused"])
    table.spawn("Stone Giant", join=True, side=1)
    table.always("Stone Giant", "Deflect Missile")
    table.add("Ada", "gear", "Shortbow")
    table.attack("Ada", "Stone Giant", "Shortbow", params={"roll": 19, "damage": 7})
    assert table["Stone Giant"]["hp"] == table["Stone Giant"]["hp.max"]
    assert 7 <= 200 - table["Ada"]["hp"] <= 16


def test_a_wisp_shows_itself_to_consume_the_dying(against):
    table = against("Will-o'-Wisp")
    table.do("Foe", "Vanish")
    assert "invisible" in conditions(table, "Foe")
    table.do("Ada", "damage", {"amount": 200})
    table.do("Foe", "Consume Life", on="Ada")
    assert (table["Ada"]["dead"], table["Foe"]["invisible"]) == (True, False)


def test_sleep_spares_elves_and_ends_with_concentration(against):
    table = against("Dust Mephit")
    table.copy("Ada", "Elf")
    table.add("Elf", "species", "Elf")
    table.do("Foe", "Sleep", on=["Ada", "Elf"])
    end_of_round(table)
    assert (table["Ada"]["unconscious"], conditions(table, "Elf")) == (True, set())
    table.do("Foe", "damage", {"amount": 50})
    assert conditions(table) == set()


def test_greater_restoration_lifts_a_curse_and_a_level_of_exhaustion(against):
    table = against("Couatl")
    table.effect("Ada", "cursed")
    table.effect("Ada", "exhaustion", value=3)
    table.do("Foe", "Greater restoration", on="Ada")
    assert [(each.name, each.value) for each in table["Ada"].effects] == [("Exhaustion", 2)]


def test_its_listed_actions_are_those_that_it_can_take(campaign):
    dragon = campaign.creature("Young Red Dragon").character
    [items] = choices_by_game([dragon], "actions").values()
    listed = {each.key for each in items}
    assert {"attack", "Fire Breath"} <= listed
    assert listed.isdisjoint({"inflict", "cast_blast", "Rend"})


def test_its_turn_says_what_it_can_use_and_a_save_for_half_is_no_miss(against):
    table = against("Young Red Dragon")
    rend = "Rend: +10 melee 10 ft: 2d6 + 6 slashing + 1d6 fire; 3 in Multiattack"
    assert [each.partition(":")[0] for each in table.fight().members[0].moves] == [
        "Rend",
        "Fire Breath",
    ]
    table.edit("Ada", {"dex.save": 30})
    assert "Ada resists Fire Breath." in table.do("Foe", "Fire Breath", on="Ada").reports[0].said
    assert [each.moves for each in table.fight().members] == [[rend], []]
    table.next_turn()
    assert table.next_turn().reports[0].said[0] == "Fire Breath may recharge."


def test_a_turn_allows_one_slot_and_one_save_against_a_new_area_but_the_table_is_free(against):
    table = against("Ogre")
    table.edit("Ada", {"caster_level": 5})
    for spell in ("Spirit guardians", "Healing word", "Sacred flame"):
        table.add("Ada", "spells", spell)

    def barred():
        state = table["Ada"].state
        return {each.label for each in every_move(state) if each.per_turn(state) < 1}

    table.next_turn()
    table.do("Ada", "Spirit guardians", {"damage": 1}, on="Foe")
    assert barred() == {"Spirit guardians cast", "Spirit guardians again", "Healing word"}
    table.do("Ada", "Healing word", on="Ada")
    table.next_turn()
    assert "New turn" not in str(table.next_turn().reports)
    assert barred() == set()


def test_the_odds_of_a_fireball_on_twenty_alike_are_each_those_on_one(tmp_path):
    with sw.Campaign(tmp_path / "table.campaign") as table:
        table.add_samples()
        table.spawn("Ogre", count=20, group="ogres")
        alone, together = (
            [row.mean for row in table.action_odds("Isaude", "Fireball", on=on) if row.mean]
            for on in ("Ogre 1", "@ogres")
        )
    assert alone and together == alone * 20
