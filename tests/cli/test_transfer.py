import json
from pathlib import Path

import pytest


@pytest.fixture
def table(cli):
    cli("new bean-me Ada con=13 --method entered")
    cli("new vers Bo logic=2")
    cli("effect Ada Enlarge str=2 --rounds 3")
    return cli


def test_json_carries_everyone_to_another_campaign(table):
    assert table("export --out party.json") == "Wrote Ada, Bo to party.json.\n"
    assert "Imported Ada, Bo." in table("import party.json --campaign other")
    assert table("show Ada --campaign other") == table("show Ada")


def test_an_export_says_what_it_left_and_asks_before_replacing(table):
    assert "A roster cannot carry effects (Ada)." in table("export --out party.csv")
    assert "--force" in table.fails("export Bo --out party.csv")
    assert table.json("export Bo --out party.csv --force")["names"] == ["Bo"]
    assert "Ada" not in Path("party.csv").read_text("utf-8-sig")


@pytest.mark.parametrize("words", ["Ada Bo --paper Letter", "--cards", "--blank vers"])
def test_pdf(table, words):
    table(f"export {words} --out OUT.PDF")
    assert Path("OUT.PDF").read_bytes().startswith(b"%PDF")


def test_a_blank_roster_and_the_schema(cli):
    cli("export --blank vers --out blank.csv")
    assert Path("blank.csv").read_text("utf-8-sig").startswith("name,ruleset,options,logic,")
    cli("export --schema --out schema.json")
    assert "Record" in json.loads(Path("schema.json").read_text())["$defs"]


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("export Adda --out a.pdf", 1, "Did you mean 'Ada'?"),
        ("export --out a.html --cards", 1, "only as PDF"),
        ("export --out a.pdf --campaign empty", 1, "no characters"),
        ("export Ada --blank vers --out a.pdf", 2, "no names"),
        ("import nothing.csv", 1, "Cannot read nothing.csv"),
        ("import a.csv --map str", 2, "key=value"),
        ("backup a.campaign --campaign empty", 1, "no campaign"),
    ],
)
def test_a_fault_writes_nothing(table, line, status, said):
    assert said in table.fails(line, status)
    assert not list(Path().glob("a.*"))


def test_a_dry_run_tells_what_the_import_then_does(cli):
    Path("old.csv").write_bytes("Name;Strength;Dex;Player\nSøren;17;9;Sam\n".encode("cp1252"))
    line = 'import old.csv --ruleset bonus-stats --map "str=(Strength-10)//2"'
    preview = cli(f"{line} --dry-run")
    assert cli.json("list") == []
    done = cli(line)
    assert preview == done.replace("Imported", "Would import") + "Nothing was changed.\n"
    for said in (
        "Read as Windows-1252, which gives 'Søren'.",
        "Columns not used: Player.",
        "Søren: Dexterity is 9",
    ):
        assert said in done
    assert cli.json("show Søren")["values"]["str"] == 3
    assert "--existing" in cli.fails(line)
    assert "Replaced Søren." in cli(f"{line} --existing replace")


def test_backup(table):
    table("backup friday.campaign")
    assert table("history --campaign friday.campaign") == table("history")


def test_columns_are_listed_and_bad_rows_skipped(cli):
    Path("m.csv").write_text("Orcs\nName,Str,Str,Dex\nGrom,1,2,0\nSnag,x,2,0\n")
    line = "import m.csv --ruleset bonus-stats --header-row 2"
    assert "column_C (Str) fills str, as does column_B." in cli(f"{line} --columns")
    assert cli.json(f"{line} --columns")["header_row"] == 2
    line += " --ignore column_C"
    assert "To take the other 1, use --skip-bad." in cli.fails(line)
    [bad] = cli.json(f"{line} --skip-bad --dry-run")["bad_rows"]
    assert bad["message"].startswith("Row 4, column B (Str)")
    assert "Imported Grom.\nLeft out:\n- Row 4" in cli(f"{line} --skip-bad")
