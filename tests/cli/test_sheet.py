import os
import re
from pathlib import Path

import pytest

import statwright as sw
from statwright.cli.render.panels import pool_bar
from statwright.cli.render.text import width
from statwright.views.sheet_model import Pool


def has_row(text, *cells):
    return bool(re.search(" +".join(map(re.escape, cells)), text))


def test_every_sample_sheet_shows_all_of_its_values_in_80_columns(cli):
    with sw.Campaign() as campaign:
        campaign.add_samples()
        for saved in campaign.select(sw.ALL):
            sheet, text = saved.character.sheet(), cli(f"show '{saved.character.name}'")
            assert max(map(width, text.splitlines())) == 80
            for panel in sheet.panels:
                assert all(has_row(text, c.label, c.text) for c in panel.cells if c.text)
                assert all(f"{pool.current}/{pool.max}" in text for pool in panel.pools)
            assert all(entry.name in text for each in sheet.lists for entry in each.entries)


@pytest.mark.parametrize("columns", [40, 60, 120])
def test_a_sheet_fits_the_terminal(cli, monkeypatch, columns):
    monkeypatch.setattr("os.isatty", lambda _: True)
    monkeypatch.setattr("os.get_terminal_size", lambda _: os.terminal_size((columns, 24)))
    for game in ("bean-me", "bulletproof-blues"):
        text = cli(f"new {game} '{'龍' * 70} {game}' notes='{'word ' * 60}' --seed 1")
        assert max(map(width, text.splitlines())) == columns


def test_what_has_changed_is_marked_without_color(cli):
    assert "▲" not in cli("new bean-me Ada con=13 str=9 ref=14 level=5 --method entered")
    cli("effect Ada Enlarge str=2 ref=-2 --rounds 3")
    cli("do Ada damage amount=38")
    text = cli("show Ada")
    assert has_row(text, "Strength", "11▲", "5▲")
    assert has_row(text, "Reflex", "12▼", "6▼")
    assert has_row(text, "Hit Points", "░" * 24, "-1/37")
    assert "3 rounds left" in text
    assert text.index("Dying") < text.index("Hit Points")
    assert has_row(text, "Sprint", "0", "0", "0")
    assert "House rules" in text


def test_panels_stand_side_by_side(cli):
    assert re.search("^Figured ─+ +Points ─+$", cli("new vers Ada"), re.MULTILINE)


def test_the_matrix_reads_across_as_the_game_prints_it(cli):
    text = cli("new vers Ada logic=2 strength=-1")
    assert has_row(text, "Mental", "Physical", "Social")
    assert has_row(text, "Power", "Logic", "2", "TN 10", "Strength", "-1", "TN 13", "Presence")


@pytest.mark.parametrize(
    ("virtue", "order", "place"),
    [(0, 0, (0, 0)), (100, 100, (14, 3)), (-100, -100, (-14, -3)), (1, -1, (1, -1))],
)
def test_the_graph_puts_the_point_in_its_quarter(cli, virtue, order, place):
    def point(name, values):
        lines = cli(f"new bean-me {name} {values} --method entered").splitlines()
        return next((line.index("●"), row) for row, line in enumerate(lines) if "●" in line)

    middle, found = point("Ada", "virtue=0 order=0"), point("Bo", f"{virtue=} {order=}")
    assert (found[0] - middle[0], middle[1] - found[1]) == place


@pytest.mark.parametrize(
    ("current", "most", "filled"),
    [(100, 100, 10), (99, 100, 9), (50, 100, 5), (1, 100, 1), (0, 100, 0), (-5, 9, 0), (0, 0, 0)],
)
def test_a_bar_is_full_or_empty_only_when_the_pool_is(current, most, filled):
    pool = Pool(key="p", label="P", short="P", current=current, max=most)
    assert (pool_bar(pool, 10).count("█"), width(pool_bar(pool, 10))) == (filled, 10)


def test_a_game_with_almost_nothing_in_it_has_a_sheet(cli):
    Path("bare.toml").write_text('format = 1\n[inputs]\nmotto = ""\n')
    assert cli("new bare.toml Ada").split()[:2] == ["Ada", "Bare"]
