from fractions import Fraction

import pytest

import statwright as sw
from statwright.authoring.load import from_text
from tests.play.conftest import SKIRMISH
from tests.support import inline_game


def test_one_action_rolls_wounds_by_the_margin_scares_and_spends_an_arrow(table):
    table.add("A", "gear", "Arrows", {"quantity": 2})
    table.do("A", "shoot", {"roll": 11}, on="B")
    assert (table["B"]["hp"], table["B"]["defense"]) == (11 - 3, 9 - 2)
    assert table["A"].evaluate("gear.arrows.quantity") == 1
    table.undo("A")
    assert (table["B"]["hp"], table["B"].effects) == (11, [])
    assert table["A"].evaluate("gear.arrows.quantity") == 2


def test_a_refusal_for_the_second_target_leaves_the_first_unhurt(table):
    table.add("A", "gear", "Arrows")
    with pytest.raises(sw.RefusedError, match="not enough Arrows"):
        table.do("A", "shoot", {"roll": 11}, on="B,C")
    assert table["B"]["hp"] == 11


def test_what_cannot_be_done_is_refused_with_the_cause(table):
    table.new("vers", "Stranger")
    table.add("A", "gear", "Rope")
    table.do("C", "damage", {"amount": 11})
    before = table.sequence()
    for arguments, cause in [
        (("A", "Stranger"), "another game"),
        (("C", "A"), r"out of the fight \(Down\)"),
        (("A", "B", "Axe"), "A has no Axe"),
        (("A", "B", "Rope"), "Rope cannot be used"),
    ]:
        with pytest.raises(sw.RefusedError, match=cause):
            table.attack(*arguments)
    with pytest.raises(sw.InputError, match="needs a target"):
        table.do("A", "attack")
    assert table.sequence() == before


def test_a_blast_is_rolled_once_and_each_saves_for_half(table):
    for seed in range(5):
        actor, *caught = table.do("A", "blast", on="B,C", seed=seed).reports
        (roll,) = actor.rolls
        for each in caught:
            lost = roll.total // 2 if each.checks[0].success else roll.total
            assert table[each.name]["hp"] == 11 - lost
        table.undo()


def test_one_step_can_change_both_sides(game):
    done = game.new("A").do("damage", amount=6).act("drain", game.new("B"), seed=1)
    assert done.actor["hp"] - 5 == 11 - done.target["hp"] > 0


def test_an_action_with_no_target_of_its_own_is_done_to_another_in_the_actors_terms(table):
    table.edit("A", {"might": 4})
    table.do("B", "damage", {"amount": 9})
    table.do("A", "heal", {"amount": "might"}, on="B")
    assert table["B"]["hp"] == 6


def test_an_amount_that_reads_its_target_says_so(table):
    (report,) = table.do("B", "damage", {"amount": "1d8+might"}).reports
    assert "That uses B's own Might." in report.lines()


def test_attack_odds(table):
    table.add("A", "gear", "Sword", {"damage": "2d6"})
    (odds,) = table.attack_odds("A", "B", "Sword")
    hit = Fraction(15, 36)
    assert (odds.name, odds.hit, odds.down, odds.mean) == ("B", hit, hit * Fraction(6, 36), hit * 8)
    assert odds.gains["Prone"] == Fraction(3, 36)


def test_the_odds_of_a_blast_on_many_cost_no_more_for_each(table):
    table.copy("B", count=40, group="mob")
    found = table.action_odds("A", "blast", on="@mob")
    assert {(each.hit, each.mean) for each in found} == {(Fraction(1, 2), Fraction(41, 8))}


def test_dice_on_a_check_count_in_its_roll_and_its_chance(game):
    blessed = game.new("A").with_effect("blessed")
    assert blessed.chance("strike", difficulty=12) == sw.odds("2d6 + 1d4 + 1").at_least(12)
    result = blessed.check("strike", roll=7, seed=1)
    assert result.total == 8 + result.extra.total
    assert game.new("A").with_effect("Luck", {"agility": "1d4"}).chance("dodge", difficulty=9) == (
        sw.odds("d6 + d4 + 1").at_least(9)
    )
    with pytest.raises(sw.InputError, match="No check adds Armor"):
        blessed.with_effect("Hide", {"armor": "1d4"})


@pytest.mark.parametrize("as_typed", [int, "{} + 0 * might".format])
def test_of_one_type_the_best_bonus_and_the_worst_penalty_count(game, as_typed):
    ada = game.new("A")
    for name, amount in {"a": 2, "b": 5, "c": 5, "d": -1, "e": -3}.items():
        ada = ada.with_effect(name, {"defense": as_typed(amount)}, type="cover")
    assert ada.with_effect("other", {"defense": 1})["defense"] == 9 + 5 - 3 + 1
    assert [each.name for each in ada.effects if not each.changes[0].outranked] == ["b", "e"]


