"""Compile one formula, or a whole sheet of them, to a Python function."""

import ast
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from statwright.errors import LimitError, RefusedError, StatwrightError
from statwright.language import resolved
from statwright.language.resolved import ON_THE_SHEET, Ask, Local, Stored
from statwright.language.scalar.emitter import Emitter
from statwright.language.syntax.tree import Node, Number, walk
from statwright.language.types import WHOLE, Type
from statwright.language.values import SMALL, computed

# The checker has proved each formula's type, which Python's annotations cannot follow.
Params: TypeAlias = Mapping[str, Any]
Asker: TypeAlias = Callable[..., Any]


class Frame(NamedTuple):
    """Everything that formulas can read about one character."""

    values: dict[str, Any]
    stored: Mapping[str, Any]
    adjustments: Mapping[str, Number]
    lists: Mapping[str, Sequence[Params]]


NO_FRAME = Frame({}, {}, {}, {})


class Formula:
    """A resolved, typed tree, compiled when it is first used."""

    def __init__(
        self,
        node: Node,
        result: Type | None = None,
        text: str = "",
        random: frozenset[int] = frozenset(),
    ) -> None:
        self.node, self.type, self.text = node, result, text
        # The ids of the nodes that are rolled. A formula with any is bound and rolled, not called.
        self.random = random
        # What `specialize` has made of it.
        self.specialized: dict[tuple[Any, ...], Formula | Node] = {}
        self._parts: dict[int, Formula] = {}

    def value(self, frame: Frame, params: Params | None = None, ask: Asker | None = None) -> Any:
        values, stored, adjustments, lists = frame
        try:
            value = self._function(values, stored, adjustments, lists, params or {}, ask)
        except (KeyError, ZeroDivisionError) as error:
            raise _evaluation_error(f"'{self.text}'" if self.text else "A formula", error) from None
        kind = type(value)
        if kind is Fraction or (kind is int and not -SMALL < value < SMALL):
            return computed(value)
        return value

    # Python calls a method by its name faster, which the busiest callers make use of.
    __call__ = value

    def part(self, node: Node) -> "Formula":
        """A subtree of this formula, as a formula of its own."""
        if id(node) not in self._parts:
            self._parts[id(node)] = Formula(node, text=self.text)
        return self._parts[id(node)]

    @cached_property
    def reads_sheet(self) -> bool:
        return any(isinstance(each, ON_THE_SHEET) for each in walk(self.node))

    @cached_property
    def keys_read(self) -> list[str]:
        return resolved.keys_read(self.node)

    @cached_property
    def locals_read(self) -> frozenset[str]:
        return frozenset(each.name for each in walk(self.node) if type(each) is Local)

    @cached_property
    def asks(self) -> list[Ask]:
        return [each for each in walk(self.node) if type(each) is Ask]

    @cached_property
    def _function(self) -> Callable[..., Any]:
        emitter = Emitter()
        return emitter.function([ast.Return(emitter.emit(self.node), **emitter.at)])


class SheetValue(Struct, kw_only=True, gc=False):
    key: str
    label: str
    role: Literal["input", "value", "condition", "effect"]
    # Its whole formula, effects included, and the values that this reads.
    node: Node
    reads: list[str] = []
    # The value exists only where this holds.
    present: Node | None = None
    type: Type = WHOLE


def compile_sheet(ordered: Sequence[SheetValue]) -> Callable[[Frame], None]:
    """One function that adds every value to `frame.values`, which starts as the stored inputs."""
    emitter = Emitter()
    body: list[ast.stmt] = [ast.Pass(**emitter.at)]
    for line, value in enumerate(ordered, start=1):
        if isinstance(value.node, Stored) and value.node.key == value.key:
            continue
        # The line number is how a fault finds the value that it came from.
        at = emitter.at = {"lineno": line, "col_offset": 0}
        result = emitter.emit(value.node)
        if value.type.needs_guard:
            result = emitter.call(computed, [result])
        targets = [emitter.item("values", value.key, ast.Store())]
        if value.present:
            assignment = ast.Assign(targets, result, **at)
            body.append(ast.If(emitter.emit(value.present), [assignment], [], **at))
        else:
            variable = emitter.variables[value.key] = f"v{line}"
            body.append(ast.Assign([*targets, ast.Name(variable, ast.Store(), **at)], result, **at))
    function = emitter.function(body)

    def compute(frame: Frame) -> None:
        try:
            function(*frame, None, None)
        except (KeyError, ZeroDivisionError, StatwrightError) as error:
            assert error.__traceback__ and error.__traceback__.tb_next
            failed = ordered[error.__traceback__.tb_next.tb_lineno - 1]
            is_effect = failed.role == "effect"
            subject = f"The effect '{failed.label}'" if is_effect else f"'{failed.key}'"
            fault = _evaluation_error(subject, error)
            fault.failed_key = failed.key
            raise fault from None

    return compute


def _evaluation_error(subject: str, error: Exception) -> StatwrightError:
    if isinstance(error, ZeroDivisionError):
        return RefusedError(f"{subject} cannot be worked out: it divides by zero.")
    if isinstance(error, KeyError):
        return RefusedError(f"{subject} cannot be worked out: '{error.args[0]}' has no value.")
    kind = LimitError if isinstance(error, LimitError) else RefusedError
    return kind(f"{subject} cannot be worked out. {error}")
