"""Each compiled move, and each passing of a turn, has exactly the engine's distribution."""

import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import statwright as sw
from tests.analysis.both_ways import assert_compiled_as_played
from tests.analysis.fights import FIGHTS, ROOT, characters, new, ruleset
from tests.play.test_drawn_triggers import BASE, QUICK, parties
from tests.support import inline_game

AMBUSH = ROOT / "tests/play/ambush.toml"
# Shrinking takes minutes, and the first failure tells how the two differ.
UNSHRUNK = settings(QUICK, phases=[Phase.generate])


@pytest.mark.parametrize("game", FIGHTS)
def test_in_each_game_with_an_attack(game):
    # The engine has no odds for rolling so many exploding dice again. The next test has fewer.
    skip = ["Fists (then Chip)"]
    assert assert_compiled_as_played(characters(FIGHTS[game]()), skip=skip) >= 12


def test_for_a_follow_up_that_rolls_named_dice_again(tmp_path):
    rules = (ROOT / "examples/kinds/die-steps.toml").read_text()
    (game := tmp_path / "steps.toml").write_text(rules.replace("!!", ""))
    assert assert_compiled_as_played(([new(game, "Ada")], [new(game, "Bo")]), scenes=2) > 6


def test_for_moves_that_share_their_code_and_differ_in_a_slot():
    spells = {"Magic missile": {}, "Cure wounds": {}, "Aid": {}, "Counterspell": {}}
    ada, bo = (new("dnd-5e", k, {"level": 9}, classes={"Wizard": {}}, spells=spells) for k in "AB")
    assert assert_compiled_as_played(([ada], [bo]), scenes=1) > 30


def test_for_a_follow_up_that_is_paid_for_with_an_entry():
    game = ROOT / "examples/kinds/fudge-dice.toml"
    ada = new(game, "Ada", aspects={"Quick": {"free": 1}})
    assert assert_compiled_as_played(([ada], [new(game, "Bo")]), scenes=4) > 15


def test_for_the_sample_party(tmp_path):
    with sw.Campaign(tmp_path / "table.campaign") as table:
        table.add_samples()
        party = [table.get(name) for name in ("Isaude", "Bertil", "Tobiah", "Maren")]
    # With all of their spells at every slot, the engine would take minutes.
    kept = {"fire_bolt", "shield_spell", "sleep", "healing_word", "spiritual_weapon", "command"}
    for place, each in enumerate(party):
        spells = (e for e in each.record.entries if e.list == "spells" and e.source not in kept)
        for name in ["Soldier"] * (each.name == "Bertil") + [
            e.name for e in spells if not e.granted
        ]:
            party[place] = party[place].without_entry(name)
    party[2] = party[2].without_entry("Life Domain")
    assert assert_compiled_as_played((party[:2], party[2:]), scenes=1) > 20


def test_a_miss_that_is_overruled_is_no_critical_hit_and_can_be_overruled_again():
    ada = new("dnd-5e", "Ada", species={"Human": {}}, gear={"Club": {}})
    for spells in ({}, {"Shield spell": {"at_will": True}}):
        bo = new("dnd-5e", "Bo", spells=spells)
        assert assert_compiled_as_played(([ada], [bo]), scenes=1)


@pytest.mark.parametrize(
    "name", ["Zombie", "Ghoul", "Troll", "Shadow", "Constrictor Snake", "Magma Mephit", "Specter"]
)
def test_for_a_bundled_creature(name, tmp_path):
    weapon = {"to_hit": 5, "damage": "1d2 + 9", "damage_type": "slashing"}
    hero = sw.ruleset("dnd-5e").new("Hero", {"hp.max": 60, "ac": 13}, "entered")
    with sw.Campaign(tmp_path / "table.campaign") as table:
        table.add_samples()
        sides = [hero.with_entry("attacks", "Weapon", weapon)], [table.creature(name).character]
    assert assert_compiled_as_played(sides, scenes=2) > 10


