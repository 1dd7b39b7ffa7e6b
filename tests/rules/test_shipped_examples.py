from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.examples import run_examples
from statwright.authoring.load import from_text
from statwright.rules.load.layers import bundled_ids
from tests.rules.exercise import exercise

EXAMPLES = Path(__file__).parents[2] / "examples"
RULESETS = sorted(path for path in EXAMPLES.rglob("*.toml") if ".examples" not in path.name)
REVERSALS = [path for path in RULESETS if path.parent.name == "rulings"]
# This one settles a slip in a worked example, and bears on no rule.
NOT_A_RULE = {("bean-me", "level_six")}


def stem(path):
    return path.stem


def failures(source, load=sw.ruleset):
    return [failure for verdict in run_examples(source, load) for failure in verdict.failures]


@pytest.mark.parametrize("path", RULESETS, ids=stem)
def test_its_examples_pass_as_written_and_as_one_file(path):
    assert failures(path) == []
    exported = from_text(sw.ruleset(path).ruleset.text, "sent.toml")
    assert failures(path, lambda _: exported) == []


@pytest.mark.parametrize("path", sorted(set(RULESETS) - set(REVERSALS)), ids=stem)
def test_all_of_it_can_be_used(path):
    assert exercise(sw.ruleset(path), most=20) > 30


@pytest.mark.parametrize("path", REVERSALS, ids=stem)
def test_a_reversal_is_short_and_makes_a_difference(path):
    assert len(path.read_text(encoding="utf-8").splitlines()) <= 10
    assert failures(path, lambda _: sw.ruleset(sw.ruleset(path).ruleset.lineage[0]))


def test_every_ruling_has_a_reversal():
    def rulings(game):
        patches = [game.ruleset.base.spec, *game.ruleset.options.values()]
        return {(game.ruleset.lineage[0], key) for patch in patches for key in patch.rulings}

    standing = set().union(*(rulings(sw.ruleset(each)) for each in bundled_ids()))
    for overlay in map(sw.ruleset, REVERSALS):
        standing -= rulings(sw.ruleset(overlay.ruleset.lineage[0])) - rulings(overlay)
    assert standing == NOT_A_RULE
