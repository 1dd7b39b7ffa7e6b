"""Find the mistakes in tables that are rolled on, whether or not any formula uses them."""

from contextlib import suppress

from statwright import dice
from statwright.errors import InputError, LimitError, StatwrightError
from statwright.language import types
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import walk
from statwright.rules.compile.definitions import dependency_order
from statwright.rules.compile.formulas.formula_builder import FormulaBuilder
from statwright.rules.compile.formulas.resolver import PLACEHOLDER
from statwright.rules.compile.formulas.rolled_tables import row_source, table_rolled
from statwright.rules.compile.tables import find_row
from statwright.rules.load.spec import Place, SourceText
from statwright.rules.model.names import LookupTable, Names

_BROKEN = LookupTable({}, types.WHOLE, {})


def check_rolled_tables(context: FormulaBuilder) -> None:
    """One that has a mistake is emptied, so that its uses are not reported too."""
    tables, report = context.names.tables, context.report
    graph = {name: _tables_rolled_by(name, context.names) for name in tables if tables[name].roll}

    def report_loop(loop: list[str]) -> None:
        message = f"These tables roll on each other without end: {' → '.join(loop[:30])}."
        report.add(Place(key=f"tables.{loop[0]}"), message)
        tables.update(dict.fromkeys(loop, _BROKEN))

    for name in dependency_order(graph, report_loop):
        if not _is_sound(name, context):
            tables[name] = _BROKEN


def _tables_rolled_by(name: str, names: Names) -> list[str]:
    table, found = names.tables[name], []
    formulas = [table.roll]
    for source, is_text in (row_source(name, row, names) for (row,) in table.cells):
        formulas += PLACEHOLDER.findall(source.text) if is_text else [source.text]
    for text in formulas:
        with suppress(StatwrightError):
            found += [rolled for node in walk(parse(text)) if (rolled := table_rolled(node, names))]
    return found


def _is_sound(name: str, context: FormulaBuilder) -> bool:
    table, at = context.names.tables[name], Place(key=f"tables.{name}")
    own = context.formula(SourceText(table.roll, at.child("roll")), types.WHOLE, rolls=True)
    sources = [row_source(name, row, context.names) for (row,) in table.cells]
    rows = [context.formula(source, rolls=True, template=text) for source, text in sources]
    if not (own.type and all(each.type for each in rows)):
        return False
    with context.report.at(at):
        if context.names.find(name) or name in context.names.tags or name in context.names.lists:
            raise InputError("A table is rolled on by its name, and this one is taken. Rename it.")
        if not any(text for _, text in sources) and not types.common_type(e.type for e in rows):
            raise InputError("Some rows give a number and some a text. Add words to the numbers.")
        # Dice that read the sheet, or whose odds are past the limits, are judged as they fall.
        with suppress(LimitError):
            for total in () if own.reads_sheet else dice.odds(own.node).weights:
                context.report.spend(1 + len(rows) // 20)
                find_row(name, table, total)
        return True
    return False
