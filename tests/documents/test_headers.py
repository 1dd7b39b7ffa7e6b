"""Finding a roster's header, and sorting out its columns."""

import pytest

import statwright as sw

REMARKED = "STR,DEX,Max HP,AC\nOrc,16,12,15,13\nOgre,19,8,59,11,big\nRat,2,11,1,10\n"


def load(campaign, text, **how):
    return campaign.import_bytes(text.encode(), "gm.csv", ruleset="dnd-5e", **how)


def look(campaign, text, **how):
    return campaign.import_columns(text.encode(), "gm.csv", "dnd-5e", **how)


def strengths(campaign):
    return {each.character.name: each.character["str"] for each in campaign.select(sw.ALL)}


@pytest.mark.parametrize("remark", ["big", "character", "Name"])
@pytest.mark.parametrize("corner", ["Monster", ""])
def test_a_fuller_row_is_not_taken_for_the_header(campaign, corner, remark):
    text = f"{corner},{REMARKED}".replace("AC", "AC,").replace("big", remark)
    found = look(campaign, text)
    assert found.header_row == 1
    assert [each.heading for each in found.columns] == [corner, "STR", "DEX", "Max HP", "AC", ""]
    done = load(campaign, text, formulas={"name": corner} if corner else {})
    assert strengths(campaign) == {"Orc": 16, "Ogre": 19, "Rat": 2}
    assert done.unused_columns == ["column F"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Bestiaire\nNom;Force;Vie;\nOrc;16;15;\nOgre;19;59;grand, fort, laid, lent, bête\n", 2),
        ("Name:,The warband,Level:,3\nName,Str,Dex\nOrc,16,12\n", 2),
        ("Name,Scores,,AC\nName,Str,Dex,AC\nOrc,16,12,13\n", 2),
        ("Name,Str\nOrc,16\nName,Str,Dex\nOgre,19,8\n", 1),
        ("Name,Str,1,2,3\nOrc,16,,,\n", 1),
    ],
)
def test_which_row_is_the_header(campaign, text, number):
    assert look(campaign, text).header_row == number


def test_the_header_can_be_chosen_and_rows_above_it_are_named(campaign):
    text = "Name,Str\nOrc,16\n\nName,Str,Dex\nOgre,19,8\n"
    assert look(campaign, text, header_row=4).rows[4] == "Name, Str, Dex"
    done = load(campaign, text, header_row=4)
    assert strengths(campaign) == {"Ogre": 19}
    assert (
        "Not read, above the header in row 4: row 1 (Name, Str), row 2 (Orc, 16)." in done.notices
    )
    with pytest.raises(sw.InputError, match="Row 3 is empty"):
        load(campaign, text, header_row=3)


def test_columns_that_share_a_heading_or_a_key_go_by_their_letters(campaign):
    text = "Name,Name,Str,Str,Strength\nOrc,Grom,16,3,17\n"
    assert [each.same_as for each in look(campaign, text).columns] == [None, "A", None, "C", "C"]
    with pytest.raises(sw.InputError, match="set 'ignore' to column_B"):
        load(campaign, text)
    with pytest.raises(sw.BadImportError, match=r"disagrees with column C \(Str\).*column_D"):
        load(campaign, text, ignore=["column B"])
    with pytest.raises(sw.InputError, match="Write column_C or column_D"):
        load(campaign, text, formulas={"dex": "Str"})
    load(
        campaign,
        text,
        ignore=["column A", "column_d", "Strength"],
        formulas={"dex": "column_D + 1"},
    )
    assert (campaign["Grom"]["str"], campaign["Grom"]["dex"]) == (16, 4)