def test_a_condition_carries_changes_which_compete_with_their_type(game):
    prone = game.new("A").with_effect("Prone")
    assert (prone["prone"], prone["defense"], prone.check("strike", roll=7).total) == (True, 7, 7)
    assert prone.with_effect("Stuck", {"defense": -3}, type="position")["defense"] == 6
    assert prone.without_effect("prone")["defense"] == 9


def test_a_rest_refills_the_trackers_that_wait_for_it(table):
    table.track("A,B", "Rage", {"max": 2, "lose": 2, "refill": "rest length=night"})
    table.track("A", "Ki", {"max": 3, "lose": 1, "refill": "rest"})
    table.rest("A,B", {"length": "short"})
    assert (table["A"]["rage"], table["A"]["ki"]) == (0, 3)
    table.rest(sw.ALL)
    assert table["A"]["rage"] == table["B"]["rage"] == 2
    assert table.track("A", "Ki", {"lose": 5}).reports[0].notices == ["Ki is overdrawn by 2."]


def test_giving_moves_some_or_all_and_makes_nothing(table):
    def arrows():
        return [table[name].evaluate("gear.arrows.quantity") for name in "AB"]

    table.add("A", "gear", "Arrows", {"quantity": 10})
    table.give("A", "B", "arrows", 3)
    assert arrows() == [7, 3]
    with pytest.raises(sw.InputError, match="from 1 to 7"):
        table.give("A", "B", "Arrows", 8)
    table.add("C", "gear", "Arrows", {"damage": "d4"})
    with pytest.raises(sw.ConflictError, match="different Arrows"):
        table.give("A", "C", "Arrows")
    table.give("A", "B", "Arrows")
    assert (arrows(), table["A"].record.entries) == ([0, 10], ())


def test_formulas_address_entries_and_tags():
    game = inline_game("""
        inputs = { a = { default = 2, tags = "stat" }, b = { default = 5, tags = "stat" } }
        values.top = "max(stat, this * 2)"
        values.most = "max(gear.quantity)"
        values.burning = "count(gear, name == 'on fire')"
        lists.gear.values.rank = "count(gear, quantity > outer.quantity)"
        actions.use.params.dice = { type = "dice" }
        actions.use.set.a = "dice"
    """)
    ada = game.new("Ada")
    assert (ada["top"], ada["most"], ada.evaluate("has(gear, 'Rope')")) == (10, 0, False)
    ada = ada.with_entry("gear", "On Fire", quantity=3).with_entry("gear", "Rope")
    assert (ada["most"], ada["burning"], ada.evaluate("has(gear, 'rope')")) == (3, 1, True)
    assert [each.cells[-1] for each in ada.sheet().lists[0].entries] == ["0", "1"]
    assert ada.roll("gear.on_fire.quantity + 1").total == 4
    assert ada.do("use", dice="b")["a"] == 5


WEAR = """
format = 2
extends = "skirmish.toml"
inputs.wards = ""
values.lowered = "penalties(might)"
values.carried = "names(gear)"
values.warded = "mentions(wards, 'cold', 'spells')"
effects.frost.changes = { might = -1, agility = -1 }
shared.sleeping.steps.night = { elapse = 5 }
actions.sleep = { uses = "sleeping", steps.mend = { restore = "might" } }

[stats.focus]
when = "has(gear, 'Charm')"
formula = "max - used"
inputs.used = { default = 0, temporary = true }
values.max = 2
"""


@pytest.fixture
def worn():
    return from_text(WEAR, "wear.toml", lambda _: SKIRMISH.read_text()).new("Ada")


def test_penalties_are_read_apart_and_restored_alone(worn):
    ada = worn.with_effect("Frost").with_effect("Tonic", {"might": 3})
    ada = ada.with_effect("Dread", {"might": "-2 - armor"}).with_effect(
        "Nap", {"armor": 1}, rounds=5
    )
    assert (ada["might"], ada["lowered"]) == (0, -4)
    slept = ada.do("sleep")
    assert (slept["might"], slept["lowered"], slept["agility"]) == (4, 0, 0)
    assert [each.name for each in slept.effects] == ["Frost", "Tonic"]


@pytest.mark.parametrize(
    ("wards", "warded"),
    [
        ("Fire, Cold", True),
        ("cold from spells", False),
        ("spells; cold", True),
        ("scolding", False),
    ],
)
def test_a_word_is_found_within_its_own_phrase(worn, wards, warded):
    assert worn.edit({"wards": wards})["warded"] is warded


