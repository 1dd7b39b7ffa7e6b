"""The history in sentences."""

import shutil
from pathlib import Path

import pytest

import statwright as sw
from statwright.language.values import plain
from statwright.storage.author import Author, acting_as
from tests.support import GAMES, inline_game

TESTS = Path(__file__).parents[1]
PLAYER = Author("player")


@pytest.fixture
def table(tmp_path):
    with sw.Campaign(tmp_path / "table.campaign") as campaign:
        for name in ("Ada", "Bo"):
            campaign.new("bean-me", name, {"con": 13, "level": 5}, "entered")
        yield campaign


@pytest.fixture
def skirmish(table):
    game = sw.ruleset(TESTS / "play" / "skirmish.toml")
    table.keep(*(game.new(name, {}, "entered") for name in ("Ace", "Mook 1", "Mook 2")))
    table.add("Ace", "gear", "Blast", {"damage": "3"})
    return table


def last(table, one=None):
    return table.history(one, 1)[0].sentence


def test_an_evening(table):
    table.do("Ada", "damage", {"amount": 15})
    table.do("Ada,Bo", "heal", {"amount": "3d1"})
    table.do("Ada", "damage", {"amount": 2, "pool": "ep"})
    table.add("Ada", "gear", "Belt", {"effect.str": 2})
    table.add("Ada", "gear", "belt", {"active": False})
    table.add("Ada", "gear", "Belt", {"active": True})
    table.add("Ada", "gear", "Belt", {"quantity": 2})
    table.give("Ada", "Bo", "Belt", 1)
    table.drop("Ada", "belt")
    table.effect("Ada,Bo", "Enlarge", {"str": 2}, rounds=3)
    table.remove_effect("Bo", "enlarge")
    table.track("Ada", "Gold", {"value": 10})
    table.track("Ada", "Gold", {"gain": 50})
    table.untrack("Ada", "gold")
    table.edit("Ada", {"race": "Elf"})
    table.copy("Bo", count=20, group="mob")
    table.start_fight({"Ada": 9, "Bo": 3})
    table.join_fight({"Bo 1": 5})
    table.next_turn()
    table.leave_fight("Bo")
    table.end_fight()
    table.rename("Bo", "Cy")
    table.remove("Cy")
    assert [step.sentence for step in reversed(table.history())] == [
        "Ada was created",
        "Bo was created",
        "Ada took 15 damage",
        "Ada and Bo were healed for 3",
        "Ada took 2 damage (pool Energy Points)",
        "Ada added Belt to Gear",
        "Ada took off Belt",
        "Ada put on Belt",
        "Ada changed Belt (quantity 2)",
        "Ada gave 1 Belt to Bo",
        "Ada dropped Belt",
        "Ada and Bo gained the effect Enlarge for 3 rounds",
        "Bo lost the effect Enlarge",
        "Ada began tracking Gold",
        "Ada gained 50 Gold",
        "Ada stopped tracking Gold",
        "Ada was edited",
        "Bo 1, Bo 2, Bo 3 and 17 more were copied in",
        "The fight began",
        "Bo 1 joined the fight",
        "The turn passed",
        "Bo left the fight",
        "The fight ended",
        "Cy was renamed from Bo",
        "Cy was removed",
    ]


def test_an_attack_names_both_sides_and_each_reads_only_their_own(skirmish):
    skirmish.add("Ace", "gear", "Arrows", {"quantity": 3})
    skirmish.attack("Ace", "Mook 1", "Blast", {"roll": 10})
    assert last(skirmish) == "Ace hit Mook 1 with Blast (roll 10)"
    assert last(skirmish, "Mook 1") == "Mook 1 was hit"
    with acting_as(PLAYER):
        seen = str(plain([skirmish.history("Mook 1"), skirmish.undo("Mook 1")]))
    assert "Ace" not in seen and "Blast" not in seen
    skirmish.do("Ace", "shoot", {"roll": 2}, on="Mook 2")
    assert last(skirmish) == "Ace missed Mook 2 with Shoot (roll 2)"
    assert last(skirmish, "Ace") == last(skirmish)
    with acting_as(PLAYER):
        assert last(skirmish, "Ace") == "Ace missed someone with Shoot"


def test_a_shared_step_names_only_the_reader(table):
    table.do("Ada,Bo", "damage", {"amount": 4})
    assert (last(table), last(table, "Bo")) == ("Ada and Bo took 4 damage", "Bo took 4 damage")
    table.add("Ada", "gear", "Rope")
    table.give("Ada", "Bo", "Rope")
    assert last(table, "Ada") == last(table, "Bo") == "Ada gave Rope to Bo"
    with acting_as(PLAYER):
        assert last(table, "Ada") == "Ada gave Rope to someone"
        assert last(table, "Bo") == "Bo was given Rope"


def test_a_home_made_action_has_its_own_sentence_or_a_plain_one(table):
    game = inline_game(
        """
        inputs.hurt = 0
        [actions.fall]
        params.feet = { min = 0 }
        set.hurt = "hurt + feet"
        [actions.tend]
        told = "bound the wounds of {ally}"
        params.ally = { type = "character" }
        set.ally.hurt = 0
        """
    )
    table.keep(game.new("Cy", {}, "entered"), game.new("Di", {}, "entered"))
    table.do("Cy", "fall", {"feet": 10})
    assert last(table) == "Cy took the Fall action (feet 10)"
    table.do("Di", "tend", on="Cy")
    assert last(table) == "Di bound the wounds of Cy"
    assert last(table, "Cy") == "Cy was the target of an action"


