"""Lay a ruleset's files and options over one another, and compile the result."""

from collections.abc import Sequence
from typing import NamedTuple

from statwright import limits
from statwright.language.values import fold
from statwright.rules.load.layers import Layer
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_patch
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import Place
from statwright.rules.rules import Rules


class AssembledRules(NamedTuple):
    rules: Rules
    # What was compiled: every file and option merged.
    table: Table
    # The names that overlays and options took away.
    removed: set[str]


def assemble(layers: Sequence[Layer], options: Sequence[str], report: MistakeLog) -> AssembledRules:
    table, removed = _merge_layers([each.table for each in layers], options, report)
    return AssembledRules(Rules(table, removed, report, layers[1].id), table, removed)


def _merge_layers(
    tables: Sequence[Table], options: Sequence[str], report: MistakeLog
) -> tuple[Table, set[str]]:
    table: Table = {}
    for patch in tables:
        table = apply_patch(table, patch, report)
    offered = table.get("options", {})
    if len(offered) > limits.RULESET_OPTIONS:
        message = f"A ruleset has at most {limits.RULESET_OPTIONS} options."
        raise report.stop(Place(key="options"), message)
    chosen = [offered[name] for name in options if name in offered]
    for patch in chosen:
        own = {key: part for key, part in patch.items() if key not in ("label", "about", "one_of")}
        table = apply_patch(table, own, report)
    removals = (path for patch in [*tables, *chosen] for path in patch.get("remove", ()))
    return table, {fold(path).partition(".")[2] for path in removals}
