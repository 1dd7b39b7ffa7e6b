"""Read what a sweep varies: `Mook`, `Ace.brawn=3..8` or `Ace.gear=Axe,Bow`."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import structs

from statwright.analysis import limits
from statwright.analysis.forecast.lineup import stem
from statwright.analysis.forecast.matchup import Matchup
from statwright.analysis.forecast.model import SweptValue
from statwright.character.build.inputs import InputReader
from statwright.character.entries import find_entry, find_list
from statwright.character.state import State
from statwright.errors import InputError, LimitError, UnknownNameError
from statwright.facade.character import Character
from statwright.language.values import fold
from statwright.rules.compile.lists import EntryList
from statwright.rules.model.inputs import find_key, plain_signs, read_number

# The names of each group's members, by `@group`.
Groups = Mapping[str, Collection[str]]

ALL = "all"
SIDES = ("side1", "side2")
_SPAN = re.compile(r"([+-]?[0-9]{1,18}) *\.\. *([+-]?[0-9]{1,18})(?: *: *([1-9][0-9]{0,17}))?")


class Axis(NamedTuple):
    # What was typed before the `=`.
    name: str
    # With none, it is a count that rises until the fight is hopeless.
    values: Sequence[SweptValue]
    apply: Callable[[Matchup, SweptValue], Matchup]
    # For a count: the place of their team, and their name.
    counted: tuple[int, str] | None = None
    # Whether the values are items, of which the fighter may be refused some.
    is_items: bool = False


class _Chosen(NamedTuple):
    """Those whom an axis names, who are all in one team."""

    place: int
    names: Collection[str]

    def among(self, matchup: Matchup) -> list[Character]:
        return [each for each in matchup.teams[self.place] if self.has(self.place, each)]

    def has(self, place: int, character: Character) -> bool:
        return place == self.place and character.name in self.names


def read_axis(text: str, matchup: Matchup, groups: Groups) -> Axis:
    name, has_values, typed = text.partition("=")
    if _find_fighters(text, matchup, groups):
        name, has_values = text, ""
    chosen, key = _split_name(name := name.strip(), matchup, groups)
    fighters = chosen.among(matchup)
    if not key:
        counted = chosen.place, stem(fighters[0].name)
        values = _read_values(name, typed) if has_values else []
        return Axis(name, values, partial(_with_count, chosen), counted)
    if not typed.strip():
        raise InputError(f"Say which values to try, as in {name}=1..5 or {name}=all.", key="vary")
    state, is_all = fighters[0].state, fold(typed) == ALL
    change: Callable[[Character, SweptValue], Character]
    if is_items := bool(find_key(key, state.rules.lists) and not state.rules.names.find(key)):
        owner = find_list(state.rules, key)
        items = item_names(state, owner) if is_all else _read_items(typed, fighters, owner)
        values, change = [*items], partial(with_one_of, owner.key, items)
    else:
        values = [*choice_names(state, key)] if is_all else _read_values(name, typed)
        change = partial(_with_value, key)
    if not values:
        raise InputError(f"{name} has no set choices, so list the values to try.", key="vary")

    def apply(before: Matchup, value: SweptValue) -> Matchup:
        return before.changed(lambda at, c: change(c, value) if chosen.has(at, c) else c)

    return Axis(name, values, apply, is_items=is_items)


def _split_name(name: str, matchup: Matchup, groups: Groups) -> tuple[_Chosen, str]:
    """The fighters and the key. A name may have dots in it, so the longest one is taken."""
    pieces = name.split(".")
    for size in range(len(pieces), 0, -1):
        if chosen := _find_fighters(".".join(pieces[:size]), matchup, groups):
            return chosen, ".".join(pieces[size:]).strip()
    known = {stem(each.name): None for team in matchup.teams for each in team}
    raise UnknownNameError.among("fighter in this forecast", pieces[0], known, key="vary")


def _find_fighters(name: str, matchup: Matchup, groups: Groups) -> _Chosen | None:
    """Those of that name, with or without a number, among the foes or else on the first side."""
    wanted = {fold(each) for each in groups.get(fold(name), [name])}
    for place in [*range(1, len(matchup.teams)), 0]:
        names = [each.name for each in matchup.teams[place]]
        if found := {each for each in names if wanted & {fold(each), fold(stem(each))}}:
            return _Chosen(place, found)
    if fold(name) in SIDES:
        place = SIDES.index(fold(name))
        return _Chosen(place, {each.name for each in matchup.teams[place]})
    return None


def _read_values(name: str, typed: str) -> list[SweptValue]:
    values: list[SweptValue] = []
    for piece in filter(None, map(str.strip, typed.split(","))):
        if span := _SPAN.fullmatch(plain_signs(piece)):
            first, last, step = int(span[1]), int(span[2]), int(span[3] or 1)
            way = 1 if first <= last else -1
            values += range(first, last + way, way * step)[: limits.SWEPT_CELLS + 1]
        elif ".." in piece:
            raise InputError(f"'{piece}' is not a span, such as 10..18 or 10..50:5.", key="vary")
        else:
            values.append(number if type(number := read_number(piece)) is int else piece)
        if len(values) > limits.SWEPT_CELLS:
            raise LimitError(f"A sweep has at most {limits.SWEPT_CELLS:,} cells.", key="vary")
    if not values:
        raise InputError(f"Say which values to try, as in {name}=1..5.", key="vary")
    return list(dict.fromkeys(values))


def _read_items(typed: str, fighters: Sequence[Character], owner: EntryList) -> list[str]:
    """Each is an entry that they have, or an item of the catalogue."""
    own = {fold(e.name): e.name for c in fighters for e in c.record.entries if e.list == owner.key}
    names, pieces = [], typed.split(",")
    while pieces:
        # The longest run of pieces that is a name, as `Crossbow, light` is.
        for size in range(min(len(pieces), 3), 0, -1):
            key = owner.catalogue.find(text := ",".join(pieces[:size]).strip())
            if name := own.get(fold(text)) or (key and owner.catalogue.label(key)):
                names.append(name)
                break
        if text and not name:
            known = [*own.values(), *map(owner.catalogue.label, owner.catalogue)]
            raise UnknownNameError.among(f"item in {owner.label}", text, known, key="vary")
        del pieces[:size]
    return list(dict.fromkeys(names))


def item_names(state: State, owner: EntryList) -> list[str]:
    """The list's catalogue or, if it has none, their own entries in it."""
    own = [each.name for each in state.record.entries if each.list == owner.key]
    return list(map(owner.catalogue.label, owner.catalogue)) or own


