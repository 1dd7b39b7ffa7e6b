"""An older file may remove something that a newer rule of its game reads."""

from statwright.language.values import fold
from statwright.rules.load.items import read_item
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_inheritance, apply_patch, merge
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import VALUE_SECTIONS, SourceText
from statwright.rules.upgrade import names
from statwright.rules.upgrade.names import NameKey
from statwright.rules.upgrade.renamer import Renamer
from statwright.rules.upgrade.scope_index import ScopeIndex

_ASKED_FOR = {"actions": "params", "checks": "params", "lists": "inputs"}


def keep_what_is_read(table: Table, base: Table) -> Table:
    """The file, and each of its options, without the removals that would break a rule."""
    table = _without_breaking_removals(table, base)
    options = table.get("options", {})
    if not any("remove" in each for each in options.values()):
        return table
    whole = apply_patch(base, table, MistakeLog(""))
    options = {key: _without_breaking_removals(each, whole) for key, each in options.items()}
    return table | {"options": options}


def _without_breaking_removals(patch: Table, base: Table) -> Table:
    removals = [*dict.fromkeys(path for path in patch.get("remove", ()) if _is_in(base, path))]
    for path in removals:
        patch = _with_hidden_params(path, patch, base)
    while removals:
        left = _strict_sections(apply_patch(base, patch, MistakeLog("")))
        gone = {path: _names_removed(path, patch, base, left) for path in removals}
        read = _names_read(left, ScopeIndex(base)) if any(gone.values()) else set()
        if not (needed := [path for path in removals if gone[path] & read]):
            break
        for path in needed:
            removals.remove(path)
            patch = _hide_instead_of_remove(path, patch, base)
    return patch


def _is_in(base: Table, path: str) -> bool:
    section, _, key = fold(path).partition(".")
    part = base.get(section)
    return isinstance(part, dict) and (key in part or key.partition(".")[0] in part)


def _with_hidden_params(path: str, patch: Table, base: Table) -> Table:
    """Where it replaces an action, check or list, hide in it the parameters the game passes."""
    section, _, key = fold(path).partition(".")
    if section not in _ASKED_FOR or key not in patch.get(section, ()) or key not in base[section]:
        return patch
    others = {name: item for name, item in base[section].items() if name != key}
    read = _names_read(_strict_sections(base | {section: others}), ScopeIndex(base))
    if NameKey(names.namespace(section), key) not in read:
        return patch
    usual, own = (
        apply_inheritance(each, MistakeLog(""))[section][key]
        for each in (base, apply_patch(base, patch, MistakeLog("")))
    )
    lacking = (names.members(section, usual) - names.members(section, own)) & read
    spares = {
        name: _hidden_param(each)
        for name, each in usual.get(_ASKED_FOR[section], {}).items()
        if name in {word for _, word in lacking}
        and not (each.get("entry") or each.get("type") == "character")
    }
    return merge(patch, {section: {key: {_ASKED_FOR[section]: spares}}})


def _hidden_param(wanted: Table) -> Table:
    """The parameter or field, hidden and no longer required."""
    others = ("optional", "of", "choices", "choices_from", "formula")
    if wanted.get("type", "whole") != "whole" or any(map(wanted.get, others)):
        return wanted | {"hidden": True, "optional": True}
    return {"default": wanted.get("min", 0)} | wanted | {"hidden": True}


def _strict_sections(table: Table) -> Table:
    """Without the sections that pass over a name that has been removed."""
    return table | dict.fromkeys(("layout", "rulings", "conversion", "options", "remove"), Table())


def _names_removed(path: str, patch: Table, base: Table, left: Table) -> set[NameKey]:
    section, _, key = fold(path).partition(".")
    if "." in key and key in base[section]:
        kept = any(key in left.get(each, ()) for each in VALUE_SECTIONS)
        return set() if kept else {NameKey(names.PARTS, key.rpartition(".")[2])}
    whole = _strict_sections(base)
    without = apply_patch(whole, {"at": patch["at"], "remove": [path]}, MistakeLog(""))
    return names.declared(whole) - names.declared(without, left)


def _names_read(table: Table, scopes: ScopeIndex) -> set[NameKey]:
    read: set[NameKey] = set()

    def note(name: NameKey) -> str:
        read.add(name)
        return name.word

    renamer = Renamer(scopes, note)
    renamer.patch(table | {"fight": table.get("fight", {}) | {"shows": []}})
    for key, owner in table.get("lists", {}).items():
        for versions in owner.get("catalogue", {}).values():
            renamer.catalogue_item(key, read_item(versions.values(), MistakeLog("")))
    return read


def _hide_instead_of_remove(path: str, patch: Table, base: Table) -> Table:
    """Keep what is removed: a value is hidden and untagged, and a condition never holds."""
    section, _, key = fold(path).partition(".")
    item = apply_inheritance(base, MistakeLog("")).get(section, {}).get(key)
    if item is None or section not in (*VALUE_SECTIONS, "stats"):
        return patch | {"remove": [each for each in patch["remove"] if each != path]}
    if section == "conditions":
        unseen = item | {"when": SourceText("false", item["at"]), "changes": {}}
    else:
        unseen = {k: part for k, part in item.items() if k != "kind"} | {"hidden": True, "tags": []}
    return merge({section: {key: unseen}}, patch)
