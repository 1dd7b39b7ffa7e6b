from xml.etree import ElementTree

import pytest

from statwright.dice import odds
from statwright.documents.charts import odds_chart
from statwright.errors import InputError


def words_in(svg):
    return " | ".join(ElementTree.fromstring(svg).itertext())


def test_a_png():
    assert odds_chart({"huge": odds("1000d6")}).startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_labels_stay_text():
    names = [r"$\nope$ <b>&", "_Zoë 龍", "bell\a"]
    named = dict(zip(names, map(odds, ["3d6", "2d6!", "7"]), strict=True))
    svg = odds_chart(named, "svg", "at_least")
    for expected in (r"$\nope$ <b>&", "_Zoë 龍", "mean 10.50", "at least"):
        assert expected in words_in(svg)
    assert svg == odds_chart(named, "svg", "at_least")


def test_a_comparison_shows_its_chance():
    assert "55.00%" in words_in(odds_chart({"hit": odds("d20 >= 10")}, "svg"))


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="png, svg"):
        odds_chart({"d6": odds("d6")}, "bmp")
