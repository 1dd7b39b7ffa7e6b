"""One function of a compiled fight, as it is being written."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

from statwright.errors import RefusedError, StatwrightError
from statwright.ir.builder import Builder, variable
from statwright.ir.expressions import HIGHEST, Expr, Region, UnsupportedError, Word, equal, not_
from statwright.ir.statements import (
    Assign,
    Block,
    Copy,
    If,
    Leavable,
    Leave,
    Stop,
    Switch,
    is_harmless,
)
from statwright.play.compiled import values
from statwright.play.compiled.memory import MOST_SAVED
from statwright.play.compiled.values import Domain

if TYPE_CHECKING:
    from statwright.play.compiled.program import Program

# What a function gives. One that is `REFUSED_LATE` has changed something, which must be taken back.
REFUSED, DONE, REFUSED_LATE = range(3)
# Why a program stops when it finds that it must save its state. It does so from then on.
RUN_AGAIN = "Run it again."
# What a branch gives if it always ends in a refusal or a stop.
_NOTHING = object()
# Dice make jumps hard to predict, so it is faster to work out both arms of so short a branch.
_CHEAPER_THAN_A_JUMP = 3
_MOST_WORK, _VARIABLES_TO_A_CALL = 20_000, 64


class _UnreachableError(Exception):
    """Every way here has ended in a refusal or a stop, which has been written."""


class Code(Builder):
    def __init__(self, program: "Program", parameters: int, can_refuse: bool) -> None:
        super().__init__(parameters)
        self.program, self.memory, self._can_refuse = program, program.memory, can_refuse
        # Whether the state may have changed since the function, or the present attempt, began.
        self.has_written = False
        # In an attempt: the variable for its status, and the ways in which it may be refused.
        self._status: Expr | None = None
        self._refusals = set[int]()
        # The keys of the triggers that are being compiled into this function, outermost first.
        self.firing: list[str] = []
        # Those that hold the number of the round. A test such as `fight.round > 0` reads none.
        self.round_variables = set[int]()

    def keep(self, value: Any) -> Any:
        """Any value as it is now, whatever is stored later."""
        return map_words(value, self.let)

    def count_work(self) -> None:
        """Have the function add to `Memory.work` as it starts, by how long it has come to be."""
        with self.aside() as block:
            self.increase(self.memory.work, 1 + self.variables // _VARIABLES_TO_A_CALL)
            self.stop_if(self.memory.work > _MOST_WORK, "One move sets off too much.")
        self.block[:0] = block

    # Refusals

    def refuse_if(self, test: Word) -> None:
        if isinstance(test, Expr):
            with self.when(test):
                self._refuse("The rules refuse something.")
        elif test:
            raise RefusedError("The rules refuse something.")

    def stop_if(self, test: Word, reason: str) -> None:
        if isinstance(test, Expr):
            self.emit(If(test, [Stop(reason)], []))
        elif test:
            raise UnsupportedError(reason)

    def _refuse(self, reason: str) -> None:
        if self._can_refuse or self._status is not None:
            self._end_with(REFUSED)
        else:
            self.emit(Stop(reason))

    def _end_with(self, status: Word) -> None:
        status = REFUSED_LATE if self.has_written else status
        if self._status is None:
            self.give(status)
        else:
            self._refusals.add(REFUSED if status == REFUSED else REFUSED_LATE)
            self.set(self._status, status)
            self.emit(Leave())

    def guarded(self, write: Callable[[], Any], instead: Any = _NOTHING) -> Any:
        """What goes wrong while this is compiled goes wrong at run time, if it is reached."""
        try:
            return write()
        except (RefusedError, ZeroDivisionError) as error:
            self._refuse(str(error))
        except (StatwrightError, UnsupportedError) as error:
            self.emit(Stop(str(error)))
        except _UnreachableError:
            pass
        return instead

    def require(self, status: Word) -> None:
        """Be refused if the function that gave this was."""
        with self.when(not_(equal(status, DONE))):
            self._end_with(status)
        self.has_written = True

    def attempt(self, write: Callable[[], Any], instead: Any = None) -> Any:
        """What `write` gives, or `instead` if it is refused. All that it did is then taken back."""
        outer = self._status, self._refusals, self.has_written
        self._status = status = self.new_variable()
        self._refusals, self.has_written = set(), False
        with self.aside() as block:
            value = self.guarded(write)
        if not self._refusals:
            self.block += block
            value = instead if value is _NOTHING else self.keep(value)
        else:
            value = self._merged([(value, block), (instead, self.block)])
            if REFUSED_LATE in self._refusals:
                self._undoing_if_late(block, status)
            else:
                self.emit(Leavable(block))
        self._status, self._refusals, had_written = outer
        self.has_written |= had_written
        return value

    def _undoing_if_late(self, block: Block, status: Expr) -> None:
        """Saving the state is slow, so it starts only once a refusal here has called for it."""
        memory, first, is_needed = self.memory, self.memory.state[0].start, Region()[0]
        self.set(status, DONE)
        saving, start = self.let(is_needed), self.let(memory.saved_end)
        with self.when(saving):
            self.emit(Copy(memory.saved.start + start, first, memory.state_size))
            self.increase(memory.saved_end, memory.state_size)
            self.stop_if(memory.saved_end > memory.state_size * MOST_SAVED, "Too much is nested.")
        self.emit(Leavable(block))
        with self.when(saving):
            self.set(memory.saved_end, start)
        with self.when(equal(status, REFUSED_LATE)):
            with self.when(not_(saving)):
                self.set(is_needed, 1)
                self.emit(Stop(RUN_AGAIN))
            self.emit(Copy(first, memory.saved.start + start, memory.state_size))

    # Branches

    def only_if(self, test: Word, write: Callable[[], object]) -> None:
        """Unlike `when`, it does not even compile what cannot be reached."""

        def then() -> None:
            write()

        self.branch(test, then, lambda: None)

    def branch(self, test: Word, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if isinstance(test, int):
            return then() if test else otherwise()
        (a, a_block), (b, b_block) = arms = self._arms([then, otherwise])
        if not (a_block or b_block):
            return _selected(test, a, b)
        if len(both := a_block + b_block) <= _CHEAPER_THAN_A_JUMP and all(map(is_harmless, both)):
            self.block += both
            return self.keep(_selected(test, a, b))
        self.emit(If(test, a_block, b_block))
        return self._merged(arms)

    def value_if(self, test: Word, write: Callable[[], Any]) -> Any:
        """A value that is read only where the test holds."""
        if isinstance(test, int):
            return write()
        [(_, block)] = arms = self._arms([write])
        self.emit(If(test, block, []))
        return self._merged(arms) if arms[0][0] is not _NOTHING else 0

    def switch(self, number: Word, cases: Mapping[int, Callable[[], Any]]) -> Any:
        """`number` is always one of the cases."""
        if isinstance(number, int) or len(cases) == 1:
            return cases[number if isinstance(number, int) else next(iter(cases))]()
        arms = self._arms(list(cases.values()))
        self.emit(Switch(number, {n: block for n, (_, block) in zip(cases, arms, strict=True)}))
        return self._merged(arms)

    def for_each_case(self, value: Any, write: Callable[[Any], Any]) -> Any:
        """Compile this for each constant that a text can be."""
        if type(value) is not values.Choice:
            return write(value)
        return self.switch(value.index, {n: partial(write, v) for n, v in enumerate(value.options)})

    def _arms(self, writers: list[Callable[[], Any]]) -> list[tuple[Any, Block]]:
        arms, before, after = [], self.has_written, self.has_written
        for write in writers:
            self.has_written = before
            with self.aside() as block:
                arms.append((self.guarded(write), block))
            after |= self.has_written
        self.has_written = after
        return arms

    def _merged(self, arms: list[tuple[Any, Block]]) -> Any:
        """One value, which each block ends by setting to its own."""
        arms = [each for each in arms if each[0] is not _NOTHING]
        if not arms:
            raise _UnreachableError
        first = arms[0][0]
        if _is_settled(first) and all(value == first for value, _ in arms):
            return first
        if _have_parts([value for value, _ in arms]):
            columns = zip(*(_parts(value) for value, _ in arms), strict=True)
            blocks = [block for _, block in arms]
            return _rebuilt(first, [self._merged([*zip(c, blocks, strict=True)]) for c in columns])
        domain = reduce(Domain.joined, (Domain.of(value) for value, _ in arms))
        word = self.new_variable()
        for value, block in arms:
            block.append(Assign(word.args[0], domain.encode(value), optional=True))
        return domain.decode(word)

    def fold(self, words: Region, count: Word, first: Any, step: Callable[[Any, Word], Any]) -> Any:
        """A loop over these words. `step` takes the value so far and a word, and gives the next."""
        leaves = _leaves(first)
        domains = [Domain.of(each) for each in leaves]
        has_grown = False
        while True:
            with self.aside() as block:
                cells = [self.mutable(word) for word in map(Domain.encode, domains, leaves)]
                so_far = _from_leaves(first, map(Domain.decode, domains, cells))
                with self.count(count) as index:
                    had_written = self.has_written
                    after = _leaves(self.keep(step(so_far, self.let(words[index]))))
                    joined = map(Domain.joined, domains, map(Domain.of, after))
                    wider = [each.storable for each in joined]
                    for cell, word in zip(cells, map(Domain.encode, wider, after), strict=True):
                        self.set(cell, word)
            # It was compiled for what its first pass starts from, which must hold for every pass.
            if wider == domains and had_written == self.has_written:
                self.block += block
                return so_far
            pairs = zip(wider, domains, strict=True)
            domains = [new.widest if has_grown and new != old else new for new, old in pairs]
            has_grown = True

    # Calls

    def run(
        self, name: Hashable, write: Callable[..., Any], *arguments: Any, at_once: bool = False
    ) -> Word:
        """Call a function, which `write(code, *arguments)` compiles for these constants.

        `name` stands for all else that `write` depends on. With `at_once` it is compiled now, so
        that what follows the call knows what it can change.
        """
        words: list[Word] = []

        def parameter(word: Expr) -> Word:
            # A fighter who is passed twice is known to be the same one.
            if word.high < HIGHEST or word not in words:
                words.append(word)
            place = len(words) - 1 if word.high < HIGHEST else words.index(word)
            return variable(place, word.low, word.high)

        parameters = map_words(arguments, parameter)
        function = self.program.function(
            (name, parameters), len(words), write, parameters, at_once=at_once
        )
        return self.call(function, *words)


class Compound(Struct, frozen=True):
    """A value that is made of others."""


def map_words(value: Any, change: Callable[[Expr], Word]) -> Any:
    """The value, with each part that is known only at run time changed."""
    if type(value) is Expr:
        return change(value)
    if isinstance(value, tuple | dict | Compound | values.Ratio | values.Choice):
        return _rebuilt(value, [map_words(each, change) for each in _parts(value)])
    return value


def _selected(test: Word, a: Any, b: Any) -> Any:
    if a == b:
        return a
    if _have_parts([a, b]):
        return _rebuilt(
            a, [_selected(test, *pair) for pair in zip(_parts(a), _parts(b), strict=True)]
        )
    return values.select(test, a, b)


def _is_settled(value: Any) -> bool:
    """Whether it is a constant or a variable, which is the same wherever it is read."""
    if type(value) is Expr:
        return value.op == "variable"
    return not isinstance(value, tuple | dict | Compound) and values.is_known(value)


def _have_parts(alike: list[Any]) -> bool:
    are_compound = all(isinstance(each, tuple | dict | Compound) for each in alike)
    return are_compound and len({len(_parts(each)) for each in alike}) == 1


def _parts(value: Any) -> tuple[Any, ...]:
    if isinstance(value, Struct):
        return structs.astuple(value)
    return tuple(value.values() if type(value) is dict else value)


def _rebuilt(value: Any, parts: list[Any]) -> Any:
    if isinstance(value, Struct):
        return type(value)(*parts)
    return dict(zip(value, parts, strict=True)) if type(value) is dict else tuple(parts)


def _leaves(value: Any) -> list[Any]:
    if not _have_parts([value]):
        return [value]
    return [leaf for part in _parts(value) for leaf in _leaves(part)]


def _from_leaves(shape: Any, leaves: Iterator[Any]) -> Any:
    if not _have_parts([shape]):
        return next(leaves)
    return _rebuilt(shape, [_from_leaves(part, leaves) for part in _parts(shape)])
