"""An older overlay keeps its names and its numbers, however the bundled game has grown."""

import pytest

import statwright as sw
from statwright.authoring.lint import lint
from statwright.authoring.load import from_text
from statwright.rules.load.layers import LayerStack, bundled_text, upgrade_layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.upgrade import names, retired
from tests.support import GAMES


def overlay(game_id, body, version=1):
    return from_text(f'format = {version}\nextends = "{game_id}"\n{body}', "house.toml")


def layers_of(game_id):
    return LayerStack(
        bundled_text(game_id), game_id, lambda _: None, MistakeLog(game_id), {}
    ).layers


def test_it_still_follows_corrections_and_gains_what_is_new():
    ada = overlay("bean-me", "[inputs]\nluck = 3").new("Ada", {"hp": 1}, "entered")
    assert (ada["alignment"], ada.do("rest")["hp"]) == ("Exemplar or Vigilante", 10)


def test_its_action_replaces_a_later_one_whole():
    rest = '[actions.rest]\nparams.hours = 1\nset.hp = "hp + hours"'
    game = overlay("bean-me", rest)
    rested = game.new("Ada", {"hp": -2, "wp": 1}, "entered").do("rest", hours=4)
    assert (rested["hp"], rested["wp"], rested.do("standard_rest")["wp"]) == (2, 1, 10)


def test_at_format_2_it_is_merged():
    game = overlay("bean-me", "[actions.rest]\nset.race = \"'Rested'\"", version=2)
    rested = game.new("Ada", {"wp": 1}, "entered").do("rest")
    assert (rested["wp"], rested["race"]) == (10, "Rested")


def test_a_correction_does_not_read_the_overlays_name():
    ada = overlay("bean-me", "[conditions]\ncannot_act = true").new("Ada", {}, "entered")
    assert ada.chance("attribute", attribute="str", difficulty=16) == 0.5
    assert ada.do("damage", amount=12).chance("attribute", attribute="str", difficulty=2) == 0


def test_its_parameter_is_not_merged_with_a_later_one():
    body = """[actions.damage]
params.kind = { default = 2 }
set.endurance.lost = "endurance.lost + amount * kind"
"""
    ada = overlay("bulletproof-blues", body).new("Ada", {"brawn": 9})
    assert ada.do("damage", amount=3)["endurance"] == 4


def test_a_later_part_does_not_hide_its_value():
    body = '[inputs]\nceiling = 15\n[kinds.attribute.values]\nshort_by = "ceiling - this"'
    assert overlay("bean-me", body).new("Ada", {}, "entered")["str.short_by"] == 5


def test_a_later_abbreviation_does_not_hide_its_own():
    body = '[inputs]\nguard = { default = 3, short = "Prot" }\n[values]\ntwice = "2 * prot"'
    assert overlay("bulletproof-blues", body).new("Ada")["twice"] == 6


def test_the_later_attack_reads_a_value_that_replaces_its_own():
    game = overlay("bean-me", '[values]\ndr = "con.mod - 2"')
    ada, bo = (game.new(name, {}, "entered") for name in ("Ada", "Bo"))
    assert ada.attack(bo, roll=20).target["hp"] == 8


def test_the_later_attack_outlives_a_name_of_another_kind():
    game = overlay("bean-me", '[inputs]\ndr = "Doctor"\nattack = 3')
    ada, bo = (game.new(name, {}, "entered") for name in ("Ada", "Bo"))
    assert (ada["dr"], ada["attack"], ada.attack(bo, roll=20).target["hp"]) == ("Doctor", 3, 5)


def test_its_field_replaces_a_later_one():
    game = overlay("bean-me", '[lists.gear]\ninputs.damage = "some"\n[values]\nn = "count(gear)"')
    assert game.new("Ada").with_entry("gear", "Axe", {"damage": "lots"})["n"] == 1


def test_a_removed_condition_never_holds_and_the_rules_that_read_it_stay():
    ada = overlay("bean-me", 'remove = "conditions.dying"').new("Ada", {"wp": 1}, "entered")
    assert ada.do("rest")["wp"] == 10
    assert (ada.do("damage", amount=12)["hp"], ada.do("damage", amount=12)["dying"]) == (-2, False)


