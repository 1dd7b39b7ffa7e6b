"""A roll on a table, written out in full: its dice, and then an `if` over its rows."""

from contextlib import suppress
from typing import TYPE_CHECKING

from statwright.errors import ExpressionError, StatwrightError
from statwright.language import types
from statwright.language.resolved import Apply
from statwright.language.syntax import tree
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Bound, Call, Compare, Constant, Name, Node, Value
from statwright.language.types import Type
from statwright.language.values import show_value
from statwright.rules.compile.tables import find_row
from statwright.rules.load.spec import Place, SourceText
from statwright.rules.model.names import Names

if TYPE_CHECKING:
    from statwright.rules.compile.formulas.resolver import Resolver, Scope


def table_rolled(node: Node, names: Names) -> str:
    """The table that `loot` or `loot(2d6 + 1)` rolls on. A value outranks a table of its name."""
    name = node.function if type(node) is Call else node.key if type(node) is Name else ""
    table = names.tables.get(name)
    return name if table and table.roll and (type(node) is Call or not names.find(name)) else ""


def row_source(name: str, row: str, names: Names) -> tuple[SourceText, bool]:
    """What a row gives, and whether that is a text with {formulas} rather than a formula.

    It is a formula if it is a number, only dice, or only one {formula}.
    """
    cell, at = names.tables[name].cells[row,], Place(key=f"tables.{name}.{row}")
    if not isinstance(cell, str) or cell.removeprefix("-").isdecimal():
        return SourceText(str(cell), at), False
    if cell.startswith("{") and cell.endswith("}") and cell.count("{") == 1:
        return SourceText(f" {cell[1:-1]}", at), False
    with suppress(StatwrightError):
        kinds = set(map(type, tree.walk(parse(cell))))
        if tree.Dice in kinds and kinds.isdisjoint([Name, tree.Label]):
            return SourceText(cell, at), False
    return SourceText(cell, at), True


def roll_on(resolver: "Resolver", node: Node, scope: "Scope", sheet: "Scope") -> Node:
    """The table's own dice and rows read only the `sheet`."""
    name, column = table_rolled(node, resolver.names), node.column
    table = resolver.names.tables[name]
    resolver.spend(100 + 2 * len(table.cells))
    if type(node) is not Call:
        number = resolver.read(SourceText(table.roll), sheet)
    elif len(node.arguments) == 1 and not node.keywords:
        number = resolver.resolve(node.arguments[0], scope)
    else:
        advice = f"Write {name} to roll on this table, or {name}({table.roll} + 1) for other dice."
        raise ExpressionError(advice, column)

    def row_for(total: Value) -> str:
        return find_row(name, table, total)[0]

    sources = {row: row_source(name, row, resolver.names) for (row,) in table.cells}
    rows = [resolver.read(source, sheet, template=text) for source, text in sources.values()]
    if any(text for _, text in sources.values()):
        rows = [Apply("text", show_value, lambda _: types.TEXT, (each,)) for each in rows]
    chosen = tree.ROW_OF + name
    tests = (Compare("==", Bound(chosen), Constant(row)) for row in sources)
    *branches, (_, last) = zip(tests, rows, strict=True)
    found = Apply(name, row_for, _row_type, (number,), column=column)
    body = tree.If(tuple(branches), last, column=column) if branches else last
    return tree.Where(body, ((chosen, found),), column=column)


def _row_type(number: Type) -> Type:
    if not number.numeric:
        raise ExpressionError(f"A row of this table is chosen by a number, not by {number}.")
    return types.TEXT
