"""The commands for characters and the table, one at a time."""

import tempfile
from pathlib import Path

import pytest

HOUSE = 'format = 1\nextends = "bean-me"\n[values]\nmorale = "level * 20"\n'


@pytest.fixture
def ada(cli):
    cli("new bean-me Ada con=13 level=5 --method entered")


def value(cli, name, key):
    return cli.json(f"show '{name}'")["values"][key]


def names(cli, search=""):
    return [row["name"] for row in cli.json(f"list {search}")]


def test_show_and_list_have_the_promised_shapes(cli, ada):
    shown = cli.json("show ada")
    assert (shown["name"], shown["ruleset"]) == ("Ada", "bean-me")
    assert {"con": 13, "hp.max": 37, "dead": False}.items() <= shown["values"].items()
    assert cli.json("list") == [{"id": 1, "name": "Ada", "ruleset": "bean-me", "groups": []}]
    assert cli.json("list --details")[0]["pools"][0]["max"] == 37


def test_every_command_prints_json(cli, ada):
    lines = """new vers Bo; explain Ada hp.max; edit Ada con=14; rename Bo Cy; copy Cy; remove Cy;
        do Ada; do Ada damage amount=1d4; effect Ada Big str=2; effect Ada Big --remove; check Ada;
        check Ada avoidance; check Ada avoidance --odds; calc Ada; calc Ada move gait=inch; add Ada;
        add Ada gear Rope; drop Ada Rope; track Ada gold value=1; track Ada gold --remove;
        group all Ada; group; fight start Ada; fight; fight next; fight join 'Cy 1';
        fight leave Ada; fight end; settings vers budget=5; history; log; undo; redo; roll d6;
        odds d6; rules list; rules show vers; rules test vers; completion bash"""
    for line in lines.split(";"):
        assert cli.json(line), line
    assert cli.json("fight") is None


def test_a_refused_build_lists_every_problem_and_saves_nothing(cli):
    message = cli.fails("new bean-me Ada con=30 str=2 wsi=9")
    assert all(word in message for word in ("Constitution", "Strength", "'wsi'"))
    assert "given twice" in cli.fails("new bean-me Ada con=9 con=10")
    assert names(cli) == []


def test_a_seed_repeats_a_rolled_character(cli):
    first, second = (cli.json(f"new bean-me {name} --seed 7")["values"] for name in "AB")
    assert first == second != cli.json("new bean-me C --seed 8")["values"]


def test_an_action_shows_what_changed(cli, ada):
    assert cli("do ADA Damage Amount=20") == "Ada  HP 37 → 17\n"
    assert "Now Dying" in cli("do Ada damage amount=20")
    assert "Did you mean 'damage'?" in cli.fails("do Ada damag amount=1")


def test_with_no_action_it_lists_them(cli, ada):
    cli("new vers Bo")
    cli("add Bo skills Stealth attribute=agility rank=1")
    assert "\nheal amount=N [pool=" in cli("do Ada")
    assert "award amount=N" in cli("do --all")
    assert "\nStealth\n" in cli("check Bo")
    assert "degrees=N" in cli("calc Ada")
    assert cli("calc Bo") == "VERS has no calculators.\n"


def test_all_passes_over_those_who_lack_the_action(cli, ada):
    cli("new vers Bo")
    cli("copy Ada Cy")
    assert cli("do --all damage amount=7") == "Ada, Cy  HP 37 → 30\nPassed over: Bo.\n"
    assert "Bo" in cli.fails("do Ada,Bo damage amount=1")
    cli("undo Cy")
    assert (value(cli, "Ada", "hp"), value(cli, "Cy", "hp")) == (30, 37)


def test_a_name_or_an_amount_may_start_with_a_dash(cli, ada):
    cli("rename Ada -hidden-")
    cli("effect -hidden- -weak str=-2")
    assert value(cli, "-hidden-", "str") == 8
    cli("rename -- -hidden- --help")
    assert names(cli) == ["--help"]


def test_checks_and_calculators(cli, ada):
    assert cli("check Ada avoidance difficulty=15 --odds") == "Ada  Avoidance: 55.00% (11/20)\n"
    assert cli.json("check Ada avoidance difficulty=15 --odds")[0]["chance"] == "11/20"
    ladder = [line.split()[:2] for line in cli("check Ada avoidance --odds").splitlines()[2:]]
    assert (ladder[0], ladder[-1], len(ladder)) == (["6", "100%"], ["25", "5.00%"], 20)
    assert cli.json("log") == []
    assert "17 against 15: success" in cli("check Ada avoidance difficulty=15 roll=12")
    assert "17 against 15" in cli("log Ada")
    assert cli("calc Ada turn degrees=90 speed=60") == "Difficulty  24\n"


def test_an_opposed_check_shows_both_rolls(cli, ada):
    cli("copy Ada Bo")
    lines = cli("check Ada attribute attribute=str --against Bo").splitlines()
    assert [line.split()[0] for line in lines] == ["Bo", "Ada"]


