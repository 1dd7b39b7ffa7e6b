"""What each attribute and item is worth in wins, from duels between a character and its twin."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.balance.model import AttributeWorth, DuelStudy, DuelWorth
from statwright.analysis.balance.typical_character import Attribute
from statwright.analysis.forecast.axes import item_names, with_one_of, with_values
from statwright.analysis.forecast.forecaster import Forecaster, Meter, Run, Settings
from statwright.analysis.forecast.lineup import Assumptions
from statwright.analysis.forecast.matchup import Matchup
from statwright.analysis.forecast.options import fight_moves
from statwright.analysis.forecast.words import left_out, listing
from statwright.character.entries import find_entry
from statwright.character.entry_arguments import usable_entries
from statwright.errors import StatwrightError
from statwright.facade.character import Character
from statwright.language.resolved import Stored
from statwright.language.syntax.tree import Name
from statwright.play.moves import every_move, may_be_taken
from statwright.play.scene import is_out
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.contents import formula_nodes
from statwright.rules.model.reserved import ATTACK
from statwright.rules.rules import Rules

WEAPONS = "Weapons"
# An attribute is tried this far either side, since the next point alone may be lost to rounding.
_REACH = 2
# One that leads or trails all the others of its kind by this much is flagged.
_CLEAR_LEAD = 0.05
_WEAPONS_SAMPLED = 5


class ListedItem(NamedTuple):
    owner: EntryList
    name: str


class Duels:
    def __init__(self, fights: int, seed: int) -> None:
        self._settings = Settings(fights, seed, Assumptions(), Meter(None))
        self.fights = fights

    def runs(self, challengers: Sequence[Character], rival: Character) -> list[Run]:
        """They are compiled together, so they should differ only in their numbers."""
        rival = rival.renamed("Twin")
        lineups = [Matchup([[each.renamed("Tested")], [rival]]).lineup() for each in challengers]
        forecaster = Forecaster(lineups, self._settings)
        return list(forecaster.cells(lineups, 0, solving=False))

    def gain(self, challenger: Character, rival: Character) -> float:
        return _gain(self.runs([challenger], rival)[0])


def _gain(run: Run) -> float:
    """Over an even chance, with a draw as half a win."""
    return (run.chances.wins[0] - run.chances.wins[1]) / 2


def armed(character: Character, duels: Duels, like: Sequence[str] | None) -> Character:
    """With a middling weapon of the catalogue, or else with those named, as far as the game has."""
    weapons = [item for item, made in _with_each(character, []) if item.name in _weapons(made)]
    if like is not None:
        weapons = [each for each in weapons if each.name in like]
    step = max(1, len(weapons) // _WEAPONS_SAMPLED)
    tried = [character.with_item(each.owner.key, each.name) for each in weapons[::step]]
    ranked = sorted(tried, key=lambda each: duels.gain(each, tried[0])) if tried[1:] else tried
    return ranked[len(ranked) // 2] if ranked else character


def study_duels(
    fighter: Character,
    described: str,
    attributes: Sequence[tuple[Attribute, AttributeWorth]],
    duels: Duels,
) -> DuelStudy:
    held = _weapons(fighter)
    [mirror] = duels.runs([fighter], fighter)
    found = DuelStudy(
        tested_on=described + (f", with {listing(held)}" if held else ""),
        weapons=held,
        fights=duels.fights,
        margin=mirror.chances.margin,
        mean_rounds=mirror.mean_rounds,
        note=left_out(each for each in mirror.not_played if each.fighter == "Twin"),
    )
    if mirror.chances.draws > 0.5:
        found.note = "Most of their duels are draws, so test on a character who can win one."
        return found
    found.attributes = _flagged(
        list(_attribute_worth(fighter, attributes, duels)), found.margin / _REACH
    )
    # Every duel has the same random numbers, so the mirror's luck is taken from each.
    even = _gain(mirror)
    items = list(_item_worth(fighter, duels, even, found))
    unarmed = duels.gain(_without(fighter, held), fighter) - even if held else 0
    for kind, alike in groupby(sorted(items, key=lambda e: e.kind != WEAPONS), lambda e: e.kind):
        found.items += _flagged(list(alike), found.margin, unarmed if kind == WEAPONS else 0)
    return found


def _attribute_worth(
    fighter: Character, attributes: Sequence[tuple[Attribute, AttributeWorth]], duels: Duels
) -> Iterator[DuelWorth]:
    state = fighter.state
    for attribute, worth in attributes:
        if (now := state.frame.stored.get(attribute.input)) is None:
            continue
        ranks = {}
        for rank in range(now - _REACH, now + _REACH + 1):
            with suppress(StatwrightError):
                score = state.rules.inputs[attribute.input].bounded(rank)
                changed = state.with_inputs({attribute.input: score}).with_consequences()
                # A score so low that it puts them out says nothing of a point's worth.
                if not is_out(changed):
                    ranks[rank] = Character(fighter.game, changed)
        if len(ranks) > 1:
            low, high = map(_gain, duels.runs([ranks[min(ranks)], ranks[max(ranks)]], fighter))
            gain = (high - low) / (max(ranks) - min(ranks))
            yield DuelWorth(label=attribute.label, kind="Attributes", gain=gain, price=worth.price)


def _item_worth(
    fighter: Character, duels: Duels, even: float, study: DuelStudy
) -> Iterator[DuelWorth]:
    """A weapon takes the place of theirs. Anything else is added or, if theirs, removed."""
    held, tested = _weapons(fighter), 0
    for item, made in _with_each(fighter, study.refused):
        is_weapon, has_it = item.name in _weapons(made), made == fighter
        try:
            if is_weapon:
                made = _without(made, [each for each in held if each != item.name])
            elif has_it:
                made = fighter.without_entry(item.name)
        except StatwrightError:
            continue
        if not (is_weapon or _could_matter(fighter, made, item.name)):
            study.no_effect.append(item.name)
        elif (tested := tested + 1) > limits.BALANCE_ITEMS:
            study.untested.append(item.name)
        else:
            gain = (duels.gain(made, fighter) - even) * (-1 if has_it and not is_weapon else 1)
            paid = [
                p.cost
                for p in (*made.state.purchases, *fighter.state.purchases)
                if p.name == item.name
            ]
            kind = WEAPONS if is_weapon else item.owner.label
            yield DuelWorth(label=item.name, kind=kind, gain=gain, price=paid[0] if paid else None)


def _with_each(character: Character, refused: list[str]) -> Iterator[tuple[ListedItem, Character]]:
    """With each item that they can take, or have. The others are added to `refused`."""
    for owner in character.state.rules.lists.values():
        own = [each.name for each in character.record.entries if each.list == owner.key]
        for name in dict.fromkeys([*own, *item_names(character.state, owner)]):
            try:
                yield ListedItem(owner, name), with_one_of(owner.key, [name], character, name)
            except StatwrightError:
                refused.append(name)


def _weapons(character: Character) -> list[str]:
    """The entries with which they can make the game's attack."""
    attack = character.state.rules.actions.get(ATTACK)
    usable = usable_entries(character.state, attack.tool) if attack and attack.tool else ()
    return [each.name for each in usable]