def test_an_option_may_remove_what_a_later_name_reads():
    game = overlay("bean-me", '[options.tough]\nremove = "conditions.dying"')
    assert game.new("Ada", {}, "entered", ["tough"]).do("damage", amount=12)["hp"] == -2
    assert "rest" in game.ruleset.base.actions


def test_its_own_mistake_is_told_against_todays_game():
    with pytest.raises(sw.RulesetError) as raised:
        overlay("bean-me", '[values]\nsoak = "dr + con.mdo"')
    [problem] = raised.value.problems
    assert "mdo" in problem.message


@pytest.mark.parametrize("game_id", GAMES)
def test_the_game_keeps_every_released_name(game_id):
    for layer in layers_of(game_id):
        as_it_was = upgrade_layer(layer.id, retired.FILE) or layer
        assert names.released(layer.id, 2) - names.declared(layer.table, as_it_was.table) == set()
        assert names.released(layer.id, 1)


def test_an_item_of_its_own_is_not_merged_with_a_later_one():
    body = "[lists.gear.catalogue.shield]\nquantity = 2"
    ada = overlay("dnd-5e", body).new("Ada", {}, "entered")
    assert ada.with_entry("gear", "Shield")["ac"] == ada["ac"]
    assert ada.with_item("gear", "standard_shield")["ac"] == ada["ac"] + 2


def test_a_later_rule_takes_the_action_that_it_replaced():
    body = 'remove = "actions.damage"\n[actions.damage]\nparams.amount = 1\nset.endurance.lost = 1'
    game = overlay("bulletproof-blues", body)
    ada, bo = (game.new(name, {"brawn": 9}) for name in ("Ada", "Bo"))
    assert ada.attack(bo, roll=12).target["endurance.lost"] == 1


def test_a_later_rule_reads_the_number_that_it_made_a_text():
    body = '[values]\nrun.text = "fast"'
    own, usual = (
        game.new("Ada", {"agility": 3})
        for game in (overlay("bulletproof-blues", body, 2), sw.ruleset("bulletproof-blues"))
    )
    assert (own["run"], own["standard_run"]) == ("fast", usual["run"])
    assert own.calc("move") == usual.calc("move")


def test_a_list_keeps_the_check_that_it_was_given():
    body = '[checks.luck]\ndice = "d4"\ntarget = 4\n[lists.abilities]\ncheck = "luck"'
    ada = overlay("vers", body, 2).new("Ada", {}, "entered").with_entry("abilities", "Fly", rank=1)
    assert ada.chance("Fly") == 0.25


@pytest.mark.parametrize("path", ["stats.reason", "values.unarmed.damage"])
def test_a_value_that_it_removed_is_out_of_sight(path):
    game = overlay("bulletproof-blues", f'remove = "{path}"')
    assert game.ruleset.base.definitions[path.partition(".")[2]].hidden
    assert "attack" in game.ruleset.base.actions


def test_its_field_is_not_read_as_that_of_a_later_list():
    ada = overlay("dnd-5e", '[lists.gear.inputs]\nmultiattack = "no"').new("Ada", {}, "entered")
    assert ada.with_entry("gear", "Axe", multiattack="yes").record.entries[0].fields == {
        "multiattack": "yes"
    }


@pytest.mark.parametrize("game_id", GAMES)
def test_a_games_upgrade_fits_it(game_id):
    ruleset = sw.ruleset(game_id).ruleset
    for options in [(), *((each,) for each in ruleset.options)]:
        assert bool(ruleset.upgrade_rules(options)) == bool(upgrade_layer(game_id))


def test_a_field_that_it_reads_keeps_its_default():
    game = overlay("bulletproof-blues", '[lists.powers.values]\ntwice = "2 * cost"', 2)
    assert game.new("Ada").with_entry("powers", "Blast", rank=3).evaluate("sum(powers.twice)") == 0


def test_a_list_that_it_replaced_needs_only_its_own_fields():
    game = overlay("vers", 'remove = "lists.abilities"\n[lists.abilities]\ninputs.size = 1', 2)
    assert game.new("Ada").with_entry("abilities", "Fly").evaluate("sum(abilities.size)") == 1


