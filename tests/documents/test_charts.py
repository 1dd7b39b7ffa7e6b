from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image

from statwright.dice import odds, odds_table
from statwright.documents.charts import bar_chart, grid_chart, odds_chart
from statwright.documents.charts.plot import plot_of
from statwright.errors import InputError


def words_in(svg):
    return " | ".join(ElementTree.fromstring(svg).itertext())


def test_a_png():
    assert odds_chart({"huge": odds("1000d6")}).startswith(b"\x89PNG")


def test_labels_stay_text():
    names = [r"$\nope$ <b>&", "_Zoë 龍", "bell\a"]
    named = dict(zip(names, map(odds, ["3d6", "2d6!", "7"]), strict=True))
    svg = odds_chart(named, "svg", "at_least")
    for expected in (r"$\nope$ <b>&", "_Zoë 龍", "mean 10.50", "at least"):
        assert expected in words_in(svg)
    assert svg == odds_chart(named, "svg", "at_least")


def test_a_comparison_shows_its_chance():
    assert "55.00%" in words_in(odds_chart({"hit": odds("d20 >= 10")}, "svg"))


def picture(png):
    return Image.open(BytesIO(png)).convert("L").point(lambda shade: 255 - shade)


def test_long_names_are_not_cut_off_by_the_edge():
    name, shown = "WM Ж" * 30, "{:.0%}".format
    grid = "Wins", (name, name), [name], [name] * 2, [[0, None]], (0, 0)
    for png in (
        odds_chart({name: odds("d6"), "d4": odds("d4")}),
        bar_chart(name, name, [(name, [(name, 1, 1, "fair")], 1)], shown, "png"),
        grid_chart("", "", grid, shown, "png"),
    ):
        left, top, right, bottom = (ink := picture(png)).getbbox()
        assert min(left, top, ink.width - right, ink.height - bottom) > 4


def test_a_png_has_its_words_on_a_machine_with_no_fonts(monkeypatch, tmp_path):
    (settings := tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(settings))
    assert picture(bar_chart("Ada wins", "", [], str, "png")).getbbox()


def test_bars_that_are_left_out_are_counted():
    bars = [(str(n), 0.5, 1, "") for n in range(403)]
    assert "And 3 more." in words_in(bar_chart("", "", [("All", bars, 1)], str, "svg"))


@pytest.mark.parametrize(
    ("view", "label"), [("at_least", "61 or more: 40.00%"), ("at_most", "60 or less: 60.00%")]
)
def test_a_bin_stands_at_the_total_whose_chance_it_shows(view, label):
    plot = plot_of(odds_table({"": odds("d100")}, 12), view, 80)
    at = {point.label: point.x for point in [*plot.series[0], *plot.ticks]}
    assert at[label] == pytest.approx(at["60"] + (view == "at_least"))


@pytest.mark.parametrize(
    ("expression", "ticks"),
    [
        ("3d6", "5 10 15"),
        ("d3 - 2", "-1 0 1"),
        ("d6 / 7", "0.2 0.4 0.6 0.8"),
        ("d20 >= 10", "no yes"),
        ("d6 * 10000000000000", "50000000000000"),
    ],
)
def test_ticks_are_round_and_have_room(expression, ticks):
    plot = plot_of(odds_table({"": odds(expression)}), "exactly", 30)
    assert [each.label for each in plot.ticks] == ticks.split()


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="png, svg"):
        odds_chart({"d6": odds("d6")}, "bmp")
