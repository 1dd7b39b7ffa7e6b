"""What is exported reads back."""

import csv
import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

import statwright as sw
from statwright.documents.export_formats import render
from statwright.documents.roster.cells import escape_cell, unescape_cell
from statwright.documents.roster.columns import roster_columns
from tests.support import GAMES, characters, inline_game

ROSTERS = ("csv", "tsv", "xlsx")
SAVED = Path(__file__).parent / "saved"
AWKWARD = [
    *("=1+1", "+x", "-2+3", "@SUM(A1)", "'=x", "''", "'Tis", "007", "1/2", "TRUE", "-5", "1e5"),
    *('say "hi", ok; bye', "Zoë Łukasz 龍", "<r>x</r>", "a_x0041_b", "Name", "Total", "#N/A"),
]
TEXTS = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from("\n\t'\",;="),
    max_size=12,
)


def read_back(exported, kind):
    with TemporaryDirectory() as folder, sw.Campaign(Path(folder, "c")) as campaign:
        done = campaign.import_bytes(render(exported, kind).data, f"party.{kind}")
        assert done.unused_columns == []
        return [saved.character for saved in campaign.select(sw.ALL)]


def carried(character):
    record = character.record
    entries = {entry.name: entry for entry in record.entries}
    state = character.state.replace(effects=())
    # How one was built is not carried, nor so what its method counts as spent or owed.
    columns = {each.key for each in roster_columns(state.rules)} - {"spent", "unbanked"}
    values = {key: value for key, value in state.values.items() if key in columns}
    stored = record.name, record.ruleset, record.options, entries, record.trackers
    return stored, character.typed(), values


@pytest.mark.parametrize("game_id", GAMES)
@settings(max_examples=25)
@given(data=st.data())
def test_any_character_reads_back(game_id, data):
    character = data.draw(characters(game_id, most_moves=8))
    character = character.renamed(data.draw(TEXTS.filter(str.split)))
    character = character.edit({"notes": data.draw(TEXTS)})

    [again] = read_back([character], "json")
    assert again == character
    assert again.sheet() == character.sheet()
    [again] = read_back([character], data.draw(st.sampled_from(ROSTERS)))
    assert carried(again) == carried(character)


@pytest.mark.parametrize("kind", ROSTERS)
def test_a_roster_of_mixed_games_reads_back(party, kind):
    everyone = [saved.character for saved in party.select(sw.ALL)]
    assert {each.game.id for each in everyone} == set(GAMES)
    assert list(map(carried, read_back(everyone, kind))) == list(map(carried, everyone))


@pytest.mark.parametrize("kind", ROSTERS)
def test_awkward_text_and_numbers_read_back(kind):
    game = sw.ruleset("bean-me")
    values = {"con": "-100(10)", "str": 10**17 + 1, "hp.multiplier": "4/3", "wp.multiplier": 1.5}
    made = [game.new(name, values | {"notes": name}, "entered") for name in AWKWARD]
    assert list(map(carried, read_back(made, kind))) == list(map(carried, made))


@pytest.mark.parametrize("kind", ROSTERS)
def test_a_game_may_have_values_called_name_and_options(campaign, kind):
    game = inline_game('[inputs]\nname = { default = "" }\noptions = { default = 0 }')
    made = game.new("Ada", {"name": "The Red", "options": 2})
    campaign.import_bytes(render([made], kind).data, f"a.{kind}", ruleset=game)
    assert carried(campaign["Ada"]) == carried(made)


@pytest.mark.parametrize("kind", ROSTERS)
def test_a_class_its_pools_and_awkward_entries_are_carried(kind):
    game = sw.ruleset("dnd-5e")
    ada = game.new("Ada", {"level": 5}, "entered").with_entry("classes", "Paladin", {})
    ada = ada.edit({"hp": 30}).with_entry("gear", "Javelin", quantity=4)
    for name in ("none", 'A "b"; {c}', "=1+1"):
        ada = ada.with_entry("gear", name, {"effect.ac": 1, "weight": 0.5})
    bo = game.new("Bo", {"class": "Wizard"})
    cy = game.new("Cy", {"class": "Champion"}).with_entry("classes", "Fighter", {})
    made = [ada, bo, cy]
    assert list(map(carried, read_back(made, kind))) == list(map(carried, made))
    rows = list(csv.DictReader(io.StringIO(render(made, "csv").data.decode("utf-8-sig"))))
    assert [rows[0][key] for key in ("class", "hp", "hp.max")] == ["Paladin", "30", "34"]
    assert rows[0]["gear"].startswith('Javelin {"quantity": 4}; ')
    assert rows[2]["second_winds"] == "2"