def test_the_game_reads_its_typed_resistances_and_not_its_worked_out_ones():
    typed, own = (
        overlay("dnd-5e", body).new("Ada", {}, "entered")
        for body in ('inputs.resistances = "fire"', 'values.resistances.text = "most things"')
    )
    assert (typed["standard_resistances"], own["standard_resistances"]) == ("fire", "")


@pytest.mark.parametrize(
    ("version", "skill"), [(1, "athletics"), (1, "acrobatics"), (2, "stealth"), (3, "athletics")]
)
def test_it_may_remove_a_name_that_the_game_compares_with(version, skill):
    lint(game := overlay("dnd-5e", f'remove = "stats.{skill}"', version))
    ada = game.new("Ada", {"dex": 14}, "entered")
    assert ada.chance("skill", skill="sleight_of_hand", difficulty=13) == 0.5
    assert skill not in game.ruleset.base.checks["skill"].params["skill"].choices


def test_it_may_narrow_a_choice_that_the_game_compares_with():
    body = '[actions.heal.params.pool]\nof = ["wp", "nld"]\ndefault = "wp"'
    lint(game := overlay("bean-me", body, 2))
    assert game.new("Ada", {"wp": 1}, "entered").do("heal", amount=3)["wp"] == 4


def test_its_own_comparison_is_still_checked_for_spelling():
    with pytest.raises(sw.RulesetError, match="never 'athletic'"):
        overlay("dnd-5e", "checks.skill.let.fit = \"skill.key == 'athletic'\"")


def chance_to_hit(game, mine=(), theirs=()):
    ada, bo = (game.new(name, {"ac": 13, "hp.max": 99}, "entered") for name in ("Ada", "Bo"))
    for name in mine:
        ada = ada.with_effect(name)
    for name in theirs:
        bo = bo.with_effect(name)
    return ada.prospects("attack", bo)[0].hit


@pytest.mark.parametrize(
    ("body", "mine", "theirs", "chance"),
    [
        ("", [], ["Prone"], 0.75),
        ("shared.attack_roll.let.lying = false", [], ["Prone"], 0.5),
        ("shared.attack_roll.let.lying = false", [], ["Stunned"], 0.75),
        ('actions.attack.let.evading = "foe.deafened"', [], ["Dodging"], 0.5),
        ('actions.attack.let.evading = "foe.deafened"', [], ["Deafened"], 0.25),
        ('values.off_balance = "deafened"', ["Poisoned"], [], 0.5),
        ('values.off_balance = "deafened"', ["Deafened"], [], 0.25),
        ('values.helpless = "charmed"', [], ["Charmed"], 0.75),
        ('checks.attack.let.hindered = "disadvantage"', ["Poisoned"], [], 0.5),
        ('remove = "conditions.poisoned"\nconditions.poisoned = "level > 0"', [], [], 0.25),
        ('remove = "shared.attack_roll.steps.outline"', [], ["Outlined"], 0.75),
    ],
)
def test_it_may_change_how_conditions_were_wired_into_an_attack(body, mine, theirs, chance):
    assert chance_to_hit(overlay("dnd-5e", body, 2), mine, theirs) == chance


def rogues_damage(game, **typed):
    ada = game.new("Ada", {}, "entered").with_entry("classes", "Rogue").with_entry("gear", "Dagger")
    bo = game.new("Bo", {"hp.max": 99}, "entered")
    return ada.prospects("attack", bo, weapon="Dagger", roll=15, **typed)[0].mean


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        ("", 6),
        ('actions.attack.steps.wound.let.sneak_roll = "if sly then 10 else 0"', 12.5),
        ("actions.attack.steps.wound.let.sly = false", 2.5),
        ('actions.attack.steps.wound.with.amount = "rolled + 2 * sneak_roll"', 9.5),
        # Each of these has a name that the trigger reads.
        ("inputs.allies = 3\ninputs.fight = 1\ninputs.bonus_damage = 7", 6),
        ('shared.once_a_turn.params.n = 1\nshared.striking.params.n = "x"', 6),
    ],
)
def test_sneak_attack_is_added_once_whatever_it_did_to_it(body, mean):
    game = overlay("dnd-5e", body, 2)
    assert (rogues_damage(game, advantage=True), rogues_damage(game)) == (mean, 2.5)


