"""Triggers, charges, the parts of a turn, linked effects and sides."""

from fractions import Fraction

import pytest

import statwright as sw
from statwright.play.uses import parts_left
from tests.play.ambush import AMBUSH, HIT, MISS, fight, fighter, points, told, trait  # noqa: F401
from tests.rules.blowups import lines
from tests.support import inline_game

# ruff: noqa: F811


def effects(table, name):
    return [each.name for each in table[name].effects]


def test_a_condition_changes_the_rolls_that_it_makes_and_suffers():
    ada, bo = fighter("Ada"), fighter("Bo")
    assert ada.chance("attack", against=bo) == Fraction(4, 8)
    assert ada.with_effect("poisoned").chance("attack", against=bo) == Fraction(3, 8)
    assert ada.chance("attack", against=bo.with_effect("prone")) == Fraction(6, 8)
    assert ada.with_effect("prone").chance("attack", difficulty=5) == Fraction(4, 8)


def test_a_bonus_to_the_next_roll_is_used_up_by_rolling_and_not_by_asking(fight):
    table = fight(A="ready")
    assert table.chance("A", "save")[0].chance == Fraction(5, 8)
    (result,) = table.check("A", "save", {"roll": 4})
    assert (result.success, result.notes) == (True, ["Lucky: modifier 0 → 1.", "Lucky ends"])
    assert table.chance("A", "save")[0].chance == Fraction(4, 8)


def test_the_dealers_triggers_come_before_the_sufferers():
    done = fighter("Ada", "rage").attack(fighter("Bo", "tough"), power=4, **HIT)
    assert done.target["hp"] == 10 - (4 + 2) // 2
    assert "Rage: amount 4 → 6." in str(done) and "Tough: amount 6 → 3." in str(done)
    assert fighter("Ada", "rage").do("damage", amount=4)["hp"] == 6


def test_an_action_or_a_condition_can_be_stopped(fight):
    table = fight(A="breath", X="fireproof antidote")
    assert "Fireproof: it does not happen." in told(table.do("A", "breath", on="X,Y"))
    assert points(table) == [10, 10, 10, 6]
    table.do("B", "hex", on="X,Y")
    assert "Antidote" in told(table.effect("X", "poisoned"))
    assert (effects(table, "X"), effects(table, "Y")) == ([], ["Poisoned"])


def test_one_who_falls_may_rise_again():
    zombie = fighter("Z", "undying")
    assert zombie.prospects("damage", amount=10)[0].down == Fraction(4, 8)
    assert zombie.prospects("damage", amount=10)[0].triggers == {"Undying": Fraction(4, 8)}
    assert fighter("G", "groggy").do("damage", amount=10).do("rest")["prone"]


def test_triggers_that_answer_each_other_end(fight):
    table = fight(A="echo", X="echo")
    done = table.attack("A", "X", params=HIT)
    assert sum(len(each.checks) for each in done.reports) == 3


def test_a_long_chain_stops_at_its_limit_and_says_so():
    rules = (
        f"triggers.t{n} = {{ after = 'c{n}', steps.on.effect = 'c{n + 1}' }}" for n in range(12)
    )
    conditions = (f"conditions.c{n} = false" for n in range(13))
    game = inline_game("\n".join([*rules, *conditions, "actions.go.steps.on.effect = 'c0'"]))
    done = game.new("Ada").act("go", ())
    assert [done.actor[f"c{n}"] for n in range(13)] == [True] * 9 + [False] * 4
    assert "T8 is left out" in str(done)


def test_a_burst_reaches_those_who_were_not_named_and_one_undo_takes_it_back(fight):
    table = fight(X="burst", B="burst")
    odds = table.action_odds("A", "attack", {"power": 10}, on="X")
    assert {each.name: each.down for each in odds} == dict.fromkeys("XABY", Fraction(1, 2))
    table.attack("A", "X", params={"power": 10, **HIT})
    assert points(table) == [0, 0, 0, 0]
    table.undo()
    assert points(table) == [10] * 4


