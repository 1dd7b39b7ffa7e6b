"""Name the fields of a file that its mapping did not read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from statwright.documents.mapping.paths import Trail
from statwright.documents.quotes import shortened

_MOST_NAMED = 100


class Leftovers:
    """A field is named without list positions, as `actions.usage`, and at its highest unread."""

    def __init__(self, ignore: Iterable[str]) -> None:
        self._ignore = set(ignore)
        self._counts: Counter[str] = Counter()

    def add(self, record: Any, used: set[Trail]) -> None:
        entered = {trail[:length] for trail in used for length in range(len(trail))}
        self._counts.update(dict.fromkeys(self._unread(record, (), used, entered), 1))

    def counted(self) -> dict[str, int]:
        """With how many records had each, the commonest first."""
        counts = dict(self._counts.most_common(_MOST_NAMED))
        if others := len(self._counts) - len(counts):
            counts["other fields"] = others
        return counts

    def _unread(
        self, value: Any, trail: Trail, used: set[Trail], entered: set[Trail]
    ) -> Iterator[str]:
        fields = [step for step in trail if isinstance(step, str)]
        if trail in used or value in (None, "", [], {}):
            return
        if any(".".join(fields[start:]) in self._ignore for start in range(len(fields))):
            return
        if trail and trail not in entered:
            some = "some of " if isinstance(trail[-1], int) else ""
            yield some + shortened(".".join(fields), 80)
            return
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from self._unread(each, (*trail, step), used, entered)
