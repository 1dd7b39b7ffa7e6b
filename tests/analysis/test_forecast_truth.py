"""A forecast gives what the table would, and says what it leaves out."""

import json
from pathlib import Path

import pytest

import statwright as sw
from statwright.cli.main import main
from tests.analysis.fights import new
from tests.analysis.test_forecast import COINS

RULESETS = Path(__file__).with_name("rulesets")
WYRM_NOTES = """\
Speed: walk 40 ft., fly 80 ft.
Multiattack. It bites once and claws twice.
Bite. Melee: +5 to hit. Hit: 7 (1d8 + 3) piercing damage, and the target is grappled (DC 13).
Claw. Melee: +5 to hit, reach 5 ft. Hit: 6 (1d6 + 3) slashing damage.
Frost Breath (recharge on 5 or more). A 15-foot cone of 5d8 cold.
Spellcasting. It knows these:
- 1st level: sleep"""


def game(tmp_path, text):
    (path := tmp_path / "own.toml").write_text(text)
    return sw.ruleset(path)


def fifth(name, values=None, **lists):
    return new("dnd-5e", name, values, **lists)


def wyrm():
    def attack(damage, kind, times):
        return {"to_hit": 5, "damage": damage, "damage_type": kind, "multiattack": times}

    attacks = {"Bite": attack("1d8+3", "piercing", 1), "Claw": attack("1d6+3", "slashing", 2)}
    return fifth("Wyrm", {"challenge": 1, "hp.max": 9, "notes": WYRM_NOTES}, attacks=attacks)


def unplayed(*sides):
    result = sw.forecast(*sides, fights=10, seed=1)
    assert all(each.name in result.summary for each in result.not_played)
    return {(each.fighter, each.name): each.reason for each in result.not_played}


def test_a_stat_blocks_words_are_named_and_its_plain_attacks_are_not():
    found = unplayed(fifth("Ada", gear={"Longsword": {}, "Javelin": {}, "Rope": {}}), wyrm())
    assert list(found) == [("Wyrm", "Bite"), ("Wyrm", "Frost Breath"), ("Wyrm", "Spellcasting")]
    assert found["Wyrm", "Bite"].endswith("and the target is grappled (DC 13).")


@pytest.mark.parametrize("notes", ["can turn into a bear", "Breath: 6d6 fire", "Spells: hex"])
def test_notes_without_titles_are_named_as_a_whole(notes):
    assert list(unplayed(fifth("Ada", {"notes": notes}), fifth("Bo"))) == [("Ada", "notes")]


def test_entries_and_effects_that_are_only_words_are_named():
    ada = fifth("Ada", features={"Grim fury": {}}, gear={"Wand": {"notes": "Casts web"}})
    found = unplayed(ada.with_effect("Giddy"), fifth("Bo"))
    assert {name for _, name in found} == {"Grim fury", "Wand", "Giddy"}


def test_a_trait_that_a_formula_plays_is_not_named(tmp_path):
    rules = COINS.replace("with.amount = 1", "with.amount = '1 + sum(traits, might)'")
    rules = rules.replace(
        'pool = "hp"', 'pool = "hp"\nstart_turn.set.hp = "hp + has(traits, \'Mend\')"'
    )
    own = game(tmp_path, rules + "[lists.traits]\ninputs.might = 0")
    ada = own.new("Ada").with_entry("traits", "Brawny", {"might": 1})
    ada = ada.with_entry("traits", "Mend").with_entry("traits", "Flight")
    assert list(unplayed(ada, own.new("Bo", {"hp.max": 3}))) == [("Ada", "Flight")]


def test_spells_are_named_when_armor_forbids_them_and_not_for_a_passing_hold():
    wizard = fifth("Wyn", classes={"Wizard": {}}, spells={"Fire bolt": {}})
    assert not unplayed(wizard.with_effect("stunned", rounds=1), fifth("Bo"))
    found = unplayed(wizard.with_entry("gear", "Chain mail"), fifth("Bo"))
    assert "armor" in found["Wyn", "Fire bolt"]


