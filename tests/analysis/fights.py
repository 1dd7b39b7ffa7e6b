"""Small fights in every game that has an attack, and a GM who plays them through a `Campaign`.

`python -m tests.analysis.fights [FIGHTS]` holds forecasts to thousands of fights played that way.
"""

import random
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import NamedTuple

import statwright as sw

ROOT = Path(__file__).parents[2]
SKIRMISH = ROOT / "tests/play/skirmish.toml"
ruleset = cache(sw.ruleset)


class Fighter(NamedTuple):
    character: sw.Character
    # What the GM does with their turn: for each attack, the moves to try until one is allowed.
    turn: tuple = ((None,),)
    # A move that they make for a fallen ally instead, while it is allowed.
    cure: str | None = None


def new(game, name, values=None, **lists):
    made = ruleset(game).new(name, values or {}, "entered")
    for list_name, entries in lists.items():
        for entry, fields in entries.items():
            made = made.with_entry(list_name, entry, fields)
    return made


def _armed(game, weapon, attacks=1, **values):
    """Two against one, with whatever the game's defaults give."""
    game = ROOT / "examples/kinds" / f"{game}.toml"
    gear, turn = {"gear": {weapon: {}}} if weapon else {}, ((weapon,),) * attacks
    a, b, c = (Fighter(new(game, name, values, **gear), turn) for name in "ABC")
    return [a], [b, c]


def _blues():
    def one(name, brawn, prowess, **lists):
        scores = {"brawn": brawn, "prowess": prowess, "accuracy": 6, "willpower": 4}
        return new("bulletproof-blues", name, scores | {"protection": 1}, **lists)

    blast = {"Blast": {"rank": 6, "attack": "ranged"}}
    foes = [Fighter(one("B", 3, 3)), Fighter(one("C", 4, 2))]
    return [Fighter(one("A", 4, 3, powers=blast), (("Blast",),))], foes


def _beans():
    def one(name, damage, **values):
        gear = {"Club": {"attack": "melee", "damage": damage}}
        return Fighter(new("bean-me", name, values, gear=gear), (("Club",),))

    a = one("A", "2d6", con=12, level=2, dr=1)
    a = a._replace(character=a.character.do("grant", pool="hp", amount=3))
    return [a], [one("B", "1d6", con=7), one("C", "1d4", con=6, ref=14)]


def _vers():
    game = ROOT / "examples/vers-wounds.toml"
    a = new(game, "A", {"agility": 3, "strength": 2, "stamina": -2})
    b, c = (new(game, name, {"agility": 2, "stamina": -3}) for name in "BC")
    return [Fighter(a)], [Fighter(b), Fighter(c)]


def _fifth():
    """Slots that run out, a cure, death saves, a routine and an effect that waits for a turn."""
    cleric = new(
        "dnd-5e",
        "A",
        {"wis": 16},
        classes={"Cleric": {}},
        spells={"Guiding bolt": {}, "Sacred flame": {}, "Cure wounds": {}},
    )
    fighter = new("dnd-5e", "B", {"str": 16}, classes={"Fighter": {}}, gear={"Longsword": {}})
    attacks = {
        "Bite": {"to_hit": 4, "damage": "1d6+1", "multiattack": 1},
        "Claw": {"to_hit": 4, "damage": "1d3", "multiattack": 1},
    }
    beast = new("dnd-5e", "C", {"hp.max": 28, "ac": 11, "challenge": 1}, attacks=attacks)
    heroes = [
        Fighter(cleric, (("Guiding bolt", "Sacred flame"),), "Cure wounds"),
        Fighter(fighter, (("Longsword",),)),
    ]
    return heroes, [Fighter(beast, (("Bite",), ("Claw",)))]


def _skirmish():
    """A potion, a blessing that runs out, ongoing damage, and a hold that is shaken off."""
    gear = {"Maul": {"damage": "2d6+2"}}
    a = new(SKIRMISH, "A", {"might": 3}, gear=gear | {"Potion": {"heals": "2d4+4", "quantity": 1}})
    b = new(SKIRMISH, "B", {"might": 3}, gear=gear).with_effect("blessed", rounds=2)
    c = new(SKIRMISH, "C", {"might": 5, "armor": 4}, gear=gear).with_effect("held")
    c = c.with_effect("Burning", rounds=3, each_turn="damage amount=1d2+4")
    turn = (("Maul",),)
    return [Fighter(a, turn, "Potion"), Fighter(b, turn)], [Fighter(c, turn)]


