"""Rosters as people save them, and what is said about a bad one."""

import pytest

import statwright as sw

CLEAN = "name,str,dex,notes\nSøren,2,-1,café\nZoë,3,0,\n"


def load(campaign, text, encoded="utf-8", ruleset="bonus-stats", **how):
    return campaign.import_bytes(text.encode(encoded), "gm.csv", ruleset=ruleset, **how)


def problems(campaign, text, **how):
    before = campaign.sequence()
    with pytest.raises(sw.BadImportError) as caught:
        load(campaign, text, **how)
    assert campaign.sequence() == before
    return [str(problem) for problem in caught.value.problems]


def held(campaign, *keys):
    return {s.character.name: [s.character[key] for key in keys] for s in campaign.select(sw.ALL)}


@pytest.mark.parametrize("encoded", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(campaign, encoded):
    done = load(campaign, CLEAN, encoded)
    assert held(campaign, "str", "notes") == {"Søren": [2, "café"], "Zoë": [3, ""]}
    assert CLEAN.encode(encoded).decode(done.encoding) == CLEAN


@pytest.mark.parametrize(
    ("name", "encoded"),
    [("Иван", "cp1251"), ("Søren", "cp1252"), ("Γιώργος", "cp1253"), ("たろう", "cp932")],
)
def test_a_guessed_encoding_shows_a_name_as_it_was_read(campaign, name, encoded):
    done = load(campaign, f"name,str\nAda,0\n{name},1\n", encoded)
    assert (done.sample, campaign[name]["str"]) == (name, 1)


def test_a_named_encoding(campaign):
    assert load(campaign, "name,str\nЖанна,1\n", "cp1251", encoding="cp1251").encoding == "cp1251"
    assert campaign["Жанна"]["str"] == 1
    with pytest.raises(sw.FileError, match="is not utf-8 text"):
        load(campaign, CLEAN, "cp1252", encoding="utf-8")
    with pytest.raises(sw.InputError, match="no text encoding called 'rot13'"):
        load(campaign, CLEAN, encoding="rot13")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Goblins, of the north\nName\n\n" + CLEAN,
        ",NAME,Strength,DEX.,Notes:\n,Søren,+2,−1,café\n,Zoë,3.0,0,\n",
        'Character;str;dex;notes\n"Søren" ;2,0;-1;café\nCharacter;str;dex;notes\nZoë;3E+00;0\n',
    ],
)
def test_untidy_rosters_read_like_clean_ones(campaign, text):
    done = load(campaign, text)
    assert held(campaign, "str", "dex", "notes") == {"Søren": [2, -1, "café"], "Zoë": [3, 0, ""]}
    assert done.unused_columns == []


def test_every_bad_row_is_listed_with_its_row_column_and_cause(campaign):
    text = "Title\nname,Str,tier\nAda,1,hero\n\nBo,2.5,heor\n,1,hero\nCy,1,hero,x\nADA,0,hero\n"
    assert problems(campaign, text) == [
        "Row 5, column C (tier): Tier cannot be 'heor'. Did you mean 'hero'?",
        "Row 5, column B (Str): Strength must be a whole number, not '2.5'.",
        "Row 6, column A (name): A character's name must have 1 to 200 characters.",
        "Row 7: It has more cells than the header."
        " Put quotation marks around a cell that holds the separator.",
        "Row 8: ADA is also in row 3. Set 'existing' to rename.",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name;level\nAda;1.000\n", "can be read in two ways"),
        ('name,level\nAda,"1,000"\n', "can be read in two ways"),
        ("name,level\nAda,1.23457E+11\n", "must be a whole number"),
        ("name,str,Strength\nAda,1,2\n", "disagrees with column B (str)"),
        ("name,str,dex\nGoblins\nAda,1,2\n", "nothing but 'Goblins'"),
        ("name,str\nAda,1\nTotal,1\n", "summary"),
        ("name,ruleset,str\nAda,vers,1\n", "asked for is bonus-stats"),
        ("name,options,str\nAda,flying,1\n", "column B (options)"),
    ],
)
def test_a_doubtful_row_gets_a_message(campaign, text, said):
    [problem] = problems(campaign, text)
    assert said in problem


