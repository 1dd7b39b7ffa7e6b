"""The compiled fight is the one that the engine plays, on any number of cores."""

import pytest

from statwright import threads
from statwright.analysis.forecast.lineup import EVERYONE, Assumptions, Fighter, Later, Lineup
from statwright.analysis.forecast.simulator import Simulator
from statwright.character.dice_source import DiceSource
from statwright.character.record import StoredAction
from statwright.play import turns
from statwright.play.events import Acted
from statwright.play.order import Member
from statwright.play.scene import Scene
from tests.analysis.fights import FIGHTS, ROOT, SKIRMISH, characters, new
from tests.analysis.test_forecast import COINS
from tests.support import inline_game

USUAL = Assumptions()
AMBUSH = ROOT / "tests/play/ambush.toml"


def lineup_of(first, second, *later, rest=()):
    ids = iter(range(1, 1_000))

    def fighters(side, characters):
        return [Fighter(each.name, side, each.state, next(ids)) for each in characters]

    everyone = fighters(0, first) + fighters(1, second)
    return Lineup(everyone, later=[Later(fighters(1, each), rest) for each in later])


def forecast(lineup, assumptions=USUAL, fights=4_000):
    simulator = Simulator([lineup])
    [tactics] = simulator.find_tactics([lineup], assumptions)
    return simulator, tactics, simulator.sample(lineup, tactics, assumptions, fights, 1)


def coins(more=""):
    game = inline_game(COINS.replace("format = 2", "") + more)
    return lambda who, hp=1, **values: game.new(who, {"hp.max": hp, **values})


def figures(tally):
    """Each is a mean over fights, with about the most that one fight's differs from it."""
    found = {"wins": (tally.results[0], 0.5), "any down": (tally.anyone_down[0], 0.5)}
    rounds = sum(n * count for n, count in tally.rounds.items())
    found["rounds"] = rounds, 0.6 * rounds / tally.reached
    for n, each in enumerate(tally.fighters):
        found[f"{n} down"] = each.down, 0.5
        found |= {
            f"{n} {k}": (used, 1.5) for k, used in each.used_up.items() if used > tally.reached / 4
        }
    return {key: (total / tally.reached, spread) for key, (total, spread) in found.items()}


def assert_the_engine_agrees(lineup, fights=120):
    simulator, tactics, compiled = forecast(lineup, fights=20_000)
    assert not simulator.slow_because(lineup)
    simulator.slow_because = lambda _: "It is being tested."
    for ours, theirs in zip(
        compiled, simulator.sample(lineup, tactics, USUAL, fights, 1), strict=True
    ):
        played = figures(theirs)
        for key, (mean, spread) in figures(ours).items():
            assert played.get(key, [mean])[0] == pytest.approx(
                mean, abs=4 * spread / theirs.reached**0.5
            ), key


def ambushers():
    own = {
        "A": ("breath", "sly", "ready"),
        "B": ("parry", "undying"),
        "C": ("stench", "retort", "omen"),
        "D": ("burst", "pack"),
    }
    a, b, c, d = (new(AMBUSH, name, traits={key: {} for key in keys}) for name, keys in own.items())
    return [a, b], [c, d]


@pytest.mark.parametrize("sides", [lambda: characters(FIGHTS["dnd-5e"]()), ambushers])
def test_the_engine_plays_the_same_fights(sides):
    assert_the_engine_agrees(lineup_of(*sides()))


def test_the_engine_plays_the_same_day():
    heroes, foes = characters(FIGHTS["dnd-5e"]())
    rat = [foes[0].do("damage", amount=18)]
    rests = [StoredAction("rest", {"length": "short", "dice": "1"})]
    assert_the_engine_agrees(lineup_of(heroes, rat, foes, rest=rests), fights=80)


def test_the_engine_plays_the_same_from_the_middle_of_a_fight():
    lineup = lineup_of(*characters(FIGHTS["skirmish"]()))
    states = {each.id: each.state for each in lineup.fighters} | {
        9: new(SKIRMISH, "Passerby").state
    }
    members = [Member(who, -who, side=1 + (who == 3)) for who in (1, 9, 3, 2)]
    scene = turns.next_turn(
        turns.begin(Scene(states), members, DiceSource(1)).scene, DiceSource(1)
    ).scene
    fighters = [each._replace(state=scene.states[each.id]) for each in lineup.fighters]
    assert_the_engine_agrees(Lineup(fighters, scene.order))


