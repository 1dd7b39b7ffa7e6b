"""Columns must give exactly what the compiled sheet gives, one character at a time."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.analysis.api import generate
from statwright.analysis.sheet_tracer import SheetTracer
from statwright.language.columns import arrays
from statwright.language.columns.graph import GraphEvaluator
from tests.analysis import formulas
from tests.analysis.games import SMALL, small
from tests.support import GAMES, characters, inline_game

PLAIN = inline_game("inputs = { a = 0, b = 0, c = 0 }")
EDGES = [
    sign * (2**bits + by) for bits in (7, 15, 31, 62, 63) for by in (-1, 0) for sign in (1, -1)
]
NUMBERS = st.integers(-9, 9) | st.sampled_from([*EDGES, 10**29])


def attempted(work, *args):
    try:
        return work(*args)
    except sw.StatwrightError:
        return None


def over(state, rows):
    """The sheets of these rows of stored inputs, and a way to list a term's values."""
    sheets = SheetTracer(state, list(rows[0]))
    given = {
        step: arrays.integer_column(np.array([row[key] for row in rows], object))
        for key, step in sheets.inputs.items()
    }
    run = GraphEvaluator(given)
    return sheets, lambda term: arrays.to_array(run(term), (len(rows),)).tolist()


def rows_of(keys, numbers):
    return st.lists(st.fixed_dictionaries(dict.fromkeys(keys, numbers)), min_size=1, max_size=6)


def check_formula(formula, rows):
    anyone = PLAIN.new("A")
    sheets, listed = over(anyone.state, rows)
    found = listed(sheets.formula(anyone.state.program.formula(formula).node))
    assert found == [attempted(PLAIN.new("A", row).evaluate, formula) for row in rows]


@settings(max_examples=400)
@given(formulas.numbers("abc"), rows_of("abc", st.integers(-9, 9)) | rows_of("abc", NUMBERS))
def test_any_formula_agrees(formula, rows):
    check_formula(formula, rows)


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "//", "%", "<", "=="])
def test_no_operator_wraps_at_the_edge_of_any_width(symbol):
    for a in EDGES:
        for b in (-1, a):
            rows = [{"a": a, "b": b}, {"a": a // 2, "b": b}]
            for formula in ("a ? b", "-abs(a) ? (b/3)", f"a ? ({b})"):
                check_formula(formula.replace("?", symbol), rows)


@pytest.mark.parametrize("game_id", GAMES)
@settings(max_examples=12)
@given(data=st.data())
def test_every_value_of_every_game_agrees(game_id, data):
    """With wounds, effects, entries and trackers, though no generated character has any."""
    state = data.draw(characters(game_id)).state
    keys = [k for k, each in state.rules.inputs.items() if each.type.kind == "whole"]
    keys = [key for key in keys if key in state.frame.stored]
    varying = data.draw(st.lists(st.sampled_from(keys), min_size=1, max_size=12, unique=True))
    rows = data.draw(rows_of(varying, st.integers(-3, 20) | NUMBERS))
    sheets, listed = over(state, rows)
    singles = [attempted(state.with_inputs, row) for row in rows]
    everything = list(state.program.types)
    sound = np.array([listed(sheets.sound(key)) for key in everything], object)
    assert [all(row) for row in sound.T] == [each is not None for each in singles]
    for key in everything:
        for found, single in zip(listed(sheets.value(key)), singles, strict=True):
            assert single is None or found == single.values.get(key), key


@pytest.mark.parametrize("name", SMALL)
def test_a_population_agrees_with_its_characters(name):
    people = generate(small(name), 25, seed=1)
    chances = people.evaluate("chance(strike, difficulty=5 + luck)")
    for row, character in enumerate(people):
        found = {key: people[key].tolist()[row] for key in people.keys()}  # noqa: SIM118
        assert {k: v for k, v in found.items() if v is not None} == character.values
        assert chances[row] == character.chance("strike", difficulty=5 + character["luck"])


@pytest.mark.parametrize(
    "formula",
    [
        "chance(attribute, attribute=Strength, difficulty=15)",
        "chance(attribute, attribute=(if con > 10 then 'int' else 'wis'), difficulty=15)",
        "chance(avoidance, difficulty='str + 2', cover=50)",
        "chance(turn, speed=20, degrees=45)",
    ],
)
def test_a_chance_follows_everything_that_its_check_reads(formula):
    people = generate("bean-me", 40, seed=2)
    expected = [attempted(each.evaluate, formula) for each in people]
    assert people.evaluate(formula).tolist() == expected
    assert len(set(expected)) > 2


def test_columns_handed_out_are_wide_and_exact():
    people = generate(small("exact"), 50, seed=1)
    assert people["might"].dtype == np.int64
    assert {type(each) for each in people["guard"]} == {int, Fraction}
    assert max(people["hoard"]) > 2**63


def test_a_long_chain_of_values_needs_no_deep_stack():
    chain = "\n".join(f'v{n} = "v{n - 1} + 1"' for n in range(1, 3000))
    game = inline_game(
        f'inputs.v0 = 1\nmethods.m = {{ scores = "v0", roll = "d6" }}\n[values]\n{chain}'
    )
    people = generate(game, 10, seed=1)
    assert (people["v2999"] == people["v0"] + 2999).all()
