"""Name the fields of a file that its mapping did not read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from statwright.documents.mapping.paths import Location
from statwright.documents.quotes import shorten

_MOST_NAMED = 100


class UnreadFields:
    """Counts each outermost unread field, named without list positions: `actions.usage`."""

    def __init__(self, ignore: Iterable[str]) -> None:
        self._ignore = set(ignore)
        self._counts: Counter[str] = Counter()

    def add(self, record: Any, used: set[Location]) -> None:
        entered = {location[:length] for location in used for length in range(len(location))}
        self._counts.update(dict.fromkeys(self._find_unread(record, (), used, entered), 1))

    def counts(self) -> dict[str, int]:
        """With how many records had each, the commonest first."""
        counts = dict(self._counts.most_common(_MOST_NAMED))
        if others := len(self._counts) - len(counts):
            counts["other fields"] = others
        return counts

    def _find_unread(
        self, value: Any, location: Location, used: set[Location], entered: set[Location]
    ) -> Iterator[str]:
        fields = [step for step in location if isinstance(step, str)]
        if location in used or value in (None, "", [], {}):
            return
        if any(".".join(fields[start:]) in self._ignore for start in range(len(fields))):
            return
        if location and location not in entered:
            some = "some of " if isinstance(location[-1], int) else ""
            yield some + shorten(".".join(fields), 80)
            return
        for step, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from self._find_unread(each, (*location, step), used, entered)
