"""The fifth edition, beyond what its examples file can say."""

import json
import re
from pathlib import Path

import pytest

import statwright as sw
from statwright.character.dice_source import DiceSource
from statwright.character.record import Entry, Record
from statwright.play.engine import perform
from statwright.play.moves import targeted_moves
from statwright.play.order import Member, Order
from statwright.play.scene import Scene
from statwright.views.feed import FeedWriter, feed_lines

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "tests" / "formats" / "1" / "fifth-edition.json"
GAME = sw.ruleset("dnd-5e")
PARTY = ["Bertil", "Isaude", "Maren", "Tobiah"]


def made(name="Ada", **values):
    return GAME.new(name, method="entered", values=values)


def offered(owner):
    return list(GAME.ruleset.base.lists[owner].catalogue)


def slots(character):
    return [character[key] for n in range(1, 10) if (key := f"slots_{n}") in character]


@pytest.mark.parametrize(
    ("name", "die", "saves", "attacks", "at_five"),
    [
        ("barbarian", 12, "str con", 2, []),
        ("bard", 8, "dex cha", 1, [4, 3, 2]),
        ("cleric", 8, "wis cha", 1, [4, 3, 2]),
        ("druid", 8, "int wis", 1, [4, 3, 2]),
        ("fighter", 10, "str con", 2, []),
        ("monk", 8, "str dex", 2, []),
        ("paladin", 10, "wis cha", 2, [4, 2]),
        ("ranger", 10, "str dex", 2, [4, 2]),
        ("rogue", 8, "dex int", 1, []),
        ("sorcerer", 6, "con cha", 1, [4, 3, 2]),
        ("warlock", 8, "wis cha", 1, [2]),
        ("wizard", 6, "int wis", 1, [4, 3, 2]),
    ],
)
def test_each_class_at_level_five(name, die, saves, attacks, at_five):
    ada = made(level=5).with_entry("classes", name)
    trained = [key for key in ("str", "dex", "con", "int", "wis", "cha") if ada[f"{key}.save"]]
    assert (ada["hit_die"], trained, slots(ada)) == (die, saves.split(), at_five)
    assert targeted_moves(ada.state)[0].per_turn(ada.state) == attacks


@pytest.mark.parametrize(
    ("name", "level", "expected"),
    [
        ("wizard", 1, [2]),
        ("wizard", 10, [4, 3, 3, 3, 2]),
        ("wizard", 17, [4, 3, 3, 3, 2, 1, 1, 1, 1]),
        ("wizard", 20, [4, 3, 3, 3, 3, 2, 2, 1, 1]),
        ("paladin", 1, [2]),
        ("paladin", 20, [4, 3, 3, 3, 2]),
        ("warlock", 17, [4]),
    ],
)
def test_slots(name, level, expected):
    assert slots(made(level=level).with_entry("classes", name)) == expected


def test_every_weapon_hits_for_its_dice():
    sack, ada = made("Sack", **{"hp.max": 99}), made()
    armed = [(key, ada.with_entry("gear", key)) for key in offered("gear")]
    weapons = [(key, each) for key, each in armed if each.evaluate("count(gear, given(damage))")]
    assert len(weapons) == 38
    for key, each in weapons:
        low, high = (each.evaluate(f"{end}(gear.{key}.damage)") for end in ("lowest", "highest"))
        assert low <= 99 - each.attack(sack, key, roll=15).target["hp"] <= high, key


def cast_some(table, caster):
    for key in ("fireball", "guiding_bolt", "hold_person", "spare_the_dying", "revivify", "web"):
        table.add(caster, "spells", key)
        table.keep(made(key, **{"hp.max": 99, "hp": 0 if key == "spare_the_dying" else 50}))
        if key == "revivify":
            table.do(key, "damage", {"amount": 200})
        on = key if table[caster].move(key).action.target else None
        assert table.do(caster, key, on=on, seed=1).reports, key
        table.rest(caster)


