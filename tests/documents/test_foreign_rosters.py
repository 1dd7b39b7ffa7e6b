"""Rosters that hold numbers as a stat block prints them, and what survives our own."""

import csv
import io

import pytest
from python_calamine import CalamineWorkbook

import statwright as sw
from statwright.documents.export_formats import render
from tests.support import inline_game

OGRE = {"hp": 50, "hp.max": 59, "ac": 11, "stealth": 4, "stealth.training": "proficient"}


def load(campaign, text, ruleset="dnd-5e", **how):
    return campaign.import_bytes(text.encode(), "gm.csv", ruleset=ruleset, **how)


def cells(workbook):
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def figures(character):
    return character["hp"], character["hp.max"], character["ac"]


@pytest.mark.parametrize(
    ("text", "pools", "expected"),
    [
        ("name,ac,hp,con\nX,11,68,16", "max", (68, 68, 11)),
        ("name,ac,hp,con\nX,10,1,9", "max", (1, 1, 10)),
        ("name,ac,hp,con\nX,10,1,9", "current", (1, 7, 10)),
        ("name,ac,hp,con\nX,12,7,9", None, (7, 7, 12)),
        ("name,hp,Max HP\nX,20,28", None, (20, 28, 10)),
        ("name,hp,Max HP\nX,20,28", "max", (20, 28, 10)),
        ("name,Current HP\nX,3", None, (3, 8, 10)),
        ("name,Armor Class,HP,Con\nX,11 (hide),68 (8d10 + 24),16 (+3)", "max", (68, 68, 11)),
        ("name,ruleset,hp,hp.max,ac\nX,dnd-5e,5,28,15", None, (5, 8, 10)),
    ],
)
def test_pools_and_derived_columns(campaign, text, pools, expected):
    load(campaign, text, pools=pools)
    assert figures(campaign["X"]) == expected


def test_a_lone_pool_is_asked_about_once(campaign):
    with pytest.raises(sw.BadImportError) as caught:
        load(campaign, "name,ac,hp,con\nRat,10,1,9\nOgre,11,68,16\nMan,10,8,10\n")
    [problem] = caught.value.problems
    assert "Rat has 1 where the rules give 7, and 1 more" in problem.message
    assert (problem.remedy.option, problem.remedy.values) == ("pools", ("max", "current"))


def test_a_pool_that_is_a_plain_input(campaign):
    game = inline_game(
        '[inputs]\nluck = 3\n[values]\n"luck.max" = "3"\n'
        '[layout]\npools = { style = "pools", show = "luck" }'
    )
    load(campaign, "name,luck\nX,9\n", game, pools="max")
    assert (campaign["X"]["luck"], campaign["X"]["luck.max"]) == (9, 9)


def test_a_games_own_brackets_are_not_a_remark(campaign):
    load(campaign, "name,int\nX,3(10)\n", "bean-me")
    assert campaign["X"].typed()["int"] == "3(10)"


def test_a_skill_is_a_word_or_a_printed_number(campaign):
    load(campaign, "name,Stealth\nX,+6\nY,expert\n")
    assert (campaign["X"]["stealth"], campaign["Y"]["stealth"]) == (6, 4)


def test_a_class_is_the_catalogues_and_adds_nothing_to_a_printed_number(campaign):
    text = "Name,Class,Level,Con,Max HP\nA,fighter,5,14,\nB,Barbarian,5,14,40\nC,Tinker,5,14,\n"
    load(campaign, text)
    held = [[campaign[name][key] for key in ("hit_die", "hp.max", "class")] for name in "ABC"]
    assert held == [[10, 44, ""], [12, 40, ""], [8, 38, "Tinker"]]


def test_an_empty_cell_in_a_formula(campaign):
    formulas = {"hp.bonus": "hp-8-(con-10)//2", "level": "hp // Bulk"}
    done = load(campaign, "name,hp,con,Bulk\nX,68,,\n", formulas=formulas)
    assert figures(campaign["X"]) == (68, 68, 10)
    assert done.characters[0].notices == ["Empty, and so left at the default: Constitution, Level."]


def test_only_a_likely_column_is_suggested(campaign):
    done = load(campaign, "name,str,align,date,speed,race\nX,9,a,b,c,d\n")
    assert done.notices[1:] == ["Nothing was read from column F (race). Did you mean 'species'?"]


@pytest.mark.parametrize("kind", ["json", "csv", "xlsx"])
def test_a_gap_survives_our_own_exports(campaign, kind):
    ogre = sw.ruleset("dnd-5e").new("Ogre", OGRE, "entered")
    done = campaign.import_bytes(render([ogre], kind).data, f"ogre.{kind}")
    assert done.unused_columns == []
    assert campaign["Ogre"].record.printed == ogre.record.printed
    assert campaign["Ogre"].values == ogre.values


def test_a_workbook_shows_the_sheets_numbers_and_still_imports_equal(campaign):
    values = {"str": 15, "str.background": 2, "dex": 16, "stealth": "proficient"}
    ada = sw.ruleset("dnd-5e").new("Ada", values, "entered")
    data = render([ada.with_entry("gear", "Leather", {"effect.ac": 1})], "xlsx").data
    row = dict(zip(*cells(data), strict=True))
    assert [row[key] for key in ("str (sheet)", "ac", "stealth (sheet)")] == [17, 14, 5]
    assert "dex (sheet)" not in row
    assert campaign.import_bytes(data, "ada.xlsx").unused_columns == []
    assert campaign["Ada"].typed() == ada.typed()


@pytest.mark.parametrize("notes", ["x;=1+1", 'x;"=1+1', "x\n=1+1", "x;'=1;\t@A1"])
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_no_separator_makes_a_formula_of_text(campaign, notes, kind):
    ada = sw.ruleset("vers").new("Ada", {"notes": notes})
    text = render([ada], "csv").data.decode("utf-8-sig")
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "@"))]
    campaign.import_bytes(render([ada], kind).data, f"ada.{kind}")
    assert campaign["Ada"]["notes"] == notes


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx"])
def test_generate_writes_what_export_would(campaign, tmp_path, monkeypatch, kind):
    how = {"seed": 1, "method": "rolled"}
    made = campaign.generate_file(path := tmp_path / f"g.{kind}", "dnd-5e", 5, **how)
    campaign.generate("dnd-5e", 5, **how)
    exported = campaign.export_bytes(kind).data
    assert made.notices == []
    if kind == "xlsx":
        assert cells(path.read_bytes()) == cells(exported)
    else:
        assert path.read_bytes() == exported
    monkeypatch.setattr("statwright.documents.parsed_file.IMPORT_CHARACTERS", 4)
    [notice] = campaign.generate_file(path, "dnd-5e", 5, force=True).notices
    assert "too large to import" in notice


def test_a_size_may_be_written_short(campaign):
    load(campaign, "name,Size\nA,M\nB,Lg\nC,Medium or Small\nD,g\nE,\nF,TINY")
    sizes = [campaign[name]["size"] for name in "ABCDEF"]
    assert sizes == ["medium", "large", "medium", "gargantuan", "medium", "tiny"]
