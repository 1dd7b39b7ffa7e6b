"""Stat blocks as text, and the same prose in other programs' records. The creatures are made up."""

import json
import random
import re
import textwrap
from contextlib import suppress

import pytest

import statwright as sw

HEAD_2024 = """\
Mire Drake
Large Dragon, Neutral Evil
AC 16 Initiative +4 (14)
HP 102 (12d10 + 36)
Speed 30 ft., Swim 40 ft.
MOD SAVE MOD SAVE MOD SAVE
Str 19 +4 +4 Dex 12 +1 +4 Con 17 +3 +3
Int 8 −1 −1 Wis 11 +0 +3 Cha 15 +2 +2
Skills Perception +6, Stealth +4
Immunities Acid; Poisoned, Prone
Senses Darkvision 60 ft.; Passive Perception 16
Languages Draconic
CR 6 (XP 2,300; PB +3)
"""
BODY_2024 = """\
Traits
Amphibious. The drake can breathe air and water.
Legendary Resistance (2/Day). If the drake fails a saving throw, it can choose to succeed instead.
Bog Stink. Whoever smells the drake forgets their own name.
Actions
Multiattack. The drake makes two Claw attacks and one Bite attack.
Claw. Melee Attack Roll: +7, reach 5 ft. Hit: 8 (1d8 + 4) Slashing damage.
Bite. Melee Attack Roll: +7, reach 10 ft. Hit: 15 (2d10 + 4) Piercing damage plus 3 (1d6) Acid \
damage. If the target is a Medium or smaller creature, it has the Grappled condition (escape DC \
14), and it has the Restrained condition until the grapple ends.
Mud Breath (Recharge 5–6). Dexterity Saving Throw: DC 14, each creature in a 30-foot-long, \
5-foot-wide Line. Failure: 27 (6d8) Acid damage, and the target has the Blinded condition until \
the end of its next turn. Success: Half damage only.
Spellcasting. The drake casts one of the following spells, using Charisma as the spellcasting \
ability (spell save DC 15):
At Will: Detect Evil and Good, Magic Missile (level 2 version)
1/Day Each: Fireball, Hold Person
Reactions
Parry. Trigger: The drake is hit by a melee attack roll. Response: The drake adds 3 to its AC \
against that attack, possibly causing it to miss.
Legendary Actions
Legendary Action Uses: 2. The drake regains all expended uses at the start of each of its turns.
Swipe. The drake moves up to half its Speed, and it makes one Claw attack.
"""
MARKDOWN_2014 = """\
> ## Fen Witch
> *Medium fey, chaotic evil*
> ___
> - **Armor Class** 13 (natural armor)
> - **Hit Points** 45 (7d8 + 14)
> - **Speed** 30 ft.
>
> |STR|DEX|CON|INT|WIS|CHA|
> |:---:|:---:|:---:|:---:|:---:|:---:|
> |14 (+2)|12 (+1)|14 (+2)|13 (+1)|16 (+3)|8 (-1)|
> - **Saving Throws** Wis +5
> - **Damage Resistances** cold, bludgeoning, piercing, and slashing from nonmagical attacks
> - **Senses** passive Perception 13
> - **Challenge** 1/2 (100 XP)
>
> ***Spellcasting.*** The witch is a 3rd-level spellcaster. Her spellcasting ability is Wisdom
> (spell save DC 13, +5 to hit with spell attacks). She has the following spells prepared:
>
> - Cantrips (at will): *sacred flame*
> - 1st level (4 slots): *cure wounds*, *[shield](https://example.org/shield)*
>
> ### Actions
> ***Multiattack.*** The witch makes three attacks: one with her bite and two with her claws.
>
> ***Bite.*** *Melee Weapon Attack:* +4 to hit, reach 5 ft., one target. *Hit:* 5 (1d6 + 2) piercing
> damage, and the target must make a DC 12 Constitution saving throw, taking 7 (2d6) poison damage
> on a failed save, or half as much damage on a successful one.
>
> ***Claw.*** *Melee Weapon Attack:* +4 to hit, reach 5 ft., one target. *Hit:* 4 (1d4 + 2) slashing
> damage. The target must succeed on a DC 12 Constitution saving throw or be paralyzed for 1 minute.
> The target can repeat the saving throw at the end of each of its turns, ending the effect on
> itself on a success.
"""
BITE = (
    "Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 7 (2d4 + 2) piercing damage."
    " If the target is a creature, it must succeed on a DC 11 Strength saving throw or be knocked"
    " prone."
)
ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
SCORES = dict(zip(ABILITIES, (12, 15, 12, 3, 12, 6), strict=True))
RECORDS = {
    "open5e.mapping.toml": {
        "count": 1,
        "results": [
            SCORES
            | {"slug": "cur", "name": "Cur", "hit_points": 11, "hit_dice": "2d8+2"}
            | {"armor_class": 13, "challenge_rating": "1/4", "strength_save": None}
            | {"skills": {"stealth": 4}, "actions": [{"name": "Bite", "desc": BITE}]}
        ],
    },
    "open5e-v2.mapping.toml": {
        "key": "cur",
        "name": "Cur",
        "ability_scores": SCORES,
        "hit_points": 11,
        "armor_class": 13,
        "challenge_rating": 0.25,
        "resistances_and_immunities": {},
        "skill_bonuses": {"stealth": 4},
        "actions": [{"name": "Bite", "desc": BITE, "action_type": "ACTION"}],
    },
    "improved-initiative.mapping.toml": {
        "Name": "Cur",
        "Type": "Medium beast, unaligned",
        "HP": {"Value": 11, "Notes": "(2d8+2)"},
        "AC": {"Value": 13},
        "Abilities": {key[:3].title(): score for key, score in SCORES.items()},
        "Challenge": "1/4",
        "Skills": [{"Name": "Stealth", "Modifier": 4}],
        "Traits": [],
        "Actions": [{"Name": "Bite", "Content": BITE, "Usage": ""}],
    },
}


