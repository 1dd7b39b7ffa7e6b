import os
from pathlib import Path

import pytest

import statwright as sw
from statwright.cli.render.text import width


@pytest.mark.parametrize("typed", ["4d6kh3", "-2d20kh1", "-1d4 + 3", "d20 - 1", "3d6!"])
def test_a_roll_is_the_librarys_and_touches_no_campaign(cli, typed):
    assert cli(f"roll {typed} --seed 5") == f"{sw.roll(typed, seed=5)}\n"
    assert cli.json(f"roll --seed 5 {typed}")["total"] == sw.roll(typed, seed=5).total
    assert not Path(os.environ["STATWRIGHT_CAMPAIGN"]).exists()


def test_a_roll_says_its_reading_when_asked(cli):
    assert cli("roll 4d6d1 --explain").startswith("4 dice of 6 sides, dropping the lowest 1\n")
    assert "dropping the lowest" in cli.json("roll 4d6d1 --explain")["reading"]


def test_a_mistake_is_pointed_at(cli):
    assert cli.fails("roll 5d10>=7").endswith("\n  5d10>=7\n      ^\n")


def test_dice_can_use_a_characters_values(cli):
    cli("new bean-me Ada str=14")
    assert cli.json("roll 1d1+str.mod --as ada")["total"] == 8
    assert cli.json("log Ada")[0]["detail"]["total"] == 8
    assert cli.json("odds d20+str.mod --as ada")[0]["mean"] == "35/2"


def test_odds_give_the_summary_and_the_three_chances(cli):
    lines = cli("odds 2d6").splitlines()
    assert lines[1] == "Mean 7, spread 2.42, from 2 to 12"
    assert lines[2] == "Percentiles: 5th 3, 25th 5, 50th 7, 75th 9, 95th 11"
    assert lines[10].split() == ["7", "16.67%", "58.33%", "58.33%", "█" * 40]
    assert lines[13].split() == ["10", "8.33%", "16.67%", "91.67%", "█" * 20]


def test_a_comparison_gives_one_chance(cli):
    assert cli("odds 'd20 + 5 >= 15'") == "d20 + 5 >= 15  55.00% (11/20)\n"


def test_several_are_compared_side_by_side(cli):
    rows = [
        line.replace("█", "").split() for line in cli("odds d4 -d4+4 --view at-most").split("\n")
    ]
    assert ["At", "most", "d4", "-d4+4"] in rows
    assert ["4", "100%", "100%"] in rows


@pytest.mark.parametrize(
    "typed",
    [
        "100d100",
        "1000d6 900d8",
        "d6/7 2d6*d4",
        "'2d6 + 1d8 + 4 [a long label, 龍]' 3d6",
        " ".join(f"3d{sides}" for sides in range(2, 14)),
    ],
)
def test_wide_odds_fit_the_screen(cli, typed):
    blocks = cli(f"odds {typed}").split("\n\n")
    assert max(width(line) for block in blocks for line in block.splitlines()) <= 80
    assert max(block.count("\n") for block in blocks) <= 41


def test_the_chance_of_the_cutoff_is_told(cli):
    assert "2.78%" in cli("odds d6! --depth 1").partition("cut off")[2]
    assert "1 in 362,797,056" in " ".join(cli("odds d6!").split())
    assert "cut off" not in cli("odds d6")


def test_too_many_are_refused_before_any_is_worked_out(cli):
    assert "At most 12" in cli.fails("odds " + " ".join(f"nonsense{n}" for n in range(13)))


def test_a_plot_replaces_a_file_only_when_forced_and_never_the_campaign(cli):
    cli("odds 3d6 --plot odds.PNG")
    assert Path("odds.PNG").read_bytes().startswith(b"\x89PNG")
    Path("odds.svg").write_text("mine")
    assert "--force" in cli.fails("odds 3d6 --plot odds.svg")
    cli("odds 3d6 d20 --plot odds.svg --force")
    assert "<svg" in Path("odds.svg").read_text()
    cli("new vers Ada --campaign game.svg")
    assert "campaign" in cli.fails("odds d6 --plot game.svg --force --campaign game.svg")
    assert "jpg" in cli.fails("odds d6 --plot odds.jpg")


def test_a_games_tables_are_rolled_under_the_campaigns_options(cli, tmp_path):
    (tmp_path / "loot.toml").write_text(
        'format = 3\ninputs.might = 1\ntables.coins = { roll = "1d2", 1-2 = 3 }\n'
        'options.rich.tables.coins = { roll = "1d2", 1-2 = 50 }\n'
    )
    assert cli.json("roll coins --ruleset loot.toml")["total"] == 3
    cli("settings loot.toml --option rich")
    assert cli.json("roll coins --ruleset loot")["total"] == 50
    assert "Mean 50," in cli("odds coins --ruleset loot")
