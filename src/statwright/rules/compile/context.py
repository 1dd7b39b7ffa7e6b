"""The sheet and all else that has been compiled so far, against which the rest is compiled."""

from collections.abc import Iterable

import msgspec

from statwright.language.values import fold
from statwright.rules.compile.declarations import declare
from statwright.rules.compile.formulas.formula_builder import FormulaBuilder
from statwright.rules.compile.sheet import define
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.overlay import apply_inheritance
from statwright.rules.load.reader import Table
from statwright.rules.load.spec import RulesetSpec
from statwright.rules.model.procedures import Action, Calculator, Check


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

    def members_not_removed(self, names: Iterable[str]) -> list[str]:
        return self.members(each for each in names if fold(each) not in self.removed)