def test_a_move_that_needs_typing_is_named(tmp_path):
    own = game(
        tmp_path, COINS + "[actions.zap]\nparams.foe.type = 'character'\nparams.volts.min = 1"
    )
    assert "volts" in unplayed(own.new("Ada"), own.new("Bo"))["Ada", "Zap"]


@pytest.fixture
def giants(tmp_path):
    own = game(tmp_path, COINS.replace("with.amount = 1", f"with.amount = {2**33}"))
    return [own.new(name, {"hp.max": 2**32}) for name in ("Ada", "Bo")]


def test_points_that_outgrow_a_word_are_played_by_the_engine(giants):
    result = sw.forecast(*giants, fights=200, seed=1)
    assert 0.35 < result.wins[0] < 0.65 and result.mean_rounds < 3


@pytest.mark.parametrize("limit", ["limits.COMPILED_TERMS", "analysis.limits.ENGINE_TERMS"])
def test_rules_that_are_too_much_work_are_refused(limit, giants, monkeypatch):
    monkeypatch.setattr(f"statwright.{limit}", 100)
    with pytest.raises(sw.LimitError, match="to forecast"):
        sw.forecast(*giants, fights=10)


def test_a_move_that_sets_off_too_much_is_refused_as_it_is_in_play(tmp_path):
    echoes = [f'r{n} = {{ after = "poke", steps.s.do = "poke" }}' for n in range(9)]
    start = '[actions.poke]\n[triggers]\nz = { before = "turn", steps.s.do = "poke" }'
    own = game(tmp_path, "\n".join([COINS, start, *echoes]))
    with pytest.raises(sw.LimitError, match="too much work for one action"):
        sw.forecast(own.new("Ada"), own.new("Bo"), fights=10)


@pytest.mark.parametrize("hp", [40, 2**32], ids=["compiled", "by the engine"])
def test_a_multiattack_is_not_played_as_its_best_attack_over_again(hp):
    def attack(damage, times):
        return {"to_hit": 5, "damage": damage, "multiattack": times}

    attacks = {"Sting": attack("20", 1), "Claw": attack("1", 2)}
    beast = fifth("Beast", {"challenge": 1, "hp.max": hp}, attacks=attacks)
    result = sw.forecast(fifth("Ada", {"level": 12}), beast, fights=20, seed=1, example=True)
    rounds = [(s.round, s.reports[0][1]) for s in result.example if s.reports[0][0] == "Beast"]
    stings = [number for number, text in rounds if "with Sting" in text]
    assert len(stings) == len(set(stings)) > 1 and len(rounds) > 2 * len(stings)


def test_one_who_is_down_already_does_not_count_as_going_down(tmp_path):
    own = game(tmp_path, COINS)
    ours = [own.new("Ada", {"hp.max": 9, "skill": 2}), own.new("Cy").do("damage", amount=1)]
    assert sw.forecast(ours, own.new("Bo")).anyone_down[0] == 0


def test_a_cell_that_the_engine_plays_is_named_and_slows_no_other(tmp_path):
    step = 'steps.grow = { when = "skill > 1", set.guard = "guard * 5000 + 5000000" }'
    own = game(tmp_path, COINS + step)
    result = sw.forecast(own.new("Ada"), own.new("Bo"), vary="Ada.skill=2,1", fights=9_000, seed=1)
    alone = sw.forecast(own.new("Ada"), own.new("Bo"), fights=9_000, seed=1)
    assert result.sweep.cells[1].wins == alone.wins and "some cells" in result.warnings[0]


def test_a_solution_counts_the_rounds_that_a_rule_reads(tmp_path):
    own = game(tmp_path, COINS.replace("d2 <= skill", "fight.round >= 3 and d2 <= skill"))
    result = sw.forecast(own.new("Ada"), own.new("Bo"))
    assert result.exact and min(result.rounds) == 3 and result.rounds[3] == pytest.approx(0.75)


