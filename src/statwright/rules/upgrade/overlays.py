"""Let an older file keep its meaning over a bundled game that has grown since it was written.

The file cannot have meant a name that the game did not have yet. So where both have such a name,
the game's is renamed, and every rule of the game goes on. What comes out is an ordinary ruleset.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec import structs

from statwright.rules.load.items import read_item
from statwright.rules.load.layers import Layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import merge_layers
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import FORMAT
from statwright.rules.upgrade import names, overrides, retired
from statwright.rules.upgrade.names import SHEET, STANDARD, NameKey
from statwright.rules.upgrade.removals import keep_what_is_read
from statwright.rules.upgrade.renamer import Renamer
from statwright.rules.upgrade.scope_index import ScopeIndex


def upgrade(layers: Sequence[Layer]) -> list[Layer]:
    """The same layers, all at today's format."""
    older = [each.table for each in layers if not each.bundled and each.format < FORMAT]
    layers = [
        structs.replace(each, table=retired.with_rules_as_they_were(each.id, each.table, older))
        if each.bundled
        else each
        for each in layers
    ]
    upgraded = list(layers)
    for place, layer in enumerate(layers):
        if not layer.bundled and layer.format < FORMAT:
            upgraded[: place + 1] = _upgrade_layer(upgraded[:place], layer, layers[:place])
    return upgraded


def _upgrade_layer(below: list[Layer], old: Layer, as_read: Sequence[Layer]) -> list[Layer]:
    def game() -> Table:
        return merge_layers([each for each in below if each.bundled], (), MistakeLog(""))

    def change_newer(change: Callable[[Table], Table]) -> None:
        for place, written in enumerate(as_read):
            if written.bundled or written.format > old.format:
                below[place] = structs.replace(written, table=change(below[place].table))

    ids = [each.id for each in below if each.bundled]
    had = names.IMPLICIT | {name for each in ids for name in names.released(each, old.format)}
    # A name that was renamed for an earlier file cannot clash again.
    gained = (_bundled_names(below) & _bundled_names(as_read)) - had
    own = names.declared(old.table) | {NameKey(SHEET, key) for key in old.table.get("renamed", ())}
    own |= set(_names_in_items(old.table))
    table, scopes = old.table, ScopeIndex(game())
    if taken := gained & set(_claimed_names(table, own, had, scopes)):
        used = own | names.declared(*(each.table for each in below))
        new_words = {name: _free_word(name, used) for name in taken}
        table = overrides.link_settings(table, new_words, game(), ids)
        change_newer(lambda each: overrides.without_list_keys(each, taken))
        change_newer(Renamer(scopes, lambda name: new_words.get(name, name.word)).patch)
    table = overrides.with_old_defaults(table, ids)
    if retyped := overrides.retyped_as_text(table, game()):
        scopes = ScopeIndex(game())
        change_newer(lambda each: overrides.with_hidden_copies(each, retyped, scopes))
    change_newer(lambda each: retired.without_triggers_on_replaced(each, table))
    table = keep_what_is_read(table, game())
    return [*below, structs.replace(old, table=table | {"format": FORMAT})]


def _bundled_names(layers: Sequence[Layer]) -> set[NameKey]:
    return names.declared(*(each.table for each in layers if each.bundled))


def _names_in_items(table: Table) -> Iterator[NameKey]:
    """What the actions of its items declare, which is laid over the shared parts that they use."""
    for section, _, owner in names.named_items(table):
        for versions in owner.get("catalogue", {}).values() if section == "lists" else ():
            for action in read_item(versions.values(), MistakeLog("")).get("actions", {}).values():
                yield from names.members("actions", action)


def _free_word(name: NameKey, used: set[NameKey]) -> str:
    word = STANDARD + name.word
    return _free_word(moved, used) if (moved := NameKey(name.space, word)) in used else word


def _claimed_names(
    table: Table, own: set[NameKey], had: set[NameKey], game: ScopeIndex
) -> Iterator[NameKey]:
    """The file's names. A part or a parameter counts only if the game's is in the same scope."""
    yield from (name for name in own if name.space not in (names.PARTS, names.LOCALS, names.STEPS))
    meant = own | {name for name in had if name.space == SHEET}
    for section, key, item in names.named_items(table):
        words = set(names.words({key: item}))
        shared = [("shared", word) for word in words]
        owners = (words | game.sibling_lists.get(key, set())) & game.parts.keys()
        in_sight = {name for owner in owners for name in game.parts[owner]}
        for procedure in game.procedures.keys() & {(section, key), *shared}:
            in_sight = in_sight.union(
                *(names.members("actions", p) for p in game.procedures[procedure])
            )
        for name in in_sight:
            if name.word in words and (name in meant or NameKey(SHEET, name.word) in meant):
                yield name
