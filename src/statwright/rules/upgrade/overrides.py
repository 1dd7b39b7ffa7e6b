"""An older file may override part of its game in a way that a newer rule cannot work with."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from statwright.errors import StatwrightError
from statwright.language.syntax import tree
from statwright.language.syntax.parser import parse
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import merge
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import VALUE_SECTIONS, SourceText
from statwright.rules.rules import Rules
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import SHEET, STANDARD, NameKey
from statwright.rules.upgrade.renamer import Renamer
from statwright.rules.upgrade.scope_index import ScopeIndex

# These show a value, and can show a text as well as a number.
_SHOWING = ("layout", "rulings", "subtitle")


def without_list_keys(game: Table, taken: Collection[NameKey]) -> Table:
    """Where the file gave a list a check or a price, drop the game's keys that go with those."""
    lists = dict(game.get("lists", {}))
    for key, item in lists.items():
        for lead, following in names.LIST_KEYS.items():
            if NameKey(f"lists with {lead}", key) in taken:
                lists[key] = item = {k: part for k, part in item.items() if k not in following}
    return game | {"lists": lists}


def retyped_as_text(table: Table, game: Table) -> set[str]:
    """The game's numbers and conditions that are texts in the file."""
    shared = {key for part in VALUE_SECTIONS for key in game.get(part, ())}
    if not (texts := {key for key in shared if _is_text(table, key)}):
        return texts
    types = Rules(game, MistakeLog(""), "").program.types
    return {key for key in texts if key in types and types[key].kind in ("whole", "number", "flag")}


def with_hidden_copies(game: Table, keys: Collection[str], scopes: ScopeIndex) -> Table:
    """The game's formulas read a copy of each of these values, which the file leaves alone."""
    words = {key: key.rpartition(".") for key in keys}
    moving = {NameKey(names.PARTS if dot else SHEET, word) for _, dot, word in words.values()}
    renamer = Renamer(scopes, lambda name: STANDARD * (name in moving) + name.word)
    renamed = renamer.patch(game) | {part: game[part] for part in _SHOWING if part in game}
    for part in VALUE_SECTIONS:
        for key in game.get(part, {}).keys() & keys:
            copy = renamer.key(part, key)
            unseen = {"hidden": True, "tags": []} if part != "conditions" else {}
            renamed[part] |= {copy: renamed[part][copy] | unseen, key: game[part][key]}
    return renamed


def link_settings(
    table: Table, new_words: Mapping[NameKey, str], game: Table, ids: list[str]
) -> Table:
    """At format 2 a few inputs, such as armor, were the older file's own number. They still are."""
    for key in dict.fromkeys(key for each in ids for key in names.settings(each)):
        is_text = isinstance(game["inputs"][key]["default"], str)
        # The game may refuse a text that it cannot read, and only a typed one can be corrected.
        fits = _is_text(table, key) is is_text and (not is_text or key in table.get("inputs", ()))
        if fits and (new := new_words.get(NameKey(SHEET, key))):
            formula = SourceText(key if is_text else f"trunc({key})", table["at"])
            value = {"at": table["at"], "formula": formula, "hidden": True}
            table = merge({"values": {new: value}}, table)
            table["remove"] = [f"inputs.{new}", *table.get("remove", ())]
    return table


def with_old_defaults(table: Table, ids: list[str]) -> Table:
    """Give back the old default of each field that the file reads, since it counts on one."""
    for owner, fields in (each for game in ids for each in names.old_defaults(game).items()):
        uses = [
            part for _, key, part in names.named_items(table) if owner in (key, *names.words(part))
        ]
        read = fields.keys() & set(names.words(uses, keys=False))
        if read and f"lists.{owner}" not in table.get("remove", ()):
            inputs = {key: {"default": fields[key], "optional": False} for key in read}
            table = merge({"lists": {owner: {"inputs": inputs}}}, table)
    return table


def _is_text(table: Table, key: str) -> bool | None:
    """None where the file has no such value or input, or does not say."""
    item = table.get("values", {}).get(key) or table.get("inputs", {}).get(key, {})
    if formula := item.get("formula"):
        with suppress(StatwrightError):
            return _gives_text(parse(formula.text))
    return True if item.get("text") else {int: False, str: True}.get(type(item.get("default")))


def _gives_text(node: tree.Node) -> bool:
    match node:
        case tree.If(otherwise=otherwise):
            return _gives_text(otherwise)
        case tree.Constant(str()) | tree.Call("text"):
            return True
    return False
