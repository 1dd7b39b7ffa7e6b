"""Statements and functions. A function takes words and gives one, which is 1 if it says nothing."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from msgspec import Struct

from statwright.ir.expressions import Expr, Word, is_pure, not_

Block: TypeAlias = list["Statement"]


class Function:
    """Its first variables are its parameters. With a `host`, it is that Python function."""

    def __init__(self, parameters: int = 0, host: Callable[..., int | None] | None = None) -> None:
        self.parameters = self.variables = parameters
        self.body: Block = []
        self.host = host


class Assign(Struct):
    variable: int
    value: Word
    # Whether it may be left out if nothing after it reads the variable.
    optional: bool = False


class Store(Struct):
    base: Word
    offset: int
    value: Word


class Copy(Struct):
    to: Word
    source: Word
    size: Word


class AddProduct(Struct):
    """`total += a * b * times`. The first three are addresses of floats, each of two words."""

    total: Word
    a: Word
    b: Word
    times: Word = 1


class Seed(Struct):
    """The random numbers that follow depend on these two words alone."""

    high: Word
    low: Word


class If(Struct):
    test: Word
    then: Block
    otherwise: Block


class Switch(Struct):
    """Run the block of that number, if there is one."""

    number: Word
    blocks: dict[int, Block]


class While(Struct):
    test: Word
    body: Block


class Leavable(Struct):
    body: Block


class Leave(Struct):
    """Go to the end of the innermost `Leavable`."""


class Return(Struct):
    value: Word


class Stop(Struct):
    """End the program, with an `UnsupportedError` that gives this reason."""

    reason: str


Statement: TypeAlias = (
    Assign
    | Store
    | Copy
    | AddProduct
    | Seed
    | If
    | Switch
    | While
    | Leavable
    | Leave
    | Return
    | Stop
)


def is_harmless(statement: Statement) -> bool:
    """Whether it can be run where its result is not wanted."""
    return type(statement) is Assign and statement.optional and is_pure(statement.value)


def pruned(block: Block, read: set[Any]) -> Block:
    """The block without what nothing reads, rolls included.

    `read` gains each variable that is read, each function called, and `("offset", n)` for a load.
    """
    kept: Block = []
    for each in reversed(block):
        if type(each) is Assign:
            if each.optional and each.variable not in read:
                continue
            _note_reads(each.value, read)
        elif type(each) is If:
            then, otherwise = pruned(each.then, read), pruned(each.otherwise, read)
            if not (then or otherwise):
                continue
            each = If(each.test, then, otherwise) if then else If(not_(each.test), otherwise, [])
            _note_reads(each.test, read)
        elif type(each) is Switch:
            blocks = {n: body for n, case in each.blocks.items() if (body := pruned(case, read))}
            if not blocks:
                continue
            each = Switch(each.number, blocks)
            _note_reads(each.number, read)
        elif type(each) is While:
            _note_reads(each.test, read)
            each = While(each.test, pruned(each.body, read))
        elif type(each) is Leavable:
            each = Leavable(pruned(each.body, read))
        else:
            for word in _fields(each):
                _note_reads(word, read)
        kept.append(each)
    return kept[::-1]


def _fields(statement: Statement) -> Iterator[Any]:
    return (getattr(statement, name) for name in statement.__struct_fields__)


def _note_reads(word: Any, read: set[Any]) -> None:
    if type(word) is not Expr:
        return
    if word.op in ("variable", "call"):
        read.add(word.args[0])
    elif word.op == "load":
        read.add(("offset", word.args[1]))
    for each in word.args:
        if type(each) is Expr:
            _note_reads(each, read)
