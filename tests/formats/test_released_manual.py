"""The rulesets that the manual of 0.2.0 gave, with the numbers that it worked out for them."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.examples import run_examples

MANUAL = Path(__file__).parent / "2" / "manual"
SHEETS = json.loads((MANUAL / "values.json").read_text("utf-8"))


@pytest.mark.parametrize("name", SHEETS)
def test_a_new_character_has_the_same_sheet(name):
    expected, game = SHEETS[name]["values"], sw.ruleset(MANUAL / f"{name}.toml")
    values = sw.plain(game.new("Ada", {}, "entered", SHEETS[name]["options"]).values)
    assert {key: values.get(key) for key in expected} == expected


@pytest.mark.parametrize("name", ["lantern", "deeps", "sample"])
def test_its_examples_pass(name):
    results = run_examples(MANUAL / f"{name}.examples.toml")
    assert results
    assert [each.failures for each in results] == [[]] * len(results)


def test_the_added_spell_has_the_same_odds():
    game = sw.ruleset(MANUAL / "thunder.toml")
    ada = game.new("Ada", {"cha": 16}, "entered").with_entry("classes", "Bard")
    bo = game.new("Bo", {"hp.max": 30}, "entered")
    odds, _ = ada.with_entry("spells", "Thunderwave").prospects("Thunderwave", bo)
    assert (odds.hit, odds.mean) == (Fraction(3, 5), Fraction(71, 10))
