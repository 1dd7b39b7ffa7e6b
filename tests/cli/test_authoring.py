import io
import json
import shlex
from pathlib import Path

import pytest

from statwright.rules.load.layers import bundled_ids
from statwright.rules.load.schema import json_schema


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def health(cli):
    return cli.json("show Ada")["values"]["health"]


def rewrite(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


@pytest.fixture
def changed(cli):
    """Ada has 12 health, and the file now gives her 22."""
    cli("rules new mine.toml")
    cli("new mine.toml Ada")
    rewrite("mine.toml", "10 + 2", "20 + 2")


@pytest.mark.parametrize("stem", ["mine", 'Zoë\'s "$game"', "rules"])
def test_a_new_game_works_as_it_stands(cli, stem):
    rules, examples = cli.json(f"rules new {shlex.quote(stem)}.toml")["files"]
    assert len(Path(rules).read_text().splitlines()) <= 40
    assert "no mistakes" in cli(f"rules check {shlex.quote(rules)}")
    assert cli.json(f"rules test {shlex.quote(rules)}") == cli.json(
        f"rules test {shlex.quote(examples)}"
    )
    cli(f"new {shlex.quote(rules)} Ada")
    Path(rules).unlink()
    assert health(cli) == 12


@pytest.mark.parametrize("base", [*bundled_ids(), "mine", "mine.toml", "below/other.toml"])
def test_a_new_overlay_works_as_it_stands(cli, base):
    Path("below").mkdir()
    cli("rules new below/other.toml")
    cli("rules new mine.toml")
    cli("rules add mine.toml")
    cli(f"rules new house.toml --extends {base}")
    cli("rules test house.toml")
    cli("new house.toml Ada --method entered")
    assert cli.json("show Ada")["values"]["house_tokens"] == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules new mine", "as in mine.toml"),
        ("rules new vers.toml", "bundled game's id"),
        ("rules new house.toml --extends verse", "Did you mean 'vers'?"),
        ("rules new nowhere/mine.toml", "folder does not exist"),
        ("rules new taken.toml", "taken.examples.toml already exists"),
        ("rules new old.toml", "old.toml already exists"),
        ("rules new old.toml --extends old.toml --force", "extend each other"),
        ("rules new below/house.toml --extends old.toml", "same folder"),
        ("rules export vers --out old.toml", "already exists"),
        ("rules export vers --out vers.pdf", "ends in .toml"),
        ("rules check missing.toml", "No such file"),
        ("rules check taken.examples.toml", "Run it with 'rules test'"),
    ],
)
def test_a_refusal_writes_nothing(cli, line, message):
    Path("below").mkdir()
    Path("old.toml").write_text("format = 1")
    Path("taken.examples.toml").write_text("[[example]]")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert message in cli.fails(line)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_check_lists_every_mistake(cli):
    cli("rules new mine.toml")
    rewrite("mine.toml", "7 + grace", "7 + garce")
    rewrite("mine.toml", "budget = 6", "budget = -1")
    assert cli.fails("rules check mine.toml").splitlines() == [
        "mine.toml has 2 mistakes:",
        "- mine.toml, values.defense, column 5: There is no value called 'garce'."
        " Did you mean 'grace'?",
        "- mine.toml, methods.points: The budget is -1, but the cheapest build costs 0.",
    ]


def test_a_dry_run_shows_the_change_and_stores_nothing(cli, changed):
    assert "Ada  Health 12 → 22" in cli("rules add mine.toml --dry-run")
    assert cli.json("rules add mine.toml --dry-run")["step"] is None
    assert health(cli) == 12


def test_without_a_terminal_it_goes_ahead_and_can_be_undone(cli, changed):
    assert "Ada  Health 12 → 22" in cli("rules add mine.toml")
    assert health(cli) == 22
    assert "already has" in cli("rules add mine.toml")
    cli("undo")
    assert health(cli) == 12


@pytest.mark.parametrize(
    ("typed", "flags", "after"),
    [("y\n", "", 22), ("n\n", "", 12), ("\n", "", 12), ("", "", 12), ("n\n", "--yes", 22)],
)
def test_on_a_terminal_it_asks_first(cli, changed, monkeypatch, typed, flags, after):
    monkeypatch.setattr("sys.stdin", Keyboard(typed))
    result = cli.run(f"rules add mine.toml {flags}")
    assert "Health 12 → 22" in result.out
    assert (health(cli), result.status == 0) == (after, after == 22)


def test_asking_does_not_spoil_json(cli, changed, monkeypatch):
    monkeypatch.setattr("sys.stdin", Keyboard("y\n"))
    result = cli.run("rules add mine.toml --json")
    assert "Health 12 → 22" in result.err
    assert json.loads(result.out)["reports"][0]["changes"][0]["after"] == 22


def test_an_export_needs_no_other_file(cli):
    cli("rules new mine.toml")
    cli("rules new house.toml --extends mine.toml")
    cli("rules add house.toml")
    for path in Path().glob("*.toml"):
        path.unlink()
    cli("rules export house --out sent.toml")
    assert "# What a player types in." in Path("sent.toml").read_text()
    cli("new sent.toml Ada --campaign friend.campaign")
    shown = cli.json("show Ada --campaign friend.campaign")
    assert (shown["ruleset"], shown["values"]["health"]) == ("house", 12)


def test_an_exported_bundled_game_is_a_start_for_ones_own(cli):
    cli("rules export vers --out mine.toml")
    assert cli.json("rules add mine.toml")["id"] == "mine"


def test_schema(cli):
    cli("rules schema --out schema.json")
    assert json.loads(cli("rules schema")) == json.loads(Path("schema.json").read_text())
    assert cli.json("rules schema") == json_schema()


def test_a_stored_game_is_renamed_and_removed(cli, changed):
    assert cli.json("rules rename mine Ours")["name"] == "Ours"
    assert "Ours is played by Ada" in cli.fails("rules remove mine")
    cli("remove Ada")
    assert cli.json("rules remove mine")["id"] == "mine"
    assert "mine" not in [each["id"] for each in cli.json("rules list")]


def test_the_check_finds_what_would_do_nothing(cli):
    Path("slip.toml").write_text('format = 2\nactions.calm.steps.s.end = "blesing"')
    assert "actions.calm.steps.s.end: There is no effect" in cli.fails("rules check slip.toml")
