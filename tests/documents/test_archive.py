"""The JSON format: its schema, its rulesets, and files that were tampered with."""

import json
from pathlib import Path

import jsonschema
import pytest

import statwright as sw
from statwright.documents.archive import write_schema
from statwright.documents.export_formats import render
from tests.support import inline_game

PUBLISHED = Path(__file__).parents[2] / "docs" / "characters.schema.json"


def archive(**fields):
    record = {"name": "Ada", "ruleset": "bean-me", "method": "entered", **fields}
    return json.dumps({"format": 1, "characters": [record]}).encode()


def game_with(formula):
    return inline_game(f'[inputs]\nmight = {{ default = 1 }}\n[values]\nlift = "{formula}"')


def test_exports_follow_the_published_schema(party):
    published = json.loads(PUBLISHED.read_text())
    assert published == json.loads(write_schema()), "Write it again, with 'export --schema'."
    jsonschema.validate(json.loads(party.export_bytes("json").data), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(archive(effects=[{"rounds": 1}])), published)


def test_a_ruleset_travels_with_all_that_it_extends(campaign, other, tmp_path):
    (base := tmp_path / "base.toml").write_text('format = 1\nextends = "vers"\n[values]\nx = "2"')
    (top := tmp_path / "top.toml").write_text(
        'format = 1\nextends = "base.toml"\n[values]\ny = "x"'
    )
    ada = campaign.new(sw.ruleset(top), "Ada")
    data = campaign.export_bytes("json").data
    base.unlink()
    top.unlink()
    assert other.import_bytes(data, "ada.json").rulesets == ["top"]
    assert (other["Ada"], other["Ada"]["y"]) == (ada, 2)
    other.undo()
    assert "top" not in [game.id for game in other.games()]


def test_an_import_never_replaces_the_campaigns_ruleset(campaign):
    campaign.add_game(mine := game_with("might * 2"))
    alike = render([game_with("might + might").new("Ada")], "json").data
    assert "keeps its own version" in campaign.import_bytes(alike, "a.json").notices[0]
    unlike = render([game_with("might * 3").new("Bo")], "json").data
    with pytest.raises(sw.ConflictError, match="another version"):
        campaign.import_bytes(unlike, "b.json", dry_run=True)
    campaign.import_bytes(unlike, "b.json", ruleset="test-game")
    assert campaign["Bo"]["lift"] == 2
    assert campaign.game("test-game").ruleset.text == mine.ruleset.text


def test_effects_arrive_whole_but_out_of_any_fight(campaign):
    burning = {"name": "Burning", "changes": {"str": "-value"}, "rounds": 2, "type": "fire"}
    burning |= {"value": 2, "each_turn": {"action": "damage", "params": {"amount": "1d6 + 1"}}}
    waiting = {"name": "Dodge", "until": {"edge": "start", "fighter": 7, "name": "Bo"}}
    done = campaign.import_bytes(archive(effects=[burning | {"place": 3}, waiting]), "a.json")
    assert done.characters[0].notices[-1] == "Ended, since it waited for a turn in a fight: Dodge."
    exported = json.loads(campaign.export_bytes("json").data)
    assert (exported["format"], exported["characters"][0]["effects"]) == (3, [burning])


def test_a_carried_ruleset_reads_no_file(campaign, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("secret.toml").write_text("format = 1")
    data = json.loads(archive(ruleset="x"))
    data["rulesets"] = {"x": 'format = 1\nextends = "secret.toml"'}
    with pytest.raises(sw.RulesetError, match=r"secret\.toml"):
        campaign.import_bytes(json.dumps(data).encode(), "a.json")


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"name": " "}, "1 to 200 characters"),
        ({"name": "A\x1b[2J"}, "control characters"),
        ({"ruleset": "nowhere"}, "no game called"),
        ({"efects": []}, "Did you mean 'effects'"),
        ({"inputs": {"virtue": 500}}, "Virtue must be from -100 to 100"),
        ({"inputs": {"level": "many"}}, "Level must be a whole number"),
        ({"inputs": {"level": 1.5}}, "Level must be a whole number"),
        ({"inputs": {"hp.multiplier": "1/0"}}, "must be a number"),
        ({"inputs": {"unknown": 10**40}}, "too large"),
        ({"inputs": {"die": "__import__('os')"}}, "must be dice"),
        (
            {"effects": [{"name": "A"}, {"name": 7}]},
            "'effects 2.name' must be text, but is a whole",
        ),
        ({"effects": [{"name": "A", "rounds": 0}]}, "at least 1"),
        ({"effects": [{"name": "A", "round": 3}]}, "Did you mean 'rounds'"),
        ({"effects": [{"name": "A"}, {"name": "a"}]}, "twice"),
        ({"effects": [{"name": "A", "changes": {"str": "str"}}]}, "depend on itself"),
        ({"effects": [{"name": "A", "changes": {"race": 1}}]}, "cannot take an effect"),
        ({"effects": [{"name": str(n)} for n in range(1001)]}, "at most 1,000 effects"),
        ({"entries": [{"list": "major_skills", "name": "A"}]}, "needs 'attribute'"),
        ({"entries": [{"list": "gear", "name": "A", "fields": {"quantity": -1}}]}, "at least 0"),
        ({"effects": [{"name": "A", "value": 0}]}, "at least 1"),
        ({"effects": [{"name": "A", "type": "\x1b"}]}, "control characters"),
        ({"effects": [{"name": "A", "each_turn": {"action": "damage"}}]}, "amount"),
        ({"effects": [{"name": "A", "each_turn": {"action": "heal", "parms": {}}}]}, "'params'"),
        ({"trackers": {"a": {"name": "A", "refill": {"action": "rest"}}}}, "Only a pool"),
        ({"entries": [{"list": "gear", "name": "A", "source": "\x1b"}]}, "control characters"),
        ({"printed": {"hp.max": 10**40}}, "too large"),
        ({"printed": {"hp.max": "1/0"}}, "must be a number"),
        ({"trackers": {"a.b": {"name": "a.b"}}}, "cannot be the key"),
        ({"trackers": {"a": {"name": "A", "max": 3, "lost": -1}}}, "at least 0"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_tampered_character_is_refused(campaign, fields, said):
    with pytest.raises(sw.BadImportError, match=f"Character 1: .*{said}"):
        campaign.import_bytes(archive(**fields), "ada.json")
    assert not campaign.path.exists()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b'{"format": 4, "people": []}', "Upgrade"),
        (b'{"format": 2, "characters": {}}', "'characters' must be a list, but is a group of"),
        (b'{"format": 2}', "It needs 'characters'"),
        (b'{"format": 2,\n characters: []}', "mistake at line 2, column 2, before 'characters"),
        (b'{"name": "Ada"}', "not a Statwright export"),
        (archive()[:-5], "cannot be read as JSON"),
        (b'{"x": ' + b"[" * 100_000, "cannot be read as JSON"),
    ],
    ids=["newer", "wrong type", "lacking", "slip", "other", "cut short", "deep"],
)
def test_what_is_not_an_export(campaign, data, said):
    with pytest.raises(sw.FileError, match=said):
        campaign.import_bytes(data, "ada.json")


def test_half_of_a_letter_in_a_carried_ruleset_is_replaced(campaign):
    data = json.loads(archive(ruleset="x"))
    data["rulesets"] = {"x": 'format = 1\nextends = "vers"\nname = "A\ud800"'}
    campaign.import_bytes(json.dumps(data).encode(), "a.json")
    assert campaign["Ada"].game.name == "A?"
