"""How types combine, and what to say where they do not. The checker applies these as it walks.

Where a formula `rolls`, its truths are 1 and 0, and mix with numbers.
"""

from collections.abc import Callable, Iterable

from statwright.errors import ExpressionError
from statwright.language.likely_mistakes import check_spelling
from statwright.language.operators import INLINE_CHAIN
from statwright.language.syntax.tree import Chain, Compare, Node
from statwright.language.types import COMPUTED_BITS, FLAG, Type, common_type

DICE_ADVICE = ' If it holds dice, the ruleset must give it type = "dice".'
_NUMBERS = {"whole", "number", "flag"}
_MOST_BITS = 64 * COMPUTED_BITS


def mismatch_error(node: Node, found: Type, wanted: Type, rolls: bool) -> ExpressionError:
    advice = ""
    if (wanted.kind, found.kind) == ("whole", "number"):
        advice = " Say how it rounds, with floor(…), ceil(…) or round(…), or divide with //."
    elif wanted.kind == "flag" and found.numeric:
        advice = " Compare it with something, as in '… > 0'."
    elif rolls and wanted.numeric and found.kind == "text":
        advice = DICE_ADVICE
    gives = "may give a fraction" if found.kind == "number" else f"gives {found}"
    return ExpressionError(f"This {gives}, where {wanted} is needed.{advice}", node.column)


def arithmetic_type(node: Chain, type_of: Callable[[Node], Type]) -> Type:
    total = type_of(node.first)
    whole, bits = total.kind == "whole", total.bits
    for operator, operand in node.rest:
        term = type_of(operand)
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


def equality_type(node: Compare, left: Type, right: Type, rolls: bool) -> Type:
    """For `==`, `!=` and `in`."""
    if node.operator == "in":
        if right.kind != "list":
            raise ExpressionError("'in' needs a list, such as ('a', 'b').", node.right.column)
        right = right.item or left
    sides = {left.kind, right.kind}
    if sides <= _NUMBERS:
        return FLAG
    lists = rolls and sides == {"list"}
    if not (sides <= {"text", "dice"} or lists):
        raise ExpressionError(f"This compares {left} with {right}.", node.column)
    check_spelling(node.right, left)
    check_spelling(node.left, right)
    return FLAG


def unify_types(types: list[Type], rolls: bool) -> Type | None:
    if rolls and FLAG in types and any(each.numeric for each in types):
        types = [Type("whole", 1) if each == FLAG else each for each in types]
    return common_type(types)


def require_common_type(types: Iterable[Type | None], node: Node, what: str) -> Type:
    if found := common_type(types):
        return found
    raise ExpressionError(f"{what} must be all numbers, all text or all true/false.", node.column)
