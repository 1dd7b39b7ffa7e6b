"""Assemble functions into a WebAssembly module, and run it."""

from array import array
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import assert_never

from statwright.ir import runtime
from statwright.ir import statements as s
from statwright.ir.expressions import Expr, Region, UnsupportedError, Word, bounds, load
from statwright.ir.memory import Dice, Layout, at_random, table

_I32, _I64, _NO_RESULT = b"\x7f", b"\x7e", b"\x40"
_BLOCK, _LOOP, _IF, _ELSE, _END = b"\x02", b"\x03", b"\x04", b"\x05", b"\x0b"
_TRAP, _BRANCH, _BRANCH_IF, _BRANCH_TABLE = b"\x00", b"\x0c", b"\x0d", b"\x0e"
_RETURN, _CALL, _SELECT, _COPY = b"\x0f", b"\x10", b"\x1b", b"\xfc\x0a\x00\x00"
_GET, _SET, _TEE, _GET_STATE, _SET_STATE = b"\x20", b"\x21", b"\x22", b"\x23\x00", b"\x24\x00"
_LOAD, _STORE, _LOAD_FLOAT, _STORE_FLOAT = b"\x28\x02", b"\x36\x02", b"\x2b\x02", b"\x39\x02"
_CONSTANT, _CONSTANT_64, _WIDEN, _SHORTEN = b"\x41", b"\x42", b"\xad", b"\xa7"
_NOT, _LESS, _GREATER, _ABOVE, _DIVIDE, _REMAINDER = (
    bytes([n]) for n in b"\x45\x48\x4a\x4b\x6d\x6f"
)
_ADD_64, _MULTIPLY_64, _OR_64, _XOR_64 = b"\x7c", b"\x7e", b"\x84", b"\x85"
_TO_BYTES, _HIGH_HALF, _TO_HIGH_HALF = b"\x41\x02\x74", b"\x42\x20\x88", b"\x42\x20\x86"
_ADD_FLOATS, _MULTIPLY_FLOATS, _TO_FLOAT = b"\xa0", b"\xa2", b"\xb7"
_BINARY = {
    "add": b"\x6a",
    "subtract": b"\x6b",
    "multiply": b"\x6c",
    "less": _LESS,
    "equal": b"\x46",
    "and": b"\x71",
    "or": b"\x72",
    "shift": b"\x74",
}
_PAGE_WORDS = 2**14
# Random numbers are a counter that rises by the first of these, scrambled by the second.
_STRIDE, _SCRAMBLER = 0x9E3779B97F4A7C15 - 2**64, 0xD6E8FEB86659FD93 - 2**64


