"""What an explanation says."""

from pathlib import Path

import pytest

import statwright as sw
from tests.support import inline_game


@pytest.fixture(scope="module")
def ada():
    return sw.ruleset("bean-me").new("Ada", {"con": 13, "level": 5, "spd": 10}, "entered")


def said(character, name):
    return character.explain(name).lines[0].text


def test_it_reads_like_the_rulebook(ada):
    assert [(line.label, line.text) for line in ada.explain("hp.max").lines] == [
        ("Hit Points max", "Constitution 13 + Mod 6 × (Level 5 − 1) = 37"),
        ("Constitution Mod", "Constitution 13 ÷ 2, rounded down = 6"),
    ]


def test_the_full_working_is_one_step_away(ada):
    explanation = ada.explain("con")
    assert "capped" not in str(explanation)
    assert "because con.capped is false" in explanation.in_full()


def test_terms_come_back_when_they_change_something(ada):
    giant = ada.edit({"hp.multiplier": 1.5, "hp.bonus": 3}).with_effect("Curse", {"hp.max": -2})
    assert said(giant, "hp.max") == (
        "Constitution 13 + Mod 6 × (Level 5 − 1) × Hit Points multiplier 1.5"
        " + Bonus 3 − Curse 2 = 50"
    )


def test_effects_that_cancel_out_are_both_named(ada):
    torn = ada.with_effect("Bless", {"str": 2}).with_effect("Bane", {"str": -2})
    assert said(torn, "str") == "Base 10 − Bane 2 + Bless 2 = 10"


def test_a_formula_effect_has_a_line_of_its_own(ada):
    lines = ada.with_effect("Insight", {"morale": "level * 2"}).explain("morale").lines
    assert [line.text for line in lines] == ["Level 5 × 10 + Insight 10 = 60", "Level 5 × 2 = 10"]
    assert lines[1].label == "Insight"


def test_conditions_read_as_words(ada):
    assert said(ada, "dying") == "no, because Hit Points 37 is at least 0"
    assert said(ada.do("damage", amount=40), "dying") == (
        "yes, because Hit Points (−3) is below 0, Ada is not dead and Ada is not undead"
    )


def test_a_table_explains_each_cell_by_key_or_by_label(ada):
    assert ada.explain("run feet") == ada.explain("move.run.feet")
    assert [line.text for line in ada.explain("run feet").lines] == [
        "Run speed 40 × 5 = 200",
        "Speed 10 × 4 (pace for run) = 40",
    ]


def test_trackers_and_entries_add_up(ada):
    archer = ada.with_tracker("Arrows", max=20).with_tracker("Arrows", lose=3)
    assert said(archer, "Arrows") == "Arrows max 20 − Lost 3 = 17"
    game = inline_game(
        """
        [lists.gear]
        inputs.weight = 0
        values.bulk = "quantity * weight"
        [values]
        load = "sum(gear.bulk)"
        """
    )
    bo = game.new("Bo", {}, "entered").with_entry("gear", "Torch", quantity=3, weight=2)
    bo = bo.with_entry("gear", "Sword +1", weight=4)
    assert said(bo, "load") == "Torch 6 + Sword +1 (4) = 10"
    assert bo.explain("Torch").lines[-1].text == "Quantity 3 × Weight 2 = 6"
    assert bo.with_entry("gear", "Load").explain("gear.Load").value == "an entry in Gear"


def test_the_gap_of_a_printed_number_is_shown(ada):
    printed = ada.game.restore(ada.state.replace(printed={"morale": -5}).record)
    assert said(printed, "morale") == "Level 5 × 10 − 5 (to match the printed number) = 45"
    assert sw.roll(printed.explain("morale").steps[0].working).total == 45


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("max(0, a - 2)", "A 7 − 2 = 5"),
        ("max(0, a - 9)", "A 7 − 9, but at least 0 = 0"),
        ("min(a, b)", "the lower of A 7 and B (−2) = −2"),
        ("10 + zero", "10 + Zero 0 = 10"),
        ("a + zero + a * zero", "A 7"),
        ("a * one / 1", "A 7"),
        ("10 + ceil(a / 2)", "10 + (A 7 ÷ 2, rounded up) = 14"),
        ("a % 4", "the remainder of A 7 ÷ 4 = 3"),
        ("a - (b + one)", "A 7 − (B (−2) + One 1) = 8"),
        ("a + (if b > 0 then 3 else 0)", "A 7"),
        ("a + (if b < 0 then 3 else 0)", "A 7 + 3 = 10, because B (−2) is below 0"),
        ("if a > 20 then 1 else if a > 10 then 2 else 3", "3, because A 7 is at most 10"),
        ("a * bonus(a)", "A 7 × 2 (bonus for A 7) = 14"),
        ("mood == 'glad'", "no, because Mood is calm"),
    ],
)
def test_a_home_made_formula(formula, words):
    game = inline_game(
        f"""
        inputs = {{ a = 7, b = -2, zero = 0, one = 1, mood = "calm" }}
        tables.bonus = {{ 7 = 2 }}
        values.answer = "{formula}"
        """
    )
    assert said(game.new("Bo", {}, "entered"), "answer") == words


