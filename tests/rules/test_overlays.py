import pytest

import statwright as sw
from statwright.authoring.load import from_text
from tests.support import inline_game


def write(folder, **files):
    for name, text in files.items():
        path = folder / f"{name.replace('__', '/')}.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"format = 1\n{text}\n", encoding="utf-8")


def test_a_later_key_displaces_its_rival():
    game = inline_game("""
        inputs.size = { choices = ["small", "large"] }
        tables.sizes.huge = 1
        values.speed = 5
        calculators.c = { params.n.formula = "1", gives.out = "n" }
        [options.other]
        inputs.size.choices_from = "sizes"
        values.speed.text = "Fast"
        calculators.c.params.n = 2
    """)
    ada = game.new("Ada", options="other")
    assert (ada["size"], ada["speed"], ada.calc("c")) == ("huge", "Fast", {"out": 2})


def test_an_option_can_change_one_cell_of_a_table_of_tables():
    game = inline_game("""
        tables.pay.guard = { 1 = 2, 2 = 5 }
        values.v = "pay('guard', 1) + pay('guard', 2)"
        options.rich.tables.pay.guard.2 = 50
    """)
    assert (game.new("Ada")["v"], game.new("Bo", options="rich")["v"]) == (7, 52)


@pytest.mark.parametrize(
    "path", ["at", "stats.logic.at", "values.spent.formula.text", "values.spent.text"]
)
def test_only_what_was_written_can_be_removed(path):
    with pytest.raises(sw.RulesetError, match=f"There is no '{path}' to remove"):
        inline_game(f'extends = "vers"\nremove = "{path}"')


def test_a_base_that_two_overlays_share_is_laid_once(tmp_path):
    write(
        tmp_path,
        base="values = { a = 1, b = 1 }",
        left='extends = "base.toml"\nvalues.a = 2',
        right='extends = "base.toml"\nvalues.b = 3',
        top='extends = ["left.toml", "right.toml"]',
    )
    ada = sw.ruleset(tmp_path / "top.toml").new("Ada")
    assert (ada["a"], ada["b"]) == (2, 3)


def test_an_exported_stack_can_be_extended_from_a_subfolder_and_exported_again(tmp_path):
    write(
        tmp_path / "mine",
        deep__low="values.a = 1 # ''' \\ é",
        deep__mid='extends = "low.toml"\nvalues.b = "a + 1"',
        **{"Top, v2": 'extends = "deep/mid.toml"', "all": 'extends = "Top, v2.toml"'},
    )
    write(tmp_path / "theirs", house='extends = "gifts/sent.toml"\nvalues.c = "b + 1"')
    (tmp_path / "theirs" / "gifts").mkdir()
    sent = sw.ruleset(tmp_path / "mine" / "all.toml").ruleset.text
    (tmp_path / "theirs" / "gifts" / "sent.toml").write_text(sent, encoding="utf-8")
    again = sw.ruleset(tmp_path / "theirs" / "house.toml").ruleset.text
    assert from_text(again, "again.toml").new("Ada")["c"] == 3


def test_a_stack_has_at_most_twenty_files(tmp_path):
    write(
        tmp_path, n1="values.a = 1", **{f"n{n}": f'extends = "n{n - 1}.toml"' for n in range(2, 22)}
    )
    assert sw.ruleset(tmp_path / "n20.toml").new("Ada")["a"] == 1
    with pytest.raises(sw.RulesetError, match="at most 20 files"):
        sw.ruleset(tmp_path / "n21.toml")


def test_a_stack_is_no_larger_than_one_file_may_be(tmp_path):
    padding = "# " + "x" * 600_000
    write(tmp_path, base=padding, top=f'extends = "base.toml"\n{padding}')
    assert sw.ruleset(tmp_path / "base.toml").id == "base"
    with pytest.raises(sw.LimitError, match="at most 1 MB"):
        sw.ruleset(tmp_path / "top.toml")


def test_a_value_answers_to_its_aliases():
    game = inline_game('inputs.endurance.aliases = ["END", "Staying power"]\nvalues.v = "end * 2"')
    assert game.new("Ada", {"staying power": 4})["v"] == 8


def test_a_notation_reads_the_stats_inputs_as_they_were():
    game = inline_game("""
        [stats.might]
        typed = "base"
        inputs = { base = 10, step = 2 }
        notation.up = { pattern = "up {n}", when = "base < 20", set.base = "base + step * n" }
    """)
    (notation,) = game.ruleset.base.definitions["might"].notations
    assert notation.read("up 3") == {"might.base": 16}
    assert notation.read("up 3", {"might.base": 1}) == {"might.base": 7}
    assert notation.read("up 3", {"might.base": 20}) is None


def test_a_file_saved_on_windows_is_the_same_ruleset(tmp_path):
    text = 'format = 1\nvalues.a = """\n1 +\n2"""\n'
    (tmp_path / "Game.TOML").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        sw.ruleset(tmp_path / "Game.TOML").ruleset.text == from_text(text, "game.toml").ruleset.text
    )
