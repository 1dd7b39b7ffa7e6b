"""A format 1 overlay keeps its names and its numbers, however the bundled game has grown."""

import random
from contextlib import suppress

import pytest

import statwright as sw
from statwright.authoring.load import from_text, stored
from statwright.rules.load.game_changes import changes_to, items
from statwright.rules.load.layers import GAMES as FOLDER
from tests.support import GAMES

SAMPLE = 4
# Each takes a name for one kind of thing.
USES = [
    '[inputs]\n"{0}" = 7',
    '[values]\n"{0}" = {{ text = "mine" }}',
    '[conditions]\n"{0}" = true',
    '[stats."{0}"]\nformula = "max"\nvalues.max = 3',
    '[inputs]\nmine = {{ default = 2, short = "{0}" }}\n[values]\ntwice = "2 * `{0}`"',
    '[inputs]\nmine = {{ default = 2, tags = "{0}" }}\n[values]\nall = "sum(`{0}`)"',
    '[actions."{0}"]\nsays = "Mine."',
    '[checks."{0}"]\ndice = "d4"',
    '[tables."{0}"]\n1 = 2',
    '[lists."{0}"]\ninputs.size = 1',
    '[shared."{0}"]\nparams.mine = 1',
]


def overlay(game_id, body, version=1):
    return from_text(f'format = {version}\nextends = "{game_id}"\n{body}', "house.toml")


def as_released(game_id, body=""):
    released = (FOLDER / game_id / "format-1.toml").read_text("utf-8")
    text = f'format = 1\nextends = "released.toml"\n{body}'
    return from_text(text, "house.toml", lambda _: released)


def numbers(game):
    return dict(game.new("Ada", {}, "entered", seed=1).state.values)


def assert_as_it_was(game_id, body):
    """False where it would not have loaded at format 1 either."""
    expected = None
    with suppress(sw.StatwrightError):
        before = as_released(game_id, body)
        expected = numbers(before)
    if expected is None:
        return False
    today = numbers(sw.ruleset(game_id))
    corrected = {key for key, was in numbers(as_released(game_id)).items() if today[key] != was}
    after = overlay(game_id, body)
    found = numbers(after)
    assert numbers(stored(after.ruleset.text, "house")) == found
    assert {k: v for k, v in expected.items() if k not in corrected and found.get(k) != v} == {}, (
        body
    )
    for section in ("actions", "checks", "lists"):
        assert (
            getattr(before.ruleset.base, section).keys()
            <= getattr(after.ruleset.base, section).keys()
        )
    return True


def takings(game_id):
    later = sorted({named.name for named in changes_to(game_id).later_names})
    return [use.format(name) for name in later for use in USES]


def removals(game_id):
    paths = [path for path, _ in items(changes_to(game_id).then) if path[-1] != "at"]
    retyped = (path for path in paths if path[0] in ("inputs", "values", "conditions"))
    return [
        *(f'remove = "{".".join(path)}"' for path in paths),
        *(f'remove = "{part}.{name}"\n[values]\n"{name}" = "\'mine\'"' for part, name in retyped),
    ]


@pytest.mark.parametrize("bodies", [takings, removals])
@pytest.mark.parametrize("game_id", GAMES)
def test_any_overlay_that_loaded_still_does(game_id, bodies):
    drawn = bodies(game_id)
    random.Random(1).shuffle(drawn)
    loading = (body for body in drawn if assert_as_it_was(game_id, body))
    assert len(list(zip(range(SAMPLE), loading, strict=False))) == min(SAMPLE, len(drawn))


@pytest.mark.parametrize("name", ["classes", "features", "attacks", "spells"])
def test_its_own_list_leaves_no_item_of_the_catalogue_broken(name):
    assert assert_as_it_was("dnd-5e", f"[lists.{name}]\ninputs.size = 1")


def test_it_still_follows_corrections_and_gains_what_is_new():
    ada = overlay("bean-me", "[inputs]\nluck = 3").new("Ada", {"hp": 1}, "entered")
    assert (ada["alignment"], ada.do("rest")["hp"]) == ("Exemplar or Vigilante", 10)