def test_hidden_values_that_double_at_each_level_stay_short():
    levels = "\n".join(
        f'h{n} = {{ formula = "h{n - 1} + h{n - 1} + h{n - 1}", hidden = true }}'
        for n in range(1, 30)
    )
    game = inline_game(f'inputs.h0 = 1\n[values]\n{levels}\nanswer = "h29"')
    explanation = game.new("Bo", {}, "entered").explain("answer")
    assert explanation.lines[0].value == 3**29
    assert len(str(explanation)) < 20_000


@pytest.fixture(scope="module")
def ace():
    return sw.ruleset(Path(__file__).parents[1] / "play" / "skirmish.toml").new(
        "Ace", {}, "entered"
    )


def test_a_condition_that_does_not_hold_leaves_no_trace(ace):
    assert said(ace, "defense") == "8 + Agility 1 = 9"
    assert "rone" not in ace.explain("defense").in_full()
    assert said(ace, "down") == "no, because Hp 11 is above 0"
    assert said(ace, "prone") == "no, as nothing has brought it on"


def test_an_effect_switches_on_a_condition_that_carries_a_change(ace):
    held = ace.with_effect("held")
    assert said(held, "prone") == "yes, because of Held"
    assert [line.text for line in held.explain("defense").lines] == ["8 + Agility 1 − Prone 2 = 7"]


@pytest.mark.parametrize("better", ["3", "might * 3"])
def test_what_does_not_stack_is_left_out_and_named(better):
    game = inline_game(
        f"""
        inputs.might = 1
        values.guard = "10 + might"
        effects.wall = {{ type = "cover", changes.guard = "{better}" }}
        effects.hedge = {{ type = "cover", changes.guard = 1 }}
        effects.afraid = {{ value = 2, changes.guard = "-value" }}
        effects.lucky = {{ changes.guard = "1d4" }}
        checks.parry = {{ dice = "d20", bonus = "guard" }}
        """
    )
    bo = game.new("Bo", {}, "entered")
    for name in game.ruleset.base.effects:
        bo = bo.with_effect(name)
    explanation = bo.explain("guard")
    assert explanation.lines[0].text == "10 + Might 1 − Afraid 2 + Wall 3 = 12"
    assert "Effect: Hedge: Guard +1 (does not stack)" in str(explanation)
    assert "Effect: Lucky: Guard +1d4" in str(explanation)
    assert "effect:" not in explanation.in_full()


def test_formulas_that_read_entries_by_name():
    game = inline_game(
        """
        lists.powers.inputs.rank = { optional = true }
        [values]
        guard = "powers.force_field.rank + (if has(gear, 'Shield') then 2 else 0)"
        blasts = "count(powers, name == 'force field')"
        """
    )
    bo = game.new("Bo", {}, "entered").with_entry("gear", "Shield")
    bo = bo.with_entry("powers", "Force Field", rank=4).with_entry("powers", "Flight")
    assert said(bo, "guard") == "Force field rank 4 + 2 = 6, because Bo has Shield"
    assert bo.explain("guard").steps[0].formula == "powers.force_field.rank + 2"
    assert said(bo, "blasts") == "Force Field 1"


def test_only_what_bears_on_the_plain_lines_is_shown_with_them(ada):
    explanation = ada.with_effect("Enlarge", {"str": 2}).explain("run feet")
    assert "Enlarge" not in str(explanation) and "Enlarge" in explanation.in_full()


def test_a_list_leaves_out_a_column_that_no_entry_fills():
    game = inline_game('lists.gear.inputs = { maker = "", weight = 0 }')
    (gear,) = game.new("Bo", {}, "entered").with_entry("gear", "Rope").sheet().lists
    assert (gear.columns, gear.entries[0].cells) == (["Quantity", "Weight"], ["1", "0"])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("resurrect", "Resurrect = an action\nBring the dead back.\n\nRuling: Resurrection raises"),
        ("attack", "Ruling: Unarmed, the damage is the melee bonus alone."),
        ("checks.turn", "Ruling: The check die is a setting"),
        ("avoidance", "Ruling: Avoidance fails at Ref 0"),
    ],
)
def test_the_rulings_of_actions_and_checks_are_explained(ada, name, words):
    assert words in str(ada.explain(name))


def test_a_list_of_actions_has_their_rulings(ada):
    rulings = {each.key: each.rulings for each in ada.game.overview().actions}
    assert (rulings["resurrect"], rulings["grant"]) == (
        ["Resurrection raises HP to at least 1."],
        [],
    )