def choice_names(state: State, key: str) -> list[str]:
    definition = state.rules.definitions[state.rules.names.key(key)]
    if not (typed := state.rules.inputs.get(definition.typed_key)):
        return []
    return ["false", "true"] if typed.type.kind == "flag" else list(typed.choices)


def _with_count(chosen: _Chosen, matchup: Matchup, typed: SweptValue) -> Matchup:
    count = limits.read_count(typed, limits.FIGHTERS, "The number of one fighter", key="vary")
    model, team = chosen.among(matchup)[0], matchup.teams[chosen.place]
    kept, at = [each for each in team if each.name not in chosen.names], team.index(model)
    # They keep their place, so that the fight is the very one that so many would be typed as.
    kept[at:at] = [model.renamed(stem(model.name))] * count
    return matchup.afresh(chosen.place, kept)


def with_one_of(
    list_key: str, items: Collection[str], character: Character, item: SweptValue
) -> Character:
    """With that item, and without the others. What they have already is kept as it is."""
    catalogue = character.state.rules.lists[list_key].catalogue
    names, sources = set(map(fold, items)), set(map(catalogue.find, items))
    wanted, has_it = catalogue.find(str(item)), False
    for entry in character.record.entries:
        if entry.list == list_key and (fold(entry.name) in names or entry.source in sources):
            if fold(entry.name) == fold(str(item)) or entry.source == wanted:
                has_it = True
            elif not entry.granted:
                character = character.without_entry(entry.name)
    return character if has_it else character.with_item(list_key, str(item))


def _with_value(key: str, character: Character, value: SweptValue) -> Character:
    """As if it were typed from paper, so that no budget or range of creation applies."""
    state, (entry, _, field) = character.state, key.rpartition(".")
    if not state.rules.names.find(key) and (found := entry and find_entry(state, entry)):
        return character.with_entry(found.list, found.name, {field: value})
    return with_values(character, {key: value})


def with_values(character: Character, values: Mapping[str, SweptValue]) -> Character:
    state = character.state
    reader = InputReader(state.rules, state.record.inputs, play=True, allow_printed=True)
    reader.enter(values)
    if not reader.problems:
        record = structs.replace(state.record, inputs=reader.inputs)
        state = reader.finish(State(state.rules, record)).with_grants().with_consequences()
    if reader.problems:
        raise InputError(f"{character.name}: {reader.problems[0].message}", key="vary")
    return Character(character.game, state)
