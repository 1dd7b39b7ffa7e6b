"""Read an item of a catalogue, which waits as it was written until it is wanted."""

from collections.abc import Iterable

from statwright.language.values import fold
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import merge
from statwright.rules.load.reader import Table, fields_of, read_table
from statwright.rules.load.spec import ItemSpec, RawItem


def read_item(versions: Iterable[RawItem], report: MistakeLog) -> Table:
    """The item as its files add up, lowest file first."""
    table: Table = {}
    for raw, at, rewrites in versions:
        if isinstance(raw, dict) and isinstance(raw.get("fields", {}), dict):
            # Whatever is not one of an item's own keys is one of the list's fields.
            own = {name: part for name, part in raw.items() if _is_own_key(fold(name), part)}
            loose = {name: part for name, part in raw.items() if name not in own}
            raw = own | {"fields": loose | raw.get("fields", {})}
        read = read_table(raw, ItemSpec, at, report) or {"at": at}
        for rewrite in rewrites:
            read = rewrite(read)
        table = merge(table, read)
    return table


def _is_own_key(key: str, part: object) -> bool:
    # Triggers are always a table, so a list may have a field of that name too.
    return key in fields_of(ItemSpec) and (key != "triggers" or isinstance(part, dict))