FIGHTS = {
    "bulletproof-blues": _blues,
    "bean-me": _beans,
    "dnd-5e": _fifth,
    "vers-wounds": _vers,
    "skirmish": _skirmish,
    "class-and-level": lambda: _armed("class-and-level", "Longsword"),
    "colored-pools": lambda: _armed("colored-pools", None),
    "degrees-of-success": lambda: _armed("degrees-of-success", "Sword", attacks=3),
    "die-steps": lambda: _armed("die-steps", None, chips=0),
    "fudge-dice": lambda: _armed("fudge-dice", None),
    "roll-under": lambda: _armed("roll-under", "Broadsword"),
    "symbol-dice": lambda: _armed("symbol-dice", "Pistol"),
}


def characters(sides):
    return [[each.character for each in side] for side in sides]


def play(campaign, sides, rng):
    """One fight, by the table's commands alone: the winner, the rounds, and who went down."""
    fighters = {each.character.name: each for side in sides for each in side}
    campaign.keep(*(each.character for each in fighters.values()))
    names = [[each.character.name for each in side] for side in sides]

    def seed():
        return rng.getrandbits(32)

    # The table settles a tie by the order given, so each total gets a random last digit.
    rolled = dict.fromkeys(fighters, 0)
    if "initiative" in sides[0][0].character.state.rules.checks:
        rolled = {
            n: f.character.check("initiative", seed=seed()).total for n, f in fighters.items()
        }
    for digit, name in enumerate(rng.sample(list(fighters), len(fighters))):
        rolled[name] = 10 * rolled[name] + digit
    first, second = ([(name, rolled[name]) for name in side] for side in names)
    view, fallen = campaign.start_fight(first, seed(), second), set()

    def look(fresh=None):
        nonlocal view
        view = fresh or campaign.fight()
        fallen.update(each.name for each in view.members if each.out)
        acting = next(each for each in view.members if each.acting)
        return view.winner is None and not acting.out

    def tried(name, move, others):
        with suppress(sw.RefusedError):
            return campaign.attack(name, rng.choice(others), move, seed=seed())

    while look(view) is not None and view.winner is None and view.round <= 100:
        me = next(each for each in view.members if each.acting)
        fighter = fighters[me.name]
        for prompt in (each for each in me.prompts if each.kind == "action"):
            campaign.do(me.name, prompt.key, seed=seed())
        able = look() if me.prompts else not me.out
        allies = [each.name for each in view.members if each.side == me.side and each.out]
        if able and fighter.cure and allies and tried(me.name, fighter.cure, allies):
            able = look() and False
        for moves in fighter.turn:
            if able:
                foes = [each.name for each in view.members if each.side != me.side and not each.out]
                any(tried(me.name, move, foes) for move in moves)
                able = look()
        if view.winner is None:
            before, view = view, campaign.next_turn(seed=seed())
            later = before.members[[each.name for each in before.members].index(me.name) :]
            out = {each.name for each in view.members if each.out}
            if view.winner is not None and any(m.name in out and not m.out for m in later):
                # The turn passed over the one who had just fallen, and so ran into the next round.
                view.round = before.round
    campaign.end_fight()
    campaign.remove(list(fighters))
    return view.winner if view.round <= 100 else 0, min(view.round, 100), fallen


def gaps(sides, forecast, count, folder):
    """How far the forecast is from fights at the table, in standard errors, for each figure."""
    rng = random.Random(1)
    with sw.Campaign(folder / "fights.campaign") as campaign:
        played = []
        for _ in range(count):
            # As one step, so that the disk is waited for only once.
            with campaign.locked():
                played.append(play(campaign, sides, rng))

    def gap(seen, chance):
        return (fmean(seen) - chance) / ((chance * (1 - chance) + 1 / count) / count) ** 0.5

    rounds = [each[1] for each in played]
    return {
        "wins": gap([each[0] == 1 for each in played], forecast.wins[0]),
        "rounds": (fmean(rounds) - forecast.mean_rounds) / stdev(rounds) * count**0.5,
        **{f.name: gap([f.name in each[2] for each in played], f.down) for f in forecast.fighters},
    }


if __name__ == "__main__":
    for game in sys.argv[2:] or FIGHTS:
        sides = FIGHTS[game]()
        result = sw.forecast(*characters(sides), seed=1)
        with TemporaryDirectory() as place:
            found = gaps(sides, result, int(sys.argv[1]) if sys.argv[1:] else 2_000, Path(place))
        how = "solved" if result.exact else "sampled"
        print(
            f"{game}: {result.wins[0]:.1%} {how};",
            *(f"{k} {v:+.1f}" for k, v in found.items()),
            flush=True,
        )