def test_every_spell_spends_its_slot_and_is_concentrated_on_if_it_should_be():
    wizard, bo = made(caster_level=20), made("Bo", **{"hp.max": 500, "hp": 100})
    dying, dead = made("Cy", hp=0), made("Di").do("damage", amount=99)
    assert len(offered("spells")) == 339
    for key in offered("spells"):
        ada = wizard.with_item("spells", key)
        [(entry, _, fields)] = ada.state.entries()
        action = ada.move(entry.name).action
        on = dead if "revive" in action.actions_called else dying if "spare" in key else bo
        after = ada.act(entry.name, on if action.target else (), seed=1).actor
        spent = [a - b for a, b in zip(slots(ada), slots(after), strict=True)]
        assert spent == [int(level == fields["circle"]) for level in range(1, 10)], key
        assert after["concentrating"] == bool(fields["focus"]), key
        assert action.takes == (fields.get("takes", "action"),), key


def test_extra_attack_loading_and_multiattack():
    ada = made(level=5).with_entry("classes", "Fighter").with_entry("gear", "Heavy crossbow")
    turns = {move.label: move.per_turn(ada.state) for move in targeted_moves(ada.state)}
    assert (turns["Heavy crossbow"], turns["Unarmed strike"]) == (1, 2)
    bear = made().with_entry("attacks", "Claw", damage="1d6", multiattack=2)
    bear = bear.with_entry("attacks", "Bite", damage="1d8", multiattack=1)
    routine = {move.label: move.in_routine(bear.state) for move in targeted_moves(bear.state)}
    assert routine == {"Claw": 2, "Bite": 1, "Stabilize": 0}


def test_a_background_with_a_point_left_gives_a_notice():
    assert "only 2 are placed" in made(**{"str.background": 2}).sheet().notices[0]
    assert made(**{"str.background": 2, "dex.background": 1}).sheet().notices == []


@pytest.mark.parametrize("action", ["rest", "long_rest"])
@pytest.mark.parametrize("refill", ["rest", "long_rest", "rest length=long", "rest length=short"])
def test_either_long_rest_refills_every_tracker(campaign, action, refill):
    campaign.keep(made())
    campaign.track("Ada", "Rages", {"max": 3, "lose": 2, "refill": refill})
    campaign.rest("Ada", {"length": "short"})
    assert campaign["Ada"]["rages"] == (1 if "long" in refill else 3)
    campaign.track("Ada", "Rages", {"value": 0})
    campaign.do("Ada", action)
    assert campaign["Ada"]["rages"] == 3


def test_the_turn_stops_for_a_death_save_and_passes_the_stable(campaign):
    campaign.keep(made(), made("Bo", hp=0), made("Cy"))
    campaign.start_fight([("Ada", 20), ("Bo", 10), ("Cy", 5)])
    assert campaign.next_turn().turn == "Bo"
    campaign.do("Cy", "stabilize", {"roll": 15}, on="Bo")
    assert [campaign.next_turn().turn for _ in range(3)] == ["Cy", "Ada", "Cy"]


def test_a_class_is_part_of_the_usual_numbers_and_its_formulas_stay_off_the_sheet():
    ada = made(level=5).with_entry("classes", "Fighter").with_entry("gear", "Chain mail")
    lists = {each.key: each for each in ada.sheet().lists}
    assert lists["gear"].entries[0].effects == "AC +6"
    assert (lists["classes"].entries[0].effects, lists["classes"].entries[0].cells[2]) == (
        "",
        "d10",
    )
    assert "Category" not in lists["gear"].columns
    assert ada.sheet().panels[0].pools[0].changed == 0


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_a_hurt_party_can_be_exported_and_read_back(campaign, tmp_path, suffix):
    campaign.add_samples()
    campaign.do("Isaude", "Fireball", on="Bertil", seed=1)
    path = tmp_path / f"party.{suffix}"
    campaign.export(path, PARTY)
    with sw.Campaign(tmp_path / "other.campaign") as other:
        other.import_file(path)
        assert other["Bertil"]["hp.lost"] == campaign["Bertil"]["hp.lost"] > 0
    before = [campaign[name].state.values for name in PARTY]
    campaign.import_file(path, existing="replace")
    assert [campaign[name].state.values for name in PARTY] == before


