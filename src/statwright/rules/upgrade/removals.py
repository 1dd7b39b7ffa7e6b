"""An older file may remove something that a newer rule of its game reads."""

from statwright.language.values import fold
from statwright.rules.load.items import read_item
from statwright.rules.load.mistakes import Report
from statwright.rules.load.overlay import apply_patch, inherit, merge
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Source
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import Name
from statwright.rules.upgrade.renamer import Outline, Renamer

# These pass over a name that has been removed.
_TOLERANT = ("layout", "rulings", "conversion", "options")


def sparing_what_is_read(table: Table, base: Table) -> Table:
    """The file, and each of its options, without the removals that would break a rule."""
    table = _sparing(table, base)
    if not any("remove" in each for each in table.get("options", {}).values()):
        return table
    whole = apply_patch(base, table, Report(""))
    return table | {"options": {k: _sparing(each, whole) for k, each in table["options"].items()}}


def _sparing(patch: Table, base: Table) -> Table:
    removals = list(patch.get("remove", ()))
    while removals:
        left = apply_patch(base, patch, Report("")) | dict.fromkeys(_TOLERANT, Table())
        gone = {path: _lost(path, patch, base) - names.declared(left) for path in removals}
        read = _read_by(left, Outline(base)) if any(gone.values()) else set()
        if not (needed := [path for path in removals if gone[path] & read]):
            break
        for path in needed:
            removals.remove(path)
            patch = _spared(path, patch, base)
    return patch


def _lost(path: str, patch: Table, base: Table) -> set[Name]:
    base = base | dict.fromkeys(_TOLERANT, Table())
    without = apply_patch(base, {"at": patch["at"], "remove": [path]}, Report(""))
    return names.declared(base) - names.declared(without)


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
        unseen = item | {"hidden": True, "tags": []} | ({"kind": ""} if section == "stats" else {})
    return merge({section: {key: unseen}}, patch)
