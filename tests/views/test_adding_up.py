"""Every plain line comes out right, read from its own printed text."""

import re
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import statwright as sw
from tests.analysis.formulas import flags, numbers
from tests.support import GAMES, apply_move, characters, inline_game, moves
from tests.views.arithmetic import sides

EXAMPLES = [
    path
    for path in sorted((Path(__file__).parents[2] / "examples").rglob("*.toml"))
    if not path.name.endswith(".examples.toml") and "rulings" not in path.parts
]


def everything_on_the_sheet(character):
    sheet = character.sheet()
    cells = [
        key
        for panel in sheet.panels
        for keys, texts in zip(panel.keys, panel.table, strict=True)
        for key, text in zip(keys, texts, strict=True)
        if text != "–"
    ]
    return [*character.values, *cells, *(e.name for each in sheet.lists for e in each.entries)]


def check_lines(character, name):
    explanation = character.explain(name)
    if name in character.values:
        assert explanation.lines[0].value == character[name]
    for line in explanation.lines:
        if type(line.value) in (int, Fraction):
            assert set(sides(line)) == {line.value}, line.text


@pytest.mark.parametrize("game_id", GAMES)
@settings(max_examples=5)
@given(data=st.data())
def test_in_the_bundled_games(game_id, data):
    character = data.draw(characters(game_id, most_moves=10))
    for name in everything_on_the_sheet(character):
        check_lines(character, name)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
@settings(max_examples=3)
@given(data=st.data())
def test_in_the_example_games(path, data):
    character = sw.ruleset(path).new("Ada", {}, "entered")
    for _ in range(8):
        with suppress(sw.StatwrightError):
            character = apply_move(character, *data.draw(moves(character)))
    for name in everything_on_the_sheet(character):
        check_lines(character, name)


def drawn(formula, hidden, a, b):
    text = f"""
        [inputs]
        a = {{ default = {a} }}
        b = {{ type = "number", default = {b / 4} }}
        [values]
        unseen = {{ formula = "{hidden}", hidden = true }}
        answer = "{formula}"
    """
    try:
        return inline_game(text).new("Ada", {}, "entered")
    except sw.StatwrightError:
        return assume(False)


SMALL = st.integers(-3, 9)


@settings(max_examples=300)
@given(numbers(["a", "b", "unseen"]), numbers(["a", "b"]), SMALL, SMALL)
def test_in_drawn_formulas(formula, hidden, a, b):
    ada = drawn(formula, hidden, a, b)
    check_lines(ada, "answer")
    assert "nseen" not in ada.explain("answer").lines[0].text


_RELATIONS = {
    " is not ": lambda a, b: a != b,
    " is below ": lambda a, b: a < b,
    " is above ": lambda a, b: a > b,
    " is at least ": lambda a, b: a >= b,
    " is at most ": lambda a, b: a <= b,
}


@settings(max_examples=100)
@given(flags(st.sampled_from(["a", "b", "2", "(-1)"])), SMALL, SMALL)
def test_every_reason_given_is_true(formula, a, b):
    ada = drawn(formula, "0", a, 4 * b)
    text = ada.explain("answer").lines[0].text
    assert text.startswith("yes" if ada["answer"] else "no")
    number = r"\(?(−?\d+)\)?"
    for left, relation, right in re.findall(
        rf"{number}({'|'.join(_RELATIONS)})(?:\w )?{number}", text
    ):
        assert _RELATIONS[relation](*(int(side.replace("−", "-")) for side in (left, right)))
