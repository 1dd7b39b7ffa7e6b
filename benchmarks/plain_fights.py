"""One fight in each game, in plain Python: what a careful GM would write to answer one question.

Each knows its fighters' numbers beforehand, rolls with `random()` alone, and calls no function in
its inner loop. Each gives the first side's chance, and tallies rounds and falls as a forecast does.
"""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple


class Fighter(NamedTuple):
    side: int
    points: int
    initiative: int
    to_hit: int
    defense: int
    # A hit deals so many dice of so many sides, plus the bonus, less the target's armor.
    dice: int
    sides: int
    bonus: int
    armor: int = 0
    attacks: int = 1


def two_dice_and_fixed_damage(fighters: Sequence[Fighter], fights: int) -> float:
    """No initiative, 2d6 to hit, and out at 0."""
    random, everyone = Random(1).random, range(len(fighters))
    sides = [[who for who in everyone if fighters[who].side == side] for side in (0, 1)]
    foe, full = [1 - each.side for each in fighters], [each.points for each in fighters]
    needs = [[b.defense - a.to_hit - 2 for b in fighters] for a in fighters]
    deals = [[max(0, a.bonus - b.armor) for b in fighters] for a in fighters]
    wins, lengths, falls = 0, Counter[int](), [0] * len(fighters)
    for _ in range(fights):
        points, standing, rounds = full[:], [sides[0][:], sides[1][:]], 0
        order = sorted(everyone, key=[random() for _ in everyone].__getitem__)
        while standing[0] and standing[1]:
            rounds += 1
            for who in order:
                if points[who] > 0:
                    foes = standing[foe[who]]
                    target = foes[int(random() * len(foes))]
                    if int(random() * 6) + int(random() * 6) >= needs[who][target]:
                        points[target] -= deals[who][target]
                        if points[target] <= 0:
                            foes.remove(target)
                            falls[target] += 1
                            if not foes:
                                break
        wins += bool(standing[0])
        lengths[rounds] += 1
    return wins / fights


def d20_and_rolled_damage(fighters: Sequence[Fighter], fights: int) -> float:
    """Initiative, d20 to hit, dice less armor, and out below 0."""
    random, everyone = Random(1).random, range(len(fighters))
    sides = [[who for who in everyone if fighters[who].side == side] for side in (0, 1)]
    foe, full = [1 - each.side for each in fighters], [each.points for each in fighters]
    needs = [[b.defense - a.to_hit - 1 for b in fighters] for a in fighters]
    weapons = [(range(each.dice), each.sides, each.dice + each.bonus) for each in fighters]
    armor, speeds = [each.armor for each in fighters], [each.initiative for each in fighters]
    wins, lengths, falls = 0, Counter[int](), [0] * len(fighters)
    for _ in range(fights):
        points, standing, rounds = full[:], [sides[0][:], sides[1][:]], 0
        # The fraction of the roll settles ties.
        order = sorted(everyone, key=[-each - random() * 20 for each in speeds].__getitem__)
        while standing[0] and standing[1]:
            rounds += 1
            for who in order:
                if points[who] >= 0:
                    foes = standing[foe[who]]
                    target = foes[int(random() * len(foes))]
                    if random() * 20 >= needs[who][target]:
                        dice, faces, damage = weapons[who]
                        for _ in dice:
                            damage += int(random() * faces)
                        if (damage := damage - armor[target]) > 0:
                            points[target] -= damage
                            if points[target] < 0:
                                foes.remove(target)
                                falls[target] += 1
                                if not foes:
                                    break
        wins += bool(standing[0])
        lengths[rounds] += 1
    return wins / fights