def test_a_sentence_with_a_misspelt_parameter_is_a_mistake():
    with pytest.raises(sw.RulesetError, match="Did you mean 'feet'"):
        inline_game('inputs.a = 0\n[actions.fall]\nparams.feet = 0\nset.a = 1\ntold = "fell {fet}"')


def test_an_overlay_may_take_away_what_a_bundled_sentence_rests_on():
    game = inline_game(
        """
        extends = "vers"
        remove = "actions.award.params.amount"
        actions.award.set.cp = "cp + 1"
        """
    )
    assert game.ruleset.base.actions["award"].told == ()


@pytest.mark.parametrize("game_id", GAMES)
def test_every_bundled_sentence_fits_its_action(game_id):
    rules = sw.ruleset(game_id).ruleset.base
    for key, spec in rules.spec.actions.items():
        assert bool(spec.told) == bool(rules.actions[key].told), key


def test_a_refusal_quotes_sentences(table):
    step = table.add("Ada", "gear", "Net").step
    table.drop("Ada", "Net")
    with pytest.raises(sw.ConflictError) as refusal:
        table.undo(step=step)
    assert str(refusal.value).startswith(
        "“Ada added Net to Gear” cannot be undone alone. “Ada dropped Net” could then not have"
    )


def test_a_format_1_history_is_worded_from_what_it_changed(tmp_path):
    old = shutil.copy(TESTS / "formats" / "1" / "table.campaign", tmp_path)
    with sw.Campaign(old) as campaign:
        steps = campaign.history(limit=500)
    assert all(step.sentence[0].isupper() for step in steps)
    assert not [step for step in steps if step.kind != "do" and "=" in step.sentence]


def lines(table, name):
    return {line.label: line.text for line in table.explain("Ada", name).lines}


def test_a_running_total_adds_up_from_the_history(table):
    table.do("Ada", "grant", {"pool": "hp", "amount": 8})
    table.do("Ada", "damage", {"amount": 3})
    assert lines(table, "hp.temp") == {"Hit Points temp": "8 (Grant) − 3 (Damage) = 5"}
    table.do("Ada", "damage", {"amount": 17})
    table.do("Ada", "heal", {"amount": 2})
    table.do("Ada", "heal", {"amount": 9})
    table.undo()
    assert lines(table, "hp")["Hit Points lost"] == "12 (Damage) − 2 (Heal) = 10"


def test_banked_points_and_trackers_add_up_from_the_history(table):
    table.do("Ada", "level_up", {"picks": ["con", "str", "ref", "wis"]})
    table.add("Ada", "minor_skills", "Swim", {"points": 20})
    assert lines(table, "minor_points") == {
        "Minor Skill points": "Banked 400 − Swim 20 = 380",
        "Banked": "340 (before) + 60 (Level up) = 400",
    }
    table.track("Ada", "Gold", {"value": 10})
    for _ in range(8):
        table.track("Ada", "Gold", {"gain": 1})
    assert lines(table, "gold") == {"Gold": "12 (before) + 1 + 1 + 1 + 1 + 1 + 1 = 18"}


def test_what_the_samples_did_before_they_came_is_no_part_of_their_history(tmp_path):
    with sw.Campaign(tmp_path / "samples.campaign") as campaign:
        campaign.add_samples()
        step = campaign.history("Ada")[-1]
    assert (step.sentence, step.notes) == ("Ada was created", [])


def test_who_rolled_last_does_not_decide_that_someone_resisted(table):
    game = inline_game(
        """
        inputs.hurt = 0
        checks.luck = { dice = "d1", target = 1 }
        checks.aim = { dice = "d1", target = 2 }
        [actions.hex]
        params.foe = { type = "character" }
        let.saved = "passes(luck, by=foe)"
        let.backlash = "passes(luck)"
        hit = "not saved"
        set.hurt = "hurt + backlash"
        [actions.jab]
        params.foe = { type = "character" }
        let.blow = "check(aim)"
        let.flinch = "passes(luck, by=foe)"
        set.hurt = "hurt + flinch"
        """
    )
    table.keep(game.new("Cy", {}, "entered"), game.new("Di", {}, "entered"))
    table.do("Cy", "hex", on="Di")
    assert last(table) == "Cy took the Hex action on Di; Di resisted"
    table.do("Cy", "jab", on="Di")
    assert last(table) == "Cy missed Di with Jab"


def test_one_who_saves_has_resisted_and_was_not_missed(campaign):
    campaign.add_samples()
    campaign.end_fight()
    campaign.effect("Maren", "Nimble", {"dex.save": 30})
    campaign.effect("Bertil", "Clumsy", {"dex.save": -30})
    campaign.start_fight(["Isaude", "Maren", "Bertil"])
    campaign.do("Isaude", "fireball", on="Maren,Bertil", seed=1)
    assert (
        last(campaign) == "Isaude cast Fireball at Maren and Bertil, and hit Bertil; Maren resisted"
    )
    assert "resisted" in " ".join(campaign.seen_fight().feed[0].lines)
    assert last(campaign, "Maren") == "Maren resisted and took 12 damage"
