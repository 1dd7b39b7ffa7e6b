"""Let an older file keep its meaning over a bundled game that has grown since it was written.

The file cannot have meant a name that the game did not have yet. So where both have such a name,
the game's is renamed, and every rule of the game goes on. What comes out is an ordinary ruleset.
"""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from msgspec import structs

from statwright.language.values import fold
from statwright.rules.load.layers import Layer
from statwright.rules.load.mistakes import Report
from statwright.rules.load.overlay import apply_patch, merge
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import FORMAT, Shelved, Source
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import SHEET, STANDARD, Name
from statwright.rules.upgrade.removals import sparing_what_is_read
from statwright.rules.upgrade.renamer import Outline, Renamer


def upgrade(layers: Sequence[Layer]) -> list[Layer]:
    """The same layers, all at today's format."""
    upgraded = list(layers)
    for place, layer in enumerate(layers):
        if not layer.bundled and layer.format < FORMAT:
            upgraded[: place + 1] = _upgraded(upgraded[:place], layer, layers[:place])
    return upgraded


def _upgraded(below: list[Layer], old: Layer, as_read: Sequence[Layer]) -> list[Layer]:
    below = [_without_clashes(each, old) if each.bundled else each for each in below]
    games = [each for each in below if each.bundled]
    had = names.IMPLICIT | {name for each in games for name in names.released(each.id, old.format)}
    # What an earlier file has taken is no longer the game's to give up.
    gained = (_declared(games) & _declared([each for each in as_read if each.bundled])) - had
    own = names.declared(old.table) | {Name(SHEET, key) for key in old.table.get("renamed", ())}
    outline = Outline(_merged(games))
    table = old.table
    if taken := gained & set(_claims(old.table, own, had, outline)):
        new_words = {name: _free_word(name, own | _declared(below)) for name in taken}
        renamer = Renamer(outline, lambda name: new_words.get(name, name.word))
        below = [
            structs.replace(each, table=renamer.patch(each.table))
            if each.bundled or written.format > old.format
            else each
            for each, written in zip(below, as_read, strict=True)
        ]
        table = _feeding_settings(table, new_words, games)
    table = sparing_what_is_read(table, _merged([each for each in below if each.bundled]))
    return [*below, structs.replace(old, table=table | {"format": FORMAT})]


def _without_clashes(game: Layer, old: Layer) -> Layer:
    removal = {"at": game.table["at"], "remove": names.clashing(game.id, old.table)}
    return structs.replace(game, table=apply_patch(game.table, removal, Report("")))


def _feeding_settings(table: Table, new_words: dict[Name, str], games: Sequence[Layer]) -> Table:
    """At format 2 a few inputs, such as armor, were the older file's own number. They still are."""
    inputs = _merged(games).get("inputs", {})
    for key in (key for each in games for key in names.settings(each.id)):
        is_text = isinstance(inputs[key]["default"], str)
        if (new := new_words.get(Name(SHEET, key))) and _is_text(table, key) is is_text:
            formula = Source(key if is_text else f"trunc({key})", table["at"])
            value = {"at": table["at"], "formula": formula, "hidden": True}
            table = merge({"values": {new: value}}, table)
            table["remove"] = [f"inputs.{new}", *table.get("remove", ())]
    return table


def _is_text(table: Table, key: str) -> bool | None:
    """False for a number, and None for anything else."""
    item = table.get("values", {}).get(key) or table.get("inputs", {}).get(key, {})
    if formula := item.get("formula"):
        return None if "'" in formula.text or '"' in formula.text else False
    return True if item.get("text") else {int: False, str: True}.get(type(item.get("default")))


def _declared(layers: Sequence[Layer]) -> set[Name]:
    return {name for each in layers for name in names.declared(each.table)}


def _merged(layers: Sequence[Layer]) -> Table:
    return reduce(lambda base, each: apply_patch(base, each.table, Report("")), layers, Table())


def _free_word(name: Name, used: set[Name]) -> str:
    word = STANDARD + name.word
    return _free_word(moved, used) if (moved := Name(name.space, word)) in used else word


def _claims(table: Table, own: set[Name], had: set[Name], game: Outline) -> Iterator[Name]:
    """Its own names. A part or a parameter counts only where the game's would be in sight too."""
    yield from (name for name in own if name.space not in (names.PARTS, names.LOCALS, names.STEPS))
    meant = own | {name for name in had if name.space == SHEET}
    for section, key, item in names.items(table):
        words = set(_words({key: item}))
        shared = [("shared", word) for word in words]
        in_sight = {name for word in words & game.parts.keys() for name in game.parts[word]}
        for procedure in game.procedures.keys() & {(section, key), *shared}:
            in_sight |= game.of_procedures(game.procedures[procedure]).members
        for name in in_sight:
            if name.word in words and (name in meant or Name(SHEET, name.word) in meant):
                yield name


def _words(part: Any) -> Iterator[str]:
    """Every word that could be a name, in keys, formulas and links."""
    match part:
        case Shelved(raw):
            yield from _words(raw)
        case Source(text) | (str() as text):
            yield from re.findall(r"\w+", fold(text))
        case list():
            for each in part:
                yield from _words(each)
        case dict():
            yield from _words([[key, each] for key, each in part.items() if key != "about"])