def test_a_trigger_that_is_refused_is_taken_back_whole():
    game = inline_game("""
        inputs = { coins = { default = 1, min = 0 }, luck = 0, steps = 0 }
        actions.walk = { params.far = 1, set.steps = "steps + far" }
        [triggers.toll]
        before = "walk"
        with.far = 5
        steps.first = { set.luck = 1 }
        set.coins = "coins - 2"
    """)
    done = game.new("Ada").act("walk", ())
    assert [done.actor[key] for key in ("coins", "luck", "steps")] == [1, 0, 1]
    assert "Toll does nothing." in str(done)


def test_allies_count_only_while_they_stand(fight):
    table = fight(A="pack")
    assert table.attack_odds("A", "X")[0].hit == Fraction(7, 8)
    table.do("B", "damage", {"amount": 10})
    assert table.attack_odds("A", "X")[0].hit == Fraction(4, 8)


def test_turns_and_rounds_set_off_their_holders_and_bystanders(fight):
    table = fight(A="regrowth omen", B="omen", X="stench", Y="stench")
    assert points(table) == [9, 10, 10, 10]
    for _ in range(4):
        view = table.next_turn()
    assert points(table) == [9, 9, 10, 10]
    assert "Fear 0 → 1." in told(view) and "Fear 1 → 2." not in told(view)


def test_charges_bind_and_come_back_by_a_rest_a_turn_or_a_roll(fight):
    table = fight(A="sly breath")
    for hp in (6, 3):
        table.attack("A", "X", params=HIT)
        assert table["X"]["hp"] == hp
    table.next_turn()
    table.attack("A", "Y", params=HIT)
    assert table["Y"]["hp"] == 6
    assert "Surge: 0 of 1 left." in told(table.do("A", "surge"))
    table.do("A", "breath", on="Y")
    for move, on in (("surge", None), ("breath", "Y")):
        with pytest.raises(sw.RefusedError, match="no uses left"):
            table.do("A", move, on=on)
    assert "Surge recharges." in told(table.rest("A"))
    spent = table["A"]
    assert spent.prospects("end_round")[0].said["Breath recharges."] == Fraction(1, 2)


def test_charges_go_with_their_entry(tmp_path):
    game = inline_game("lists.gear.catalogue.wand.actions.zap = { charges = 1, says = 'Zap.' }")
    with sw.Campaign(tmp_path / "c") as table:
        table.keep(game.new("A").with_entry("gear", "Wand"), game.new("B"))
        table.do("A", "Wand")
        table.give("A", "B", "Wand")
        with pytest.raises(sw.RefusedError, match="Wand has no uses left"):
            table.do("B", "Wand")
        table.add("A", "gear", "Wand")
        assert "Zap." in told(table.do("A", "Wand"))


def test_triggers_that_ask_for_each_others_chances_are_refused_in_the_end():
    rule = "{ before = 'checks.try', with.modifier = 'floor(chance(try) + chance(try))' }"
    rules = (f"triggers.t{n} = {rule}" for n in range(12))
    game = inline_game("\n".join(["checks.try = { dice = 'd6', target = 4 }", *rules]))
    with pytest.raises(sw.LimitError):
        game.new("Ada").chance("try")


def test_values_of_the_table_that_read_each_other_are_a_mistake():
    with pytest.raises(sw.RulesetError, match=r"table\.a"):
        inline_game("table = { a.formula = 'table.b + table.b', b.formula = 'table.a + 1' }")


def test_parts_are_counted_and_never_refused(fight):
    table = fight()

    def left():
        return list(parts_left(table["A"].state).values())

    for _ in range(3):
        table.attack("A", "X", params=MISS)
        assert left() == [0, 1, 1]
    table.attack("A", "X", params=MISS)
    table.do("A", "surge")
    assert left() == [1, 1, 1]
    table.do("A", "hex", on="X")
    assert left() == [0, 0, 1]
    for _ in range(4):
        table.next_turn()
    assert left() == [1, 1, 1]


@pytest.mark.parametrize(
    "ending",
    [
        lambda table: table.do("A", "damage", {"amount": 3}),
        lambda table: table.remove_effect("A", "focus"),
        lambda table: table.effect("A", "focus"),
        lambda table: table.remove("A"),
        lambda table: (table.end_fight(), table.do("A", "damage", {"amount": 3})),
        lambda table: (table.rename("A", "Ada"), table.do("Ada", "hex", on="B")),
    ],
)
def test_what_hangs_on_an_effect_ends_with_it(fight, ending):
    table = fight()
    table.do("A", "hex", on="X,Y")
    table.do("A", "damage", {"amount": 2})
    assert effects(table, "X") == effects(table, "Y") == ["Poisoned"]
    ending(table)
    assert effects(table, "X") == effects(table, "Y") == []
    table.undo()
    assert effects(table, "X") == effects(table, "Y") == ["Poisoned"]