def test_what_was_typed_before_the_catalogue_keeps_its_numbers(campaign):
    campaign.import_file(SAVED)
    typed, odd = campaign["Typed"], campaign["Odd"]
    keys = ("hp", "hp.max", "ac", "str.save", "con.save", "dex.save", "hit_die", "load")
    assert [typed[key] for key in keys] == [30, 44, 16, 8, 2, 4, 10, 9]
    assert [odd[key] for key in keys] == [15, 15, 10, 1, 0, 0, 7, 0]
    assert (typed["attacks_per_turn"], typed["poisoned"], odd["slots_1.max"]) == (1, False, 4)
    campaign.add("Typed", "gear", "Chain mail", item="chain_mail")
    assert campaign["Typed"]["ac"] == 20


def test_items_read_the_games_numbers_where_a_saved_tracker_has_the_name(campaign):
    campaign.import_file(SAVED)
    campaign.add("Odd", "classes", "Fighter")
    campaign.add("Odd", "features", "Unarmored Defense (Con)")
    campaign.effect("Odd", "Tonic", {"con": 4})
    campaign.do("Odd", "Second Wind")
    assert (campaign["Odd"]["ac"], campaign["Odd"]["second_winds"]) == (12, 4)
    # Their tracker called Prone gives an attacker no advantage.
    assert campaign.attack_odds("Typed", "Odd")[0].hit * 20 == 15
    campaign.drop("Odd", "Fighter")
    campaign.add("Odd", "classes", "Wizard")
    campaign.edit("Odd", {"level": 9})
    cast_some(campaign, "Odd")


def test_the_manuals_overlay_adds_a_spell(tmp_path):
    page = (ROOT / "docs" / "fifth-edition.md").read_text("utf-8")
    path = tmp_path / "thunder.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", page, re.S)[1], "utf-8")
    game = sw.ruleset(path)
    ada = game.new("Ada").with_entry("classes", "Bard").with_entry("spells", "Thunderclap")
    with sw.Campaign(tmp_path / "c") as table:
        table.keep(ada, ada.renamed("Bo"))
        table.do("Ada", "Thunderclap", on="Bo")
        assert (table["Ada"]["slots_1"], table["Bo"]["hp"] < 7) == (1, True)


def test_a_higher_slot_is_offered_and_a_spell_with_none_is_not(campaign):
    ada = made(level=3, slots_1=0, slots_2=1, caster_level=3).with_entry("spells", "Cure wounds")
    campaign.keep(ada.with_entry("spells", "Fire bolt"), made("Bo"))
    with pytest.raises(sw.RefusedError, match=r"no level 1 slot left. Cast it with slot=2"):
        campaign.do("Ada", "Cure wounds", on="Bo")
    assert "Cure wounds" in [move.label for move in targeted_moves(campaign["Ada"].state)]
    campaign.do("Ada", "Cure wounds", {"slot": 2}, on="Bo")
    labels = [move.label for move in targeted_moves(campaign["Ada"].state)]
    assert ("Cure wounds" in labels, "Fire bolt" in labels) == (False, True)


def listed(character, owner, column):
    panel = next(each for each in character.sheet().lists if each.key == owner)
    return [entry.cells[panel.columns.index(column)] for entry in panel.entries]


def test_a_spell_is_listed_with_all_that_it_adds_to_its_dice():
    ada = made(wis=16)
    for spell in ("Magic missile", "False life", "Cure wounds", "Fireball"):
        ada = ada.with_entry("spells", spell)
    assert listed(ada, "spells", "Rolls") == ["3d4+3", "2d4+4", "2d8+3", "8d6"]