def test_a_pool_comes_with_its_condition(worn):
    charmed = worn.with_entry("gear", "Charm").with_entry("gear", "Rope")
    assert ("focus" in worn, "focus.max" in worn) == (False, False)
    assert (charmed["focus"], charmed["carried"]) == (2, "Charm, Rope")


def test_a_helpless_target_is_not_rolled_against():
    blues = sw.ruleset("bulletproof-blues")
    hit = blues.new("Ace").attack(blues.new("Mook").do("damage", amount=2), roll=2)
    assert "Melee: rolled 2, +1 = 3: automatic success. Hits Mook." in str(hit)


def test_the_odds_leave_out_what_only_goes_with_falling():
    blues = sw.ruleset("bulletproof-blues")
    (odds,) = blues.new("Ace", {"brawn": 7}).prospects("attack", blues.new("Mook"))
    assert (list(odds.gains), odds.values) == (["Unconscious", "At risk of death"], {})


BRAWL = """
inputs.hp = { default = 6, temporary = true }
fight.pool = "hp"
checks.brawl = { dice = "1d2", target = 2 }
[actions.attack]
params.foe = { type = "character" }
let.mine = "passes(brawl)"
let.theirs = "passes(brawl, by=foe)"
steps.hit = { when = "mine and not theirs", on = "foe", set.hp = "foe.hp - 1" }
steps.back = { when = "theirs and not mine", set.hp = 0 }
"""


def test_the_odds_keep_each_sides_roll_apart():
    game = inline_game(BRAWL)
    target, attacker = game.new("A").prospects("attack", game.new("B"))
    rolls = {f"{who}'s Brawl: {verdict}" for who in "AB" for verdict in ("success", "failure")}
    assert target.results == dict.fromkeys(rolls, Fraction(1, 2))
    assert attacker.down == Fraction(1, 4)


def test_the_odds_of_a_check_that_is_rolled_twice_say_so():
    game = inline_game(BRAWL.replace(", by=foe", ""))
    results = game.new("A").prospects("attack", game.new("B"))[0].results
    assert results["Brawl, at least once: success"] == Fraction(3, 4)


def test_the_odds_of_an_attack_say_what_may_come_to_the_attacker(tmp_path):
    game = inline_game(BRAWL)
    with sw.Campaign(tmp_path / "brawl.campaign") as campaign:
        campaign.keep(game.new("A"), game.new("B"))
        found = campaign.attack_odds("A", "B")
    assert [(each.name, each.down) for each in found] == [("B", 0), ("A", Fraction(1, 4))]


def test_an_action_with_no_target_is_done_to_others_as_in_a_campaign():
    game = sw.ruleset("bulletproof-blues")
    medic = game.new("Medic", {"brawn": 2})
    hurt = [game.new(name, {"brawn": 7}).do("damage", amount=5) for name in "BC"]
    done = medic.act("heal", hurt, amount="brawn")
    assert done.actor is medic
    assert [each["endurance"] for each in done.targets] == [each["endurance"] + 2 for each in hurt]
    odds = medic.prospects("heal", hurt, amount="brawn")
    assert [(each.name, each.loses) for each in odds] == [("B", {-2: 1}), ("C", {-2: 1})]
    with pytest.raises(sw.RefusedError, match="Medic is out of the fight"):
        medic.do("damage", amount=50).act("heal", hurt[0], amount=1)


def test_an_entry_with_no_target_is_not_used_on_another():
    game = sw.ruleset("dnd-5e")
    ada = game.new("Ada").with_entry("features", "Second Wind")
    with pytest.raises(sw.InputError, match="has no target"):
        ada.act("Second Wind", game.new("Bo"))
    with pytest.raises(sw.InputError, match="has no target"):
        ada.attack(game.new("Bo"), "Second Wind")


def test_a_parameter_can_leave_out_entries_that_have_actions(tmp_path):
    (path := tmp_path / "charms.toml").write_text("""format = 3
lists.charms.catalogue = { plain = {}, rare.actions.rub.says = "It glows." }
actions.wave.params.charm = { entry = "charms", without_actions = true }
""")
    ada = sw.ruleset(path).new("Ada")
    for name in ("Plain", "Rare", "Typed"):
        ada = ada.with_entry("charms", name)
    assert [ada.move(each).action.key for each in ("Plain", "Rare", "Typed")] == [
        "wave",
        "rub",
        "wave",
    ]
    with pytest.raises(sw.RefusedError, match="cannot be used for that"):
        ada.do("wave", charm="Rare")