@pytest.mark.parametrize("rule", ['passes = "initiative"', "side_initiative = true"])
def test_the_engine_orders_the_turns_alike(rule):
    game = inline_game(
        COINS.replace("format = 2", "").replace('pool = "hp"', f'pool = "hp"\n{rule}')
        + '[checks.initiative]\ndice = "d2"\nbonus = "skill - 1"'
    )
    quick, slow = game.new("A", {"hp.max": 2, "skill": 2}), game.new("B", {"hp.max": 2})
    assert_the_engine_agrees(lineup_of([quick, slow], [slow] * 3), fights=250)


@pytest.mark.parametrize(
    ("step", "reason"),
    [('drop = "Torch"', "drop Torch"), ('set.guard = "guard * 5000 + 5000"', "too large")],
)
def test_what_cannot_be_compiled_is_played_by_the_engine(step, reason):
    one = coins(f"steps.more = {{ when = \"skill == 2 and has(gear, 'Torch')\", {step} }}")
    ada = one("A", skill=2).with_entry("gear", "Torch")
    lineup = lineup_of([ada], [one("B", 2, skill=0)])
    simulator, _, [tally] = forecast(lineup, fights=20)
    assert reason in simulator.slow_because(lineup)
    assert (tally.results, tally.rounds) == ([20, 0, 0], {2: 20})


def test_any_number_of_cores_gives_the_same_fights(monkeypatch):
    lineup, found = lineup_of(*ambushers()), []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "cores", lambda cores=cores: cores)
        found.append(forecast(lineup, fights=9_001)[2])
    assert found[0] == found[1] and found[0][0].fights == 9_001


BLAST = """
[actions.blast]
params.foes = { type = "character", several = true }
params.wide = { default = false }
steps.burn = { each = "foes", do = "damage", with.amount = 1 }
"""


@pytest.mark.parametrize(
    ("keys", "catches", "rounds"),
    [
        ("", None, 4),
        ("catches = 3", None, 3),
        ("catches = 3", 1, 8),
        ("", EVERYONE, 1),
        ("most_targets = 2", EVERYONE, 4),
        ('catches = "1 + 7 * wide"', None, 8),
        ('catches = "1 + 7 * wide"\nparams.wide.chosen = true', None, 1),
    ],
)
def test_an_area_catches_as_many_as_is_said(keys, catches, rounds):
    one = coins(
        BLAST.replace("params.wide = { default = false }", f"params.wide.default = false\n{keys}")
    )
    lineup = lineup_of([one("A", 99, skill=0)], [one("B", skill=0)] * 8)
    [tally] = forecast(lineup, Assumptions(catches=(catches, 1)), fights=50)[2]
    assert tally.rounds == {rounds: 50}


def test_a_day_goes_on_from_what_the_last_fight_left():
    one = coins(
        '[actions.rest]\nset.hp = "min(hp.max, hp + 1)"\n'
        '[checks.initiative]\ndice = "skill"\nbonus = "-hp"'
    )
    sides = [one("A", 3, skill=2)], *[[one("B", skill=2)]] * 3
    tired = forecast(lineup_of(*sides), fights=10)[2]
    assert [each.fighters[0].left for each in tired[:2]] == [20, 10]
    rested = forecast(lineup_of(*sides, rest=[StoredAction("rest")]), fights=10)[2]
    assert [each.fighters[0].left for each in rested] == [20, 20, 20]
    assert [each.first_down for each in rested] == [0, 0, 0]


def test_a_swept_number_is_compiled_once():
    one = coins()
    lineups = [
        lineup_of([one("A", hp)], [one("B", 3, skill=skill)]) for hp in (1, 3) for skill in (1, 2)
    ]
    simulator = Simulator(lineups)
    assert len(simulator.program.kinds) == 2
    for lineup in lineups:
        [tally] = simulator.solve(lineup, *simulator.find_tactics([lineup], USUAL), USUAL)
        alone = Simulator([lineup])
        assert tally.results == pytest.approx(
            alone.solve(lineup, *alone.find_tactics([lineup], USUAL), USUAL)[0].results
        )


def test_an_example_is_played_with_the_same_tactics():
    lineup = lineup_of(*characters(FIGHTS["bulletproof-blues"]()))
    simulator, tactics, _ = forecast(lineup)
    blows = simulator.example(lineup, tactics, USUAL, 1)
    acts = [e for each in blows for e in each.played.events if type(e) is Acted and e.by is None]
    assert {each.params.get("weapon") for each in acts if each.who == 1} == {"Blast"}
    again = simulator.example(lineup, tactics, USUAL, 1)
    assert [each.played.scene.states[2].record for each in again] == [
        each.played.scene.states[2].record for each in blows
    ]