def test_a_bite_prints_its_dice_and_no_idle_arithmetic():
    bear = made().with_entry("attacks", "Bite", damage="1d8+2", extra_damage="2d6")
    rolls = bear.attack(made("Bo", **{"hp.max": 99}), "Bite", roll=15).reports[0].rolls
    assert [each.expression for each in rolls] == ["1d8 + 2", "2d6"]


def test_an_import_takes_the_armored_ac_and_the_whole_multiattack(campaign, tmp_path):
    def attack(name):
        return {"name": name, "desc": "Melee Attack Roll: +4, reach 5 ft. Hit: 3 (1d6) damage."}

    routine = "It makes three attacks: one with its bite and two with its claws."
    record = {
        "name": "Snapper",
        "hit_points": 30,
        "challenge_rating": 2,
        "proficiencies": [],
        "armor_class": [{"type": "natural", "value": 13}, {"type": "armor", "value": 15}],
        "actions": [
            {"name": "Multiattack", "desc": routine},
            *map(attack, ["Bite (Own Form Only)", "Claw", "Tail"]),
        ],
    }
    (tmp_path / "monsters.json").write_text(json.dumps([record]), "utf-8")
    campaign.import_file(tmp_path / "monsters.json", ruleset="dnd-5e")
    snapper = campaign["Snapper"]
    assert snapper["ac"] == 15
    assert listed(snapper, "attacks", "When") == ["1 in Multiattack", "2 in Multiattack", "action"]


def test_armor_that_is_given_is_carried_until_it_is_put_on(campaign):
    campaign.keep(made().with_entry("gear", "Chain mail"), made("Bo"))
    campaign.give("Ada", "Bo", "Chain mail")
    assert (campaign["Bo"]["ac"], campaign["Bo"]["load"]) == (10, 55)
    campaign.add("Bo", "gear", "Chain mail", {"active": True})
    assert campaign["Bo"]["ac"] == 16


def test_an_effect_of_ones_own_called_burning_does_only_what_it_was_given(campaign):
    campaign.keep(made(**{"hp.max": 50}))
    campaign.effect("Ada", "Burning", each_turn="damage amount=5")
    campaign.effect("Ada", "Bless", each_turn="heal amount=1")
    campaign.do("Ada", "end_round")
    assert campaign["Ada"]["hp"] == 45
    assert [each.source for each in campaign["Ada"].record.effects] == ["bless", ""]


def test_gear_adds_to_a_printed_number_and_offers_to_count_as_included(campaign, tmp_path):
    (tmp_path / "party.csv").write_text("Name,Level,Con,Max HP,AC\nAda,5,14,44,18\n", "utf-8")
    campaign.import_file(tmp_path / "party.csv", ruleset="dnd-5e")
    assert campaign.add("Ada", "classes", "Paladin").reports[0].notices == []
    for gear, rises_to in [("Chain mail", 24), ("Shield", 20)]:
        [notice] = campaign.add("Ada", "gear", gear).reports[0].notices
        assert notice.endswith("already included, edit ac=18.")
        assert campaign["Ada"]["ac"] == rises_to
        campaign.edit("Ada", {"ac": 18})
    assert (campaign["Ada"]["hp.max"], campaign["Ada"]["ac"]) == (44, 18)
    assert campaign["Ada"].without_entry("Shield")["ac"] == 16


def test_a_number_printed_at_format_2_keeps_its_value():
    printed = {"proficiency": 4, "str.save": 1, "attacks_per_turn": 2}
    inputs = {"challenge": 17, "str.proficient": True}
    claw = Entry("attacks", "Claw", {"damage": "1d6", "multiattack": 3})
    old = Record("Wyrm", "dnd-5e", "entered", inputs=inputs, entries=(claw,), printed=printed)
    assert [GAME.restore(old)[key] for key in printed] == [6, 7, 3]
    unprinted = GAME.restore(
        Record("Wyrm", "dnd-5e", "entered", (), inputs, printed={"str.save": 4})
    )
    assert (unprinted["proficiency"], unprinted["str.save"]) == (6, 6)


