"""Forecasts beside plain Python and icepool: python -m benchmarks.forecast

Every forecast starts from nothing but its characters, so its set-up is included.
"""

import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import process_time
from typing import Any, NamedTuple, TypeVar

import icepool

import statwright as sw
from benchmarks import plain_fights
from benchmarks.plain_fights import Fighter
from benchmarks.timing import duration, markdown_table, setting, times

_T = TypeVar("_T")
# Plain Python takes the same time for each fight, so it is timed on this many and scaled.
_PLAIN_FIGHTS = 30_000


class Fight(NamedTuple):
    heroes: list[sw.Character]
    foes: list[sw.Character]
    numbers: Callable[[int, sw.Character], Fighter]
    plain: Callable[[Sequence[Fighter], int], float]


def _made(ruleset: str, name: str, **values: Any) -> sw.Character:
    return sw.ruleset(ruleset).new(name, values, "entered")


def _dice(text: str) -> tuple[int, int, int]:
    dice, _, bonus = text.partition("+")
    count, sides = dice.split("d")
    return int(count), int(sides), int(bonus or 0)


def blues(mooks: int = 8) -> Fight:
    def new(name: str, brawn: int, prowess: int, willpower: int, protection: int) -> sw.Character:
        scores = {"brawn": brawn, "prowess": prowess, "willpower": willpower}
        return _made("bulletproof-blues", name, **scores, protection=protection)

    def numbers(side: int, c: sw.Character) -> Fighter:
        melee = c["prowess"], c["defense.melee"]
        return Fighter(side, c["endurance"], 0, *melee, 0, 0, c["brawn"], c["protection"])

    heroes = [new("Ace", 7, 6, 4, 2), new("Jay", 5, 5, 4, 1)]
    heroes += [new("Bastion", 9, 4, 5, 2), new("Wisp", 5, 6, 5, 1)]
    foes = [new("Villain", 8, 5, 8, 3), *[new("Mook", 4, 3, 2, 2)] * mooks]
    return Fight(heroes, foes, numbers, plain_fights.two_dice_and_fixed_damage)


def beans() -> Fight:
    def new(name: str, weapon: str, **values: int) -> sw.Character:
        armed = {"attack": "melee", "damage": weapon}
        return _made("bean-me", name, **values).with_entry("gear", "Weapon", armed)

    def numbers(side: int, c: sw.Character) -> Fighter:
        dice, sides, _ = _dice(str(c.record.entries[0].fields["damage"]))
        harm = dice, sides, c["melee_bonus"], c["dr"]
        return Fighter(side, c["hp"], c["initiative"], c["ab"], c["nar"], *harm)

    heroes = [new("Ada", "1d8", con=13, level=4, dr=1), new("Bo", "2d6", str=14, level=4, dr=2)]
    heroes += [new("Cy", "1d6", coord=14, level=4), new("Di", "1d10", con=12, level=3, dr=1)]
    foes = [new("Ogre", "1d10", con=14, str=13, level=3), *[new("Bandit", "1d4", con=7)] * 8]
    return Fight(heroes, foes, numbers, plain_fights.d20_and_rolled_damage)


def _printed(name: str, hp: int, ac: int, *attack: Any, **more: Any) -> sw.Character:
    fields = dict(zip(("to_hit", "damage", "damage_type", "multiattack"), attack, strict=True))
    made = _made("dnd-5e", name, **{"hp.max": hp}, ac=ac, **more)
    return made.with_entry("attacks", "Weapon", fields)


def _monsters() -> list[sw.Character]:
    goblin = _printed("Goblin", 10, 15, 4, "1d6+2", "slashing", 1, dex=14, challenge="1/4")
    return [
        _printed("Ogre", 68, 11, 6, "2d8+4", "bludgeoning", 1, dex=8, challenge=2),
        *[goblin] * 8,
    ]


def fifth() -> Fight:
    def numbers(side: int, c: sw.Character) -> Fighter:
        weapon: Any = c.record.entries[0].fields
        aim, harm = (weapon["to_hit"], c["ac"]), _dice(weapon["damage"].replace(" ", ""))
        return Fighter(side, c["hp"], c["initiative"], *aim, *harm, 0, weapon["multiattack"])

    heroes = [
        _printed("Fighter", 44, 18, 7, "1d8+4", "slashing", 2, dex=12),
        _printed("Rogue", 33, 15, 7, "1d8+4", "piercing", 1, dex=18),
        _printed("Cleric", 38, 18, 5, "1d6+2", "bludgeoning", 1),
        _printed("Wizard", 27, 12, 7, "2d10", "fire", 1, dex=14),
    ]
    return Fight(heroes, _monsters(), numbers, plain_fights.criticals_and_death_saves)