def test_the_odds_of_linking_many_do_not_grow_with_their_combinations(tmp_path):
    step = 'steps.hex = { each = "foes", '
    (path := tmp_path / "saves.toml").write_text(
        AMBUSH.read_text().replace(step, step + 'when = "not passes(save, by=it)", ')
    )
    game = sw.ruleset(path)
    odds = game.new("Ada").prospects(
        "hex", [game.new(f"T{n}", {"might": n}) for n in range(-20, 4)]
    )
    assert [each.gains["Poisoned"] for each in odds[20:24]] == [
        Fraction(n, 8) for n in (4, 3, 2, 1)
    ]


@pytest.mark.parametrize(
    "step",
    [
        'do = "damage", with.amount = "d4"',
        'do = "damage", with.amount = "d4", says = "{it.name} burns."',
        """when = "it.name != 'T1'", do = "damage", with.amount = 1""",
        'do = "damage", with.amount = "table.fear", set.table.fear = "table.fear + 1"',
        'on = "self", do = "damage", with.amount = "d2"',
    ],
)
def test_targets_who_are_alike_have_the_odds_that_they_would_if_they_were_not(tmp_path, step):
    blast = f"""params.foes = {{ type = "character", several = true }}
    steps.burn = {{ each = "foes", {step} }}"""
    (path := tmp_path / "blast.toml").write_text(f"{AMBUSH.read_text()}\n[actions.blast]\n{blast}")
    game = sw.ruleset(path)
    alike, unlike = ([game.new(f"T{n}", {"defense": n * k}) for n in range(3)] for k in (0, 1))
    assert game.new("Ada").prospects("blast", alike) == game.new("Ada").prospects("blast", unlike)


def test_a_link_holds_between_characters_outside_a_campaign():
    cast = fighter("Ada").act("hex", fighter("Bo"))
    assert cast.target["poisoned"]
    assert not cast.target.attack(cast.actor, roll=8).actor["poisoned"]


def test_a_copy_holds_up_nothing_of_its_originals(fight):
    table = fight()
    table.do("A", "hex", on="X")
    table.copy("A", "Twin")
    table.remove_effect("Twin", "focus")
    assert effects(table, "X") == ["Poisoned"]


def test_the_tables_values_are_bounded_saved_and_undone(fight):
    table = fight()
    assert table.action_odds("A", "scare", {"amount": 2})[0].values["Fear"] == {2: 1}
    assert "Fear 0 → 2." in told(table.do("A", "scare", {"amount": 2}))
    assert "Fear 2 → 3." in told(table.do("X", "scare", {"amount": 2}))
    with pytest.raises(sw.RefusedError, match="not enough Fear"):
        table.do("A", "scare", {"amount": -4})
    table.undo(step=table.history()[1].step)
    table.end_fight()
    assert "Fear 2 → 1." in told(table.do("A", "scare", {"amount": -1}))


def test_each_side_has_its_own_values_for_one_fight(fight):
    table = fight()
    table.do("B", "damage", {"amount": 10})
    assert "1 fallen, 0 rallies, 20 to go" not in told(table.do("A", "rally"))
    assert table["B"]["hp"] == 10
    assert "1 rallies, 20 to go in round 1" in told(table.do("B", "rally"))
    assert "0 rallies" in told(table.do("X", "rally"))
    table.end_fight()
    with pytest.raises(sw.RefusedError, match="belongs to a side"):
        table.do("A", "rally")
    table.start_fight("A", against="X")
    assert "0 rallies" in told(table.do("A", "rally"))


