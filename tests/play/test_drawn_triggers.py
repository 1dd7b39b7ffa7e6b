"""On rulesets drawn at random, the odds are those of play, and one undo takes all of it back."""

from collections import Counter
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.play.engine import perform
from statwright.play.events import Triggered
from statwright.play.order import Member, initial_order
from statwright.play.scene import Scene, States, is_out, points
from statwright.service.scenes import read_tallies
from statwright.views.action_odds import action_prospects
from tests.play.test_odds_against_play import every_play
from tests.support import inline_game

BASE = """
conditions.prone = false
effects.focus = {}
table.fear = { default = 0, max = 2 }
fight.parts = { action = 1, reaction.off_turn = true }
layout.hp = { style = "pools", show = "hp" }
[stats.hp]
formula = "max - lost"
adjusts = "-lost"
inputs.lost = { default = 0, temporary = true, hidden = true }
values.max = "3"
[checks.jab]
params.difficulty = 2
dice = "d2"
target = "difficulty"
against = "2"
[actions.damage]
params.amount = { min = 0 }
set.hp = "max(0, hp - amount)"
[actions.strike]
params.foe.type = "character"
let.blow = "check(jab, against=foe)"
steps.wound = { when = "blow.success", on = "foe", do = "damage", with.amount = 2 }
[actions.blast]
params.foes = { type = "character", several = true }
steps.focus.effect = "focus"
steps.burn = { each = "foes", when = "not passes(jab, by=it)", do = "damage", with.amount = 3 }
steps.trip = { each = "foes", effect = "prone", hangs_on = "focus" }
"""
# Each moment, with what can be done only there.
MOMENTS = {
    'before = "checks.jab"': ['with.modifier = "modifier + 1"', "success = false"],
    'after = "checks.jab"': ['success = "result.margin < 0"'],
    'before = "damage"': ['with.amount = "amount + d2"', "stop = true"],
    'before = "damage", during = "strike"': ['with.amount = "amount + blow.roll"'],
    'after = "damage"': [],
    'before = ["strike", "blast"]': ["stop = true"],
    'after = "strike"': ['set.hp.lost = "max(0, blow.total)"'],
    'after = "blast"': [],
    'after = ["out", "prone"]': ["set.hp = 1"],
    'after = "not prone"': [],
    'before = "prone"': ["stop = true"],
}
ANYWHERE = [
    'steps.s = { on = "actor", do = "damage", with.amount = 1 }',
    'steps.s = { each = "foes", do = "damage", with.amount = "table.fear + 1" }',
    'steps.s = { on = "actor", end = "focus" }',
    'steps.s.effect = "prone"',
    'set.table.fear = "table.fear + 1"',
]
WHEN = ["true", "true", "d2 == 1", "count(allies, not out) > 0", "table.fear < 1", "actor.hp < 3"]


@st.composite
def triggers(draw):
    moment = draw(st.sampled_from(sorted(MOMENTS)))
    when = draw(st.sampled_from(WHEN))
    role = draw(st.sampled_from(["actor", "actor", "target", "target", "ally", "foe"]))
    costs = ["charges = 1", 'takes = "reaction"', 'once = "side"']
    more = draw(st.lists(st.sampled_from(costs), max_size=2, unique=True))
    body = draw(st.sampled_from(MOMENTS[moment] * 3 + ANYWHERE))
    return ", ".join([moment, f'role = "{role}"', f'when = "{when}"', body, *more])


@st.composite
def parties(draw):
    """Two on each side, with each trigger held by some of them."""
    drawn = draw(st.lists(triggers(), min_size=1, max_size=3))
    items = (f"t{n}.triggers.rule = {{ {each} }}" for n, each in enumerate(drawn))
    game = inline_game("\n".join([BASE, "[lists.traits.catalogue]", *items]))
    everyone = [game.new(name) for name in "ABXY"]
    for n in range(len(drawn)):
        for who in draw(st.sets(st.integers(0, 3), min_size=1, max_size=2)):
            everyone[who] = everyone[who].with_entry("traits", f"t{n}")
    return everyone


MOVES = st.tuples(st.sampled_from(["strike", "blast"]), st.sampled_from([[2], [2, 3]]))
QUICK = settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


@settings(QUICK, max_examples=120)
@given(everyone=parties(), move=MOVES)
def test_the_odds_equal_the_enumeration_of_play(everyone, move):
    states = [each.state for each in everyone]
    action, on = everyone[0].action(move[0]), move[1]
    order = initial_order(Member(who, -who, side=1 + who // 2) for who in range(4))
    scene = Scene(States({who: states[who] for who in (0, *on)}, states.__getitem__), order)
    plays = list(every_play(lambda dice_source: perform(scene, 0, action, {}, dice_source, on)))
    found = {each.id: each for each in action_prospects(scene, 0, action, {}, on)}
    for who, before in enumerate(states):
        loses, down, prone = Counter(), 0, 0
        for chance, played in plays:
            after = played.scene.states[who]
            loses[points(before) - points(after)] += chance
            down += chance * is_out(after)
            prone += chance * after.values["prone"]
        odds = found.get(who)
        assert (loses, down, prone) == (
            (odds.loses, odds.down, odds.gains.get("Prone", 0)) if odds else ({0: 1}, 0, 0)
        )
    fear = Counter()
    for chance, played in plays:
        fear[played.scene.tallies.value(states[0].rules, "table.fear", 1)] += chance
    assert fear == (found[0].values.get("Fear", {0: 1}) if 0 in found else {0: 1})
    has_fired = any(type(each) is Triggered for _, played in plays for each in played.events)
    assert has_fired == any(each.triggers for each in found.values())


@settings(QUICK, max_examples=25)
@given(everyone=parties(), moves=st.lists(MOVES, min_size=1, max_size=3), seed=st.integers(0, 9))
def test_one_undo_takes_back_all_that_an_action_set_off(tmp_path_factory, everyone, moves, seed):
    with sw.Campaign(tmp_path_factory.mktemp("undo") / "c") as table:
        table.keep(*everyone)
        table.start_fight([("A", 4), ("B", 3)], against=[("X", 2), ("Y", 1)])

        def everything():
            with table.reading() as tx:
                return [table[name].record for name in "ABXY"], read_tallies(tx)

        for name, on in moves:
            before = everything()
            with suppress(sw.RefusedError):
                table.do("A", name, on=["ABXY"[who] for who in on], seed=seed)
                after = everything()
                assert table.undo().kind == "do" and everything() == before
                assert table.redo() and everything() == after
