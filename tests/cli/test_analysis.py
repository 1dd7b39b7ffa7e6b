import csv
import tracemalloc
from pathlib import Path

import pytest

import statwright as sw
from tests.support import GAMES

OWN_GAME = """
format = 1
name = "Mine"
inputs = { grit = 1, wits = 1, motto = "=1+1, \\"or so\\"" }
values.half = "grit / 3"
values.odd = { formula = "wits", when = "wits % 2 == 1" }
methods.points = { scores = ["grit", "wits"], min = 0, max = 5, cost = "score", budget = 6 }
"""


def names(cli):
    return [each["name"] for each in cli.json("list")]


def test_generated_characters_are_numbered_and_grouped_in_one_step(cli):
    cli("generate bean-me level=3 --count 2 --name Guard")
    made = cli.json("generate bean-me --count 2 --name Guard --require str>=15 --seed 1")
    assert [each["name"] for each in made["characters"]] == ["Guard 3", "Guard 4"]
    assert (
        cli.json("show 'Guard 4'")["values"]["str"] == made["characters"][1]["scores"]["str"] >= 15
    )
    assert "Guard 1" in cli("group Guard")
    cli("undo")
    assert names(cli) == ["Guard 1", "Guard 2"]


def test_the_seed_that_is_reported_repeats_the_run(cli):
    seed = cli.json("generate vers budget=6 --count 50 --out a.csv")["seed"]
    cli(f"generate vers budget=6 --count 50 --out b.csv --seed {seed}")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert names(cli) == []


@pytest.mark.parametrize(
    "game", [*GAMES, "mine.toml", "bean-me con=-13 int='3(10)' --option quadruped"]
)
def test_a_generated_file_is_the_roster_that_export_writes(cli, game):
    Path("mine.toml").write_text(OWN_GAME)
    budget = "budget=20" * (game in ("vers", "bulletproof-blues"))
    line = f"generate {game} {budget} --count 9 --seed 4 --name '=Jo, \"Z\"'"
    cli(f"{line} --out generated.csv")
    cli(line)
    cli("export --out exported.csv")
    assert Path("generated.csv").read_bytes() == Path("exported.csv").read_bytes()


def test_a_large_run_streams_in_constant_memory():
    def peak(count):
        tracemalloc.start()
        with sw.Campaign() as campaign:
            pieces = campaign.generate_csv("bonus-stats", count, seed=1)
            assert sum(piece.count(b"\n") for piece in pieces) == count + 1
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(420_000) < 1.3 * peak(140_000)


def test_a_run_that_fails_leaves_no_file_and_replaces_none(cli):
    assert "No legal character" in cli.fails("generate bean-me --require con>18 --out a.csv")
    assert not list(Path().glob("*.csv")) + list(Path().glob(".*.part"))
    Path("a.csv").write_text("mine")
    assert "--force" in cli.fails("generate bean-me --out a.csv")
    assert Path("a.csv").read_text() == "mine"
    assert ".csv" in cli.fails("generate bean-me --out a.pdf")
    assert "CSV file" in cli.fails("generate bean-me --count 10001")


def test_the_tables_settings_apply(cli):
    cli("settings bean-me level=4 budget=60 --method points")
    cli("generate bean-me --count 3 --out a.csv")
    with Path("a.csv").open(encoding="utf-8-sig") as file:
        assert {row["level"] for row in csv.DictReader(file)} == {"4"}
    cli("settings bean-me --method rolled")
    best = cli.json("optimize bean-me hp.max")
    assert (best["best"], sum(best["builds"][0].values())) == (45, 60)
    assert cli.json("balance bean-me")["given"] == {"level": "4", "budget": "60"}


def test_optimize_reports_and_saves(cli):
    found = cli.json("optimize bean-me 'chance(avoidance, difficulty=20)' --save Ada --pick 2")
    assert (found["best"], found["proved"], found["builds"][0]["ref"]) == ("1/2", True, 18)
    assert cli.json("show Ada")["values"]["ref"] == found["builds"][1]["ref"]
    out = cli("optimize bean-me -con --require 'hp.max >= 7'")
    assert "Proved: no legal build by the method 'points'" in out
    assert "level=1" in out
    assert "already a character called Ada" in cli.fails("optimize bean-me con --save Ada")
    assert "budget=N" in cli.fails("optimize vers logic")


def test_convert_saves_beside_the_original(cli):
    cli("new dnd-5e Ada str=17 --method entered")
    assert "Nothing was saved" in cli("convert Ada bonus-stats --dry-run")
    assert names(cli) == ["Ada"]
    out = cli("convert Ada bonus-stats")
    assert "Strength 17 → 3.5" in out
    assert "approximation" in out
    assert names(cli) == ["Ada", "Ada (bonus-stats)"]
    assert cli.json("convert Ada vers --name Bo")["character"]["values"]["strength"] == 2


def test_balance_writes_a_page_and_never_replaces_one_unasked(cli):
    out = cli("balance bean-me")
    assert "Beauty." in out
    assert "bean-me-balance.html" in out
    assert "<svg" in Path("bean-me-balance.html").read_text()
    assert cli.json("balance bean-me")["file"] == "bean-me-balance-2.html"
    assert "--force" in cli.fails("balance bean-me --out bean-me-balance.html")


def test_balance_compares_a_house_rule_under_the_same_values(cli):
    Path("house.toml").write_text('format = 1\nextends = "bean-me"\nvalues.morale = "level * 12"')
    assert "30 → 36" in cli("balance bean-me house.toml level=3")


@pytest.mark.parametrize("game", GAMES)
def test_everything_fits_80_columns(cli, game):
    budget = "budget=20" * (game in ("vers", "bulletproof-blues"))
    lines = [
        f"generate {game} {budget} --count 3",
        f"optimize {game} 1/3 {budget}",
        f"balance {game} --fights 0",
    ]
    assert max(len(row) for line in lines for row in cli(line).splitlines()) <= 80