def test_a_high_initiative_has_more_passes_and_a_side_rolls_once(tmp_path):
    game = inline_game("""
        checks.initiative.dice = "d1000"
        fight = { passes = "1 + initiative // 10", side_initiative = true }
        effects.brief.rounds = 1
    """)
    with sw.Campaign(tmp_path / "c") as table:
        table.keep(*map(game.new, "ABXY"))
        view = table.start_fight([("A", 21), ("B", 5), ("X", 11)])
        table.effect("B", "brief")
        turns = [view.turn] + [table.next_turn().turn for _ in range(5)]
        assert (turns, effects(table, "B")) == (list("AXBAXA"), ["Brief"])
        assert (table.next_turn().round, effects(table, "B")) == (2, [])
        table.end_fight()
        members = table.start_fight("A,B", against="X,Y", seed=1).members
        rolled = {each.name: each.initiative for each in members}
        assert rolled["A"] == rolled["B"] != rolled["X"] == rolled["Y"]


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [
        ("set.might = 1", "Say when this happens"),
        ("after = 'atack'", "Did you mean 'attack'"),
        ("after = 'not attack'", "'not' goes with a condition"),
        ("after = 'attack', with.power = 1", "'with' changes an action or a check before"),
        ("before = 'attack', with.foe = 'self'", "cannot change 'foe'"),
        ("before = 'attack', when = 'blow.success'", "blow"),
        ("before = 'attack', success = true", "checks.attack"),
        ("before = 'checks.save', stop = true", "A check takes 'success'"),
        ("before = 'out'", "Use 'after'"),
        ("before = 'turn', role = 'target'", "no target"),
        ("before = 'turn', during = 'attack'", "'during' names an action"),
        ("before = 'turn', takes = 'move'", "no part of a turn called 'move'"),
        ("before = 'turn', recharge = 'rest'", "goes with 'charges'"),
        ("before = 'turn', params.far.min = 0", "Nobody types"),
        ("before = 'turn', reaction = true, when = 'd6 > 3'", "rolled|roll"),
        ("before = 'turn', when = 'sum(side, side.fallen) > 1'", "inside another"),
        ("before = 'turn', set.side.fallen = 1", "worked out"),
        ("before = 'turn', set.might = 'table.feer'", "table.fear"),
        ("before = 'turn', set.might = 'allies.hp'", r"sum\(allies, hp\)"),
    ],
)
def test_a_mistake_in_a_trigger_is_named(tmp_path, trigger, cause):
    (path := tmp_path / "wrong.toml").write_text(
        f"{AMBUSH.read_text()}\n[triggers]\nwrong = {{ {trigger} }}"
    )
    with pytest.raises(sw.RulesetError, match=cause):
        sw.ruleset(path)


def test_a_trigger_sets_off_others_outside_a_fight(fight):
    fall = 'after = "prone", steps.fall = { do = "damage", with.amount = 4 }'
    table = fight(trait("clumsy", fall), X="clumsy tough")
    table.end_fight()
    table.effect("X", "prone")
    assert table["X"]["hp"] == 8


CONTESTS = """
[checks]
shove = { dice = "d4", opposed = "resist" }
resist = { dice = "d4" }
[actions]
bolt = { params.foe.type = "character", let.blow = "check(shove)" }
push = { params.foe.type = "character", let.blow = "check(shove, against=foe)" }
"""


@pytest.mark.parametrize(
    ("action", "moment", "read"),
    [
        ("bolt", 'after = "bolt", role = "target"', "blow.roll"),
        ("push", 'after = "resist"', "result.roll"),
        ("push", 'after = "resist"', "result.opponent.roll"),
    ],
)
def test_the_odds_tell_apart_the_rolls_that_only_a_target_reads(fight, action, moment, read):
    table = fight(CONTESTS + trait("frail", f'{moment}, set.hp.lost = "{read}"'), X="frail")
    assert table.action_odds("A", action, on="X")[0].loses == dict.fromkeys([1, 2, 3, 4], 1 / 4)


def test_the_odds_of_a_trigger_after_a_blast_see_what_it_did_to_its_target(fight):
    guilt = 'after = "hex", when = "given(target) and target.poisoned", set.hp.lost = 2'
    table = fight(trait("guilt", guilt), A="guilt")
    assert table.action_odds("A", "hex", on="X")[1].loses == {2: 1}
    assert not any(each.mean for each in table.action_odds("A", "hex", on="X,Y"))


