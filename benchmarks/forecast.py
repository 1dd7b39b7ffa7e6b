"""Forecasts beside plain Python and icepool: python -m benchmarks.forecast

Every forecast starts from nothing but its characters, so its set-up is included.
"""

import argparse
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple, TypeVar

import icepool

import statwright as sw
from benchmarks import plain_fights
from benchmarks.plain_fights import Fighter
from benchmarks.startup import AS_INSTALLED, PEER, PROGRAM
from benchmarks.timing import byte_compile, duration, markdown_table, setting, times

_T = TypeVar("_T")
# Plain Python takes the same time for each fight, so it is timed on this many and scaled.
_PLAIN_FIGHTS = 30_000
_VETERANS = ["Maren*2", "Bertil*2", "Isaude", "Tobiah"]
_HORDE = [
    "Ogre", "Troll", "Owlbear", "Wight", "Mummy", "Manticore",
    "Hill Giant", "Wyvern", "Chimera", "Mage", "Gargoyle", "Young Red Dragon",
]  # fmt: skip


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


def _printed_numbers(side: int, c: sw.Character) -> Fighter:
    weapon: Any = c.record.entries[0].fields
    aim, harm = (weapon["to_hit"], c["ac"]), _dice(weapon["damage"].replace(" ", ""))
    return Fighter(side, c["hp"], c["initiative"], *aim, *harm, 0, weapon["multiattack"])


def fifth() -> Fight:
    heroes = [
        _printed("Fighter", 44, 18, 7, "1d8+4", "slashing", 2, dex=12),
        _printed("Rogue", 33, 15, 7, "1d8+4", "piercing", 1, dex=18),
        _printed("Cleric", 38, 18, 5, "1d6+2", "bludgeoning", 1),
        _printed("Wizard", 27, 12, 7, "2d10", "fire", 1, dex=14),
    ]
    goblin = _printed("Goblin", 10, 15, 4, "1d6+2", "slashing", 1, dex=14, challenge="1/4")
    ogre = _printed("Ogre", 68, 11, 6, "2d8+4", "bludgeoning", 1, dex=8, challenge=2)
    foes = [ogre, *[goblin] * 8]
    return Fight(heroes, foes, _printed_numbers, plain_fights.criticals_and_death_saves)


def dragon(campaign: sw.Campaign) -> Fight:
    def numbers(side: int, c: sw.Character) -> Fighter:
        if side:
            return Fighter(side, c["hp"], c["initiative"], 10, c["ac"], 3, 6, 6, attacks=3)
        if c is wizard:
            return Fighter(side, c["hp"], c["initiative"], 7, c["ac"], 2, 10, 0)
        return _printed_numbers(side, c)

    wizard = _made("dnd-5e", "Wizard", level=7, con=14, int=18).with_entry("classes", "Wizard")
    wizard = wizard.with_entry("spells", "Magic missile").with_entry("spells", "Fire bolt")
    heroes = [
        _printed("Fighter", 96, 19, 8, "1d8+6", "slashing", 2, dex=12),
        _printed("Paladin", 90, 19, 8, "2d6+5", "slashing", 2),
        _printed("Rogue", 70, 16, 8, "5d6+5", "piercing", 1, dex=18),
        wizard,
    ]
    foe = campaign.creature("Young Red Dragon").character
    return Fight(heroes, [foe], numbers, plain_fights.breath_and_missiles)


def _timed(work: Callable[[], _T], runs: int = 1) -> tuple[float, _T]:
    best = float("inf")
    for _ in range(runs):
        start, result = process_time(), work()
        best = min(best, process_time() - start)
    return best, result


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


def _process(*command: Any) -> tuple[float, float]:
    """Its processor time, and the most megabytes that it held."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=AS_INSTALLED)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert not child.returncode, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1_024


def _processes(campaign: sw.Campaign, path: Path, every: int) -> Iterator[str]:
    forecast = partial(_process, PROGRAM, "--campaign", path, "forecast", "--seed", "1")
    rows = campaign.bestiary("", None, details=False, bundled=True).rows
    peer = min(_process(*PEER)[0] for _ in range(5))
    taken = sorted((forecast("@wayfarers", each.name)[0], each.name) for each in rows[::every])
    middle, (most, name) = taken[len(taken) // 2][0], taken[-1]
    yield (
        f"The sample party against each of {len(taken)} creatures takes {duration(middle)} as a "
        f"median, which is {times(middle / peer)} a d20 one-liner. The worst, {name}, takes "
        f"{duration(most)}, or {times(most / peer)}."
    )
    for name in _VETERANS:
        campaign.edit(name.partition("*")[0], {"level": 17})
    seconds, megabytes = forecast(",".join(_VETERANS), ",".join(_HORDE), "--fights", "10000")
    yield (
        f"Six heroes of level 17 against {len(_HORDE)} different creatures take "
        f"{duration(seconds)} and {megabytes:.0f} MB for 10,000 fights."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="Take only every nth creature.")
    every = parser.parse_args().every
    byte_compile()
    print(setting("wasmtime", "icepool", "d20"), end="\n\n")
    with TemporaryDirectory() as folder, sw.Campaign(path := Path(folder, "fights")) as campaign:
        campaign.add_samples()
        fights = {"Bulletproof Blues": blues(), "Bean Me!": beans(), "The fifth edition": fifth()}
        rows = [
            row
            for name, fight in fights.items()
            for row in _sampled(name, fight, (100_000, 1_000_000), _PLAIN_FIGHTS)
        ]
        rows += _sampled("Bulletproof Blues", blues(99), [100_000], _PLAIN_FIGHTS // 10)
        rows += _sampled("A dragon's breath and spells", dragon(campaign), [100_000], _PLAIN_FIGHTS)
        rows.append(_duel(12, 15))
        print(markdown_table(["Fight", "Fights", "Forecast", "Peer", "Ratio"], rows), flush=True)
        for sentence in _processes(campaign, path, every):
            print(f"\n{sentence}", flush=True)


if __name__ == "__main__":
    main()
