"""Run functions in Python, slowly. Unlike WebAssembly here, these can call their host."""

import operator
import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from statwright.ir import statements as s
from statwright.ir.expressions import Expr, Region, UnsupportedError, Word
from statwright.ir.memory import Layout

_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.floordiv,
    "less": operator.lt,
    "equal": operator.eq,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "min": min,
    "max": max,
    "select": lambda test, a, b: a if test else b,
    "checked": lambda word, _low, _high: word,
}


class PythonMachine:
    """It has what the loop of a fight needs: no tables of odds, and no floats."""

    def __init__(self, exports: Mapping[str, s.Function], layout: Layout) -> None:
        self._exports, self._layout = exports, layout
        self.memory: dict[int, int] = {}
        self.random = random.Random()

    def call(self, name: str, *arguments: int) -> int:
        return self._call(self._exports[name], arguments)

    def read(self, region: Region, size: int | None = None) -> list[int]:
        start, size = self._layout.address(region), region.size if size is None else size
        return [self.memory.get(start + n, 0) for n in range(size)]

    def write(self, region: Region, words: Iterable[int]) -> None:
        self.memory.update(enumerate(words, start=self._layout.address(region)))

    def get(self, word: Word) -> int:
        return self._value(word, {})

    def set(self, place: Expr, value: int) -> None:
        self._run([s.Store(place.args[0], place.args[1], value)], {})

    def _call(self, function: s.Function, arguments: Iterable[int]) -> int:
        if function.host:
            result = function.host(*arguments)
        else:
            result = self._run(function.body, dict(enumerate(arguments)))
        return 1 if result is None else result

    def _run(self, block: s.Block, variables: dict[int, int]) -> int | None:
        """What it returns, if it does."""

        def value(word: Word) -> int:
            return self._value(word, variables)

        for statement in block:
            result = None
            match statement:
                case s.Assign(number, word):
                    variables[number] = value(word)
                case s.Store(base, offset, word):
                    self.memory[value(base) + offset] = value(word)
                case s.If(test, then, otherwise):
                    result = self._run(then if value(test) else otherwise, variables)
                case s.Switch(word, blocks):
                    result = self._run(blocks.get(value(word), []), variables)
                case s.While(test, body):
                    while result is None and value(test):
                        result = self._run(body, variables)
                case s.Return(word):
                    result = value(word)
                case s.Copy(to, source, size):
                    words = [self.memory.get(value(source) + n, 0) for n in range(value(size))]
                    self.memory.update(enumerate(words, start=value(to)))
                case s.Seed(high, low):
                    self.random.seed(f"{value(high)} {value(low)}")
                case _:
                    raise UnsupportedError(f"{statement} runs only as WebAssembly.")
            if result is not None:
                return result
        return None

    def _value(self, word: Word, variables: dict[int, int]) -> int:
        if isinstance(word, int):
            return word
        op, first = word.op, word.args[0]
        if op == "variable":
            return variables[first]
        if op == "address":
            return self._layout.address(first)
        if op == "look_up":
            return int(first[self._value(word.args[1], variables)])
        given = [self._value(each, variables) for each in word.args[op == "call" :]]
        if op == "load":
            return self.memory.get(sum(given), 0)
        if op == "call":
            return self._call(first, given)
        return self.random.randrange(*given) if op == "below" else int(_OPERATORS[op](*given))