class Module:
    """Compiled once. Each of its machines has memory of its own."""

    def __init__(
        self, exports: Mapping[str, s.Function], layout: Layout, dice: Dice = at_random
    ) -> None:
        self.layout, self.dice = layout, dice
        # Why the program may stop. It leaves the number of its reason in `why`.
        self.reasons, self.why = {"A number is too large, or cannot be worked out.": 0}, Region()
        layout.address(self.why)
        self._numbers: dict[s.Function, int | None] = {}
        self._bodies: list[tuple[int, bytes]] = []
        self._alike: dict[tuple[int, bytes], int] = {}
        self.compiled = runtime.Module(self._binary(exports))

    def start(self) -> "WasmMachine":
        return WasmMachine(self)

    def number(self, function: s.Function) -> int:
        """Its index in the module. Functions that come out alike share one."""
        if function not in self._numbers:
            self._numbers[function] = None
            body = function.parameters, _FunctionWriter(self, function).written()
            if (reserved := self._numbers[function]) is not None:
                self._bodies[reserved] = body
            else:
                self._numbers[function] = self._alike.setdefault(body, len(self._bodies))
                self._bodies += [body] * (self._numbers[function] == len(self._bodies))
        if (found := self._numbers[function]) is None:
            # It calls itself, so it needs an index before it has a body.
            found = self._numbers[function] = len(self._bodies)
            self._bodies.append((0, b""))
        return found

    def _binary(self, exports: Mapping[str, s.Function]) -> bytes:
        names = [
            _sized(k.encode()) + b"\x00" + _unsigned(self.number(f)) for k, f in exports.items()
        ]
        most = max(parameters for parameters, _ in self._bodies)
        tables = self.layout.tables.items()
        sections = {
            1: [b"\x60" + _vector([_I32] * n) + _vector([_I32]) for n in range(most + 1)],
            3: [_unsigned(parameters) for parameters, _ in self._bodies],
            # A page is to spare, for small regions that only the host turns out to use.
            5: [b"\x00" + _unsigned(self.layout.size // _PAGE_WORDS + 2)],
            6: [_I64 + b"\x01" + _CONSTANT_64 + _signed(0) + _END],
            7: [*names, _sized(b"memory") + b"\x02\x00"],
            10: [_sized(body) for _, body in self._bodies],
            11: [
                b"\x00" + _constant(4 * at) + _END + _sized(array("i", words).tobytes())
                for at, words in tables
            ],
        }
        parts = (bytes([number]) + _sized(_vector(items)) for number, items in sections.items())
        return b"\x00asm\x01\x00\x00\x00" + b"".join(parts)


class WasmMachine:
    def __init__(self, module: Module) -> None:
        self._module, self._instance = module, runtime.Instance(module.compiled)

    def call(self, name: str, *arguments: int) -> int:
        try:
            return self._instance.call(name, *arguments)
        except runtime.TrapError:
            [number] = self.read(self._module.why)
            self.write(self._module.why, [0])
            raise UnsupportedError(list(self._module.reasons)[number]) from None

    def read(self, region: Region, size: int | None = None) -> "array[int]":
        size = region.size if size is None else size
        return array("i", self._instance.read(4 * self._module.layout.address(region), 4 * size))

    def write(self, region: Region, words: Iterable[int]) -> None:
        self._instance.write(4 * self._module.layout.address(region), array("i", words).tobytes())


class _FunctionWriter:
    def __init__(self, module: Module, function: s.Function) -> None:
        self._module, self._function = module, function
        # After the function's own variables comes one of 64 bits, and then any temporaries.
        self._wide, self._temporaries = _unsigned(function.variables), 0
        # How many expressions there have been that may trap, or that take a random number.
        self._effects = 0
        # How many blocks lie between this one and the innermost that can be left.
        self._depth = 0

    def written(self) -> bytes:
        function = self._function
        body = self._block(function.body) + _constant(1) + _END
        own, temporaries = function.variables - function.parameters, self._temporaries
        return (
            _vector([_unsigned(own) + _I32, b"\x01" + _I64, _unsigned(temporaries) + _I32]) + body
        )

    def _block(self, block: s.Block, deeper: int = 1) -> bytes:
        self._depth += deeper
        code = b"".join(map(self._statement, block))
        self._depth -= deeper
        return code

    def _statement(self, statement: s.Statement) -> bytes:
        word = self._word
        match statement:
            case s.Assign(variable, value):
                return word(value) + _SET + _unsigned(variable)
            case s.Store(base, offset, value):
                address, past = self._address(base, offset)
                return address + word(value) + _STORE + past
            case s.If(test, then, otherwise):
                rest = _ELSE + self._block(otherwise) if otherwise else b""
                return word(test) + _IF + _NO_RESULT + self._block(then) + rest + _END
            case s.Return(value):
                return word(value) + _RETURN
            case s.Switch():
                return self._switch(statement)
            case s.While(test, body):
                start = _BLOCK + _NO_RESULT + _LOOP + _NO_RESULT
                leave = word(test) + _NOT + _BRANCH_IF + b"\x01"
                return start + leave + self._block(body, 2) + _BRANCH + b"\x00" + _END + _END
            case s.Leavable(body):
                return _BLOCK + _NO_RESULT + self._block(body, -self._depth) + _END
            case s.Leave():
                return _BRANCH + _unsigned(self._depth)
            case s.Copy(to, source, size):
                return b"".join(word(each) + _TO_BYTES for each in (to, source, size)) + _COPY
            case s.AddProduct(total, a, b, times):
                loads = (word(each) + _TO_BYTES + _LOAD_FLOAT + b"\x00" for each in (total, a, b))
                scale = word(times) + _TO_FLOAT + _MULTIPLY_FLOATS
                result = b"".join(loads) + _MULTIPLY_FLOATS + scale + _ADD_FLOATS
                return word(total) + _TO_BYTES + result + _STORE_FLOAT + b"\x00"
            case s.Seed(high, low):
                both = word(high) + _WIDEN + _TO_HIGH_HALF + word(low) + _WIDEN + _OR_64
                return both + _CONSTANT_64 + _signed(_STRIDE) + _MULTIPLY_64 + _SET_STATE
            case s.Stop(reason):
                number = self._module.reasons.setdefault(reason, len(self._module.reasons))
                return self._statement(s.Store(self._module.why.start, 0, number)) + _TRAP
            case _:
                assert_never(statement)

    def _switch(self, switch: s.Switch) -> bytes:
        """Blocks are nested, and a branch out of the nth runs the code after it."""
        count, depths = len(switch.blocks), {n: depth for depth, n in enumerate(switch.blocks)}
        targets = _vector(_unsigned(depths.get(n, count)) for n in range(max(depths) + 1))
        code = (_BLOCK + _NO_RESULT) * (count + 1)
        code += self._word(switch.number) + _BRANCH_TABLE + targets + _unsigned(count)
        for depth, block in enumerate(switch.blocks.values()):
            code += (
                _END + self._block(block, count - depth) + _BRANCH + _unsigned(count - depth - 1)
            )
        return code + _END

    def _word(self, word: Word) -> bytes:
        if isinstance(word, int):
            return _constant(word)
        op, args, emit = word.op, word.args, self._word
        if op == "variable":
            return _GET + _unsigned(args[0])
        if op == "load":
            address, past = self._address(*args)
            return address + _LOAD + past
        if op in _BINARY:
            return emit(args[0]) + emit(args[1]) + _BINARY[op]
        if op == "not":
            return emit(args[0]) + _NOT
        if op == "address":
            return _constant(self._module.layout.address(args[0]))
        if op == "select":
            before, a, b = self._effects, emit(args[1]), emit(args[2])
            if self._effects == before:
                return a + b + emit(args[0]) + _SELECT
            return emit(args[0]) + _IF + _I32 + a + _ELSE + b + _END
        if op in ("min", "max"):
            (a, a_again), (b, b_again) = self._kept(args[0]), self._kept(args[1])
            return a + b + a_again + b_again + (_LESS if op == "min" else _GREATER) + _SELECT
        if op in ("draw", "below"):
            return emit(self._module.dice(word))
        self._effects += 1
        return self._with_effects(word)

    def _with_effects(self, word: Expr) -> bytes:
        op, args, emit = word.op, word.args, self._word
        if op == "call" and not args[0].body:
            return _constant(1)
        if op == "call":
            return b"".join(map(emit, args[1:])) + _CALL + _unsigned(self._module.number(args[0]))
        if op == "look_up":
            return emit(load(table(args[0]) + args[1]))
        if op == "checked":
            (value, again), low, high = self._kept(args[0]), args[1], args[2]
            is_outside = again + emit(low) + _BINARY["subtract"] + emit(high - low) + _ABOVE
            return value + is_outside + _IF + _NO_RESULT + _TRAP + _END
        if op == "divide":
            (a, a_again), (b, b_again) = self._kept(args[0]), self._kept(args[1])
            # The instruction rounds toward zero.
            lower = a_again + b_again + _REMAINDER + emit(0) + _LESS + _BINARY["subtract"]
            return a + b + _DIVIDE + (lower if bounds(args[0])[0] < 0 else b"")
        assert op == "random", op
        step = _GET_STATE + _CONSTANT_64 + _signed(_STRIDE) + _ADD_64 + _SET_STATE + _GET_STATE
        fold = _TEE + self._wide + _GET + self._wide + _HIGH_HALF + _XOR_64
        bits = step + (fold + _CONSTANT_64 + _signed(_SCRAMBLER) + _MULTIPLY_64) * 2 + _HIGH_HALF
        return bits + emit(args[0]) + _WIDEN + _MULTIPLY_64 + _HIGH_HALF + _SHORTEN

    def _address(self, base: Word, offset: int) -> tuple[bytes, bytes]:
        """Code for the part that varies, and the number of bytes past it."""
        if isinstance(base, Expr) and base.op == "address":
            return _constant(0), _unsigned(4 * (self._module.layout.address(base.args[0]) + offset))
        return self._word(base) + _TO_BYTES, _unsigned(4 * offset)

    def _kept(self, word: Word) -> tuple[bytes, bytes]:
        """Code for the word, and code that gives it again."""
        if isinstance(word, int) or word.op == "variable":
            return self._word(word), self._word(word)
        self._temporaries += 1
        name = _unsigned(self._function.variables + self._temporaries)
        return self._word(word) + _TEE + name, _GET + name


@lru_cache(maxsize=4_096)
def _unsigned(number: int) -> bytes:
    """LEB128: seven bits to a byte, the lowest first."""
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _unsigned(number >> 7)


def _signed(number: int) -> bytes:
    if -64 <= number < 64:
        return bytes([number & 127])
    return bytes([number & 127 | 128]) + _signed(number >> 7)


@lru_cache(maxsize=4_096)
def _constant(number: int) -> bytes:
    if not -(2**31) <= number < 2**32:
        raise UnsupportedError("A number is too large.")
    return _CONSTANT + _signed((number + 2**31) % 2**32 - 2**31)


def _sized(data: bytes) -> bytes:
    return _unsigned(len(data)) + data


def _vector(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return _unsigned(len(listed)) + b"".join(listed)