def test_a_day_gives_the_values_of_each_fights_foes():
    ada = fifth("Ada", {"level": 3})
    foes = [fifth(name, {"challenge": n}) for name, n in (("Imp", 1), ("Ogre", 2))]
    result = sw.forecast(ada, foes[0], then=[foes[1]], fights=10, seed=1)
    theirs = [(v.fight, v.value.partition(",")[0]) for v in result.side_values if v.side == 2]
    assert theirs == [(1, "200"), (2, "450")]


def test_the_command_and_its_chart_name_them(tmp_path, capsys):
    with sw.Campaign(path := tmp_path / "table.campaign") as campaign:
        campaign.keep(fifth("Ada"), wyrm())
    command = ["--campaign", str(path), "forecast", "Ada", "Wyrm", "--fights", "10"]
    assert not main([*command, "--plot", str(picture := tmp_path / "fight.svg")])
    assert "Not played: Wyrm's Bite (in part), Frost" in capsys.readouterr().out.split("\n\n")[1]
    assert "Spellcasting" in picture.read_text()
    main([*command, "--json"])
    breath = json.loads(capsys.readouterr().out)["not_played"][1]
    assert (breath["fighter"], breath["name"]) == ("Wyrm", "Frost Breath") and breath["reason"]


@pytest.mark.parametrize("fights", [None, 10])
@pytest.mark.parametrize("amount", ["-foe.guard", "d2 - 1 - foe.guard"])
def test_an_error_in_a_move_is_the_forecasts_error(tmp_path, amount, fights):
    own = game(tmp_path, COINS.replace("with.amount = 1", f"with.amount = '{amount}'"))
    with pytest.raises(sw.InputError, match=r"Ada's Attack: .*at least 0"):
        sw.forecast(own.new("Ada"), own.new("Bo", {"guard": 1}), fights=fights)


def test_a_wound_refills_a_tracker_as_at_the_table():
    own = sw.ruleset(RULESETS / "refills.toml")
    ada = own.new("A").with_tracker("Fury", max=3, value=0, refill="rest")
    ada = ada.with_effect("Rage", {"guard": "-fury"})
    assert sw.forecast(ada, own.new("B", {"hp.max": 5})).wins == pytest.approx((1, 0))


def test_those_who_differ_only_by_a_name_that_the_rules_read_are_told_apart():
    own = sw.ruleset(RULESETS / "named.toml")
    assert sw.forecast(own.new("Ada"), own.new("Troll")).wins == pytest.approx((1, 0))
    result = sw.forecast(own.new("Ada"), own.new("Bo"), compare=own.new("Troll"))
    assert (result.wins[0], result.compared[0].forecast.wins[0]) == pytest.approx((0.5, 0))


@pytest.mark.parametrize("gear", [("Dagger", "Halberd"), ("Halberd", "Dagger")])
def test_a_spare_weapon_does_no_harm_where_more_than_points_decide(gear):
    own = sw.ruleset(RULESETS / "spare-dagger.toml")
    ada = own.new("A").with_entry("gear", gear[0]).with_entry("gear", gear[1])
    result = sw.forecast(ada, own.new("B").with_entry("gear", "Halberd"))
    assert result.wins[0] == pytest.approx(0.5) and result.fighters[0].uses == ["Halberd"]


def test_an_attack_that_takes_no_points_is_used_if_it_wins_sooner(tmp_path):
    rules = COINS.replace('pool = "hp"', 'pool = "hp"\nout = "hp <= 0 or skill <= -2"')
    sap = "[actions.sap]\nparams.foe.type = 'character'\n"
    sap += "steps.sap = { on = 'foe', set.skill = 'foe.skill - 1' }"
    own = game(tmp_path, rules + sap)
    result = sw.forecast(*(own.new(name, {"hp.max": 20}) for name in "AB"))
    assert result.fighters[0].uses == ["Sap"] and result.rounds == pytest.approx({3: 1})


def test_a_power_that_is_no_attack_is_named_and_a_skill_is_not():
    lists = {
        "powers": {"Mind control": {"rank": 3}},
        "skills": {"Cooking": {"attribute": "reason"}},
    }
    sides = new("bulletproof-blues", "Ada", **lists), new("bulletproof-blues", "Bo")
    assert list(unplayed(*sides)) == [("Ada", "Mind control")]
