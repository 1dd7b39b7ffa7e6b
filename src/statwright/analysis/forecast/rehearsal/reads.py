"""Tell states apart only by what has been read of them, and remember answers by that."""

from collections.abc import Hashable, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

from statwright.analysis.forecast.rehearsal.known_states import Known

_T = TypeVar("_T")
# Where something is read from, and its key there.
Probe: TypeAlias = tuple[str, str]


class Reads:
    """What has been read of one character. The commonest kinds have sets of their own."""

    __slots__ = ("others", "stored", "values")

    def __init__(self) -> None:
        self.values: set[str] = set()
        self.stored: set[str] = set()
        self.others: set[Probe] = set()

    def __len__(self) -> int:
        return len(self.values) + len(self.stored) + len(self.others)


class Lens(dict[Known, int]):
    """Numbers each state by its view: states that look alike through the lens share a number."""

    def __init__(self) -> None:
        self.reads = Reads()
        # How many times it has been widened, each of which numbers the views afresh.
        self.age = 0
        self._size = 0
        self._numbers: dict[Hashable, int] = {}
        self._keys: dict[str, list[str]] = {}

    def __missing__(self, known: Known) -> int:
        state, keys = known.state, self._keys
        frame, sources = state.frame, {"facets": known.kit.facets}
        view: list[Any] = [state.program, known.kit.name]
        for kind, wanted in keys.items():
            if kind == "inputs":
                view.append(known)
            elif kind == "present":
                view += map(state.values.__contains__, wanted)
            else:
                view += map((sources.get(kind) or getattr(frame, kind)).get, wanted)
        number = self[known] = self._numbers.setdefault(tuple(view), len(self._numbers))
        return number

    def take_in(self, other: Reads) -> None:
        self.reads.values |= other.values
        self.reads.stored |= other.stored
        self.reads.others |= other.others
        self.refocus()

    def refocus(self) -> bool:
        """Take account of whatever has been added to `reads`. Returns whether there was any."""
        if len(self.reads) == self._size:
            return False
        self._size, self.age = len(self.reads), self.age + 1
        self._keys = {"values": list(self.reads.values), "stored": list(self.reads.stored)}
        for kind, key in self.reads.others:
            self._keys.setdefault(kind, []).append(key)
        self.clear()
        self._numbers.clear()
        return True


class Memo(Generic[_T]):
    """The answers of one procedure, by a tag and by its view of each character that it reads."""

    def __init__(self, roles: int) -> None:
        self.lenses = [Lens() for _ in range(roles)]
        self._answers: dict[Hashable, _T] = {}
        self._cases: list[tuple[Hashable, Sequence[Known], _T]] = []

    def find(self, tag: Any, *states: Known) -> _T | None:
        return self._answers.get((tag, *map(Lens.__getitem__, self.lenses, states)))

    def keep(self, tag: Any, states: Sequence[Known], answer: _T) -> bool:
        """Its reads have gone into the lenses. Returns whether any was new."""
        self._cases.append((tag, states, answer))
        widened = any([lens.refocus() for lens in self.lenses])  # noqa: C419
        if widened:
            self._answers.clear()
        for tag, states, answer in self._cases if widened else self._cases[-1:]:
            self._answers[tag, *map(Lens.__getitem__, self.lenses, states)] = answer
        return widened
