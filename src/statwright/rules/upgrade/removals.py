"""An older file may remove something that a newer rule of its game reads."""

from statwright.language.values import fold
from statwright.rules.load.items import read_item
from statwright.rules.load.mistakes import Report
from statwright.rules.load.overlay import apply_patch, inherit, merge
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Source
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import Name
from statwright.rules.upgrade.outline import Outline
from statwright.rules.upgrade.renamer import Renamer

_ASKED_FOR = {"actions": "params", "checks": "params", "lists": "inputs"}


def sparing_what_is_read(table: Table, base: Table) -> Table:
    """The file, and each of its options, without the removals that would break a rule."""
    table = _sparing(table, base)
    if not any("remove" in each for each in table.get("options", {}).values()):
        return table
    whole = apply_patch(base, table, Report(""))
    return table | {"options": {k: _sparing(each, whole) for k, each in table["options"].items()}}


def _sparing(patch: Table, base: Table) -> Table:
    removals = [*dict.fromkeys(path for path in patch.get("remove", ()) if _is_in(base, path))]
    for path in removals:
        patch = _with_spares(path, patch, base)
    while removals:
        left = _reading(apply_patch(base, patch, Report("")))
        gone = {path: _lost(path, patch, base, left) for path in removals}
        read = _read_by(left, Outline(base)) if any(gone.values()) else set()
        if not (needed := [path for path in removals if gone[path] & read]):
            break
        for path in needed:
            removals.remove(path)
            patch = _spared(path, patch, base)
    return patch


def _is_in(base: Table, path: str) -> bool:
    section, _, key = fold(path).partition(".")
    part = base.get(section)
    return isinstance(part, dict) and (key in part or key.partition(".")[0] in part)


def _with_spares(path: str, patch: Table, base: Table) -> Table:
    """An action, a check or a list that it replaces still has, unseen, what the game asks of it."""
    section, _, key = fold(path).partition(".")
    if section not in _ASKED_FOR or key not in patch.get(section, ()) or key not in base[section]:
        return patch
    others = {name: item for name, item in base[section].items() if name != key}
    read = _read_by(_reading(base | {section: others}), Outline(base))
    if Name(names.namespace(section), key) not in read:
        return patch
    usual, own = (
        inherit(each, Report(""))[section][key]
        for each in (base, apply_patch(base, patch, Report("")))
    )
    lacking = (names.members(section, usual) - names.members(section, own)) & read
    spares = {
        name: _spare(each)
        for name, each in usual.get(_ASKED_FOR[section], {}).items()
        if name in {word for _, word in lacking}
        and not (each.get("entry") or each.get("type") == "character")
    }
    return merge(patch, {section: {key: {_ASKED_FOR[section]: spares}}})


def _spare(wanted: Table) -> Table:
    """One that nobody need give."""
    others = ("optional", "of", "choices", "choices_from", "formula")
    if wanted.get("type", "whole") != "whole" or any(map(wanted.get, others)):
        return wanted | {"hidden": True, "optional": True}
    return {"default": wanted.get("min", 0)} | wanted | {"hidden": True}


def _reading(table: Table) -> Table:
    """Without the sections that pass over a name that has been removed."""
    return table | dict.fromkeys(("layout", "rulings", "conversion", "options"), Table())


def _lost(path: str, patch: Table, base: Table, left: Table) -> set[Name]:
    section, _, key = fold(path).partition(".")
    if "." in key and key in base[section]:
        kept = any(key in left.get(each, ()) for each in names.VALUE_SECTIONS)
        return set() if kept else {Name(names.PARTS, key.rpartition(".")[2])}
    without = apply_patch(_reading(base), {"at": patch["at"], "remove": [path]}, Report(""))
    return names.declared(_reading(base)) - names.declared(without) - names.declared(left)


def _read_by(table: Table, outline: Outline) -> set[Name]:
    read: set[Name] = set()

    def note(name: Name) -> str:
        read.add(name)
        return name.word

    renamer = Renamer(outline, note)
    renamer.patch(table | {"fight": table.get("fight", {}) | {"shows": []}})
    for key, owner in table.get("lists", {}).items():
        for versions in owner.get("catalogue", {}).values():
            renamer.catalogue_item(key, read_item(versions.values(), Report("")))
    return read


def _spared(path: str, patch: Table, base: Table) -> Table:
    """A value stays out of sight and out of its tags, and a condition never holds."""
    section, _, key = fold(path).partition(".")
    item = inherit(base, Report("")).get(section, {}).get(key)
    if item is None or section not in (*names.VALUE_SECTIONS, "stats"):
        return patch | {"remove": [each for each in patch["remove"] if each != path]}
    if section == "conditions":
        unseen = item | {"when": Source("false", item["at"]), "changes": {}}
    else:
        unseen = {k: part for k, part in item.items() if k != "kind"} | {"hidden": True, "tags": []}
    return merge({section: {key: unseen}}, patch)