def test_a_bad_score_is_not_blamed_on_the_pool_too(campaign):
    [problem] = problems(campaign, "name,con,hp\nAda,l8,18\n", ruleset="bean-me")
    assert problem.startswith("Row 2, column B (con)")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is empty"),
        ("name,str\n", "no characters"),
        ("monster,str\nOrc,1\n", "Nothing is called 'name' in row 1"),
        ('name,str,notes\nAda,1,"Big\nBo,2,"x"\n', "Row 2 has a quotation mark"),
        ("name,str,Name\nAda,1,Bo\n", "Both column A"),
        ("name,logic,resolve\nAda,1,1\n", "No column is one of this game's values"),
        ("name,str\n" + "a,1\n" * 100_001, "at most 100,000 characters"),
        ("name" + ",x" * 9_000 + "\n" + "a\n" * 2_000, "at most 10,000,000 cells"),
        ("x" * (20 * 2**20 + 1), "20 MB"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_file(campaign, text, said):
    with pytest.raises(sw.StatwrightError, match=said):
        load(campaign, text)
    assert not campaign.path.exists()


def test_a_roster_cannot_name_a_file_as_its_game(campaign, tmp_path):
    (path := tmp_path / "mine.toml").write_text("format = 1")
    [problem] = problems(campaign, f"name,ruleset\nAda,{path}\n", ruleset=None)
    assert "There is no game called" in problem


def test_what_was_not_read_is_named(campaign):
    text = "name,Strenght,dex,con,int,wis,Player,Points spent,\nAda,3,,1,9,1,Sam,99,x\n"
    done = load(campaign, text)
    assert done.unused_columns == ["Strenght", "Player", "column I"]
    assert done.printed_columns == ["Points spent"]
    assert done.notices == [
        "Without a column, and so left at the default: Strength, Charisma.",
        "Nothing was read from column B (Strenght). Did you mean 'strength'?",
    ]
    unusual, lacking, empty = done.characters[0].notices
    assert lacking == "Not read: Ada has no Points spent."
    assert unusual.startswith("Intelligence is 9")
    assert empty == "Empty, and so left at the default: Dexterity."


def test_a_filled_cell_that_the_rows_own_game_lacks_is_named(campaign):
    text = "name,ruleset,logic,brawn\nAda,vers,1,4\nBo,bulletproof-blues,,3\n"
    assert load(campaign, text, ruleset=None).unused_columns == ["brawn"]


def test_formulas_over_columns(campaign):
    text = "Monster,Strength,Hit Dice,Kind,dex\nOrc,17,2,big,99\nRat,3,,small,99\n"
    formulas = {
        "name": "Monster",
        "str": "(Strength-10)//2",
        "level": "hit_dice + 1",
        "con": "if Kind == 'big' then 2 else 0",
        "notes": "Hit Dice",
    }
    done = load(campaign, text, formulas=formulas, ignore=["DEX"])
    assert held(campaign, "str", "level", "con", "notes", "dex") == {
        "Orc": [3, 3, 2, "2", 0],
        "Rat": [-4, 1, 0, "", 0],
    }
    assert done.unused_columns == ["dex"]


@pytest.mark.parametrize(
    ("formulas", "said"),
    [
        ({"str": "Strenght - 10"}, "Did you mean 'Strength'"),
        ({"stx": "Strength"}, "no key called 'stx'"),
        ({"str": "Strength -"}, "formula for str"),
        ({"str": "Strength + 1d4"}, "formula for str"),
        ({"str": "Strength / 2"}, r"Row 2, column B \(Strength\) for str: .* whole number"),
        ({"str": "1 // (Strength - 17)"}, "Row 2, .*zero"),
        ({"str": "name + 1"}, "name is 'Orc'"),
    ],
)
def test_a_bad_formula(campaign, formulas, said):
    with pytest.raises(sw.StatwrightError, match=said):
        load(campaign, "name,Strength\nOrc,17\n", formulas=formulas)


def test_a_formula_cannot_fill_a_condition(campaign):
    with pytest.raises(sw.InputError, match="worked out"):
        load(campaign, "name,x\nOrc,1\n", ruleset="dnd-5e", formulas={"bloodied": "x"})


def test_another_method_judges_the_build(campaign):
    [problem] = problems(campaign, "name,str,dex\nAda,4,4\n", method="points")
    assert "too many" in problem
    text = "name,str,str.harm\nAda,2,{}\n"
    assert "comes from play" in problems(campaign, text.format(1), method="points")[0]
    load(campaign, text.format(0), method="points")
    assert campaign["Ada"].record.method == "points"


def test_rolls_follow_the_seed(campaign, other):
    for each in (campaign, other):
        load(each, "name\nAda\nBo\n", ruleset="bean-me", method="rolled", seed=3)
    scores = held(campaign, "con", "str", "wis")
    assert scores == held(other, "con", "str", "wis")
    assert scores["Ada"] != scores["Bo"]


def test_an_import_is_one_step_and_a_dry_run_is_none(campaign):
    seen = []
    preview = load(campaign, CLEAN, dry_run=True, progress=lambda *state: seen.append(state))
    assert seen == [(1, 2), (2, 2)]
    assert (preview.step, campaign.path.exists()) == (None, False)
    assert load(campaign, CLEAN).notices == preview.notices != []
    campaign.undo()
    assert campaign.select(sw.ALL) == []


def test_a_name_in_use_is_never_overwritten_unasked(campaign):
    campaign.new("bonus-stats", "zoë", {"str": 1})
    first = campaign.lookup("Zoë").id
    assert problems(campaign, CLEAN)[0].startswith("Row 3: The name Zoë is in use.")
    for existing, expected in {
        "skip": {"zoë": [1], "Søren": [2]},
        "replace": {"Zoë": [3], "Søren": [2]},
        "rename": {"zoë": [1], "Søren": [2], "Zoë 2": [3]},
    }.items():
        load(campaign, CLEAN, existing=existing)
        assert held(campaign, "str") == expected
        assert campaign.lookup("Zoë").id == first
        campaign.undo()
    assert held(campaign, "str") == {"zoë": [1]}


def test_renaming_steers_clear_of_later_rows(campaign):
    load(campaign, "name,str\nOrc,1\nOrc,2\nOrc 2,3\n", existing="rename")
    assert held(campaign, "str") == {"Orc": [1], "Orc 3": [2], "Orc 2": [3]}


def test_the_sound_rows_can_be_taken_and_the_others_are_listed(campaign):
    text = "name,str,dex\nAda,1,0\nBo,x,0\nCy,2,0\nADA,3,0\nTotal,6,0\n"
    with pytest.raises(sw.BadImportError, match="To take the other 2, set 'skip_bad'"):
        load(campaign, text)
    done = load(campaign, text, skip_bad=True)
    assert held(campaign, "str") == {"Ada": [1], "Cy": [2]}
    assert [each.name for each in done.characters] == ["Ada", "Cy"]
    assert sorted(each.message[:5] for each in done.bad_rows) == ["Row 3", "Row 5", "Row 6"]
    assert len(problems(campaign, "name,str\nBo,x\n", skip_bad=True)) == 1


def test_skipping_bad_rows_settles_no_question(campaign):
    [problem] = problems(campaign, "name,hp\nOgre,59\n", ruleset="dnd-5e", skip_bad=True)
    assert "Is this the maximum" in problem


@pytest.mark.parametrize(
    ("key", "cell", "number"),
    [
        ("challenge", "½", 0.5),
        ("challenge", "⅛", 0.125),
        ("hp.max", "４４", 44),
        ("hp.max", "1,256", 1256),
        ("hp.max", "1.256", 1256),
        ("hp.max", "1\xa0000", 1000),
        ("hp.max", "1,000,000", 1_000_000),
    ],
)
def test_numbers_as_people_write_them(campaign, key, cell, number):
    load(campaign, f"name;{key}\nAda;{cell}\n", ruleset="dnd-5e")
    assert campaign["Ada"][key] == number


@pytest.mark.parametrize(
    ("cell", "advice"), [("1,256", "1256 or 1256/1000"), ("1,250", "1250 or 1.25")]
)
def test_a_number_with_two_readings_is_shown_both(campaign, cell, advice):
    [problem] = problems(campaign, f"name;hp.multiplier\nAda;{cell}\n", ruleset="bean-me")
    assert problem.endswith(f"Write {advice}.")
