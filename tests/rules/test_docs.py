"""The designer's two pages are run as they are written."""

import re
from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring import example_steps, examples
from statwright.language.values import show_value
from statwright.rules.compile.formulas.calls import RESERVED
from statwright.rules.compile.formulas.functions import RULESET_FUNCTIONS
from statwright.rules.load import spec
from statwright.rules.load.reader import fields_of
from statwright.rules.load.schema import describe_key
from tests.cli.conftest import Terminal
from tests.rules.exercise import exercise

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = (DOCS / "rulesets.md").read_text(encoding="utf-8")


@pytest.fixture
def follow(capsys, tmp_path, monkeypatch):
    """Do what a page says: a block that starts with a file's name starts that file."""
    monkeypatch.chdir(tmp_path)

    def follow(page):
        file = None
        text = (DOCS / page).read_text(encoding="utf-8")
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
            if named := re.match(r"# (\S+\.toml)\n", block):
                file = tmp_path / named[1]
            if language == "toml":
                with file.open("a", encoding="utf-8") as written:
                    written.write(block)
            elif language == "diff":
                old, new = (line[1:] for line in block.splitlines()[1:])
                file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
            else:
                run_session(block, Terminal(capsys))

    return follow


def run_session(block, terminal):
    for command in block.split("$ statwright ")[1:]:
        line, *shown = command.splitlines()
        result = terminal.run(line)
        assert result.status == ("mistakes:" in command), result.err
        printed = " ".join((result.out + result.err).split())
        assert [each for each in shown if " ".join(each.split()) not in printed] == [], printed


def test_the_tutorial(follow):
    follow("designers.md")
    with sw.Campaign() as campaign:
        assert campaign["Bo"]["grit.max"] == 4 + 1 + 4


def test_the_references_game_and_formulas(follow):
    follow("rulesets.md")
    game = sw.ruleset("sample.toml")
    assert exercise(game) > 30
    ada = game.new("Ada")
    rows = re.findall(r"^\| `(.+?)` \| `(.+?)` \| ", REFERENCE, re.M)
    assert len(rows) > 25
    assert [(formula, show_value(ada.evaluate(formula))) for formula, _ in rows] == rows


def test_the_reference_has_every_key():
    for shape in vars(spec).values():
        if hasattr(shape, "shorthand"):
            for key in fields_of(shape):
                assert f"| `{key}` | {describe_key(shape, key)} |" in REFERENCE
    section = REFERENCE.partition("## Examples files")[2]
    for key in fields_of(example_steps.ExampleStep) | fields_of(examples.Example):
        assert f"`{key}`" in section


def test_the_reference_has_every_function():
    pages = REFERENCE + (DOCS / "dice.md").read_text(encoding="utf-8")
    listed = "".join(re.findall(r"^\| `.+?` \|", pages, re.M))
    assert [name for name in {*RESERVED, *RULESET_FUNCTIONS} if f"`{name}(" not in listed] == []
