"""An action's odds, against playing it for every face of every die."""

from collections import Counter
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

import statwright as sw
from statwright.authoring.load import from_text
from statwright.character.dice_source import DiceSource
from statwright.play.engine import perform
from statwright.play.events import Struck
from statwright.play.scene import Scene, is_out, points
from statwright.views.action_odds import action_prospects
from tests.play.conftest import SKIRMISH


class OutOfFacesError(Exception):
    pass


class Faces:
    """Stands in for the random generator. Every die here has 2 or 4 sides, so none is redrawn."""

    def __init__(self, drawn):
        self.drawn = iter(drawn)

    def getrandbits(self, bits):
        if bits and (face := next(self.drawn, None)) is None:
            raise OutOfFacesError(bits)
        return face if bits else 0


def every_play(play, drawn=(), chance=Fraction(1)):
    dice_source = DiceSource()
    dice_source.rng = Faces(drawn)
    try:
        yield chance, play(dice_source)
    except OutOfFacesError as short:
        ways = 2 ** short.args[0]
        for face in range(ways):
            yield from every_play(play, (*drawn, face), chance / ways)


AMOUNTS = st.sampled_from(
    ["1", "d2 + 9", "shared", "max(0, blow.margin)", "blow.roll", "foe.hp // 2", "hp.lost + d2"]
)
WHEN = st.sampled_from(
    ["true", "blow.success", "not blow.success", "blow.grade == 'high'", "d2 == 1", "foe.hp > 5"]
)
DEEDS = st.one_of(
    AMOUNTS.map('on = "foe", do = "damage", with.amount = "{}"'.format),
    AMOUNTS.map('do = "damage", with.amount = "{}"'.format),
    st.sampled_from(
        [
            'use = "Arrows"',
            'on = "foe", effect = "shaken", with.value = "d2"',
            'on = "foe", effect = "prone"',
            'effect = "Lucky", changes."checks.jab" = 1',
        ]
    ),
)
AGAINST_A_DEFENSE = "against = 'defense'\ntarget = 'difficulty'\nparams.difficulty.optional = true"
STEPS = st.lists(st.tuples(WHEN, DEEDS), min_size=1, max_size=2)


@settings(max_examples=40, deadline=None)
@given(steps=STEPS, opposed=st.booleans(), blessed=st.booleans(), targets=st.integers(1, 2))
def test_odds_equal_the_enumeration_of_play(steps, opposed, blessed, targets):
    lines = [
        'format = 2\nextends = "skirmish.toml"',
        "[checks.jab]\ndice = 'd2'\nbonus = 'might + 6'\ngrades.high = 'total >= 9'",
        "" if opposed else AGAINST_A_DEFENSE,
        '[actions.trial]\nparams.foe.type = "character"',
        'let = { shared = "d2", blow = "check(jab, against=foe)" }',
        *(
            f'steps.s{n} = {{ when = "{when}", {instruction} }}'
            for n, (when, instruction) in enumerate(steps)
        ),
    ]
    game = from_text("\n".join(lines), "trial.toml", lambda _: SKIRMISH.read_text())
    actor = game.new("A").with_entry("gear", "Arrows", quantity=2)
    if blessed and targets == 1:
        actor = actor.with_effect("Luck", {"jab": "d2"})
    on = [1, 2][:targets]
    scene = Scene({0: actor.state, **{n: game.new(f"T{n}").state for n in on}})
    action = actor.action("trial")

    def play(dice_source):
        try:
            return perform(scene, 0, action, {}, dice_source, on)
        except sw.RefusedError:
            return None

    plays = list(every_play(play))
    refused = sum(chance for chance, played in plays if played is None)
    try:
        found = action_prospects(scene, 0, action, {}, on)
    except sw.RefusedError:
        assert refused == 1
        return
    for each in found:
        loses, hit, down = Counter(), 0, 0
        for chance, played in plays:
            after = (played.scene if played else scene).states[each.id]
            blows = [e.hit for e in (played.events if played else ()) if type(e) is Struck]
            loses[points(scene.states[each.id]) - points(after)] += chance
            down += chance * is_out(after)
            hit += chance * bool(each.id and blows and blows[each.id - 1])
        assert (each.loses, each.hit or 0, each.down, each.refused) == (loses, hit, down, refused)
