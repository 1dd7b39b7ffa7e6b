"""Tables and lotteries over NumPy, which grow as they are asked."""

from collections.abc import Callable, Hashable, Iterable, Sized
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from statwright.analysis import limits

Numbers: TypeAlias = NDArray[Any]
_T = TypeVar("_T", bound=Hashable)


class OutgrownError(Exception):
    """The tables have passed their limit, or cannot hold something exactly."""


class Numbering(dict[_T, int], Generic[_T]):
    """Gives each thing the next number when it is first asked for."""

    def __init__(self, *first: _T) -> None:
        super().__init__({each: number for number, each in enumerate(first)})
        self.things = list(first)

    def __missing__(self, thing: _T) -> int:
        self[thing] = len(self.things)
        self.things.append(thing)
        return self[thing]


class Table:
    """`fill(row, column)` is called once for each cell that is asked for, and never gives 0."""

    def __init__(self, rows: Sized, columns: Sized, fill: Callable[[int, int], int]) -> None:
        self._rows, self._columns, self._fill = rows, columns, fill
        self._cells = np.zeros((0, 0), np.int32)

    def __call__(self, rows: Numbers | int, columns: Numbers) -> Numbers:
        height, width = self._cells.shape
        if len(self._rows) > height or len(self._columns) > width:
            width = self._grow()
        places = rows * width + columns
        found: Numbers = self._cells.take(places, mode="wrap")
        if np.count_nonzero(found) < found.size:
            missing = np.unique(places[found == 0])
            cells = [self._fill(*divmod(each, width)) for each in missing.tolist()]
            self._cells.put(missing, cells)
            found = self._cells.take(places)
        return found

    def _grow(self) -> int:
        old, wanted = self._cells, (len(self._rows), len(self._columns))
        if wanted[0] * wanted[1] > limits.FORECAST_CELLS:
            raise OutgrownError
        shape = [
            has if has >= need else need * 3 // 2 + 8
            for has, need in zip(old.shape, wanted, strict=True)
        ]
        self._cells = np.zeros(shape, np.int32)
        self._cells[: old.shape[0], : old.shape[1]] = old
        return int(shape[1])


class Growing:
    """An array that is added to at its end. `array` has room to spare."""

    def __init__(self, kind: Any) -> None:
        self.array, self.size = np.zeros(16, kind), 0

    def at(self, indices: Numbers) -> Numbers:
        return self.array.take(indices, mode="wrap")

    def append(self, value: Any) -> None:
        self._make_room(1)
        self.array[self.size - 1] = value

    def extend(self, values: Any) -> None:
        self._make_room(len(values))
        self.array[self.size - len(values) : self.size] = values

    def _make_room(self, more: int) -> None:
        self.size += more
        if self.size > len(self.array):
            self.array = np.concatenate([self.array, np.zeros(self.size, self.array.dtype)])


class Lotteries:
    """Each lottery is a run of numbered outcomes. Lottery 0 and outcome 0 are never used.

    A draw looks up one of a lottery's equal slices, most of which lie within a single outcome.
    """

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.first, self.sizes, self.chances = Growing(np.intp), Growing(np.intp), Growing(float)
        # Where each outcome ends, on a line along which each lottery has a length of 1.
        self.ends = Growing(float)
        # The outcome of each slice, or 0 where it has several.
        self.slices = Growing(np.int32)
        self._edges = np.linspace(0, 1, 2**bits + 1)
        self.add([1.0])

    def __len__(self) -> int:
        return self.first.size

    def add(self, chances: Iterable[float]) -> int:
        number, first, shares = len(self), self.chances.size, np.fromiter(chances, float)
        if self.slices.size > limits.FORECAST_CELLS:
            raise OutgrownError
        ends = shares.cumsum()
        shares /= ends[-1]
        ends /= ends[-1]
        low = ends.searchsorted(self._edges[:-1], "right")
        self.slices.extend(np.where(ends[low] >= self._edges[1:], first + low, 0))
        self.first.append(first)
        self.sizes.append(len(shares))
        self.chances.extend(shares)
        self.ends.extend(number + ends)
        return number
