"""Lay one table over another: files over what they extend, options, kinds and shared parts."""

from collections.abc import Callable

from statwright import limits
from statwright.errors import hint
from statwright.language.values import fold
from statwright.rules.reader import Table
from statwright.rules.report import Report, under


def merge(base: Table, patch: Table) -> Table:
    """Tables merge key by key; anything else is replaced. Neither argument is changed."""
    merged = dict(base)
    for key, value in patch.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_tables else value
    return merged


def apply_patch(base: Table, patch: Table, report: Report) -> Table:
    """Take away what the patch removes, then merge the rest."""
    for path in patch.get("remove", ()):
        try:
            base = _without(base, fold(path))
        except LookupError as error:
            report.add(under(patch["at"], "remove"), f"There is no '{path}' to remove.{error}")
    return merge(base, {key: value for key, value in patch.items() if key != "remove"})


def _without(table: Table, path: str) -> Table:
    if path in table:
        return {key: value for key, value in table.items() if key != path}
    # A key may have dots of its own, as `unarmed.damage` does.
    for key in sorted(table, key=len, reverse=True):
        if path.startswith(f"{key}.") and isinstance(table[key], dict):
            return table | {key: _without(table[key], path[len(key) + 1 :])}
    raise LookupError(hint(path.partition(".")[0], table.keys() - {"at"}))


def inherit(table: Table, report: Report) -> Table:
    """Give each stat its kind's parts, and each procedure the shared parts that it uses."""
    with_kind = _inheritor(table.get("kinds", {}), "kind", "kind", report)
    with_shared = _inheritor(table.get("shared", {}), "uses", "shared part", report)
    sections = {"stats": with_kind} | dict.fromkeys(_PROCEDURES, with_shared)
    return table | {
        section: {name: complete(item, ()) for name, item in table.get(section, {}).items()}
        for section, complete in sections.items()
    }


_PROCEDURES = ("actions", "checks", "calculators")


def _inheritor(
    parents: Table, link: str, noun: str, report: Report
) -> Callable[[Table, tuple[str, ...]], Table]:
    completed: dict[str, Table] = {}

    def complete(item: Table, trail: tuple[str, ...]) -> Table:
        linked = item.get(link, [])
        base: Table = {}
        for name in map(fold, [linked] if isinstance(linked, str) else linked):
            at = under(item["at"], link)
            if name not in parents:
                report.add(at, f"There is no {noun} called '{name}'.{hint(name, parents)}")
            elif name in trail or len(trail) > limits.OVERLAY_DEPTH:
                report.add(at, f"These build on each other: {' → '.join([*trail, name])}.")
            else:
                if name not in completed:
                    completed[name] = complete(parents[name], (*trail, name))
                base = merge(base, completed[name])
        merged = merge(base, item)
        if link == "kind" and linked:
            # A stat answers to the name of every kind that it descends from.
            merged["tags"] = [*base.get("tags", ()), linked, *item.get("tags", ())]
        return merged

    return complete
