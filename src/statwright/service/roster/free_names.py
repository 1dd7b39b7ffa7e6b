"""The name that a newcomer gets when theirs is taken."""

from collections.abc import Iterable

from statwright.language.values import fold
from statwright.limits import NAME_LENGTH


class FreeNames:
    def __init__(self, taken: Iterable[str]) -> None:
        """`taken` is case-folded, and grows with each name given out."""
        self._taken = set(taken)
        self._last: dict[str, int] = {}

    def like(self, name: str) -> str:
        """The name itself, if it is free."""
        if fold(name) in self._taken:
            return self.after(name)
        self._taken.add(fold(name))
        return name

    def after(self, name: str) -> str:
        """`Mook 2`, or the next such name that is free."""
        stem = name[: NAME_LENGTH - 8].rstrip()
        number = self._last.get(fold(stem), 1) + 1
        while fold(f"{stem} {number}") in self._taken:
            number += 1
        self._last[fold(stem)] = number
        self._taken.add(fold(f"{stem} {number}"))
        return f"{stem} {number}"
