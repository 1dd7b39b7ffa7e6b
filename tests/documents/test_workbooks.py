"""XLSX and ODS, including small files that stand for huge ones."""

import datetime
import io
import zipfile
from pathlib import Path

import pytest
from xlsxwriter import Workbook

import statwright as sw

ODS = (Path(__file__).parent / "saved" / "roster.ods").read_bytes()
ROSTER = [["name", "str"], ["Ada", 2]]


def workbook(top=0, **sheets):
    file = io.BytesIO()
    with Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, top):
                sheet.write_row(number, 1, row)
    return file.getvalue()


def patched(data, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name, part in parts.items():
            copy.writestr(name, part.replace(old, new, 1))
    return file.getvalue()


def load(campaign, data, **how):
    return campaign.import_bytes(data, "gm.xlsx", ruleset="bonus-stats", **how)


def test_cells_read_as_they_are_shown(campaign):
    load(campaign, workbook(A=[["name", "str", "notes"], [7, 0.1 * 3 * 10, True]]))
    assert (campaign["7"]["str"], campaign["7"]["notes"]) == (3, "true")


def test_faults_have_the_spreadsheets_own_row_and_column(campaign):
    rows = [["name", "str"], ["Ada", datetime.date(2026, 1, 2)], ["Bo", 5]]
    data = patched(workbook(top=4, A=rows), b'"C7"><v>5', b'"C7" t="e"><v>#DIV/0!')
    with pytest.raises(sw.BadImportError) as caught:
        load(campaign, data)
    assert list(map(str, caught.value.problems)) == [
        "Row 6, column C (str): Strength must be a whole number, not '2026-01-02'.",
        "Row 7, column C (str): Strength must be a whole number, not '#DIV/0!'.",
    ]


def test_a_formula_without_its_result_is_not_an_empty_cell(campaign):
    with pytest.raises(sw.FileError, match="Row 2 has a formula that was never worked out"):
        load(campaign, patched(workbook(A=ROSTER), b"<v>2</v>", b"<f>1+1</f><v></v>"))
    load(campaign, patched(workbook(A=ROSTER), b"<v>2</v>", b"<f>1+1</f><v>2</v>"))
    assert campaign["Ada"]["str"] == 2


def test_choosing_among_sheets(campaign):
    assert (
        load(campaign, workbook(Cover=[["Hi"]], A=ROSTER)).notices[-1] == "Sheets not read: Cover."
    )
    both = workbook(Heroes=ROSTER, Foes=[["name", "str"], ["Orc", 3]])
    with pytest.raises(sw.InputError, match="several rosters: Heroes, Foes"):
        load(campaign, both)
    load(campaign, both, sheet="foes")
    assert campaign["Orc"]["str"] == 3


def test_sheets_with_no_name_column_can_still_be_matched(campaign):
    data = workbook(
        Orcs=[["Monster", "str", "dex"], ["Orc", 3, 0]],
        Rats=[["Pest", "str", "dex"], ["Rat", 1, 0]],
    )
    found = campaign.import_columns(data, "gm.xlsx", "bonus-stats")
    assert (found.sheets, found.sheet, found.columns[0].heading) == (
        ["Orcs", "Rats"],
        "Orcs",
        "Monster",
    )
    with pytest.raises(sw.InputError, match="several rosters: Orcs, Rats"):
        load(campaign, data, formulas={"name": "Monster"})
    load(campaign, data, sheet="Rats", formulas={"name": "column_B"})
    assert campaign["Rat"]["str"] == 1


def test_a_merged_cell_counts_wherever_it_reaches(campaign):
    rows = [
        ["Orcs"],
        ["name", "level", "str", "dex"],
        ["A", 5, 1, 0],
        ["B", "", 2],
        ["C", "", 3, 1],
    ]
    merged = b"".join(b'<mergeCell ref="%s"/>' % ref for ref in (b"B1:E1", b"C3:C9", b"D4:E4"))
    data = patched(
        workbook(A=rows), b"</sheetData>", b"</sheetData><mergeCells>%s</mergeCells>" % merged
    )
    load(campaign, data)
    held = [[campaign[name][key] for key in ("level", "str", "dex")] for name in "ABC"]
    assert held == [[5, 1, 0], [5, 2, 2], [5, 3, 1]]


def test_a_merged_cell_in_ods(campaign):
    def cell(text, rows=1):
        return (
            f'<table:table-cell table:number-rows-spanned="{rows}" office:value-type="string">'
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    rows = [
        cell("name") + cell("level"),
        cell("A") + cell(5, 2),
        cell("B") + "<table:covered-table-cell/>",
    ]
    sheet = "".join(f"<table:table-row>{each}</table:table-row>" for each in rows)
    first = f'<table:table table:name="Orcs">{sheet}</table:table><table:table '
    load(campaign, patched(ODS, b"<table:table ", first.encode()), sheet="Orcs")
    assert campaign["B"]["level"] == 5


def ods_starting_with(rows, columns, text):
    row = (
        b'<table:table-row table:number-rows-repeated="%d"><table:table-cell'
        b' table:number-columns-repeated="%d" office:value-type="string"><text:p>%s</text:p>'
        b"</table:table-cell></table:table-row><table:table-row "
    )
    return patched(ODS, b"<table:table-row ", row % (rows, columns, text))


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: patched(workbook(A=ROSTER), b'r="C2"', b'r="CA1000000"'), "row 1,000,000"),
        (lambda: workbook(A=[["x" * 32_000] * 100] * 100), "256 MB"),
        (lambda: patched(ODS, b"<office:body>", b"<office:body>" + b" " * 2**28), "256 MB"),
        (lambda: ods_starting_with(100_000, 900, b"x"), "10,000,000 cells"),
        (lambda: ods_starting_with(10_000, 100, b"x" * 1000), "256 MB"),
        (lambda: ods_starting_with(1, 1, b'<text:s text:c="2000000000"/>'), "256 MB"),
    ],
)
def test_a_small_file_cannot_ask_for_gigabytes(campaign, make, said):
    with pytest.raises(sw.LimitError, match=said):
        load(campaign, make())


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"name,str\nAda,1\n", "not an XLSX or ODS workbook"),
        (ODS[:2000], "damaged"),
        (patched(ODS, b"</table:table>", b""), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    ],
    ids=["text", "cut short", "broken XML", "locked"],
)
def test_what_is_not_a_workbook(campaign, data, said):
    with pytest.raises(sw.FileError, match=said):
        load(campaign, data)
