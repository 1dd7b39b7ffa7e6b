"""An entry in full: what is stored for it, laid over its item in the catalogue."""

from statwright.character.record import EffectChanges, Entry, number_from_stored
from statwright.language.scalar.compiler import Params
from statwright.language.syntax.parser import parse
from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import (
    Call,
    Constant,
    If,
    Logic,
    Name,
    Node,
    Unary,
    map_children,
)
from statwright.language.values import fold
from statwright.rules.compile.lists import EntryList


def fields_of(entry: Entry, owner: EntryList) -> Params:
    item = owner.item_of(entry.source)
    fields = {**owner.defaults, **(item.fields if item else {}), "name": entry.name}
    for key, value in entry.fields.items():
        if field := owner.fields.get(key):
            fields[key] = number_from_stored(value) if field.type.kind == "number" else value
    return fields


def stated_fields(entry: Entry, owner: EntryList) -> Params:
    """For showing. In an entry of one's own, an optional field's default is only for formulas."""
    return {
        key: value
        for key, value in fields_of(entry, owner).items()
        if entry.source or key in entry.fields or not owner.fields[key].optional
    }


def changes_of(entry: Entry, owner: EntryList, fields: Params) -> EffectChanges:
    """Its item's changes with its fields written in, and its own over those. 0 takes one away."""
    if not ((item := owner.item_of(entry.source)) and item.changes):
        return entry.changes
    known = {key: _substitute_fields(each, owner, fields) for key, each in item.changes.items()}
    return {key: each for key, each in (known | entry.changes).items() if each != 0}


def _substitute_fields(amount: int | str, owner: EntryList, fields: Params) -> int | str:
    """The formula with the entry's fields and values substituted, so it reads only the sheet."""

    def plain(node: Node) -> Node:
        match node:
            case Call("given", [Name(key=key)]) if field := owner.fields.get(key):
                if key in fields and field.entry_of:
                    return Call("has", (Name(field.entry_of), Constant(fields[key])))
                # One that picks a stat is given only to a character who has that stat.
                if not (key in fields and field.picks and not field.count):
                    return Constant(key in fields)
        if type(node) is not Name:
            return _without_dead_branches(map_children(node, plain))
        head, dot, part = node.key.partition(".")
        if node.key in owner.formulas:
            return plain(parse(owner.formulas[node.key]))
        if head not in owner.fields or head not in fields:
            return node
        if owner.fields[head].picks:
            return Name(fields[head] + dot + part)
        value = fields[head]
        if part and (other := owner.fields[head].entry_of):
            return Name(f"{other}.{fold(value)}.{part}")
        return parse(value) if owner.fields[head].type.kind == "dice" else Constant(value)

    if isinstance(amount, int):
        return amount
    tree = plain(parse(amount))
    return tree.value if type(tree) is Constant and type(tree.value) is int else show(tree)


def _without_dead_branches(node: Node) -> Node:
    """They may read a field that the entry lacks, which means nothing to the sheet."""
    match node:
        case Unary("not", Constant(bool(flag))):
            return Constant(not flag)
        case Logic(operator, operands) if any(_is(each, operator == "or") for each in operands):
            return Constant(operator == "or")
        case If(branches, otherwise):
            live = []
            for test, result in branches:
                if _is(test, True):
                    otherwise = result
                    break
                if not _is(test, False):
                    live.append((test, result))
            return If(tuple(live), otherwise) if live else otherwise
    return node


def _is(node: Node, flag: bool) -> bool:
    return type(node) is Constant and node.value is flag
