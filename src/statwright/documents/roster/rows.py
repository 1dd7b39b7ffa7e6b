"""One row of a roster, as a character of one game."""

from collections.abc import Sequence, Set
from fractions import Fraction
from random import Random
from typing import Any

from statwright.character.build.creation import find_method
from statwright.character.record import Record
from statwright.character.state import State
from statwright.documents.import_options import ImportOptions
from statwright.documents.parsed_file import ParsedCharacter, ParsedFile
from statwright.documents.quotes import shorten
from statwright.documents.replacement import KEPT_NOTICE, CharacterImporter
from statwright.documents.roster.grid import Row
from statwright.documents.roster.header import Header
from statwright.documents.roster.lists import (
    TRACKERS_COLUMN,
    catalogue_entry,
    lists_by_label_input,
    read_entries,
    read_trackers,
)
from statwright.documents.roster.numbers import parse_cell_number
from statwright.documents.roster.pools import PoolColumns
from statwright.documents.roster.printed_gaps import GAPS_COLUMN, read_gaps
from statwright.documents.validation import check_structure, validate_record
from statwright.errors import InputError, Remedy, StatwrightError
from statwright.facade.character import Game
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.model.inputs import Input


class RowReader:
    """Reads the rows that have one game and one set of options."""

    def __init__(
        self,
        game: Game,
        options: tuple[str, ...],
        header: Header,
        how: ImportOptions,
        parsed: ParsedFile,
    ) -> None:
        rules = game.ruleset.rules(options)
        method = find_method(rules, how.method)
        self._replaced, self._parsed = how.replaced, parsed
        self.game, self.match = game, (match := header.match(rules, method))
        self._options, self._method, self._header = options, method, header
        self.pools = PoolColumns(match, how.pools)
        self._definitions = keys = {each.key: match.definition(each.key) for each in match.sources}
        in_play = set() if method.play else {k for k, each in rules.inputs.items() if each.play}
        self._play_keys = [
            k
            for k, each in keys.items()
            if k == each.key and each.moved_key in in_play and not each.typed
        ]
        scores = {
            score.key: rules.definitions[score.key].label
            for each in rules.methods.values()
            for score in each.scores
            if score.key not in rules.names.optional
        }
        self._expected_labels = {key: label for key, label in scores.items() if key in keys}
        self._empty_outcome = "left to the method" if method.scores else "left at the default"
        absent = ", ".join(label for key, label in scores.items() if key not in keys)
        self._missing_columns_notice = (
            f"Without a column, and so {self._empty_outcome}: {absent}." if absent else ""
        )
        # A formula would hide that a cell was empty, so these get the same notice as a score.
        for key, formula in match.formulas.items():
            if not formula.copies:
                involved = [key, *filter(None, map(match.read.get, formula.columns))]
                self._expected_labels |= {each: match.definition(each).label for each in involved}
        self._printed = {key for key, each in keys.items() if not each.is_typed}
        self._adjusted = {key for key, each in rules.definitions.items() if each.adjusts}
        self._unread_columns = (
            set(range(len(match.table.header.cells))) - match.used - set(match.derived)
        )
        # The columns that this game has no use for, though one of its rows fills them.
        self.dropped_columns: set[int] = set()

    def read(self, row: Row, shared: dict[str, str], seeds: Random) -> None:
        """Add its character or its problems to the file. `shared` has the cells of every game."""
        parsed, cells, place = self._parsed, row.cells, self.match.table.row_place(row)
        old = self._replaced(shared["name"])
        importer = CharacterImporter(self.game, self._method, self._options, old, seeds)
        known, places = len(parsed.problems), {"name": self._header.place(place, "name")}
        typed = self._read_values(cells, place, places)
        if shared.get(GAPS_COLUMN):
            with parsed.collect_problems(self._header.place(place, GAPS_COLUMN)):
                typed |= read_gaps(shared[GAPS_COLUMN])
        self._read_lists(cells, place, typed, importer)
        if shared.get(TRACKERS_COLUMN):
            with parsed.collect_problems(self._header.place(place, TRACKERS_COLUMN)):
                trackers = read_trackers(shared[TRACKERS_COLUMN])
                importer.trackers = self._check_parts(trackers=trackers).trackers
        self.dropped_columns.update([column for column in self._unread_columns if cells[column]])
        empty = self._empty_cell_notices(importer.old, typed.keys() | importer.lists.keys())
        full = self.pools.remove_full_pools(typed, cells)
        lone = self.pools.resolve_lone_pools(typed, cells) if self._method.play else {}
        play = {key: typed.pop(key) for key in self._play_keys if key in typed}
        build = importer.draft(shared["name"], typed, full)
        # Another program may print a number that here exists only for some characters.
        lacking = [
            p for p in build.review.problems if p.kind == "absent" and p.key in self._printed
        ]
        problems = [each for each in build.review.problems if each not in lacking]
        if parsed.problems[known:] or any(
            each.key in typed and each.key not in self._adjusted for each in problems
        ):
            # What is left of a pool means nothing while the scores behind it could not be read.
            problems = [each for each in problems if each.key not in self._adjusted]
        # A maximum may have come from its pool's column.
        parsed.problems += [
            p.with_prefix(places.get(p.key) or places.get(p.key.removesuffix(".max"), place))
            for p in problems
        ]
        if build.state and not parsed.problems[known:]:
            for key, value in play.items():
                with parsed.collect_problems(places[key]):
                    _check_play_value(build.state, key, value)
        if parsed.problems[known:] or not build.state:
            return
        record = importer.finish(build.state)
        notices = build.review.notices + [f"Not read: {each}" for each in lacking]
        if importer.trackers or any(cells[column] for column in self.match.lists):
            _, checked = validate_record(self.game, build.state.record)
            notices = list(dict.fromkeys(notices + checked))
        self.pools.note_ambiguous(lone, build.state)
        parsed.add_notice(KEPT_NOTICE if importer.old else self._missing_columns_notice)
        notices += importer.notices + empty
        parsed.characters.append(ParsedCharacter(place, record, notices))

    def _empty_cell_notices(self, old: State | None, given: Set[str]) -> list[str]:
        """A notice of the empty cells that someone may have meant to fill, or to clear."""
        labels, otherwise = self._expected_labels, self._empty_outcome
        if old:
            held = {entry.list for entry in old.record.entries if not entry.granted}
            labels = {k: each.label for k, each in self._definitions.items() if old.values.get(k)}
            labels |= {
                each.key: each.label for each in self.match.lists.values() if each.key in held
            }
            otherwise = "left as it was"
        empty = ", ".join(label for key, label in labels.items() if key not in given)
        return [f"Empty, and so {otherwise}: {empty}."] if empty else []

    def _read_lists(
        self, cells: Sequence[str], row: str, typed: dict[str, Any], importer: CharacterImporter
    ) -> None:
        """A cell such as `class` that names an item adds it, unless its list's cell is filled."""
        for column, owner in self.match.lists.items():
            if cells[column]:
                with self._parsed.collect_problems(f"{row}, {self.match.table.place(column)}"):
                    earlier = importer.lists.get(owner.key, ())
                    entries = (*earlier, *read_entries(owner, cells[column]))
                    importer.lists[owner.key] = self._check_parts(entries=entries).entries
        for key, owner in lists_by_label_input(self.match.rules).items():
            item = catalogue_entry(owner, str(typed[key])) if key in typed else None
            if item and owner.key not in importer.lists:
                importer.lists[owner.key], typed[key] = [item], ""

    def _check_parts(self, **parts: Any) -> Record:
        record = Record("Row", self.game.id, self._method.key, self._options, **parts)
        return check_structure(self.game, record)

    def _read_values(
        self, cells: Sequence[str], row: str, places: dict[str, str]
    ) -> dict[str, Any]:
        """The row's values. `places` is filled with where each came from."""
        typed: dict[str, Any] = {}
        table = self.match.table
        for key, read, place, column in self.match.sources:
            # Not `collect_problems`, which is too slow to do for every cell.
            try:
                if (value := read(cells)) == "":
                    continue
                if (wanted := self._definitions[key]).type.numeric and isinstance(value, str):
                    # In a game's own notation, brackets may mean something.
                    whole, drop_remark = wanted.type.kind == "whole", not wanted.notations
                    value = parse_cell_number(value, table.decimal_points, whole, drop_remark)
                if type(value) is Fraction:
                    value = show_value(value)
                if typed.setdefault(key, value) != value:
                    raise InputError(
                        f"It disagrees with {places[key].removeprefix(row + ', ')}.",
                        key=key,
                        remedy=None if column is None else table.ignore_remedy(column),
                    )
                places[key] = f"{row}, {place}"
            except StatwrightError as error:
                self._parsed.problems.append(error.problem.with_prefix(f"{row}, {place}"))
        return typed


def _check_play_value(state: State, key: str, value: Value) -> None:
    """A creation method sets nothing that changes in play, so such a cell must already agree."""
    wanted = state.rules.definitions[key]
    if Input(key=key, label=wanted.label, type=wanted.type).read(value) != state.values.get(key):
        said = f"{wanted.label} of {shorten(show_value(value))} comes from play."
        raise InputError(said, key=key, remedy=Remedy("method", ("entered",), "keep it"))
