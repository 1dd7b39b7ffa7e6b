"""A formula over values from somebody's file, whose types are known only as each is read."""

from collections.abc import Mapping

from statwright.errors import ExpressionError, InputError
from statwright.language import types
from statwright.language.checker import TypeChecker
from statwright.language.scalar.compiler import NO_FRAME, Formula
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Dice, Name, Value, walk
from statwright.rules.compile.formulas.calls import CallResolver
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.load.spec import SourceText
from statwright.rules.model.names import Names

_TYPES = {int: types.WHOLE, str: types.TEXT}


class FormulaTypeError(InputError):
    """The formula makes no sense for values of these types."""


class FileFormula:
    def __init__(self, text: str) -> None:
        nodes = list(walk(parse(text)))
        if any(isinstance(node, Dice) for node in nodes):
            raise ExpressionError("Dice cannot be rolled here.")
        self.names = [node.key for node in nodes if isinstance(node, Name)]
        resolver = CallResolver(Names(labels={name: name for name in self.names}))
        self._text, self._node = text, resolver.read(SourceText(text), Scope())
        self._compiled: dict[tuple[type, ...], Formula] = {}

    def __call__(self, values: dict[str, Value]) -> Value:
        """`values` has each of `names`, always in the same order."""
        result: Value = self.check(values)(NO_FRAME._replace(values=values))
        return result

    def check(self, values: Mapping[str, Value]) -> Formula:
        """The formula for values of these types, or a `FormulaTypeError`."""
        shape = tuple(map(type, values.values()))
        if shape not in self._compiled:
            self._compiled[shape] = self._compile(values)
        return self._compiled[shape]

    def _compile(self, values: Mapping[str, Value]) -> Formula:
        known = {name: _TYPES.get(type(value), types.NUMBER) for name, value in values.items()}
        try:
            return TypeChecker(known).formula(self._node, None, self._text)
        except ExpressionError as error:
            words = [f"{name} is {v[:40]!r}" for name, v in values.items() if isinstance(v, str)]
            given = f", since {' and '.join(words)}" if words else ""
            raise FormulaTypeError(
                f"'{self._text}' cannot be worked out{given}. {error.reason}"
            ) from None
