"""Another program's JSON records, read through a mapping."""

import json

import pytest

import statwright as sw
from tests.support import inline_game

# An invented creature, in the layout of the 5e-bits monster file.
LURKER = {
    "name": "Bog Lurker",
    "size": "Large",
    "type": "plant",
    "armor_class": [{"type": "natural", "value": 14}, {"type": "condition", "value": 11}],
    "hit_points": 52,
    "hit_dice": "7d10",
    "speed": {"walk": "20 ft.", "swim": "30 ft."},
    "strength": 17,
    "dexterity": 12,
    "constitution": 14,
    "intelligence": 3,
    "wisdom": 10,
    "charisma": 1,
    "proficiencies": [
        {"value": 5, "proficiency": {"index": "saving-throw-con"}},
        {"value": 7, "proficiency": {"index": "skill-sleight-of-hand"}},
    ],
    "damage_resistances": ["cold", "piercing, from afar"],
    "challenge_rating": 0.25,
    "proficiency_bonus": 3,
    "lair": "A bog",
    "actions": [
        {"name": "Multiattack", "desc": "It makes two vine attacks. It lashes out."},
        {
            "name": "Vine",
            "desc": "Melee Weapon Attack: +6 to hit, reach 10 ft., one target. Hit: 7 (1d8+3)"
            " slashing damage plus 2 (1d4) necrotic damage.",
        },
        {
            "name": "Gases",
            "usage": {"type": "recharge on roll", "min_value": 5},
            "desc": "It uses one of the following breath weapons.\nMarsh Gas. It exhales fumes in a"
            " 15-foot cone. Each creature in that area must make a DC 12 Constitution saving throw,"
            " taking 10 (3d6) poison damage on a failed save, or half as much damage on a"
            " successful one.",
        },
    ],
}


def load(campaign, records, mapping=None, ruleset="dnd-5e", **how):
    text = mapping and f"format = 1\n{mapping}"
    data = json.dumps(records).encode()
    return campaign.import_bytes(data, "m.json", ruleset=ruleset, mapping=text, **how)


def test_the_fifth_editions_own_mapping(campaign):
    done = load(campaign, [LURKER])
    lurker = campaign["Bog Lurker"]
    expected = {"hp": 52, "hp.max": 52, "ac": 14, "cha": 1, "con.save": 5, "sleight_of_hand": 7}
    expected |= {"challenge": 0.25, "resistances": "cold; piercing, from afar", "hit_dice": 7}
    assert {key: lurker[key] for key in expected} == expected
    assert lurker["speed"] == "walk 20 ft., swim 30 ft."
    vine, gas, _ = (fields for _, _, fields in lurker.state.entries())
    keys = ("to_hit", "damage", "damage_type", "extra_damage", "kind", "range", "multiattack")
    assert list(map(vine.get, keys)) == [6, "1d8+3", "slashing", "1d4", "melee", "10", 2]
    assert list(map(gas.get, ("name", "recharge", "area", "dc"))) == ["Marsh Gas", 5, 15, 12]
    assert done.left_behind.keys() >= {"lair", "some of armor_class"}
    assert "strength" not in done.left_behind
    words, defense = done.characters[0].notices
    assert words == "Not understood in Multiattack, and kept as a note: It lashes out."
    assert defense.startswith("Resistances: 'piercing, from afar' cannot be read.")


OWN = """
records = "data.folk"
name = "who"
[values]
str = { from = "scores[kind = might].value", formula = "(this - 10) // 2" }
level = ["rank", { from = "dice", before = "d" }]
dex = "dexterity"
[[entries]]
list = "gear"
each = "bag[!broken]"
name = "what"
fields.quantity = "n"
fields.effect.str = "boost"
"""
FOLK = {
    "who": "Orc",
    "scores": [{"kind": "wit", "value": 3}, {"kind": "Might", "value": 17}],
    "dice": "2d8",
    "bag": [
        {"what": "Belt", "boost": 2},
        {"what": "Pot", "broken": True},
        {"what": "Nail", "n": 4},
    ],
}


def test_a_users_own_mapping_file(campaign, tmp_path):
    (tmp_path / "folk.json").write_text(json.dumps({"data": {"folk": [FOLK]}}))
    (tmp_path / "folk.toml").write_text(f"format = 1\n{OWN}")
    done = campaign.import_file(
        tmp_path / "folk.json", ruleset="bonus-stats", mapping=tmp_path / "folk.toml"
    )
    orc = campaign["Orc"]
    assert (orc["str"], orc["level"]) == (4, 2)
    assert [entry.name for entry in orc.record.entries] == ["Belt", "Nail"]
    assert done.left_behind == {"some of scores": 1, "scores.kind": 1, "some of bag": 1}
    assert done.notices == ["The mapping found nothing in any record for: dex."]


