import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from statwright.rules.load.layers import GAMES
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import read_table
from statwright.rules.load.schema import json_schema
from statwright.rules.load.spec import RulesetSpec

ROOT = Path(__file__).parents[2]
VALIDATOR = Draft7Validator(json_schema())
RULESETS = [
    *GAMES.glob("*/rules.toml"),
    GAMES / "common.toml",
    GAMES / "templates" / "game.toml",
    *(path for path in (ROOT / "examples").rglob("*.toml") if ".examples" not in path.name),
]


def test_it_is_a_schema():
    Draft7Validator.check_schema(json_schema())


def test_the_published_copy_is_current():
    """To renew it: statwright rules schema --out docs/ruleset.schema.json --force"""
    assert json.loads((ROOT / "docs" / "ruleset.schema.json").read_text()) == json_schema()


@pytest.mark.parametrize(
    "path", sorted(RULESETS), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_every_shipped_ruleset_is_valid(path):
    VALIDATOR.validate(tomllib.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    ("line", "valid"),
    [
        ("inputs.level = 1", True),
        ('stats.might = "attribute"', True),
        ('layout.all = ["a", "b"]', True),
        ('extends = "vers"', True),
        ('conversion.traits.might = "will"', True),
        ('actions.a.set.hp.lost = "1"', True),
        ("options.o.tables.t.row.column = [1, 2]", True),
        ("options.o.defaults.hp.max = 1", True),
        ("valeus.a = 1", False),
        ("values.a.formual = 1", False),
        ("methods.m.array = [2, 1]", True),
        ('values.a = ["b"]', False),
        ('inputs.a.min = "1"', False),
        ('inputs.a.type = "integer"', False),
        ("inputs.a.default = [[1]]", False),
        ('inputs."a,b" = 1', False),
        ("actions.a = 1", False),
        ("actions.a.set.b = []", False),
        ("values.a.at = 1", False),
        ("options.o.options.p = {}", False),
    ],
)
def test_the_schema_and_the_reader_agree(line, valid):
    raw, report = tomllib.loads(f"format = 1\n{line}"), MistakeLog("test.toml")
    read_table(raw, RulesetSpec, "test.toml", report)
    assert (VALIDATOR.is_valid(raw), report.clean) == (valid, valid)