@pytest.mark.parametrize("other", ["A 1", "A"], ids=["a copy", "one who took their name"])
def test_nobody_else_holds_up_what_hangs_on_a_characters_effect(fight, other):
    table = fight()
    table.do("A", "hex", on="A,X")
    if other == "A":
        table.rename("A", "Z")
        table.rename("B", "A")
        table.do("A", "hex", on="A")
    else:
        table.copy("A")
    table.attack("X", other, params={"roll": 8})
    assert (table[other].effects, table["X"]["poisoned"]) == ([], True)


def test_what_hangs_on_their_own_effect_comes_back_with_them(fight):
    table = fight()
    table.do("A", "hex", on="A,X")
    table.remove("A")
    table.restore("A")
    assert (table["A"]["poisoned"], table["X"]["poisoned"]) == (True, False)
    table.remove_effect("A", "focus")
    assert not table["A"].effects


def test_an_import_that_replaces_a_character_leaves_nothing_hanging(fight):
    table = fight()
    table.do("A", "hex", on="X")
    a, x = (table.export_bytes("json", name).data for name in "AX")
    assert "hung on" in table.import_bytes(x, "x.json", existing="rename").characters[0].notices[0]
    table.import_bytes(a, "a.json", existing="replace")
    assert (table["X"].effects, table.history()[0].sentence) == ([], "A was imported")


def test_the_history_says_who_was_removed_or_edited_and_not_whom_that_changed(fight):
    table = fight(Y="burst")
    table.do("A", "hex", on="X")
    table.remove("A")
    table.edit("Y", {"hp": 0})
    assert [each.sentence for each in table.history()[:2]] == ["Y was edited", "A was removed"]
    assert table.history("B")[0].sentence == "B was affected"


def test_a_trigger_that_a_limit_refuses_stops_nothing(fight):
    ward = trait("ward", 'before = "damage", stop = true, set.hp.lost = 1')
    table = fight(f'{ward}[limits]\nodd = "hp.lost != 1"', X="ward")
    assert "Ward does nothing" in told(table.attack("A", "X", params=HIT))
    assert table["X"]["hp"] == 7


def test_the_odds_of_several_rounds_roll_in_each(fight):
    table = fight(trait("rot", 'before = "turn", when = "d2 == 1", set.hp = 1'), B="rot")
    table.end_fight()
    assert table.action_odds("B", "end_round", {"rounds": 2})[0].loses == {0: 1 / 4, 9: 3 / 4}


def test_a_value_of_the_table_keeps_to_a_range_that_has_narrowed(fight):
    table = fight()
    table.set_table_value("fear", 3)
    narrower = AMBUSH.read_bytes().replace(b"max = 3", b"max = 1")
    table.add_game(table.upload_game(narrower, AMBUSH.name))
    assert table.table_values()[0].value == 1


def test_a_round_that_several_let_pass_together_comes_once(fight):
    table = fight(A="omen", B="omen")
    table.end_fight()
    table.do("A,B", "end_round", {"rounds": 2})
    assert table.table_values()[0].value == 2


def test_a_link_that_was_made_outside_a_campaign_holds_inside_one(campaign):
    done = fighter("A").act("hex", fighter("X"))
    campaign.keep(fighter("B"), done.target, done.actor)
    campaign.keep(campaign["A"].renamed("Z"))
    campaign.remove_effect("Z", "focus")
    assert campaign["X"]["poisoned"]
    campaign.remove_effect("A", "focus")
    assert not campaign["X"]["poisoned"]


def test_a_trigger_that_recharges_as_it_runs_does_not_set_itself_off():
    game = inline_game("""
        inputs.n = 0
        actions.poke = {}
        [triggers.echo]
        after = "poke"
        charges = 1
        recharge.before = "poke"
        steps.again.do = "poke"
        set.n = "n + 1"
    """)
    assert game.new("Ada").do("poke")["n"] == 1


@pytest.mark.parametrize(("length", "paid"), [(5, 1), (150, 0)])
def test_a_chain_of_follow_ups_that_pay_for_one_another_ends(length, paid):
    link = """
        checks.c@ = { dice = "d2", target = 9, follow_ups.push = { bonus = 1, do = "a^" } }
        actions.a@.let.roll = "check(c@, then='push')"
    """
    game = inline_game(f'inputs.n = 0\nactions.a0.set.n = "n + 1"\n{lines(link, length)}')
    assert game.new("Ada").do(f"a{length}")["n"] == paid