@pytest.fixture
def campaign(tmp_path):
    with sw.Campaign(tmp_path / "blocks.campaign") as opened:
        yield opened


def read(campaign, text, name="block.txt", **how):
    return campaign.import_bytes(text.encode(), name, ruleset="dnd-5e", **how)


def entries(character):
    return {entry.name: entry.fields for entry in character.record.entries}


def has(fields, **wanted):
    return {key: fields.get(key) for key in wanted} == wanted


def test_a_block_of_2024_becomes_things_that_are_played(campaign):
    done = read(campaign, HEAD_2024 + BODY_2024)
    drake = campaign["Mire Drake"]
    printed = {"ac": 16, "hp": 102, "initiative": 4, "dex.save": 4, "int": 8, "perception": 6}
    printed |= {"spell_dc": 15, "legendary_actions": 2, "worth": 2300, "attacks_per_turn": 3}
    assert {key: drake[key] for key in printed} == printed
    assert (drake["immunities"], drake["condition_immunities"]) == ("Acid", "Poisoned, Prone")
    found = entries(drake)
    assert has(found["Bite"], to_hit=7, extra_damage="1d6", escape=14, condition="restrained")
    assert has(found["Mud Breath"], recharge=5, dc=14, area=30, shape="line", half=True)
    assert has(found["Mud Breath"], condition="blinded", lasts="their_next_end")
    assert has(found["Swipe"], takes="legendary", damage="1d8 + 4", multiattack=None)
    assert has(found["Magic missile"], at_will=True, cast_level=2)
    assert has(found["Fireball"], per_day=1, at_will=None)
    assert (found["Parry"], found["Legendary Resistance"]) == ({"amount": 3}, {"per_day": 2})
    [notice] = done.characters[0].notices
    assert "Bog Stink" in notice
    assert found["Bog Stink"] == {"notes": "Whoever smells the drake forgets their own name."}
    assert "breathe air and water" in drake["lore"]


@pytest.mark.parametrize("width", [28, 37, 46, 61])
def test_broken_lines_and_page_furniture_change_nothing(campaign, width):
    read(campaign, HEAD_2024 + BODY_2024)
    whole = campaign["Mire Drake"].record
    broken = "\n".join(textwrap.fill(line, width) for line in BODY_2024.splitlines())
    broken = broken.replace("\nActions\n", "\n212\nSystem Reference Document 5.2.1\nActions\n")
    broken = broken.replace("Restrained", "Re-\nstrained")
    read(campaign, f"Drakes\n{HEAD_2024}{broken}\nWitches\n".replace("\n", "\r\n"), bestiary=True)
    assert campaign.creature("Mire Drake").character.record == whole


def test_a_block_of_2014_in_markdown_follows_another(campaign):
    done = read(campaign, f"{HEAD_2024}{BODY_2024}\n{MARKDOWN_2014}", "two.md")
    assert [each.name for each in done.characters] == ["Mire Drake", "Fen Witch"]
    assert done.characters[1].notices == []
    witch, found = campaign["Fen Witch"], entries(campaign["Fen Witch"])
    assert [witch[key] for key in ("wis.save", "cha", "slots_1", "spell_attack")] == [5, 8, 4, 5]
    assert witch["resistances"].startswith("cold; bludgeoning")
    assert has(found["Bite"], multiattack=1, save="con", save_damage="2d6", half=True)
    assert has(found["Claw"], multiattack=2, condition="paralyzed", lasts="save")
    assert {"Sacred flame", "Cure wounds", "Shield spell"} < found.keys()


def test_a_sentence_that_is_not_understood_gives_nothing_out_of_context(campaign):
    odd = (
        " On a full moon, the target has the Stunned condition. The target has the Prone condition."
    )
    read(campaign, HEAD_2024 + BODY_2024.replace("Slashing damage.", "Slashing damage." + odd))
    drake = campaign["Mire Drake"]
    assert has(entries(drake)["Claw"], damage="1d8 + 4", condition=None, notes=odd.strip())
    forecast = sw.forecast(drake, drake.game.new("Ada"), fights=10, seed=1)
    assert {"Claw", "Bog Stink"} <= {each.name for each in forecast.not_played}