def test_a_creatures_sheet_has_its_multiattack_and_no_level():
    def cells(character):
        return {cell.key: cell.text for panel in character.sheet().panels for cell in panel.cells}

    wyrm = made(challenge=17).with_entry("attacks", "Bite", damage="2d10", multiattack=1)
    wyrm = wyrm.with_entry("attacks", "Claw", damage="2d6", multiattack=2)
    assert ("level" in cells(wyrm), cells(wyrm)["attacks_per_turn"]) == (False, "3")
    assert cells(made())["level"] == "1"
    club = next(
        m for m in targeted_moves(wyrm.with_entry("gear", "Club").state) if m.label == "Club"
    )
    assert club.per_turn(wyrm.state) == 1


def test_a_spell_of_ones_own_has_no_level_until_it_is_given():
    ada = made().with_entry("spells", "Sidestep").with_entry("spells", "Glim", circle=0)
    assert listed(ada.with_entry("spells", "Fire bolt"), "spells", "Level") == ["", "0", "0"]


def test_explanations_say_where_level_and_class_came_from(campaign):
    campaign.keep(made().with_entry("classes", "Fighter").with_entry("gear", "Chain mail"))
    campaign.do("Ada", "level_up")

    def lines(name):
        return {line.label: line.text for line in campaign.explain("Ada", name).lines}

    assert lines("level") == {"Level": "1 (before) + 1 (Level up) = 2"}
    assert lines("class") == {"Class": "Fighter, because Class is blank"}
    campaign.effect("Ada", "Poisoned")
    assert lines("poisoned") == {"Poisoned": "yes, because of Poisoned"}
    assert "Attack" not in lines("Chain mail")


@pytest.mark.parametrize(
    ("defense", "told"),
    [
        ("immunities", "took no damage"),
        ("resistances", "took less than 11 damage"),
        ("vulnerabilities", "took more than 11 damage"),
        ("notes", "took 11 damage"),
    ],
)
def test_the_table_is_told_what_is_true_of_the_damage(defense, told):
    ada = made().with_entry("attacks", "Brand", damage="11", damage_type="fire")
    imp = made("Imp", **{defense: "fire", "hp.max": 99})
    brand = {"weapon": "Brand", "roll": 15}
    scene = Scene({1: ada.state, 2: imp.state})
    played = perform(scene, 1, ada.action("attack"), brand, DiceSource(0), [2])
    seen = FeedWriter(Order((Member(1, None), Member(2, None)))).account(played.events, [])
    assert feed_lines(seen, {1: "Ada", 2: "Imp"}, 1)[1] == f"Imp {told}."


@pytest.mark.parametrize(
    ("key", "phrase"),
    [
        ("resistances", "firee"),
        ("immunities", "slashing from silvered weapons"),
        ("immunities", "from nonmagical weapons"),
        ("vulnerabilities", "radiant while in sunlight"),
        ("condition_immunities", "exhausted"),
    ],
)
def test_a_defense_that_cannot_be_read_is_refused_by_name(key, phrase):
    sound = "prone" if key == "condition_immunities" else "Cold, fire and acid"
    assert made(**{key: sound})[key] == sound
    with pytest.raises(sw.StatwrightError, match=f"'{phrase}'"):
        made(**{key: f"{sound}; {phrase}"})


def test_an_import_names_a_defense_that_it_cannot_read(campaign, tmp_path):
    (tmp_path / "foes.csv").write_text("Name,Resistances\nImp,cold; firee\n", "utf-8")
    done = campaign.import_file(tmp_path / "foes.csv", ruleset="dnd-5e")
    assert "'firee' cannot be read" in done.characters[0].notices[0]
    assert campaign["Imp"]["resistances"] == "cold; firee"


