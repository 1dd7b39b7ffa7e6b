"""What every command shares: usage, help, the campaign, and faults outside the game."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from statwright.cli.commands.fights import fight_command
from statwright.cli.commands.menu import root, rules_command

PROGRAM = [sys.executable, "-m", "statwright"]


def commands(menu, path=""):
    return [path + name for name in menu.list_commands(click.Context(menu))]


def process(line, env=None, **how):
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how
    return subprocess.run([*PROGRAM, *shlex.split(line)], env=os.environ | (env or {}), **how)


def modules_loaded_by(line):
    code = f"import sys, statwright.cli.main as m; m.main({line.split()}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    "name", commands(root) + commands(rules_command, "rules ") + commands(fight_command, "fight ")
)
def test_every_command_has_help_with_an_example(cli, name):
    text = cli(f"{name} --help")
    assert "--json" in text
    assert f"statwright {name}" in text.partition("\nExample")[2]
    assert max(map(len, text.splitlines())) <= 80


def test_alone_it_lists_the_commands_by_audience(cli):
    assert cli("") == cli("-h") == cli("--help")
    assert "\nRunning a game:\n  fight " in cli("")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("shw Ada", "Did you mean 'show'?"),
        ("roll d6 --sed 1", "Did you mean '--seed'?"),
        ("roll d6 --seed x", "not a valid integer"),
        ("show", "Missing argument 'NAME'"),
        ("do", "or give --all"),
        ("do Ada damage amount=1 5", "Expected key=value, not '5'. 'do NAME' lists the keys."),
        ("new vers Ada =2", "Expected key=value"),
        ("edit Ada", "Say what to change"),
        ("effect Ada str=2", "Give the effect a label"),
        ("effect Ada Big str=2 --remove", "--remove takes only"),
        ("add Ada Rope", "Give a list"),
        ("track Ada gold", "Give value="),
        ("fight start", "Name who is fighting"),
        ("list --campaign ''", "it is empty"),
    ],
)
def test_bad_usage_exits_2(cli, line, message):
    assert message in cli.fails(line, status=2)


def test_the_campaign_option_goes_before_or_after_and_beats_the_variable(cli):
    cli("--campaign other.campaign new vers Ada")
    assert [row["name"] for row in cli.json("list --campaign other.campaign")] == ["Ada"]
    assert cli.json("rules --campaign other.campaign list") != cli.json("rules list")
    assert cli.json("list") == []


def test_a_file_that_is_no_campaign_is_left_alone(cli):
    Path("letter.txt").write_text("Dear Ada")
    assert "not a Statwright campaign" in cli.fails("new vers Ada --campaign letter.txt")
    assert "= " in cli("roll d6 --campaign letter.txt")
    assert Path("letter.txt").read_text() == "Dear Ada"


def test_escape_codes_in_what_is_typed_or_loaded_never_reach_the_terminal(cli):
    assert "\x1b" not in cli.fails("show 'a\x1b]0;title\x07'")
    Path("loud.toml").write_text('format = 1\nextends = "vers"\nname = "A\\u001b]0;title"')
    result = cli.run("new loud.toml Ada")
    assert "title" in result.out or "control" in result.err
    assert "\x1b" not in result.out + result.err


def test_output_that_cannot_be_unicode_is_ascii(cli):
    cli("new bean-me 'Zoë 龍' con=13 level=5")
    done = process("do 'zoë 龍' damage amount=20", {"PYTHONIOENCODING": "ascii"})
    assert done.stdout.split() == b"Zo? ? HP 37 -> 17".split()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_for_the_output_says_that_the_change_was_made(cli):
    with Path("/dev/full").open("w") as full:
        done = process("new vers Ada", stdout=full)
    assert done.returncode == 1
    assert done.stderr.decode().splitlines() == [
        "The command was carried out, but its output cannot be written: No space left on device."
    ]
    assert cli.json("show Ada")["name"] == "Ada"


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = process("roll 3d6", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_ctrl_c_in_the_middle_of_a_step_changes_nothing(cli, monkeypatch):
    cli("new vers Ada")
    with monkeypatch.context() as patch:
        patch.setattr(
            "statwright.service.play.actions.outcome",
            lambda *_, **__: signal.raise_signal(signal.SIGINT),
        )
        assert cli.fails("do Ada award amount=5", status=130).strip() == "Interrupted."
    assert cli.json("show Ada")["values"]["cp"] == 0


def test_quick_commands_load_nothing_heavy(cli):
    cli("new bean-me Ada")
    heavy = {"rich.console", "numpy", "jinja2", "fastapi", "flint", "hashlib"}
    engine = {"sqlite3", "statwright.rules", "statwright.character"}
    assert not modules_loaded_by("--help") & (heavy | engine)
    assert not modules_loaded_by("roll 3d6") & (heavy | engine)
    assert not modules_loaded_by("show Ada") & heavy
    assert not modules_loaded_by("do Ada damage amount=1") & heavy