def casters() -> tuple[list[sw.Character], list[sw.Character]]:
    """Spell slots, arrows, potions, a blessing that runs out, and foes who burn."""

    def new(
        name: str, gear: Sequence[str], spells: Sequence[str] = (), **scores: int
    ) -> sw.Character:
        made = _made("dnd-5e", name, level=5, con=14, **scores).with_entry("classes", name)
        for list_name, entries in (("gear", gear), ("spells", spells)):
            for entry in entries:
                made = made.with_entry(list_name, entry)
        return made

    heroes = [
        new("Fighter", ["Chain mail", "Longsword", "Potion of Healing"], str=18).with_effect(
            "Bless"
        ),
        new("Rogue", ["Shortbow"], dex=18).with_entry("gear", "Arrows", quantity=20),
        new(
            "Cleric",
            ["Breastplate", "Mace"],
            ["Guiding bolt", "Sacred flame", "Cure wounds"],
            wis=18,
        ),
        new("Wizard", ["Dagger"], ["Fire bolt", "Magic missile", "Fireball"], int=18),
    ]
    ogre, *goblins = _monsters()
    burning = ogre.with_effect("Burning", rounds=3, each_turn="damage amount=1d6")
    return heroes, [burning, ogre, *goblins[1:]]


def _timed(work: Callable[[], _T], runs: int = 1) -> tuple[float, _T]:
    best = float("inf")
    for _ in range(runs):
        start, result = process_time(), work()
        best = min(best, process_time() - start)
    return best, result


def _peak(work: Callable[[], object]) -> str:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f} MB"


def _sampled(name: str, fight: Fight, counts: Sequence[int], tried: int) -> Iterator[list[str]]:
    sides = (fight.heroes, fight.foes)
    numbers = [fight.numbers(side, each) for side in (0, 1) for each in sides[side]]
    plain, wins = _timed(partial(fight.plain, numbers, tried), runs=2)
    for count in counts:
        forecast = partial(sw.forecast, *sides, fights=count, seed=1)
        (ours, result), theirs = (
            _timed(forecast, runs=1 + (count < 1_000_000)),
            plain * count / tried,
        )
        # The two must be playing the same fight.
        assert abs(result.wins[0] - wins) < 3 / tried**0.5, (name, result.wins, wins)
        figures = duration(ours), duration(theirs), times(theirs / ours)
        yield [f"{name}, {len(sides[0])} against {len(sides[1])}", f"{count:,}", *figures]


def _duel(first: int, second: int) -> list[str]:
    """Each round is one `map` over both fighters' points, for each of the two orders."""
    a = _printed("A", first, 14, 5, "1d8+3", "slashing", 1, challenge=1)
    b = _printed("B", second, 13, 4, "1d6+2", "slashing", 1, challenge=1)

    def harm(needs: int, die: Any, bonus: int) -> Any:
        return icepool.d20.map(
            lambda roll: (2 @ die if roll == 20 else die) + bonus if roll >= needs else 0
        )

    def exchange(mine: int, theirs: int, dealt: int, taken: int) -> tuple[int, int]:
        if not (mine and theirs):
            return mine, theirs
        theirs = max(0, theirs - dealt)
        return max(0, mine - taken) if theirs else mine, theirs

    def solve() -> float:
        blows, chance = [harm(8, icepool.d8, 3), harm(10, icepool.d6, 2)], 0.0
        for lead, start in enumerate([(first, second), (second, first)]):
            state = icepool.Die([start]).map(
                lambda both, *hits: exchange(*both, *hits),
                blows[lead],
                blows[1 - lead],
                star=False,
                repeat=30,
            )
            chance += float(state.marginals[1 - lead].probability(0)) / 2
        return chance

    (ours, result), (theirs, wins) = _timed(lambda: sw.forecast(a, b), runs=3), _timed(solve)
    assert result.exact and abs(result.wins[0] - wins) < 1e-6, (result.wins, wins)
    figures = duration(ours), duration(theirs), times(theirs / ours)
    return [f"A duel at {first} and {second} points, beside icepool", "solved", *figures]


def main() -> None:
    print(setting("numpy", "icepool"), end="\n\n")
    fights = {"Bulletproof Blues": blues(), "Bean Me!": beans(), "The fifth edition": fifth()}
    rows = [
        row
        for name, fight in fights.items()
        for row in _sampled(name, fight, (100_000, 1_000_000), _PLAIN_FIGHTS)
    ]
    rows += _sampled("Bulletproof Blues", blues(99), [100_000], _PLAIN_FIGHTS // 10)
    rows.append(_duel(12, 15))
    seconds, result = _timed(lambda: sw.forecast(*casters(), seed=1))
    rows.append(
        [
            "Spells, potions and effects, 4 against 9",
            f"{result.fights:,}",
            duration(seconds),
            "",
            "",
        ]
    )
    print(markdown_table(["Fight", "Fights", "Forecast", "Plain Python", "Ratio"], rows))
    heroes, foes, *_ = fights["Bulletproof Blues"]
    few, many = (_peak(partial(sw.forecast, heroes, foes, fights=n)) for n in (100_000, 1_000_000))
    print(f"\nThe most memory in use is {few} for 100,000 fights, and {many} for 1,000,000.")


if __name__ == "__main__":
    main()