def test_explain_takes_a_label_without_quotes(cli, ada):
    cli("effect Ada Tough con=2")
    text = cli("explain Ada hit points")
    assert text.startswith("Hit Points = 43\n")
    assert "Tough" in text


def test_edit_adds_and_drops_options_one_at_a_time(cli, ada):
    cli("edit Ada --option leeching")
    cli("edit Ada --option Quadruped")
    assert cli.json("show Ada")["options"] == ["leeching", "quadruped"]
    cli("edit Ada --no-option LEECHING")
    assert cli.json("show Ada")["options"] == ["quadruped"]
    assert "Did you mean 'leeching'?" in cli.fails("edit Ada --no-option leching")


def test_a_ruleset_file_is_stored_with_the_character(cli, ada):
    Path("house.toml").write_text(HOUSE)
    assert "own defaults" in cli("settings house.toml")
    cli("settings house.toml level=2")
    cli("new house.toml Bo")
    cli("edit Ada --ruleset house.toml")
    Path("house.toml").unlink()
    assert (value(cli, "Ada", "morale"), value(cli, "Bo", "morale")) == (100, 40)
    assert "Stored in this campaign. 2 characters here." in " ".join(cli("rules list").split())


def test_settings_build_up_and_are_forgotten(cli):
    cli("settings bean-me level=3 --method entered --option leeching")
    cli("settings bean-me budget=90 --option quadruped")
    made = cli.json("new bean-me Ada")
    assert (made["method"], made["options"]) == ("entered", ["leeching", "quadruped"])
    left = cli.json("settings bean-me level= --no-option leeching")
    assert (left["values"], left["options"]) == ({"budget": "90"}, ["quadruped"])
    assert "own defaults" in cli("settings bean-me --reset")


def test_groups(cli, ada):
    assert cli("copy Ada Orc --count 3 --group orcs") == "Made Orc 1, Orc 2, Orc 3 in @orcs.\n"
    assert cli("group orcs 'Orc 2' --remove") == "@orcs  Orc 1, Orc 3\n"
    assert names(cli, "@orcs") == ["Orc 1", "Orc 3"]
    assert names(cli, "AD") == ["Ada"]
    cli("remove @orcs Ada")
    assert names(cli) == ["Orc 2"]
    cli("undo")
    assert cli("group orcs --remove") == "@orcs  Disbanded.\n"


def test_a_long_list_works_out_no_sheet(cli, ada, monkeypatch):
    assert "HP 37/37" in cli("list")
    cli("copy Ada --count 250")
    monkeypatch.delattr("statwright.service.transaction.Transaction.open")
    assert cli("list").splitlines()[-1].split() == ["Ada", "250", "bean-me"]


def test_history_numbers_the_steps_that_undo_takes(cli, ada):
    cli("copy Ada Bo")
    cli("do Ada damage amount=5")
    cli("do Bo damage amount=6")
    assert "To undo steps 2, 3, 4 too, use --cascade." in cli.fails("undo --step 1")
    assert cli("undo --step 3") == "Undid step 3: Ada took 5 damage\nAda  HP 32 → 37\n"
    text = cli("history --limit 2")
    assert text.index("--limit") < text.index("5 damage (undone)") < text.index("Bo took 6")
    assert [step["step"] for step in cli.json("history Bo")] == [4, 2]
    assert "HP 37 → 32" in cli("redo")


def test_rules_show_names_what_can_be_typed(cli):
    text = cli("rules show bean-me")
    assert all(word in text for word in ("leeching", "Constitution", "level_up picks=", "Rulings"))
    assert cli("rules show bean-me actions") != cli("rules show bean-me actions --option leeching")
    assert cli("rules show vers options") == "VERS has no options.\n"


def test_rules_test_exits_1_on_a_failure(cli):
    example = '[[example]]\nname = "{0}"\nnew.logic = 2\nexpect."logic.tn" = {0}\n'
    Path("good.toml").write_text('ruleset = "vers"\n' + example.format(10))
    Path("bad.toml").write_text('ruleset = "vers"\n' + example.format(10) + example.format(11))
    Path("empty.toml").write_text("")
    assert cli("rules test good.toml") == "1 of 1 example passed.\n"
    result = cli.run("rules test bad.toml")
    assert (result.status, result.err) == (1, "1 example failed in bad.toml.\n")
    assert "logic.tn is 10, not 11" in result.out
    assert "empty.toml" in cli.fails("rules test empty.toml")


def test_the_demo_never_touches_a_campaign_that_exists(cli, ada, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    first = cli.json("demo")["campaign"]
    cli(f"remove @mooks --campaign {first}")
    text = cli(f"demo --campaign {first}")
    assert all(game["name"] in text for game in cli.json("rules list"))
    assert names(cli) == ["Ada"]
    assert names(cli, f"Mook --campaign {first}") == []
    second = text.partition("export STATWRIGHT_CAMPAIGN=")[2].split()[0]
    assert len(cli.json(f"fight --campaign {second}")["members"]) == 9