@pytest.mark.parametrize("seed", range(6))
def test_for_a_trigger_of_every_kind(seed):
    traits = list(ruleset(AMBUSH).new("A").state.rules.spec.lists["traits"].catalogue)
    random.Random(seed // 2).shuffle(traits)
    shares = (traits[n::8] for n in range(seed % 2, 8, 2))
    four = [
        new(AMBUSH, k, traits={t: {} for t in own}) for k, own in zip("ABCD", shares, strict=True)
    ]
    assert assert_compiled_as_played((four[:2], four[2:]), scenes=4, seed=seed) > 20


def test_for_once_a_side_at_a_moment_inside_another():
    traits = """
    [lists.traits.catalogue]
    dive.triggers.rule = { before = "prone", steps.s.effect = "prone", charges = 1 }
    grab.triggers.rule = { before = "prone", role = "foe", stop = true, charges = 1, once = "side" }
    """
    game = inline_game(BASE + traits)
    catchers = [game.new(name).with_entry("traits", "grab") for name in "AB"]
    divers = [game.new(name).with_entry("traits", "dive") for name in "XY"]
    assert assert_compiled_as_played((catchers, divers), scenes=4)


def test_for_a_step_on_each_foe_that_sets_itself_off_in_another():
    traits = """
    [lists.traits.catalogue.echo.triggers.rule]
    after = "damage"
    role = "other"
    steps.s = { each = "foes", do = "damage", with.amount = 1 }
    """
    game = inline_game(BASE + traits)
    four = [game.new(name).with_entry("traits", "echo") for name in "ABX"] + [game.new("Y")]
    assert assert_compiled_as_played((four[:2], four[2:]), scenes=1)


@pytest.mark.parametrize("passes", ["2", "1 + initiative // 7"])
def test_for_a_fight_that_is_taken_up_in_a_later_pass(passes):
    game = inline_game(f'fight.passes = "{passes}"\n{BASE}')
    four = [game.new(name) for name in "ABXY"]
    assert assert_compiled_as_played((four[:2], four[2:]), scenes=12)


def test_for_a_trigger_that_names_a_role_only_as_whose_turn_is_awaited():
    traits = """
    [lists.traits.catalogue.brace.triggers.rule]
    after = "damage"
    role = "other"
    steps.s = { effect = "prone", until_start = "actor" }
    """
    game = inline_game(BASE + traits)
    sides = [game.new("A").with_entry("traits", "brace")], [game.new("X")]
    assert assert_compiled_as_played(sides, scenes=2)


@settings(UNSHRUNK, max_examples=40)
@given(everyone=parties(), seed=st.integers(0, 9))
def test_for_drawn_triggers(everyone, seed):
    assert assert_compiled_as_played((everyone[:2], everyone[2:]), seed=seed)


DRAWN = """
inputs.edge = {{ default = 1, min = -3, max = 6 }}
values.guard = "{guard}"
conditions.dead = {{ when = "hp < -2", lasting = true }}
effects.ward = {{ type = "magic", value = 2, falls = 1, changes.guard = "value" }}
tables.steps = {{ "..0" = 0, "1-3" = 2, "4+" = 5 }}
fight = {{ pool = "hp", dead = "dead" }}
[conditions.dazed]
when = "hp < 4"
unless = "edge > 3"
changes = {{ guard = -1, "checks.jab" = "-d2" }}
[stats.hp]
formula = "max - lost"
adjusts = "-lost"
inputs.lost = {{ default = 0, min = 0, temporary = true, hidden = true }}
values.max = "7"
[checks.jab]
params.difficulty.optional = true
target = "difficulty"
{check}
[actions.damage]
params.amount = {{ min = 0 }}
set.hp = "hp - amount"
[actions.strike]
params.foe.type = "character"
let.blow = "check(jab, against=foe)"
steps.one = {{ when = "blow.success", on = "foe", do = "damage", with.amount = "max(0, {amount})" }}
steps.two = {{ when = "{test}", {step} }}
"""
CHECKS = [
    'dice = "d4"\nbonus = "edge"\nagainst = "guard"',
    'dice = "d3"\nbonus = "edge / 2"\ngrades.crit = { when = "roll == 3", success = true }',
    'dice = "d4"\nunder = true\nbonus = "edge"\nagainst = "3"\nfails = "roll == 4"',
    'rolls.p = "(1 + (edge > 1))d3"\ndice = "best(p)"\ngrades.pair = "matches(p) > 1"',
    'dice = "d2"\nbonus = "guard"\nfails = "dazed"\nsucceeds = "edge > 2"',
]
STEPS = [
    'set.edge = "edge + d3 - 2"',
    'on = "foe", set.edge = "foe.edge - 1"',
    'set.hp = "hp + 1"',
    'on = "foe", effect = "dazed", until_end = "self"',
    'effect = "ward", with.value = "1 + abs(edge)"',
    'effect = "Shell", changes.guard = "d2", rounds = "1 + (edge > 0)"',
    'on = "foe", effect = "Hex", changes = { edge = -1, "checks.jab" = -1 }, until_start = "foe"',
    'on = "foe", end = "ward"',
    'restore = ["edge"]',
    "elapse = 1",
]


def formulas(*leaves):
    forms = [
        "({} + {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})", "({} // 3 + {} % 2)",
        "floor({} / 2 + {} / 3)", "round({} / 4) * ceil({} / 5)", "trunc({} / (1 + abs({})))",
        "(if {} > 2 then {} else 1)", "steps({}) - ({} in (1, 2))",
    ]  # fmt: skip

    def joined(parts):
        return st.builds(str.format, st.sampled_from(forms), parts, parts)

    return st.recursive(st.sampled_from(leaves), joined, max_leaves=3)


@settings(UNSHRUNK, max_examples=60)
@given(
    guard=formulas("2", "edge", "hp.lost"),
    check=st.sampled_from(CHECKS),
    amount=formulas("d3", "edge", "foe.guard", "blow.margin", "hp", "(1 + blow.success)d2"),
    test=formulas("edge", "foe.hp", "blow.total", "d2").map("{} > 0".format),
    step=st.sampled_from(STEPS),
    seed=st.integers(0, 9),
)
def test_for_drawn_formulas_checks_and_steps(seed, **parts):
    game = inline_game(DRAWN.format(**parts))
    sides = [game.new("A", {"edge": 2})], [game.new("B").with_effect("ward")]
    assert assert_compiled_as_played(sides, scenes=4, seed=seed)
