"""A pool's column, which may hold its maximum or the points left."""

from collections.abc import Iterator, Sequence

from statwright.character.state import State
from statwright.documents.parsed_file import PoolMeaning
from statwright.documents.roster.column_match import ColumnMatch
from statwright.documents.roster.grid import normalize_heading
from statwright.errors import Problem, Remedy
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.phrases import upper_first
from statwright.rules.model.inputs import read_number


class PoolColumns:
    def __init__(self, match: ColumnMatch, meaning: PoolMeaning | None) -> None:
        self._meaning, self._definitions = meaning, match.rules.definitions
        shown = {k for each in match.rules.layout if each.spec.style == "pools" for k in each.keys}
        self._places = {
            key: place
            for key, _, place, _ in match.sources
            if f"{key}.max" in self._definitions
            and (key in shown or self._definitions[key].adjusts)
        }
        self._maximums = {key: column for column, key in match.derived.items()}
        headings = match.table.header.cells
        self._current_keys = {
            k for c, k in match.read.items() if "current" in normalize_heading(headings[c])
        }
        # For each pool, the rows that could be read in two ways.
        self._ambiguous_rows: dict[str, list[str]] = {}

    def remove_full_pools(self, typed: dict[str, Value], cells: Sequence[str]) -> list[str]:
        """A full pool stays full, though someone has since edited the score behind it."""
        full = [
            key
            for key in self._places.keys() & typed.keys()
            if self._definitions[key].adjusts
            and show_value(typed[key]) == self._maximum_cell(key, cells)
        ]
        for key in full:
            del typed[key]
        return full

    def resolve_lone_pools(self, typed: dict[str, Value], cells: Sequence[str]) -> dict[str, Value]:
        """Decide in `typed` what each pool with no maximum column means. Returns the undecided."""
        lone = {
            key: typed[key]
            for key in self._places
            if key in typed
            and read_number(typed[key]) is not None
            and not (
                f"{key}.max" in typed or self._maximum_cell(key, cells) or key in self._current_keys
            )
        }
        if self._meaning == "current":
            return {}
        for key, value in lone.items():
            if self._definitions[key].adjusts:
                del typed[key]
            if self._meaning == "max":
                typed[f"{key}.max"] = value
        return {} if self._meaning else lone

    def note_ambiguous(self, lone: dict[str, Value], state: State) -> None:
        """Note each that differs from the rules' maximum. If equal, both meanings agree."""
        for key, value in lone.items():
            if read_number(value) != (most := state.values.get(f"{key}.max", 0)):
                given = f"{state.record.name} has {show_value(value)}"
                doubt = f"{given} where the rules give {show_value(most)}"
                self._ambiguous_rows.setdefault(key, []).append(doubt)

    def questions(self) -> Iterator[Problem]:
        """One for each column, however many rows raise it."""
        for key, (first, *others) in self._ambiguous_rows.items():
            more = f", and {len(others):,} more differ" if others else ""
            place = upper_first(self._places[key])
            yield Problem(
                f"{place}: Is this the maximum, or what is left? {first}{more}.",
                "pools",
                kind="missing",
                remedy=Remedy("pools", ("max", "current")),
            )

    def _maximum_cell(self, key: str, cells: Sequence[str]) -> str:
        column = self._maximums.get(f"{key}.max")
        return "" if column is None else cells[column]
