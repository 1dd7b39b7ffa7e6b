"""Reactions, charges, the parts of a turn and the table's values, at the command line."""

from pathlib import Path

import pytest

from tests.play.ambush import AMBUSH


@pytest.fixture
def fight(cli):
    cli(f"rules add {AMBUSH}")
    for name, traits in {"Ada": "parry retort legend", "Imp": "breath thorns regrowth"}.items():
        cli(f"new ambush {name}")
        for each in traits.split():
            cli(f"add {name} traits {each}")
    cli("fight start Imp=2 --against Ada=1")
    return cli


def left(cli, name, kind):
    (member,) = (each for each in cli.json("fight")["members"] if each["name"] == name)
    return {each["label"]: each["left"] for each in member[kind]}


def test_a_reaction_is_listed_and_taken(fight):
    assert "Can react with: Parry, Retort." in fight("attack Imp Ada roll=5")
    assert "Can react with: Parry, Retort. Imp hit Ada" in fight("fight")
    assert [each["asks"] for each in fight.json("follow Ada")] == [False, True]
    assert "Hp 10 → 7" in fight("follow Ada Retort --on Imp")
    assert "Hp 7 → 10" in fight("follow Ada parry")
    assert fight("follow") == "No reaction is on offer.\n"


def test_always_shows_on_the_sheet_and_in_the_odds(fight):
    fight("always Ada Parry")
    assert "Parry: always taken" in fight("show Ada")
    assert "Sets off Parry (50.00%)" in fight("attack Imp Ada --odds")
    fight("always Ada Parry --off")
    assert "Sets off" not in fight("attack Imp Ada --odds")
    assert "each time" in fight.fails("always Ada retort")


def test_the_parts_of_a_turn_are_counted_and_never_refused(fight):
    fight("attack Imp Ada roll=1")
    assert "Imp has left: Bonus, Reaction, Attack again." in fight("fight")
    for _ in range(2):
        fight("attack Imp Ada roll=1")
    fight("do Imp surge")
    assert left(fight, "Imp", "parts")["Action"] == 1


def test_charges_are_shown_and_set_by_hand(fight):
    fight("do Imp Breath --on Ada")
    assert "no uses left" in fight.fails("do Imp Breath --on Ada")
    assert "Breath recharges." in fight("recharge Imp breath")
    fight("recharge Ada Legend --left 1")
    fight("export Ada --out ada.md")
    assert "Legend (1 of 2 left)" in Path("ada.md").read_text(encoding="utf-8")
    assert "from 0 to 2" in fight.fails("recharge Ada Legend --left 3")
    assert "Legend" in fight.fails("recharge Ada Legnd")
    fight("recharge --all")
    assert left(fight, "Ada", "charges") == {"Surge": 1, "Legend": 2}


def test_the_sheet_says_what_an_effect_hangs_on(fight):
    fight("do Imp hex --on Ada")
    assert "Poisoned: ends with Focus" in fight("show Ada")


def test_a_share_of_a_step_leaves_no_effect_without_the_one_it_hangs_on(fight):
    fight("do Imp hex --on Ada")
    fight("undo")
    assert "without the Focus that it hangs on. Redo the whole step" in fight.fails("redo Ada")
    fight("redo")
    fight("effect Imp Focus --remove")
    assert "Ada would have Poisoned without the Focus" in fight.fails("undo Ada")
    fight("undo")
    fight("undo Ada")
    assert "Poisoned" not in fight("show Ada")


def test_the_tables_values_are_set_and_undone(fight):
    def value(key, side=0):
        return next(e["value"] for e in fight.json("table") if (e["key"], e["side"]) == (key, side))

    fight("table fear=1")
    first = fight.json("history")[0]
    assert (first["sentence"], first["notes"]) == ("Fear was changed", ["0 → 1"])
    fight("do Ada scare")
    fight("table Fear --gain 1")
    fight(f"undo --step {first['step']}")
    assert value("table.fear") == 2
    fight("table side.rallies=4 --side 2")
    assert (value("side.rallies", 1), value("side.rallies", 2)) == (0, 4)
    for line, cause in {
        "fear=4": "from 0 to 3",
        "fear --gain -3": "from 0 to 3",
        "fear": "a value or a gain",
        "fear=1 --side 1": "no Fear of side 1",
        "rallies=1": "which side",
        "fallen=1 --side 1": "worked out",
        "feer=1": "table.fear",
    }.items():
        assert cause in fight.fails(f"table {line}")
    fight("fight end")
    assert [each["key"] for each in fight.json("table")] == [
        "table.fear",
        "table.plot",
        "table.thickens",
    ]


def test_explain_names_the_triggers_that_bear_on_a_number_and_that_moved_it(fight):
    fight("attack Ada Imp roll=5")
    fight("fight next")
    assert "Regrowth takes effect" in fight("fight next")
    assert "3 (Damage) − 2 (Regrowth) = 1" in (hp := fight("explain Imp hp"))
    assert "Trigger: Regrowth. As your turn starts" in hp and "Thorns" not in hp
    assert "1 (Damage, Thorns)" in fight("explain Ada hp")
    for topic, labels in {"checks.attack": ["Parry"], "legend": ["Legend"], "might": []}.items():
        assert [e["label"] for e in fight.json(f"explain Ada {topic}")["triggers"]] == labels


def test_the_rules_list_triggers_charges_and_parts(fight):
    rules = fight.json("rules show ambush")
    about = {
        (part, each["key"]): each["about"]
        for part in ("triggers", "charges", "parts", "shared")
        for each in rules[part]
    }
    assert "Raise the amount by 2" in about["triggers", "rage"]
    assert "if 1d4 is at least 3" in about["charges", "breath"]
    assert "Taken by Attack" in about["parts", "action"]
    assert "from 0 to 3" in about["shared", "table.fear"]


def test_a_turn_says_once_that_a_move_recharges(fight):
    fight("do Imp Exhale --on Ada")
    told = ""
    for seed in range(8):
        told += fight(f"fight next --seed {seed}")
    assert told.count("Breath recharges.") == told.count(">= 3: yes") == 1
    assert "Nothing changed" not in told and "1 of 1 left" not in told
    assert all(each["notes"][-1].startswith("Round") for each in fight.json("history")[:8])


def test_the_fight_words_the_step_that_a_reaction_answers_as_the_history_does(cli):
    Path("daze.toml").write_text(
        "format = 3\ninputs.might = 1\nconditions.dazed.when = false\n"
        'triggers.shrug = { before = "dazed", reaction = true, stop = "true" }\n'
    )
    for line in ("new daze.toml Ada", "new daze Bo", "fight start Ada Bo", "effect Bo dazed"):
        cli(line)
    assert "Can react with: Shrug. Bo gained the effect Dazed." in cli("fight")