def _without(character: Character, names: Sequence[str]) -> Character:
    for name in names:
        if (entry := find_entry(character.state, name)) and not entry.granted:
            character = character.without_entry(name)
    return character


def _could_matter(fighter: Character, changed: Character, name: str) -> bool:
    """Whether it has changes, or a move that is open. With no moves, anything that play reads."""
    before, after = fighter.state, changed.state
    holder = max(fighter, changed, key=lambda each: len(each.record.entries))
    state = holder.state
    if name in [*(e.name for e in state.contributions), *(e.name for e in state.check_changes)]:
        return True
    if not (moves := [e for e in every_move(state) if e.entry_used and e.entry_used.name == name]):
        moved = {key for key, value in after.values.items() if before.values.get(key) != value}
        has_trigger = len(before.triggers.held) != len(after.triggers.held)
        return has_trigger or not moved.isdisjoint(_keys_read_in_play(state.rules))
    # A cure may be refused to one who is unhurt.
    states = [state]
    with suppress(StatwrightError):
        states.append(with_values(holder, {state.rules.fight.pool: 1}).state)
    fit = [each for each in fight_moves(state) if each.label in {move.label for move in moves}]
    return any(may_be_taken(each, move) for each in states for move in fit)


@lru_cache(maxsize=2)
def _keys_read_in_play(rules: Rules) -> set[str]:
    nodes = formula_nodes([rules.actions, rules.checks, rules.fight])
    return {rules.fight.pool, *(each.key for each in nodes if isinstance(each, Name | Stored))}


def _flagged(alike: list[DuelWorth], margin: float, without: float = 0) -> list[DuelWorth]:
    """The best first. `without` is the gain from taking none of them."""
    alike.sort(key=lambda each: -each.gain)
    for each in alike:
        if each.gain <= without + margin:
            each.verdict, each.reason = "never", "It does no better than going without."
    if alike[2:]:
        (best, second), (last, before) = alike[:2], alike[:-3:-1]
        if best.gain - second.gain >= _CLEAR_LEAD and (best.price or 0) <= (second.price or 0):
            best.verdict, best.reason = "always", "It is well ahead of all the others."
        is_no_cheaper = (last.price or 0) >= (before.price or 0)
        if last.kind == WEAPONS and before.gain - last.gain >= _CLEAR_LEAD and is_no_cheaper:
            last.verdict, last.reason = "never", last.reason or "It is well behind all the others."
    return alike