def test_its_own_action_may_read_a_let_that_is_gone():
    body = """[actions.feint]
uses = "attack_roll"
let.to_hit = 0
steps.trip = { when = "evading", on = "foe", effect = "prone" }"""
    game = overlay("dnd-5e", body, 2)
    ada, bo = (game.new(name, {}, "entered") for name in ("Ada", "Bo"))
    assert [ada.act("feint", b).target["prone"] for b in (bo, bo.do("dodge"))] == [False, True]


@pytest.mark.parametrize(
    ("body", "failed"),
    [
        ("", 1),
        ('remove = "actions.damage.steps.slips"', 0),
        ('actions.damage.steps.slips.when = "was_down and taken > 4"', 0),
        ('actions.damage.steps.shaken.says = "Steady."', 1),
        ('actions.damage.let.main = "amount - 3"', 0),
    ],
)
def test_it_may_change_the_steps_that_damage_had(body, failed):
    ada = overlay("dnd-5e", body, 2).new("Ada", {"hp": 0}, "entered")
    assert ada.do("damage", amount=3)["saves_failed"] == failed


@pytest.mark.parametrize(
    "body",
    [
        'remove = "actions.attack"\n[actions.attack]\nparams.foe.type = "character"\n'
        'steps.hit = { on = "foe", do = "damage", with.amount = 2 }',
        'remove = "actions.damage"\n[actions.damage]\nparams.amount = 1\nset.hp = "hp - 2"',
    ],
)
def test_no_trigger_is_held_to_an_action_that_it_wrote_afresh(body):
    game = overlay("dnd-5e", body, 2)
    assert_every_item_compiles(game)
    ada = game.new("Ada", {}, "entered").with_entry("classes", "Rogue")
    bo = game.new("Bo", {"ac": -9}, "entered").with_effect("Concentrating")
    assert ada.attack(bo, seed=1).target["hp"] == 6


def assert_every_item_compiles(game):
    for owner in game.ruleset.base.lists.values():
        for key in owner.catalogue:
            owner.catalogue.validate(key, report := MistakeLog(key))
            report.finish()


def test_triggers_follow_every_name_that_it_takes():
    """A file at format 1 takes each name that the game has gained since, all at once."""
    table = layers_of("dnd-5e")[-1].table
    had = names.released("dnd-5e", 1) | names.released("common", 1) | names.IMPLICIT
    written = {
        names.SHEET: "inputs.{} = 1",
        "actions": "actions.{}.says = 'Mine.'",
        "checks": "checks.{}.dice = 'd4'",
        "shared": "shared.{}.params.mine = 1",
        "effects": "effects.{}.changes.ac = 1",
    }
    gained = sorted(each for each in names.declared(table) - had if each.word.isidentifier())
    lines = [written[space].format(word) for space, word in gained if space in written]
    game = overlay("dnd-5e", "\n".join([*lines, "checks.save.params.magical = 3"]))
    assert_every_item_compiles(game)
    ada, bo = (game.new(name, {"ac": 13, "hp.max": 99}, "entered") for name in ("Ada", "Bo"))
    odds = ada.prospects("standard_attack", bo.with_effect("standard_prone"))
    assert odds[0].hit == 0.75
    held = bo.with_effect("standard_concentrating").do("damage", amount=60)
    assert (held["standard_concentrating"], held["concentrating"]) == (False, 1)


def test_its_spell_keeps_fields_and_lets_whose_names_the_patterns_have_gained():
    body = """lists.spells.inputs.damage = "some"
lists.attacks.inputs.damage_bonus = 0
[lists.spells.catalogue.hail]
fields = { dice = 2, die = 2, damage = "a lot", damage_type = "cold" }
actions.cast = { uses = "casting_at_one", let.flat = 50, says = "{flat}" }"""
    game = overlay("dnd-5e", body, 2)
    ada, bo = (game.new(name, {"hp.max": 99}, "entered") for name in ("Ada", "Bo"))
    ada = ada.with_entry("spells", "Hail").with_entry("attacks", "Claw", damage="1", damage_bonus=4)
    means = [ada.prospects(move, bo, roll=15)[0].mean for move in ("Hail", "Claw")]
    assert means == [3, 5]
