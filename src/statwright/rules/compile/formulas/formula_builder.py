"""Make typed formulas from a ruleset's text, reporting mistakes where they were written."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, Self

from statwright.errors import ExpressionError
from statwright.language.checker import TypeChecker
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Constant
from statwright.language.types import Type
from statwright.rules.compile.formulas.calls import CallResolver
from statwright.rules.compile.formulas.resolver import Scope, parse_from
from statwright.rules.load.mistakes import AlreadyReportedError, MistakeLog
from statwright.rules.load.spec import SourceText, Spec
from statwright.rules.model.names import Names

SHEET = Scope()


class KnownTypes(dict[str, Type]):
    """A name that resolved but has no type has a mistake of its own."""

    def __missing__(self, key: str) -> Type:
        raise AlreadyReportedError


class FormulaBuilder:
    def __init__(self, names: Names, report: MistakeLog) -> None:
        self.names, self.report = names, report
        self.resolver = CallResolver(names, report)
        self.types = KnownTypes()

    def reporting_to(self, report: MistakeLog) -> Self:
        """A copy with another log, for what is compiled later than the rest."""
        context = copy(self)
        context.report, context.resolver = report, CallResolver(self.names, report)
        return context

    def formula(
        self,
        source: SourceText,
        wanted: Type | None = None,
        scope: Scope = SHEET,
        local_types: Mapping[str, Type] | None = None,
        *,
        rolls: bool = False,
        template: bool = False,
        picks: bool = False,
        reads_sheet: bool = True,
    ) -> Formula:
        """The formula; after a mistake, an untyped stand-in, since the ruleset will be refused."""
        with self.report.at(source.at):
            if picks:
                node = self.resolver.pick(parse_from(source.at.file, source.text), scope)
            else:
                node = self.resolver.read(source, scope, template=template)
            if not reads_sheet and (read := keys_read(node)):
                raise ExpressionError(f"This cannot depend on the sheet's '{read[0]}'.")
            self.report.spend(4 + len(local_types or ()) // 20)
            made = self.checker(local_types or {}, rolls=rolls).formula(node, wanted, source.text)
            check_flat(made.type)
            return made
        return Formula(Constant(0))

    def optional(
        self, source: SourceText | None, wanted: Type | None, scope: Scope = SHEET, **how: Any
    ) -> Formula | None:
        return self.formula(source, wanted, scope, **how) if source else None

    def checker(self, local_types: Mapping[str, Type], *, rolls: bool = False) -> TypeChecker:
        return TypeChecker(self.types, KnownTypes(local_types), rolls=rolls, stored=True)

    def members(self, names: Iterable[str]) -> list[str]:
        return self.names.members(names, self.report)

    def require_source(self, spec: Spec, key: str, otherwise: str) -> SourceText:
        """A formula that must be written. `otherwise` lets the checking go on without it."""
        source: SourceText | None = getattr(spec, key)
        if source is None:
            self.report.add_missing(spec.at, f"This lacks its '{key}'. Add {key} = \"…\".")
        return source or SourceText(otherwise, spec.at)


def check_flat(found: Type | None) -> None:
    """Lists of lists could double in size with every line."""
    if found and found.item and found.item.item:
        raise ExpressionError("A list cannot hold other lists.")
