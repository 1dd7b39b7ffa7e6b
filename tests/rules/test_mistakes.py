"""Each file in mistakes/ has one kind of mistake, and ends with the message that it must get."""

from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.lint import lint
from tests.support import inline_game

FIXTURES = sorted((Path(__file__).parent / "mistakes").glob("*.toml"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_one_mistake_gets_one_message(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    wanted = "\n".join(line.removeprefix("#: ") for line in lines if line.startswith("#: "))
    with pytest.raises(sw.StatwrightError) as raised:
        lint(sw.ruleset(path))
    assert str(raised.value).removeprefix(f"{path.name} has 1 mistake:\n- ") == wanted


def places(text):
    with pytest.raises(sw.RulesetError) as raised:
        inline_game(text)
    return {(problem.key, problem.column) for problem in raised.value.problems}


def test_mistakes_of_every_stage_show_together():
    text = """
        id = "vers"
        defaults.might = "lots"
        inputs.might = { default = 3, min = 3, lable = "Might" }
        inputs.size = { default = "huge", choices = ["small", "large"] }
        values = { a = "b", b = "a", c = "1 + mihgt", d = "1 + size", e = "1 +" }
        methods.points = { scores = "might", cost = "score", budget = 2 }
        options.giant.values.f = "2 * nothing"
    """
    assert places(text) == {
        ("id", 0),
        ("defaults.might", 0),
        ("inputs.might.lable", 0),
        ("inputs.size.default", 0),
        ("values.a", 0),
        ("values.c", 5),
        ("values.d", 5),
        ("values.e", 4),
        ("methods.points", 0),
        ("options.giant.values.f", 5),
    }


def test_several_values_that_fail_for_a_new_character_show_together():
    text = 'inputs.n = 0\nvalues = { a = "1 // n", b = "a + 1", c = "2 % n" }'
    assert places(text) == {("values.a", 0), ("values.c", 0)}


@pytest.mark.parametrize(
    ("broken", "key"),
    [
        ("inputs.points = { default = 9, max = 5 }", "inputs.points.default"),
        ("inputs.points = { starts_at = 9 }", "inputs.points.starts_at"),
        ("inputs.points = { default = [[9]] }", "inputs.points.default"),
        ('values.points = "9 +"', "values.points"),
    ],
)
def test_a_mistake_does_not_cause_false_ones(broken, key):
    text = f"""{broken}
        inputs.might = {{ default = 3, min = 3 }}
        values.share = "12 // points"
        methods.points = {{ scores = "might", cost = "score", budget = "points" }}
    """
    assert [found for found, _ in places(text)] == [key]


def test_a_broken_input_is_not_read_as_stored_either():
    text = 'inputs.level = { default = 0, min = 1 }\nvalues.tier = "stored(level) // 4"'
    assert places(text) == {("inputs.level.default", 0)}


def test_a_mistake_in_a_base_names_that_file(tmp_path):
    (tmp_path / "base.toml").write_text('format = 1\nvalues.a = "1 + b"')
    (tmp_path / "top.toml").write_text('format = 1\nextends = "base.toml"\nvalues.c = "e"')
    with pytest.raises(sw.RulesetError) as raised:
        sw.ruleset(tmp_path / "top.toml")
    found = [(problem.file, problem.key) for problem in raised.value.problems]
    assert found == [("base.toml", "values.a"), ("top.toml", "values.c")]
