"""Work out a resolved formula's type, or say what does not fit."""

from collections.abc import Iterable, Mapping

from statwright.errors import ExpressionError, hint
from statwright.language import resolved
from statwright.language.operators import FUNCTIONS
from statwright.language.scalar.compiler import Formula
from statwright.language.scalar.emitter import INLINE_CHAIN
from statwright.language.syntax import tree
from statwright.language.syntax.tree import Node
from statwright.language.types import (
    COMPUTED_BITS,
    DICE,
    FLAG,
    NUMBER,
    RESULT,
    Type,
    common_type,
    list_of,
    type_of,
)

_DICE_ADVICE = ' If it holds dice, the ruleset must give it type = "dice".'
_MOST_BITS = 64 * COMPUTED_BITS


class Checker:
    """Types formulas over the given sheet values and locals. `rolls` allows dice."""

    def __init__(
        self,
        values: Mapping[str, Type],
        local_types: Mapping[str, Type] | None = None,
        *,
        rolls: bool = False,
    ) -> None:
        self._values, self._locals, self._rolls = values, local_types or {}, rolls
        # The ids of the nodes that get rolled: dice, and values that hold dice.
        self.random: set[int] = set()

    def formula(self, node: Node, wanted: Type | None, text: str) -> Formula:
        return Formula(node, self.expect(node, wanted), text, frozenset(self.random))

    def expect(self, node: Node, wanted: Type | None) -> Type:
        if wanted and wanted.kind in ("dice", "text"):
            found = Checker(self._values, self._locals).type(node)
        else:
            found = self.type(node)
        if wanted is None or wanted.accepts(found):
            return found
        advice = ""
        if (wanted.kind, found.kind) == ("whole", "number"):
            advice = " Say how it rounds, with floor(…), ceil(…) or round(…), or divide with //."
        elif wanted.kind == "flag" and found.numeric:
            advice = " Compare it with something, as in '… > 0'."
        elif self._rolls and wanted.numeric and found.kind == "text":
            advice = _DICE_ADVICE
        gives = "may give a fraction" if found.kind == "number" else f"gives {found}"
        raise ExpressionError(f"This {gives}, where {wanted} is needed.{advice}", node.column)

    def type(self, node: Node) -> Type:
        found = self._type(node)
        if found.kind == "dice" and self._rolls:
            self.random.add(id(node))
            return Type("whole", found.bits)
        return found

    def _type(self, node: Node) -> Type:
        match node:
            case tree.Name():
                return self._values[node.key]
            case tree.Constant():
                return _alike([type_of(node.value)], node, "The items of a list")
            case tree.Chain():
                return self._chain(node)
            case resolved.Local():
                return self._locals[node.name]
            case resolved.Stored() | resolved.Adjustment() | resolved.Field():
                return node.type
            case tree.Call():
                return self._call(node)
            case tree.Compare():
                return self._compare(node)
            case tree.If():
                return self._if(node)
            case tree.Unary(operator="-"):
                return self._number(node.operand)
            case tree.Unary():
                return self.expect(node.operand, FLAG)
            case tree.Logic():
                for operand in node.operands:
                    self.expect(operand, FLAG)
                return FLAG
            case resolved.Given():
                return FLAG
            case resolved.Part():
                parts = (self._values[key] for key in node.keys.values())
                return _alike(parts, node, "The values that this can stand for")
            case resolved.Apply():
                return self._apply(node)
            case resolved.Each():
                return list_of(Checker(self._values, self._locals).type(node.body))
            case tree.Items():
                return list_of(_alike(map(self.type, node.items), node, "The items of a list"))
            case tree.Label():
                return self.type(node.operand)
            case tree.Dice():
                return self._dice(node)
            case resolved.Ask():
                for _, argument in node.keywords:
                    Checker(self._values, self._locals).type(argument)
                return {"passes": FLAG, "chance": NUMBER, "check": RESULT}[node.question]
        raise AssertionError(node)

    def _number(self, node: Node) -> Type:
        found = self.type(node)
        if found.kind == "flag":
            return Type("whole", found.bits)
        if not found.numeric:
            advice = _DICE_ADVICE if self._rolls and found.kind == "text" else ""
            raise ExpressionError(
                f"This is {found}, where a number is needed.{advice}", node.column
            )
        return found

    def _chain(self, node: tree.Chain) -> Type:
        total = self._number(node.first)
        whole, bits = total.kind == "whole", total.bits
        for operator, operand in node.rest:
            term = self._number(operand)
            whole = operator == "//" or (whole and term.kind == "whole" and operator != "/")
            if whole and operator in "+-":
                bits = max(bits, term.bits) + 1
            else:
                bits += term.bits + 1
        if len(node.rest) > INLINE_CHAIN:
            bits = min(bits, COMPUTED_BITS)
        if bits > _MOST_BITS:
            reason = "This could grow too large to work out. Split it into several values."
            raise ExpressionError(reason, node.column)
        return Type("whole" if whole else "number", bits)

    def _call(self, node: tree.Call) -> Type:
        found = _alike(map(self._number, node.arguments), node, "These")
        return Type("whole", found.bits + 1) if FUNCTIONS[node.function].whole else found

    def _compare(self, node: tree.Compare) -> Type:
        if node.operator not in ("==", "!=", "in"):
            self._number(node.left)
            self._number(node.right)
            return FLAG
        _check_not_picking(node)
        left, right = self.type(node.left), self.type(node.right)
        if node.operator == "in":
            right = right.item or right
            if self.type(node.right).kind != "list":
                raise ExpressionError("'in' needs a list, such as ('a', 'b').", node.right.column)
        sides = {left.kind, right.kind}
        if not (sides <= {"whole", "number", "flag"} or sides <= {"text", "dice"}):
            raise ExpressionError(f"This compares {left} with {right}.", node.column)
        for written, other in ((node.right, left), (node.left, right)):
            _check_spelling(written, other)
        return FLAG

    def _if(self, node: tree.If) -> Type:
        for condition, _ in node.branches:
            self.expect(condition, FLAG)
        results = [self.type(result) for _, result in node.branches] + [self.type(node.otherwise)]
        return _alike(results, node, "The results of an 'if'")

    def _apply(self, node: resolved.Apply) -> Type:
        inner = Checker(self._values, self._locals)
        arguments = [inner.type(argument) for argument in node.arguments]
        try:
            return node.typing(*arguments)
        except ExpressionError as error:
            raise ExpressionError(error.reason, node.column) from None

    def _dice(self, node: tree.Dice) -> Type:
        if not self._rolls:
            reason = "Dice cannot be rolled here. Roll them in a check or an action."
            raise ExpressionError(reason, node.column)
        for operand in tree.children(node):
            self._number(operand)
        return DICE


def _alike(types: Iterable[Type | None], node: Node, what: str) -> Type:
    found = common_type(types)
    if found is None:
        raise ExpressionError(
            f"{what} must be all numbers, all text or all true/false.", node.column
        )
    return found


def _check_not_picking(node: tree.Compare) -> None:
    """`stat == cool` would compare two scores, where it surely asks which stat was picked."""
    match node.left, node.right:
        case resolved.Part(resolved.Local(name), "", keys), tree.Name(key) if key in keys:
            reason = f"To ask which was picked, write {name}.key {node.operator} '{key}'."
            raise ExpressionError(f"{reason} To compare numbers, write {name} + 0.", node.column)


def _check_spelling(written: Node, other: Type) -> None:
    """Catch a comparison with a text that the other side can never be."""
    if other.choices is None or len(other.choices) < 2:
        return
    for item in written.items if isinstance(written, tree.Items) else (written,):
        if isinstance(item, tree.Constant) and item.value not in other.choices:
            text = str(item.value)
            reason = f"This is never '{text}'.{hint(text, sorted(other.choices))}"
            raise ExpressionError(reason, item.column)