def test_its_action_replaces_a_later_one_whole():
    rest = '[actions.rest]\nparams.hours = 1\nset.hp = "hp + hours"'
    game = overlay("bean-me", rest)
    rested = game.new("Ada", {"hp": -2, "wp": 1}, "entered").do("rest", hours=4)
    assert (rested["hp"], rested["wp"], game.ruleset.held_back) == (2, 1, [])


def test_at_format_2_it_is_merged():
    game = overlay("bean-me", "[actions.rest]\nset.race = \"'Rested'\"", version=2)
    rested = game.new("Ada", {"wp": 1}, "entered").do("rest")
    assert (rested["wp"], rested["race"]) == (10, "Rested")


def test_a_correction_does_not_read_the_overlays_name():
    ada = overlay("bean-me", "[conditions]\ncannot_act = true").new("Ada", {}, "entered")
    assert ada.chance("attribute", attribute="str", difficulty=16) == 0.5
    assert ada.do("damage", amount=12).chance("attribute", attribute="str", difficulty=2) == 0


def test_its_parameter_is_not_merged_with_a_later_one():
    body = """[actions.damage]
params.kind = { default = 2 }
set.endurance.lost = "endurance.lost + amount * kind"
"""
    ada = overlay("bulletproof-blues", body).new("Ada", {"brawn": 9})
    assert ada.do("damage", amount=3)["endurance"] == 4


def test_a_later_part_does_not_hide_its_value():
    body = '[inputs]\nceiling = 15\n[kinds.attribute.values]\nshort_by = "ceiling - this"'
    assert overlay("bean-me", body).new("Ada", {}, "entered")["str.short_by"] == 5


def test_a_later_abbreviation_does_not_hide_its_own():
    body = '[inputs]\nguard = { default = 3, short = "Prot" }\n[values]\ntwice = "2 * prot"'
    assert overlay("bulletproof-blues", body).new("Ada")["twice"] == 6


def test_the_later_attack_reads_a_value_that_replaces_its_own():
    game = overlay("bean-me", '[values]\ndr = "con.mod - 2"')
    ada, bo = (game.new(name, {}, "entered") for name in ("Ada", "Bo"))
    assert ada.attack(bo, roll=20).target["hp"] == 8


def test_the_later_attack_outlives_a_name_of_another_kind():
    game = overlay("bean-me", '[inputs]\ndr = "Doctor"\nattack = 3')
    ada, bo = (game.new(name, {}, "entered") for name in ("Ada", "Bo"))
    assert (ada["dr"], ada["attack"], ada.attack(bo, roll=20).target["hp"]) == ("Doctor", 3, 5)


def test_its_field_replaces_a_later_one():
    game = overlay("bean-me", '[lists.gear]\ninputs.damage = "some"\n[values]\nn = "count(gear)"')
    assert game.new("Ada").with_entry("gear", "Axe", {"damage": "lots"})["n"] == 1


def test_only_what_reads_a_removed_name_is_held_back():
    game = overlay("bean-me", 'remove = "conditions.dying"')
    assert {"actions.rest", "checks.attribute"} <= set(game.ruleset.held_back)
    ada = game.new("Ada", {"str.dice": "+2"}, "entered")
    assert (ada["str.low"], ada["alignment"]) == (5, "Exemplar or Vigilante")


def test_an_option_may_remove_what_a_later_name_reads():
    game = overlay("bean-me", '[options.tough]\nremove = "conditions.dying"')
    assert game.new("Ada", {}, "entered", ["tough"]).do("damage", amount=12)["hp"] == -2
    assert "rest" in game.ruleset.base.actions


def test_its_own_mistake_is_told_against_todays_game():
    with pytest.raises(sw.RulesetError) as raised:
        overlay("bean-me", '[values]\nsoak = "dr + con.mdo"')
    [problem] = raised.value.problems
    assert "mdo" in problem.message


@pytest.mark.parametrize("game_id", GAMES)
def test_the_game_keeps_every_released_name(game_id):
    before, now = as_released(game_id).ruleset.base, sw.ruleset(game_id).ruleset.base
    for section in (
        "definitions",
        "inputs",
        "actions",
        "checks",
        "calculators",
        "lists",
        "methods",
    ):
        assert getattr(before, section).keys() <= getattr(now, section).keys()
    for section in ("actions", "checks", "calculators"):
        for key, each in getattr(before, section).items():
            assert each.params.keys() <= getattr(now, section)[key].params.keys()
