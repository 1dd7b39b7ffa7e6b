"""Whether a call fits its function, and the type that it then gives."""

from collections.abc import Sequence

from statwright.errors import ExpressionError
from statwright.language import types
from statwright.language.functions.function import Function
from statwright.language.types import Type

_NUMBERS = ("no", "one", "two", "three", "four")
_GIVEN = {"flag": types.FLAG, "text": types.TEXT, "dice": types.DICE}
# Larger than a result may be, so that whatever reads it guards against growth.
_UNKNOWN_BITS = types.COMPUTED_BITS + 1


def check_count(name: str, function: Function, given: int, column: int) -> None:
    least, most = function.least, len(function.takes)
    if given >= least and (given <= most or function.repeats):
        return
    wanted = _values(most) if least == most else f"{least} to {most} values"
    wanted = f"{_values(least)} or more" if function.repeats else wanted
    example = f", as in {function.example}" if function.example else ""
    reason = f"{name}(…) takes {wanted}{example}."
    if function.prefers and given == 1:
        pick = "best" if function.prefers == ">=" else "worst"
        reason += f" For one die of several, write {pick}(2d20)."
    raise ExpressionError(reason, column)


def _values(count: int) -> str:
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else count} value{'s' * (count != 1)}"


def result_type(function: Function, arguments: Sequence[Type]) -> Type:
    if function.gives in _GIVEN:
        return _GIVEN[function.gives]
    whole = function.gives in ("whole", "pool") or (
        function.gives == "alike" and all(each.kind != "number" for each in arguments)
    )
    bits = _UNKNOWN_BITS
    if function.safe:
        bits = max([each.bits for each in arguments]) + (function.gives == "whole")
    return Type("whole" if whole else "number", bits)