def test_a_preview_says_what_was_understood(campaign):
    [drake] = read(campaign, HEAD_2024 + BODY_2024, dry_run=True).characters
    assert "Claw: +7 melee 5 ft: 1d8 + 4 slashing · 2 in Multiattack" in drake.understood
    assert not any("Bog Stink" in line for line in drake.understood)
    assert not campaign.roster().total


def test_a_bad_block_stops_the_import_unless_it_is_skipped(campaign):
    text = HEAD_2024.replace("Str 19", "Str 99") + BODY_2024 + MARKDOWN_2014
    with pytest.raises(sw.StatwrightError, match=r"Stat block 1 \(Mire Drake\)"):
        read(campaign, text)
    assert [each.name for each in read(campaign, text, skip_bad=True).characters] == ["Fen Witch"]


def test_text_with_no_block_is_a_roster_or_is_refused(campaign):
    assert read(campaign, "name\tstr\nAda\t14\n").characters[0].name == "Ada"
    with pytest.raises(sw.StatwrightError, match="No stat block"):
        read(campaign, "# Notes\nNothing here.\n", "notes.md")


@pytest.mark.parametrize("mapping", RECORDS)
def test_each_program_is_known_by_its_shape_and_its_prose_is_read(campaign, mapping):
    done = read(campaign, json.dumps(RECORDS[mapping]), "list.json")
    cur = campaign["Cur"]
    assert (done.mapping, done.characters[0].notices) == (mapping, [])
    assert [cur[key] for key in ("hp", "ac", "dex", "stealth", "worth")] == [11, 13, 15, 4, 50]
    assert has(entries(cur)["Bite"], damage="2d4 + 2", save="str", dc=11, condition="prone")


def test_a_whole_number_may_have_a_point(campaign):
    text = json.dumps(RECORDS["open5e.mapping.toml"]).replace(": 11,", ": 11.0,")
    assert read(campaign, text, "list.json").characters[0].notices == []
    assert (campaign["Cur"]["hp.max"], campaign["Cur"]["hit_die"]) == (11, 8)


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (f'match = "{"... " * 30} z"', "a " * 200),
        (f'match = "{"a " * 3000} z"}}, {{match = "a"', "a " * 200),
        (f'match = "a", fields.x = "{"{text}" * 3000}"', "a " + "b" * 3000),
        ('match = "z"', "," * 30_000),
        ('match = "z"', "\n" * 3000 + "a"),
    ],
    ids=["backtracking", "a long pattern", "a long template", "many words", "many lines"],
)
def test_all_work_on_a_record_is_counted(campaign, monkeypatch, rule, text):
    monkeypatch.setattr("statwright.documents.mapping.paths.RECORD_STEPS", 20_000)
    mapping = f"""
        format = 1
        paragraphs = [{{ text = "text" }}]
        prose = {{ unread_list = "traits", rules = [{{ {rule} }}] }}
    """
    records = json.dumps([{"name": "A", "text": f"x.\n{text}"}, {"name": "B", "text": ""}])
    done = read(campaign, records, "a.json", mapping=mapping, skip_bad=True)
    assert [each.name for each in done.characters] == ["B"]
    assert "at most 20,000 steps over one record" in done.bad_rows[0].message


@pytest.mark.parametrize("text", ["a\n" * 2000, HEAD_2024 + ("a" * 100 + "-\n") * 200])
def test_the_work_of_cutting_a_text_is_counted(campaign, monkeypatch, text):
    monkeypatch.setattr("statwright.documents.mapping.paths.MAPPING_STEPS", 20_000)
    with pytest.raises(sw.LimitError, match="at most 20,000 steps over a file"):
        read(campaign, text)


ODD_WORDS = [
    *(
        "0",
        "-1",
        "9" * 40,
        "1d0",
        "1/0",
        "²",
        "٣",
        "İ",
        "{text}",
        "\n",
        "\f",
        "\0",
        ".",
        "(",
        "-\n",
    ),
    *("\nActions\n", "&lt;script&gt;", f"&#{'9' * 5000};"),
]


def test_damaged_blocks_are_refused_or_usable(campaign):
    rng, usable = random.Random(1), 0
    for _ in range(30):
        words = re.findall(r"\w+|\W", rng.choice([HEAD_2024 + BODY_2024, MARKDOWN_2014]))
        for odd in rng.sample(ODD_WORDS, 3):
            words[rng.randrange(len(words))] = odd
        with suppress(sw.StatwrightError):
            name = read(campaign, "".join(words), existing="replace").characters[0].name
            assert b"<script" not in campaign.export_bytes("html", [name]).data
            usable += 1
    assert 10 < usable < 30


@pytest.mark.parametrize("pattern", ["<a", "a ]", "$nothing", "{x:a", "<" * 20])
def test_a_mistake_in_a_pattern_is_named(campaign, pattern):
    mapping = (
        f'format = 1\nprose = {{ unread_list = "traits", rules = [{{ match = "{pattern}" }}] }}'
    )
    with pytest.raises(sw.StatwrightError, match="is not a pattern"):
        read(campaign, '{"name": "A"}', "a.json", mapping=mapping)