def criticals_and_death_saves(fighters: Sequence[Fighter], fights: int) -> float:
    """Several attacks a turn, and natural 20s and 1s. The first side makes death saves at 0."""
    random, everyone = Random(1).random, range(len(fighters))
    sides = [[who for who in everyone if fighters[who].side == side] for side in (0, 1)]
    foe, full = [1 - each.side for each in fighters], [each.points for each in fighters]
    needs = [[min(19, max(1, b.defense - a.to_hit - 1)) for b in fighters] for a in fighters]
    weapons = [(each.dice, each.sides, each.bonus) for each in fighters]
    turns, speeds = [range(each.attacks) for each in fighters], [f.initiative for f in fighters]
    wins, lengths, falls = 0, Counter[int](), [0] * len(fighters)
    for _ in range(fights):
        points, standing, rounds = full[:], [sides[0][:], sides[1][:]], 0
        order = sorted(everyone, key=[-each - random() * 20 for each in speeds].__getitem__)
        dying: dict[int, list[int]] = {}
        while standing[0] and standing[1]:
            rounds += 1
            for who in order:
                if points[who] <= 0:
                    if who not in dying:
                        continue
                    roll, saves = random() * 20, dying[who]
                    saves[roll < 9] += 1 + (roll < 1)
                    if roll >= 19 or max(saves) >= 3:
                        del dying[who]
                    if roll < 19:
                        continue
                    points[who] = 1
                    standing[0].append(who)
                foes = standing[foe[who]]
                for _ in turns[who]:
                    target, roll = foes[int(random() * len(foes))], random() * 20
                    if roll >= needs[who][target]:
                        dice, faces, damage = weapons[who]
                        for _ in range(dice * 2 if roll >= 19 else dice):
                            damage += int(random() * faces) + 1
                        points[target] -= damage
                        if points[target] <= 0:
                            foes.remove(target)
                            falls[target] += 1
                            if foe[target] and -points[target] < full[target]:
                                dying[target] = [0, 0]
                            if not foes:
                                break
                if not foes:
                    break
        wins += bool(standing[0])
        lengths[rounds] += 1
    return wins / fights


def breath_and_missiles(fighters: Sequence[Fighter], fights: int) -> float:
    """The last is a young red dragon, and the one before it a wizard who spends the best slot.

    Its breath catches three, and comes back on a 5 or 6. Everyone saves with their initiative.
    """
    random, everyone = Random(1).random, range(len(fighters))
    *heroes, dragon = everyone
    wizard, full = heroes[-1], [each.points for each in fighters]
    needs = [[min(19, max(1, b.defense - a.to_hit - 1)) for b in fighters] for a in fighters]
    weapons = [(each.dice, each.sides, each.bonus) for each in fighters]
    turns, speeds = [range(each.attacks) for each in fighters], [f.initiative for f in fighters]
    wins, lengths, falls = 0, Counter[int](), [0] * len(fighters)
    for _ in range(fights):
        points, standing, rounds = full[:], heroes[:], 0
        order = sorted(everyone, key=[-each - random() * 20 for each in speeds].__getitem__)
        darts, has_breath = [3, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6], True
        dying: dict[int, list[int]] = {}
        while standing and points[dragon] > 0:
            rounds += 1
            for who in order:
                if points[who] <= 0:
                    if who not in dying:
                        continue
                    roll, saves = random() * 20, dying[who]
                    saves[roll < 9] += 1 + (roll < 1)
                    if roll >= 19 or max(saves) >= 3:
                        del dying[who]
                    if roll < 19:
                        continue
                    points[who] = 1
                    standing.append(who)
                if who == wizard and darts:
                    for _ in range(darts.pop()):
                        points[dragon] -= int(random() * 4) + 2
                elif who == dragon and (has_breath or random() * 6 >= 4):
                    has_breath, fire, caught = False, 16, standing[:]
                    for _ in range(16):
                        fire += int(random() * 6)
                    if len(caught) > 3:
                        del caught[int(random() * 4)]
                    for target in caught:
                        points[target] -= fire // (1 + (random() * 20 + speeds[target] >= 16))
                        if points[target] <= 0:
                            standing.remove(target)
                            falls[target] += 1
                            if -points[target] < full[target]:
                                dying[target] = [0, 0]
                else:
                    for _ in turns[who]:
                        target = dragon
                        if who == dragon:
                            target = standing[int(random() * len(standing))]
                        if (roll := random() * 20) >= needs[who][target]:
                            dice, faces, damage = weapons[who]
                            for _ in range(dice * 2 if roll >= 19 else dice):
                                damage += int(random() * faces) + 1
                            points[target] -= damage
                            if points[target] <= 0 and who == dragon:
                                standing.remove(target)
                                falls[target] += 1
                                dying[target] = [0, 0]
                                if not standing:
                                    break
                if not standing or points[dragon] <= 0:
                    break
        wins += bool(standing)
        lengths[rounds] += 1
    return wins / fights