def test_one_who_is_immune_is_passed_with_the_reason(campaign):
    caster = made(caster_level=1).with_entry("spells", "Ray of Sickness")
    campaign.keep(
        caster, made("Zed", condition_immunities="exhaustion; poisoned", **{"hp.max": 99})
    )
    for name in ("Poisoned", "Exhaustion"):
        ada, zed = campaign.effect(["Ada", "Zed"], name).reports
        assert (ada.changed, zed.changed) == (True, False)
        assert zed.notices == [f"{name} has no effect. They are immune."]
    cast = campaign.do("Ada", "Ray of Sickness", {"roll": 19}, on="Zed")
    assert "Poisoned has no effect. They are immune." in cast.reports[1].said


def test_there_is_no_level_of_exhaustion_past_death(campaign):
    campaign.keep(made())
    with pytest.raises(sw.InputError, match="Exhaustion must be from 1 to 6"):
        campaign.effect("Ada", "exhaustion", value=9)
    campaign.effect("Ada", "exhaustion", value=6)
    assert campaign["Ada"]["dead"]


def fight(campaign, ours, theirs):
    """They act in this order."""
    campaign.keep(*ours, *theirs)
    first, second = (
        [(c.name, top - n) for n, c in enumerate(side)] for side, top in ((ours, 20), (theirs, 10))
    )
    campaign.start_fight(first, against=second)


def test_sneak_attack_comes_once_a_turn_beside_an_ally_who_stands(campaign):
    ada = made().with_entry("classes", "Rogue").with_entry("gear", "Dagger")
    fight(campaign, [ada, made("Bo")], [made("Sack", **{"hp.max": 99})])

    def mean(**more):
        return campaign.attack_odds("Ada", "Sack", "Dagger", {"roll": 15, **more})[0].mean

    assert (mean(), mean(sneak=False), mean(disadvantage=True)) == (6, 2.5, 2.5)
    campaign.attack("Ada", "Sack", "Dagger", {"roll": 15})
    assert mean() == 2.5
    campaign.next_turn()
    assert mean() == 6
    campaign.effect("Bo", "Stunned")
    assert (mean(), mean(sneak=True)) == (2.5, 6)


def test_outside_a_fight_every_attack_may_be_a_sneak_attack():
    ada = made().with_entry("classes", "Rogue").with_entry("gear", "Dagger")
    sack, blow = made("Sack", **{"hp.max": 99}), {"roll": 15, "sneak": True}
    ada = ada.attack(sack, "Dagger", **blow).actor
    assert ada.prospects("attack", sack, weapon="Dagger", **blow)[0].mean == 6


def test_shield_turns_a_hit_into_a_miss_with_the_lowest_slot_that_is_left(campaign):
    wyn = made("Wyn", caster_level=3, slots_1=0).with_entry("spells", "Shield spell")
    fight(campaign, [wyn], [made(str=16)])
    campaign.attack("Ada", "Wyn", None, {"roll": 9})
    assert campaign["Wyn"]["hp"] == 4
    campaign.follow("Wyn", "Shield spell")
    wyn = campaign["Wyn"]
    assert (wyn["hp"], wyn["ac"], wyn["slots_2"], wyn.record.turn) == (8, 15, 1, {"reaction": 1})


def test_what_hangs_on_concentration_ends_by_a_failed_save_a_new_spell_or_a_fall(campaign):
    ada = made(caster_level=5, **{"hp.max": 60}).with_entry("spells", "Hold person")
    campaign.keep(ada.with_entry("spells", "Shield of Faith"), made("Bo"), made("Cy"))

    def after(action, on=None, **params):
        campaign.do("Ada", action, params, on=on)
        return campaign["Bo"]["paralyzed"], campaign["Cy"]["ac"]

    assert after("Hold person", "Bo", roll=1) == (True, 10)
    assert after("damage", amount=22, rolled="11") == (True, 10)
    assert after("damage", amount=22, rolled="10") == (False, 10)
    assert after("Shield of Faith", "Cy") == (False, 12)
    assert after("Hold person", "Bo", roll=1) == (True, 10)
    assert after("damage", amount=16) == (False, 10)
    campaign.undo()
    assert campaign["Bo"]["paralyzed"]