def test_a_ruleset_carries_its_mapping_into_the_campaign(campaign):
    mapping = 'format = 1\nrecognize = ["pluck"]\nvalues.grit = "pluck"'
    game = inline_game(f"[inputs]\ngrit = 0\n[included.'a.mapping.toml']\ntext = '''{mapping}'''")
    campaign.new(game, "Ada")
    done = load(campaign, {"results": [{"name": "Bo", "pluck": 3}]}, ruleset=game.id)
    assert (done.mapping, campaign["Bo"]["grit"]) == ("a.mapping.toml", 3)


def test_plain_records_are_a_roster(campaign):
    done = load(campaign, [{"Name": "Ogre", "AC": 11, "hp": 59, "x": {"y": 1}}], pools="max")
    assert (campaign["Ogre"]["hp"], campaign["Ogre"]["ac"], done.unused_columns) == (
        59,
        11,
        ["x.y"],
    )


def test_a_field_within_a_field_is_a_column(campaign):
    records = [{"Name": "Ogre", "AC": {"Value": 11, "Notes": "hide"}, "HP": {"Value": 59}}]
    load(campaign, records, formulas={"ac": "AC.Value", "hp.max": "HP.Value + 1"})
    assert (campaign["Ogre"]["ac"], campaign["Ogre"]["hp"]) == (11, 60)


@pytest.mark.parametrize(
    "records", [[{"name": "A", "ac": [{"n": 1}]}], [{"name": "A", "x": {"y": 1}}], {"A": {"ac": 1}}]
)
def test_a_refusal_of_nested_records_mentions_a_mapping(campaign, records):
    with pytest.raises(sw.BadImportError, match="set 'mapping'"):
        load(campaign, records)


def test_a_number_with_an_exponent(campaign):
    campaign.import_bytes(b'{"name": "Rat", "CR": 1.25E-01, "ac": 1e1}', "r.json", ruleset="dnd-5e")
    assert (campaign["Rat"]["challenge"], campaign["Rat"]["ac"]) == (0.125, 10)


def test_every_mistake_in_a_mapping_is_listed(campaign):
    mapping = """
    values = { strr = "a", dex = "a[", hp.max = { from = "a", formula = "b + 1" } }
    entries = [{ list = "attacks", each = "a", name = "b", fields.damge = "c" }]
    """
    with pytest.raises(sw.BadImportError) as caught:
        load(campaign, [LURKER], mapping)
    places = sorted(problem.message.partition(":")[0] for problem in caught.value.problems)
    assert places == ["entries 1", "values.dex", "values.hp.max", "values.strr"]


@pytest.mark.parametrize(
    ("records", "mapping", "said"),
    [
        ([LURKER], "valeus = {}", "no field called 'valeus'. Did you mean 'values'"),
        ([LURKER], 'values.ac = "armor_class"', r"Record 1 \(Bog Lurker\): ac: .*armor_class.type"),
        ([LURKER, 3], None, "Record 2: It is not a group of fields"),
        ([LURKER, LURKER | {"name": "B", "strength": "x"}], None, r"Record 2 \(B\): Strength"),
        ([[1]], None, "is not a list of records"),
        (
            [{"name": "A", "a": list(map(str, range(200)))}],
            'entries = [{list="gear", each="a", name=""}]',
            "at most 100 entries",
        ),
        ([LURKER], "#" * 200_000, "at most 100 KB"),
        (
            [{"name": "A", "a": [1] * 5000}],
            'values.notes = { from = "a", join = "%s" }' % ("x" * 5000),
            "steps",
        ),
    ],
    ids=range(8),
)
def test_refusals(campaign, records, mapping, said):
    with pytest.raises(sw.StatwrightError, match=said):
        load(campaign, records, mapping)
    assert not campaign.path.exists()


def test_a_record_with_no_name_is_laid_at_the_mapping(campaign):
    mapping = 'format = 1\nname = "who"'
    with pytest.raises(sw.BadImportError, match=r"Record 1: It has nothing where .* its 'name'"):
        campaign.import_bytes(b'[{"title": "Ogre"}]', "folk.json", ruleset="vers", mapping=mapping)


@pytest.mark.parametrize(
    ("mapping", "said"),
    [
        ('format = "1"', "'format' must be a whole number, but is text."),
        ("format = 7", "'format' cannot be 7."),
        ("name = 'who'", "It needs 'format'."),
        ("format = 1\n[values", "Close this heading"),
        ("format = 1\n= 2", "A line holds"),
    ],
)
def test_a_mapping_of_the_wrong_shape_is_refused_in_plain_words(campaign, mapping, said):
    with pytest.raises(sw.InputError, match=said):
        campaign.import_bytes(b'[{"name": "Ogre"}]', "folk.json", ruleset="vers", mapping=mapping)
