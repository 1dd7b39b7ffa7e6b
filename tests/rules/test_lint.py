"""What passes the check works in play, and what is stored opens whatever the check now says."""

from pathlib import Path

import pytest

import statwright as sw
from statwright.authoring.lint import lint
from statwright.authoring.load import from_text
from tests.support import GAMES, inline_game

BASE = """
inputs.cool = { default = 1, tags = "stat" }
inputs.hard = { default = 2, tags = "stat" }
inputs.harm = { default = 0, min = 0 }
inputs.size.choices = ["small", "large"]
inputs.patron = { type = "text", optional = true }
conditions.prone = { when = false, label = "Knocked down" }
conditions.dead.lasting = true
effects.blessing.changes.cool = 1
tables.price = { sword = 10, axe = 8 }
actions.hurt = { params.amount.min = 0, set.harm = "harm + amount" }
lists.callings = { closed = true, catalogue.guard = {} }
lists.skills.inputs.rank.min = 1
checks.loose.dice = "d20"
checks.pool.rolls.p = "(3 + modifier)d6"
checks.pool.dice = "count(p, this == 6)"
checks.move.params.stat.of = "stat"
checks.move.params.difficulty = { default = 7, named.easy = 5 }
checks.move.dice = "2d6"
checks.move.bonus = "stat"
checks.move.target = "difficulty"
"""
STEP, LET, PUSH = "actions.a.steps.s", "actions.a.let.r", "checks.pool.follow_ups.f"
ITEM = "lists.gear.catalogue.charm"
MISTAKES = [
    (f"{STEP}.end", '"blesing"', "Did you mean 'Blessing'?"),
    (f"{STEP}.end", '"prone"', "Knocked down"),
    (f"{STEP}.end", '"dead"', "set.dead = false"),
    (f"{ITEM}.actions.a.steps.s.end", '"blesing"', "Did you mean 'Blessing'?"),
    ("effects.x.end_turn.steps.s.end", '"blesing"', "Did you mean 'Blessing'?"),
    ("options.o.actions.a.steps.s.end", '"blesing"', "Did you mean 'Blessing'?"),
    (STEP, '{ when = "cool > 1" }', "does nothing"),
    (STEP, '{ change = "Rope" }', "does nothing without 'with'"),
    (STEP, '{ track = "harm", with.gain = 1 }', "not a tracker"),
    (STEP, '{ add = "Gaurd", to = "callings" }', "Did you mean 'Guard'?"),
    (STEP, '{ add = "Climb", to = "skills" }', "needs 'rank'"),
    (STEP, '{ do = "hurt", with.amount = -1 }', "at least 0"),
    (STEP, '{ effect = "Up", changes.prone = false }', "but not off"),
    (STEP, "{ set.size = \"'huge'\" }", "cannot be 'huge'"),
    (LET, '"check(move)"', "needs stat="),
    (LET, '"check(move, stat=cool + 1)"', "takes one of cool, hard"),
    (LET, '"check(move, stat=if cool > 1 then cool else 2)"', "takes one of cool, hard"),
    (LET, '"check(move, stat=if cool > 1 then cool else harm)"', "cannot be 'harm'"),
    (LET, "\"check(move, stat=cool, difficulty='esy')\"", "Did you mean 'easy'?"),
    (LET, '"check(move, stat=cool, difficulty=hard / 2)"', "may give a fraction"),
    (LET, '"check(move, stat=cool, against=hard)"', "takes a character"),
    (LET, '"passes(loose)"', "can never succeed"),
    (LET, "\"price('swrod')\"", "no row for swrod"),
    (LET, '"cool // 0"', "divides by zero"),
    (LET, '"1d0"', "at least 1"),
    (LET, '"3d8!9"', "No face"),
    (LET, '"2d6rr<=6"', "never stop"),
    ("actions.a", '{ params.n.optional = true, set.harm = "n" }', "may be left out"),
    ("checks.loose.bonus", '"roll // 10"', "may be left out"),
    ("checks.loose.grades", '{ any = true, high = "total > 9" }', "No roll gets this grade"),
    (PUSH, '{ label = "Push" }', "does nothing"),
    (PUSH, '{ do = "hurt" }', "needs 'amount'"),
    (PUSH, '{ do = "hurt", with.amount = "total > 1" }', "takes a whole number"),
    (PUSH, '{ rolls.p = "p + 1" }', "cannot read 'p' then"),
    ("tables.loot.1", '"{2d4} coins"', "{2d4} would be printed as it is"),
    ("conditions.odd", '{ when = false, text = "Lose {2d4}." }', "printed as it is"),
    ("values.v", "\"has(callings, 'Gaurd')\"", "Did you mean 'Guard'?"),
    ("values.v", "\"count(stat, this.key == 'col')\"", "Did you mean 'cool'?"),
    ("values.v", '{ formula = "\'2x6\'", type = "dice" }', "must be dice"),
    ("values.v", '{ formula = "harm", shown = "10 // harm" }', "divides by zero"),
    ("subtitle", '"Sworn to {patron}"', "'patron' has no value"),
    ("lists.skills.values.v", '{ formula = "rank", when = "rank > 1" }', "does nothing here"),
    ("layout.top", '{ show = "stat", corners = ["a"] }', "does nothing here"),
    ("effects.x", '{ changes."checks.pool" = "1d4" }', "Give a whole number"),
    (ITEM, '{ changes.cool = "cool" }', "depend on itself"),
]
SOUND = """
actions.mark.steps.s = { effect = "Marked by {patron}", changes.cool = -1 }
lists.gear.catalogue.charm.actions.a.steps.s = { effect = "Lucky day", changes.cool = 1 }
actions.a.params.n.optional = true
actions.a.require.has = "given(n)"
actions.a.set.harm = "n"
actions.b.params.n.optional = true
actions.b.let.r = "passes(move, stat=if cool > 1 then cool else hard, difficulty=n)"
actions.b.let.q = "chance(move, stat=cool, difficulty='easy') + (if given(n) then n else 0)"
actions.b.steps.one.end = "Marked by Bo"
actions.b.steps.two.end = "lucky_day"
actions.b.steps.three.end = "Knocked down"
actions.b.steps.four = { add = "guard", to = "callings" }
tables.dice.odd = "1d{3} and a } brace"
"""


@pytest.mark.parametrize(("key", "value", "words"), MISTAKES)
def test_what_would_fail_in_play_or_do_nothing_is_one_mistake(key, value, words):
    game = inline_game(f"{BASE}{key} = {value}")
    with pytest.raises(sw.RulesetError) as raised:
        lint(game)
    [problem] = raised.value.problems
    assert words in problem.message
    assert problem.key.startswith(key)


def test_their_sound_neighbors_pass_and_work():
    lint(game := inline_game(BASE + SOUND))
    assert game.new("Ada").with_effect("prone").do("b", seed=1)["prone"] is False


ROOT = Path(__file__).parents[2]
SHIPPED = [each for each in (ROOT / "examples").rglob("*.toml") if ".examples" not in each.name]


@pytest.mark.parametrize("game_id", GAMES)
def test_a_bundled_game_passes(game_id):
    text = sw.ruleset(game_id).ruleset.text.replace(f'id = "{game_id}"', "", 1)
    lint(copy := from_text(f"# A copy.\n{text}", "copy.toml"))
    assert not copy.ruleset.bundled


@pytest.mark.parametrize("path", sorted(SHIPPED), ids=lambda path: path.stem)
def test_a_shipped_example_passes(path):
    lint(game := sw.ruleset(path))
    assert not game.ruleset.bundled
