"""Whether a call fits its function, and the type that it then gives."""

from collections.abc import Sequence

from statwright.errors import ExpressionError, did_you_mean
from statwright.language import types
from statwright.language.functions import FUNCTIONS, Function
from statwright.language.syntax.tree import Call, Dice, Node, unlabelled
from statwright.language.types import Type

_NUMBERS = ("no", "one", "two", "three", "four")
_GIVEN = {
    "flag": types.FLAG,
    "text": types.TEXT,
    "dice": types.DICE,
    "list": types.list_of(types.WHOLE),
}
# Larger than a result may be, so that whatever reads it guards against growth.
_UNKNOWN_BITS = types.COMPUTED_BITS + 1


def function_of(call: Call) -> Function:
    """The table's entry for a call, if the call has the arguments for it."""
    name, column = call.function, call.column
    if name not in FUNCTIONS:
        reason = f"Dice have no function called '{name}'.{did_you_mean(name, FUNCTIONS)}"
        raise ExpressionError(reason, column)
    if call.keywords:
        raise ExpressionError(f"{name}(…) takes no named values. To compare, use ==.", column)
    check_argument_count(name, function := FUNCTIONS[name], len(call.arguments), column)
    return function


def not_a_pool_error(node: Node) -> ExpressionError:
    advice = "To put several terms together, write pool(1d8, 2d6)."
    if type(unlabelled(node)) is Dice:
        advice = "'cs' turns dice into a count. Leave it out, and write count(5d10, this >= 7)."
    return ExpressionError(f"This is one number, where dice are needed. {advice}", node.column)


def check_argument_count(name: str, function: Function, given: int, column: int) -> None:
    least, most = function.least, len(function.takes)
    if given >= least and (given <= most or function.repeats):
        return
    wanted = _count_in_words(most) if least == most else f"{least} to {most} values"
    wanted = f"{_count_in_words(least)} or more" if function.repeats else wanted
    example = f", as in {function.example}" if function.example else ""
    reason = f"{name}(…) takes {wanted}{example}."
    if function.prefers and given == 1:
        pick = "best" if function.prefers == ">=" else "worst"
        reason += f" For one die of several, write {pick}(2d20)."
    raise ExpressionError(reason, column)


def _count_in_words(count: int) -> str:
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else count} value{'s' * (count != 1)}"


def result_type(function: Function, arguments: Sequence[Type]) -> Type:
    if function.gives in _GIVEN:
        return _GIVEN[function.gives]
    whole = function.gives in ("whole", "pool") or (
        function.gives == "alike" and "number" not in [each.kind for each in arguments]
    )
    bits = _UNKNOWN_BITS
    if function.safe:
        bits = max([each.bits for each in arguments]) + (function.gives == "whole")
    return Type("whole" if whole else "number", bits)
