"""The sheet and all else that has been compiled so far, against which the rest is compiled."""

from collections.abc import Iterable
from typing import Any

import msgspec

from statwright.language.values import fold
from statwright.rules.compile.declarations import declare, make_input
from statwright.rules.compile.formulas.formula_builder import FormulaBuilder
from statwright.rules.compile.formulas.sides import DeclaredTally
from statwright.rules.compile.sheet import define
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_inheritance
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import RulesetSpec
from statwright.rules.model.names import Names
from statwright.rules.model.procedures import Action, Calculator, Check, Tally


class CompileContext(FormulaBuilder):
    def __init__(self, table: Table, report: MistakeLog) -> None:
        self.spec = msgspec.convert(apply_inheritance(table, report), RulesetSpec)
        self.shared = table.get("shared", {})
        # What overlays took away, which the layout and the like may still list.
        self.removed = {fold(path).partition(".")[2] for path in self.spec.remove}
        self.declared, names = declare(self.spec, report)
        super().__init__(names, report)
        self.definitions = define(self.declared, self)
        self.checks: dict[str, Check] = {}
        self.calculators: dict[str, Calculator] = {}
        self.actions: dict[str, Action] = {}
        self.tallies = _declare_tallies(self.spec, names, report)

    def is_free(self, name: str) -> bool:
        """Whether the ruleset leaves this name to mean what the engine has for it."""
        return not (self.names.find(name) or name in self.names.lists or name in self.names.tags)

    def members_not_removed(self, names: Iterable[str]) -> list[str]:
        return self.members(each for each in names if fold(each) not in self.removed)


def _declare_tallies(
    spec: RulesetSpec, names: Names, report: MistakeLog
) -> dict[str, DeclaredTally]:
    """By the name that formulas use."""
    sections: dict[Any, Any] = {"table": spec.table, "side": spec.side}
    sections["fight"] = spec.fight.values if spec.fight else {}
    declared = {}
    for owner, section in sections.items():
        for key, each in section.items():
            made = make_input(key, msgspec.structs.replace(each, formula=None), names, report)
            if made.default is None:
                made.default = made.min or 0
            if not each.formula and made.type.kind not in ("whole", "flag"):
                report.add(each.at, "This must be a whole number, or true or false.")
            made.hidden = each.hidden
            declared[f"{owner}.{key}"] = DeclaredTally(Tally(owner, made), each.formula)
    return declared
