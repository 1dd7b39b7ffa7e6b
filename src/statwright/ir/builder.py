"""Write a function, a statement at a time."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from typing import Any

from statwright.ir.expressions import HIGHEST, LOWEST, Expr, Word, bounds
from statwright.ir.statements import (
    Assign,
    Block,
    Function,
    If,
    Return,
    Statement,
    Store,
    While,
    pruned,
)


def variable(number: int, low: int = LOWEST, high: int = HIGHEST) -> Expr:
    return Expr("variable", (number,), low, high)


class Builder:
    def __init__(self, parameters: int = 0) -> None:
        self.block: Block = []
        self.variables = parameters

    def emit(self, statement: Statement) -> None:
        self.block.append(statement)

    def new_variable(self, low: int = LOWEST, high: int = HIGHEST) -> Expr:
        self.variables += 1
        return variable(self.variables - 1, low, high)

    def let(self, word: Word) -> Word:
        """Its value now, whatever is stored later."""
        if isinstance(word, int) or word.op == "variable":
            return word
        name = self.new_variable(word.low, word.high)
        self.emit(Assign(name.args[0], word, optional=True))
        return name

    def mutable(self, first: Word) -> Expr:
        """A variable that `set` can change."""
        self.set(name := self.new_variable(), first)
        return name

    def set(self, place: Expr, word: Word) -> None:
        """`place` is a mutable variable, or a load of the word that is to be stored."""
        if place.op == "variable":
            self.emit(Assign(place.args[0], word))
        else:
            self.emit(Store(place.args[0], place.args[1], word))

    def increase(self, place: Expr, amount: Word = 1) -> None:
        self.set(place, place + amount)

    def call(self, function: Function, *arguments: Word) -> Expr:
        return self.mutable(Expr("call", (function, *arguments)))

    def give(self, word: Word = 1) -> None:
        self.emit(Return(word))

    def give_if(self, test: Word, word: Word = 1) -> None:
        with self.when(test):
            self.give(word)

    @contextmanager
    def aside(self) -> Iterator[Block]:
        """Collect statements, for the caller to place."""
        outer, self.block = self.block, []
        try:
            yield self.block
        finally:
            self.block = outer

    @contextmanager
    def when(self, test: Word) -> Iterator[None]:
        with self.aside() as then:
            yield
        if isinstance(test, Expr):
            self.emit(If(test, then, []))
        elif test:
            self.block += then

    @contextmanager
    def repeat_while(self, test: Word) -> Iterator[None]:
        with self.aside() as body:
            yield
        self.emit(While(test, body))

    @contextmanager
    def count(self, stop: Word, start: Word = 0) -> Iterator[Expr]:
        """For each number from `start`, and below `stop`."""
        number, stop = self.mutable(start), self.let(stop)
        with self.repeat_while(number < stop):
            yield variable(number.args[0], bounds(start)[0], bounds(stop)[1])
            self.increase(number)

    def finish(self, function: Function) -> Set[Any]:
        """Make these statements its body. Returns what they read, as `pruned` gives it."""
        read = set[object]()
        function.body, function.variables = pruned(self.block, read), self.variables
        return read


def define(write: Callable[..., Word | None], parameters: int = 0) -> Function:
    """`write` takes a builder and the parameters, and may return the function's result."""
    function, builder = Function(parameters), Builder(parameters)
    if (result := write(builder, *map(variable, range(parameters)))) is not None:
        builder.give(result)
    builder.finish(function)
    return function
