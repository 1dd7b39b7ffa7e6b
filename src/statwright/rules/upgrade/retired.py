"""An older file may build on rules that its game has since written another way, as triggers."""

from collections.abc import Iterable, Iterator
from functools import partial

from statwright.language.values import fold
from statwright.rules.load.layers import upgrade_layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_patch
from statwright.rules.load.reader import Table
from statwright.rules.upgrade import names
from statwright.rules.upgrade.scope_index import moments_of, with_shared_parts

FILE = "format-2.toml"


def with_rules_as_they_were(game_id: str, game: Table, older: Iterable[Table]) -> Table:
    """The game, with each option of its `format-2.toml` on which one of these files rests."""
    layer = upgrade_layer(game_id, FILE)
    written = [patch for each in older for patch in (each, *each.get("options", {}).values())]
    for patch in layer.table["options"].values() if layer else ():
        if any(_rests_on(each, patch, game) for each in written):
            game = apply_patch(game, patch | {"at": game["at"]}, MistakeLog(""))
    return game


def _rests_on(file: Table, patch: Table, game: Table) -> bool:
    """Whether it changes or removes something that the patch does, or reads one of its formulas."""
    ours = {path for path in _removed(patch) if path[0] == "lists"}
    ours |= {(section, key) for section, key, _ in names.named_items(patch) if section != "lists"}
    if not (ours | set(_removed(patch))).isdisjoint(_removed(file)):
        return True
    for section, key, item in names.named_items(file):
        fields = ((section, key, each.word) for each in names.members(section, item))
        if not ours.isdisjoint([(section, key), *fields]):
            return True
    gone = {name.word for name in names.declared(patch) - names.declared(game)}
    return not gone.isdisjoint(names.words(file, keys=False))


def _removed(patch: Table) -> Iterator[tuple[str, ...]]:
    """Each thing that it takes something from. Of a list, that is the field."""
    for path in (fold(each).split(".") for each in patch.get("remove", ())):
        yield (*path[:2], *path[3:4]) if path[0] == "lists" else tuple(path[:2])


def without_triggers_on_replaced(game: Table, file: Table) -> Table:
    """A trigger reads its action's lets, which one that is written afresh cannot be held to."""
    paths = (fold(path).split(".") for path in file.get("remove", ()))
    gone = {path[1] for path in paths if len(path) == 2 and path[0] in names.PROCEDURES}
    return _without_triggers(gone, game.get("shared", {}), game) if gone else game


def _without_triggers(gone: set[str], shared: Table, owner: Table) -> Table:
    def needs_gone(trigger: Table) -> bool:
        whole = with_shared_parts(trigger, shared)
        # Nor need the new action take an entry, and no stand-in can be made for one.
        calls = (step for step in whole.get("steps", {}).values() if step.get("do") in gone)
        passes_entry = any(
            [*names.words(each)] == ["this"] for s in calls for each in s.get("with", {}).values()
        )
        return passes_entry or any(each.rpartition(".")[2] in gone for each in moments_of(whole))

    strip = partial(_without_triggers, gone, shared)
    kept = dict(owner)
    for section in owner.keys() & {"conditions", "effects", "lists"}:
        kept[section] = {key: strip(each) for key, each in owner[section].items()}
    if "triggers" in owner:
        kept["triggers"] = {k: v for k, v in owner["triggers"].items() if not needs_gone(v)}
    if "catalogue" in owner:
        kept["catalogue"] = {
            key: {at: v._replace(rewrites=(*v.rewrites, strip)) for at, v in versions.items()}
            for key, versions in owner["catalogue"].items()
        }
    return kept
