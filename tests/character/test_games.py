import re

import pytest

import statwright as sw
from statwright.authoring.examples import run_examples
from statwright.authoring.load import from_text
from statwright.rules.load.layers import GAMES as FOLDER
from statwright.rules.load.layers import bundled_text
from tests.support import GAMES

pytestmark = pytest.mark.parametrize("game_id", GAMES)


def test_every_example_passes(game_id):
    verdicts = run_examples(FOLDER / game_id / "examples.toml")
    assert len(verdicts) > 10
    assert {each.name: each.failures for each in verdicts if each.failures} == {}


def test_it_passes_the_vetting_that_start_up_skips(game_id):
    assert from_text(bundled_text(game_id), f"{game_id}.toml").ruleset.bundled


def test_it_credits_its_source_and_describes_each_attribute(game_id):
    rules = sw.ruleset(game_id).ruleset.base
    assert rules.spec.credit
    for score in rules.methods[rules.method].scores:
        assert rules.definitions[score.key].about


def test_no_source_file_names_it(game_id):
    game = sw.ruleset(game_id)
    name = re.compile(rf"\b({re.escape(game.id)}|{re.escape(game.name)})(?!\w)", re.IGNORECASE)
    sources = [
        p for ending in ("py", "html", "js", "typ") for p in FOLDER.parent.rglob(f"*.{ending}")
    ]
    assert [path.name for path in sources if name.search(path.read_text("utf-8"))] == []
