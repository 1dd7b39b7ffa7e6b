import csv
import json
import re
from zipfile import ZipFile

import pytest

import statwright as sw
from statwright.cli.main import main

GAME = """
format = 3
[inputs]
level = { default = 1, min = 1, max = 9 }
stance = { choices = ["bold", "wary"], default = "bold" }
[stats.hp]
formula = "max - lost"
adjusts = "-lost"
inputs.lost = { default = 0, min = 0, temporary = true }
values.max = "4 + 2 * level"
[values]
guard = "if stance == 'wary' then 4 else 3"
[fight]
pool = "hp"
[lists.gear]
inputs.harm = 0
catalogue.pin.harm = 1
catalogue.axe.harm = 3
catalogue.maul = { harm = 5, require = "level >= 2" }
catalogue.hat = {}
[actions.damage]
params.amount = { min = 0 }
set.hp = "hp - amount"
[actions.attack]
params.foe = { type = "character" }
params.weapon = { entry = "gear", where = "harm > 0" }
steps.hit = { when = "d6 >= foe.guard", on = "foe", do = "damage", with.amount = "weapon.harm" }
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (path := folder / "arms.toml").write_text(GAME)
    game = sw.ruleset(path)
    with sw.Campaign(folder / "table.campaign") as campaign:
        campaign.keep(*(game.new(name).with_entry("gear", "Axe") for name in ("A", "B", "Dr. No")))
        campaign.group("pair", "A,B")
        yield campaign


def wins(result):
    return {tuple(each.values.values()): each.wins[0] for each in result.sweep.cells}


def test_each_cell_is_that_forecast_made_alone(table):
    before = table.sequence()
    result = table.forecast("A", "B", vary=["A.gear=Pin,Axe,maul", "A.level=2..4:2"])
    found = wins(result)
    assert len(found) == 6 and table.sequence() == before
    for (weapon, level), chance in found.items():
        made = table["A"].edit({"level": level}).without_entry("Axe").with_entry("gear", weapon)
        assert chance == pytest.approx(sw.forecast(made, table["B"]).wins[0])
    nearest = min(found, key=lambda each: abs(found[each] - 0.5))
    assert result.sweep.fair == dict(zip(["A.gear", "A.level"], nearest, strict=True))


def test_a_sampled_cell_plays_the_same_fights_as_that_forecast_alone(table):
    asked = {"fights": 2_000, "seed": 1}
    found = wins(table.forecast("A*3", "B,Dr. No", vary=["B=1..2", "Dr. No.guard=5"], **asked))
    foes = [table["B"], table["B"], table["Dr. No"].edit({"guard": 5}, "entered")]
    assert found[2, 5] == sw.forecast([table["A"]] * 3, foes, **asked).wins[0] < found[1, 5]


def test_all_is_each_choice_or_each_item_that_they_may_take(table):
    stances = wins(table.forecast("A", "B", vary="B.stance=all"))
    assert stances["bold",] == pytest.approx(0.5) and stances["wary",] < 0.4
    result = table.forecast("A", "B", vary="A.gear=all")
    assert wins(result) == pytest.approx({("Pin",): 0, ("Axe",): 0.5, ("Hat",): 0}, abs=0.02)
    [skipped] = result.sweep.skipped
    assert skipped == "A cannot take Maul. This needs: level >= 2."
    assert result.sweep.summary.startswith("Side 1 does best with A.gear=Axe: 50%.")


def test_a_group_a_side_and_an_entry_can_be_varied(table):
    pair = [table[name].edit({"level": 4}) for name in "AB"]
    alone = sw.forecast(pair, [table["Dr. No"]] * 2, fights=500, seed=1).wins[0]
    for name in ("@pair", "side1"):
        result = table.forecast("@pair", "Dr. No*2", vary=f"{name}.level=4", fights=500, seed=1)
        assert wins(result) == {(4,): alone}
    assert wins(table.forecast("A", "B", vary="B.Axe.harm=0")) == pytest.approx({(0,): 1})


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("A.level", "Say which values"),
        ("A.levl=1", "Did you mean 'level'"),
        ("A.level=0..2", "from 1 to 9, not 0"),
        ("A.level=1...3", "not a span"),
        ("A.level=all", "no set choices"),
        ("A.guard=1..1000000000000", "at most 1,000 cells"),
        (["A.guard=1..40", "B.guard=1..40"], "at most 1,000 cells"),
        ("A.gear=Ax", "Did you mean 'Axe'"),
        ("A.gear=Maul", "cannot take Maul"),
        ("A=0", "from 1 to 500"),
        (["A", "A=1"], "two different ones"),
        (["A", "B", "A.level=1"], "two different ones"),
    ],
)
def test_a_wrong_axis_is_refused(table, vary, words):
    with pytest.raises(sw.StatwrightError, match=words):
        table.forecast("A", "B", vary=vary)


def test_a_variant_can_be_for_one_side_and_several_sides_can_be_compared(table):
    path = table.path.with_name("tough.toml")
    path.write_text('format = 3\nextends = "arms.toml"\nvalues.guard = "5"')
    changes = [
        sw.forecast(table["A"], table["B"], variant=path, variant_side=side).compared[0].change
        for side in (None, 1, 2)
    ]
    assert changes[0] == pytest.approx(0) and changes[1] == pytest.approx(-changes[2])
    assert changes[1] > 0.2
    several = table.forecast("A", "B", compare=[["Dr. No"], ["@pair"]]).compared
    assert [each.label for each in several] == ["Dr. No", "A and B"]
    assert [each.label for each in table.forecast("A", "B", compare=["A", "B"]).compared] == [
        "A and B"
    ]


def test_the_command_gives_a_table_a_chart_and_a_spreadsheet(table, tmp_path, capsys):
    def run(*words):
        status = main(["--campaign", str(table.path), "forecast", "A", "B", *map(str, words)])
        return status, "".join(capsys.readouterr())

    grid = "--vary", "A.guard=1..14", "--vary", "B.Axe.harm=1..14", "--fights", 50
    status, text = run(*grid, "--out", tmp_path / "a.csv", "--plot", tmp_path / "a.svg")
    assert not status and max(map(len, text.splitlines())) <= 80 and text.count("*") == 2
    assert "B.Axe.harm" in (tmp_path / "a.svg").read_text()
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 14 * 14

    data = json.loads(run("--vary", "A.level=1,2", "--out", tmp_path / "a.xlsx", "--json")[1])
    with ZipFile(tmp_path / "a.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert data["sweep"]["fair"] == {"A.level": 1}
    written = [float(each) for each in re.findall(r'<c r="B\d"><v>(.*?)</v>', sheet)]
    assert written == pytest.approx([each["wins"][0] for each in data["sweep"]["cells"]], abs=1e-6)
    assert "already exists" in run("--vary", "A", "--out", tmp_path / "a.csv")[1]
    assert "vary something" in run("--out", tmp_path / "b.csv")[1]
    assert ".csv or an .xlsx" in run("--vary", "A", "--out", tmp_path / "b.png")[1]
    assert not list(tmp_path.glob("b.*"))


def test_a_fight_that_is_always_drawn_is_not_the_fair_one(table):
    axes = ["A.Axe.harm=0,3", "B.Axe.harm=0,2"]
    assert table.forecast("A", "B", vary=axes).sweep.fair == {"A.Axe.harm": 3, "B.Axe.harm": 2}