@pytest.mark.parametrize(
    ("key", "cell", "said"),
    [
        ("classes", "Wizzard", "Did you mean 'Wizard'"),
        ("gear", "Rope {quantity: 2}", "is not a name with its fields"),
        ("gear", '{"quantity": 2}', "is not a name with its fields"),
        ("gear", 'Rope {"quantity": -1}', "at least 0"),
        ("gear", 'Rope {"quantity": null}', "A value in 'fields' must be"),
        ("gear", "Rope; rope", "twice"),
        ("trackers", 'Arrows {"mx": 2}', "Did you mean 'max'"),
    ],
)
def test_a_bad_list_is_laid_at_its_cell(campaign, key, cell, said):
    data = f"name\truleset\t{key}\nAda\tdnd-5e\t{cell}\n".encode()
    with pytest.raises(sw.BadImportError, match=f"Row 2, column C .*{said}"):
        campaign.import_bytes(data, "a.tsv")


def test_a_roster_holds_permanent_scores_and_says_what_it_left():
    ada = sw.ruleset("bean-me").new("Ada", {"con": 13, "level": 5, "int": "3(10)"}, "entered")
    document = render([ada.do("damage", amount=7).with_effect("Tough", {"con": 4})], "csv")
    assert document.data.startswith(b"\xef\xbb\xbfname,ruleset,options,con,")
    [row] = csv.DictReader(io.StringIO(document.data.decode("utf-8-sig")))
    assert (row["con"], row["int"], row["hp"], row["hp.max"]) == ("13", "3(10)", "30", "37")
    assert document.notices[0] == "A roster cannot carry effects (Ada)."


@pytest.mark.parametrize(("con", "hp"), [(8, 8), (18, 18)])
def test_a_full_pool_stays_full_when_its_score_is_edited(campaign, con, hp):
    data = render([sw.ruleset("bean-me").new("Ada", {"con": 13}, "entered")], "csv").data
    campaign.import_bytes(data.replace(b"bean-me,,13,", b"bean-me,,%d," % con), "a.csv")
    assert campaign["Ada"]["hp"] == campaign["Ada"]["hp.max"] == hp


def test_no_text_is_a_formula():
    made = [sw.ruleset("vers").new(name) for name in ("=1+1", "+1+1", "-1+1", "@A1")]
    rows = list(csv.reader(io.StringIO(render(made, "csv").data.decode("utf-8-sig"))))
    assert [row[0] for row in rows[1:]] == ["'=1+1", "'+1+1", "'-1+1", "'@A1"]
    with zipfile.ZipFile(io.BytesIO(render(made, "xlsx").data)) as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<t>=1+1</t>" in sheet
    assert b"<f>" not in sheet


@given(TEXTS)
def test_the_guard_is_undone(text):
    assert unescape_cell(escape_cell(text)) == text


def test_text_too_long_for_excel_is_refused_rather_than_cut():
    ada = sw.ruleset("vers").new("Ada", {"notes": "x" * 40_000})
    with pytest.raises(sw.LimitError, match="Ada's notes"):
        render([ada], "xlsx")
    assert read_back([ada], "csv")[0]["notes"] == ada["notes"]


def test_json_keeps_what_the_rules_no_longer_know(campaign):
    game = sw.ruleset("vers")
    ada = game.restore(structs.replace(game.new("Ada").record, inputs={"luck": 3}))
    done = campaign.import_bytes(render([ada], "json").data, "ada.json")
    assert campaign["Ada"] == ada
    assert done.characters[0].notices == ["Kept, though VERS has no such thing: luck."]


@pytest.mark.parametrize("file", ["roster.csv", "roster.ods", "roster.xlsx"])
def test_our_roster_as_libreoffice_saved_it(campaign, file):
    campaign.import_file(SAVED / file)
    first, second = campaign["=1+1"], campaign["Zoë Łukasz 龍"]
    assert (first.game.id, first["str"], first["dex"], first["tier"]) == (
        "bonus-stats",
        3,
        -1,
        "epic",
    )
    assert (second.game.id, second["logic"], second["notes"]) == ("vers", 2, 'a "b";  c\nd')
