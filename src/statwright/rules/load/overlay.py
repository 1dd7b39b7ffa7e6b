"""Lay one table over another: files over what they extend, options, kinds and shared parts."""

from collections.abc import Callable, Sequence

from statwright import limits
from statwright.errors import did_you_mean
from statwright.language.values import fold
from statwright.rules.load.layers import Layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Place, SourceText

_PROCEDURES = ("actions", "checks", "calculators")
_TRIGGER_OWNERS = ("stats", "conditions", "effects", "lists")
# The types of what a file writes. The reader adds a `Place`, and None for an excluded key.
_WRITTEN = (dict, list, str, int, float, SourceText)


def merge(base: Table, patch: Table) -> Table:
    """Tables merge key by key; anything else is replaced. Neither argument is changed."""
    merged = dict(base)
    for key, value in patch.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_tables else value
    return merged


def apply_patch(base: Table, patch: Table, report: MistakeLog) -> Table:
    """Take away what the patch removes, then merge the rest."""
    for path in patch.get("remove", ()):
        try:
            base = _remove_path(base, fold(path), report)
        except LookupError as error:
            report.add(patch["at"].child("remove"), f"There is no '{path}' to remove.{error}")
    return merge(base, {key: value for key, value in patch.items() if key != "remove"})


def merge_layers(layers: Sequence[Layer], options: Sequence[str], report: MistakeLog) -> Table:
    """Every file and these options as one table, whose `remove` lists all that they took away."""
    table: Table = {}
    for layer in layers:
        table = apply_patch(table, layer.table, report)
    offered = table.get("options", {})
    if len(offered) > limits.RULESET_OPTIONS:
        message = f"A ruleset has at most {limits.RULESET_OPTIONS} options."
        raise report.stop(Place(key="options"), message)
    chosen = [offered[name] for name in options if name in offered]
    for patch in chosen:
        own = {key: part for key, part in patch.items() if key not in ("label", "about", "one_of")}
        table = apply_patch(table, own, report)
    patches = [*(layer.table for layer in layers), *chosen]
    return table | {"remove": [path for patch in patches for path in patch.get("remove", ())]}


def _remove_path(table: Table, path: str, report: MistakeLog, walked: str = "") -> Table:
    report.spend(len(table) // 40)
    if isinstance(table.get(path), _WRITTEN):
        rest = dict(table)
        del rest[path]
        return rest
    # A key may have dots of its own, as `unarmed.damage` does.
    key = path
    while key := key.rpartition(".")[0]:
        if isinstance(table.get(key), dict):
            inner = _remove_path(table[key], path[len(key) + 1 :], report, f"{walked}{key}.")
            return table | {key: inner}
    written = {key: value for key, value in table.items() if isinstance(value, _WRITTEN)}
    homes = (key for key, value in written.items() if isinstance(value, dict) and path in value)
    if home := next(homes, None):
        raise LookupError(f" Did you mean '{walked}{home}.{path}'?")
    raise LookupError(did_you_mean(path.partition(".")[0], written))


def _cost_in_terms(part: object) -> int:
    """The work of reading this part once more, in terms."""
    if isinstance(part, dict | list):
        return 1 + sum(map(_cost_in_terms, part.values() if isinstance(part, dict) else part))
    text = part.text if isinstance(part, SourceText) else part
    return 1 + len(text) // 100 if isinstance(text, str) else 0


def apply_inheritance(table: Table, report: MistakeLog) -> Table:
    """Give each stat its kind's parts, and each procedure the shared parts that it uses."""
    with_kind = _inheritor(table.get("kinds", {}), "kind", "kind", report)
    with_shared = _inheritor(table.get("shared", {}), "uses", "shared part", report)
    sections = {"stats": with_kind} | dict.fromkeys(_PROCEDURES, with_shared)
    table = table | {
        section: {name: complete(item, ()) for name, item in table.get(section, {}).items()}
        for section, complete in sections.items()
    }

    def with_triggers(owner: Table) -> Table:
        inner = {
            section: {name: with_triggers(each) for name, each in owner[section].items()}
            for section in _TRIGGER_OWNERS
            if section in owner
        }
        triggers = {name: with_shared(each, ()) for name, each in owner.get("triggers", {}).items()}
        return owner | inner | {"triggers": triggers}

    return with_triggers(table)


def _inheritor(
    parents: Table, link: str, noun: str, report: MistakeLog
) -> Callable[[Table, tuple[str, ...]], Table]:
    completed: dict[str, tuple[Table, int]] = {}

    def complete(item: Table, trail: tuple[str, ...]) -> Table:
        linked = item.get(link, [])
        base: Table = {}
        for name in map(fold, [linked] if isinstance(linked, str) else linked):
            at = item["at"].child(link)
            if name not in parents:
                report.add(at, f"There is no {noun} called '{name}'.{did_you_mean(name, parents)}")
            elif name in trail:
                loop = [*trail[trail.index(name) :], name]
                report.add(at, f"These build on each other: {' → '.join(loop)}.")
            elif len(trail) >= limits.OVERLAY_DEPTH:
                report.add(at, f"At most {limits.OVERLAY_DEPTH} can build one on another.")
            else:
                if name not in completed:
                    parent = complete(parents[name], (*trail, name))
                    completed[name] = parent, _cost_in_terms(parent)
                parent, weight = completed[name]
                report.spend(weight // 2 + len(base))
                base = merge(base, parent)
        merged = merge(base, item)
        if link == "kind" and linked:
            # A stat answers to the name of every kind that it descends from.
            merged["tags"] = [*base.get("tags", ()), linked, *item.get("tags", ())]
        return merged

    return complete
