"""One row of a roster, as a character of one game."""

from collections.abc import Sequence, Set
from fractions import Fraction
from typing import Any

from statwright.character.build.creation import find_method
from statwright.character.dealer import Dealer
from statwright.character.record import Record
from statwright.character.state import State
from statwright.documents.inspection import admit, well_formed
from statwright.documents.intake import Arrival, Intake
from statwright.documents.quotes import shortened
from statwright.documents.replacement import STAYS, Making
from statwright.documents.roster.gaps import GAPS, read_gaps
from statwright.documents.roster.grid import Row
from statwright.documents.roster.header import Header
from statwright.documents.roster.instructions import Instructions
from statwright.documents.roster.lists import (
    TRACKERS,
    labelled_lists,
    named_item,
    read_entries,
    read_trackers,
)
from statwright.documents.roster.numbers import number_in
from statwright.documents.roster.pools import PoolColumns
from statwright.errors import InputError, Remedy, StatwrightError
from statwright.facade.game import Game
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.model.inputs import Input


class RowMaker:
    def __init__(
        self,
        game: Game,
        options: tuple[str, ...],
        header: Header,
        how: Instructions,
        intake: Intake,
    ) -> None:
        rules = game.ruleset.rules(options)
        method = find_method(rules, how.method)
        self._replaced, self._intake = how.replaced, intake
        self.game, self.match = game, (match := header.match(rules, method))
        self._options, self._method, self._header = options, method, header
        self.pools = PoolColumns(match, how.pools)
        self._definitions = keys = {each.key: match.definition(each.key) for each in match.sources}
        in_play = set() if method.play else {k for k, each in rules.inputs.items() if each.play}
        self._play = [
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
        self._noticed = {key: label for key, label in scores.items() if key in keys}
        self._otherwise = "left to the method" if method.scores else "left at the default"
        absent = ", ".join(label for key, label in scores.items() if key not in keys)
        self._lacks = f"Without a column, and so {self._otherwise}: {absent}." if absent else ""
        # A formula would hide that a cell was empty, so these get the same notice as a score.
        for key, formula in match.formulas.items():
            if not formula.copies:
                involved = [key, *filter(None, map(match.read.get, formula.columns))]
                self._noticed |= {each: match.definition(each).label for each in involved}
        self._printed = {key for key, each in keys.items() if not each.is_typed}
        self._adjusted = {key for key, each in rules.definitions.items() if each.adjusts}
        self._foreign = set(range(len(match.table.header.cells))) - match.used - set(match.derived)
        # The columns that this game has no use for, though one of its rows fills them.
        self.lost: set[int] = set()

    def make(self, row: Row, shared: dict[str, str], dealer: Dealer) -> None:
        """Add it to the intake, or else its faults. `shared` has the cells that any game reads."""
        intake, cells, place = self._intake, row.cells, self.match.table.row_place(row)
        making = Making(self.game, self._method, self._options, self._replaced(shared["name"]))
        known, places = len(intake.problems), {"name": self._header.place(place, "name")}
        typed = self._gather(cells, place, places)
        if shared.get(GAPS):
            with intake.noting(self._header.place(place, GAPS)):
                typed |= read_gaps(shared[GAPS])
        self._gather_lists(cells, place, typed, making)
        if shared.get(TRACKERS):
            with intake.noting(self._header.place(place, TRACKERS)):
                trackers = read_trackers(shared[TRACKERS])
                making.trackers = self._well_formed(trackers=trackers).trackers
        self.lost.update([column for column in self._foreign if cells[column]])
        empty = self._empty(making.old, typed.keys() | making.lists.keys())
        full = self.pools.take_full(typed, cells)
        lone = self.pools.settle(typed, cells) if self._method.play else {}
        play = {key: typed.pop(key) for key in self._play if key in typed}
        build = making.draft(shared["name"], typed, dealer, full)
        # Another program may print a number that here exists only for some characters.
        lacking = [
            p for p in build.review.problems if p.kind == "absent" and p.key in self._printed
        ]
        problems = [each for each in build.review.problems if each not in lacking]
        if intake.problems[known:] or any(
            each.key in typed and each.key not in self._adjusted for each in problems
        ):
            # What is left of a pool means nothing while the scores behind it could not be read.
            problems = [each for each in problems if each.key not in self._adjusted]
        # A maximum may have come from its pool's column.
        intake.problems += [
            p.with_prefix(places.get(p.key) or places.get(p.key.removesuffix(".max"), place))
            for p in problems
        ]
        if build.state and not intake.problems[known:]:
            for key, value in play.items():
                with intake.noting(places[key]):
                    _check_unplayed(build.state, key, value)
        if intake.problems[known:] or not build.state:
            return
        record = making.finish(build.state)
        notices = build.review.notices + [f"Not read: {each}" for each in lacking]
        if making.trackers or any(cells[column] for column in self.match.lists):
            notices = list(dict.fromkeys(notices + admit(self.game, build.state.record)[1]))
        self.pools.compare(lone, build.state)
        intake.notify(STAYS if making.old else self._lacks)
        intake.arrivals.append(Arrival(place, record, [*notices, *making.notices, *empty]))

    def _empty(self, old: State | None, given: Set[str]) -> list[str]:
        """A notice of the empty cells that someone may have meant to fill, or to clear."""
        labels, otherwise = self._noticed, self._otherwise
        if old:
            held = {entry.list for entry in old.record.entries if not entry.granted}
            labels = {k: each.label for k, each in self._definitions.items() if old.values.get(k)}
            labels |= {
                each.key: each.label for each in self.match.lists.values() if each.key in held
            }
            otherwise = "left as it was"
        empty = ", ".join(label for key, label in labels.items() if key not in given)
        return [f"Empty, and so {otherwise}: {empty}."] if empty else []

    def _gather_lists(
        self, cells: Sequence[str], row: str, typed: dict[str, Any], making: Making
    ) -> None:
        """A label that names an item gives it, unless its list's cell is filled."""
        for column, owner in self.match.lists.items():
            if cells[column]:
                with self._intake.noting(f"{row}, {self.match.table.place(column)}"):
                    entries = *making.lists.get(owner.key, ()), *read_entries(owner, cells[column])
                    making.lists[owner.key] = self._well_formed(entries=entries).entries
        for key, owner in labelled_lists(self.match.rules).items():
            item = named_item(owner, str(typed[key])) if key in typed else None
            if item and owner.key not in making.lists:
                making.lists[owner.key], typed[key] = [item], ""

    def _well_formed(self, **parts: Any) -> Record:
        record = Record("Row", self.game.id, self._method.key, self._options, **parts)
        return well_formed(self.game, record)

    def _gather(self, cells: Sequence[str], row: str, places: dict[str, str]) -> dict[str, Any]:
        """The row's values. `places` is filled with where each came from."""
        typed: dict[str, Any] = {}
        table = self.match.table
        for key, read, place, column in self.match.sources:
            # Not `noting`, which is too slow to do for every cell.
            try:
                if (value := read(cells)) == "":
                    continue
                if (wanted := self._definitions[key]).type.numeric and isinstance(value, str):
                    # In a game's own notation, brackets may mean something.
                    whole, glossed = wanted.type.kind == "whole", not wanted.notations
                    value = number_in(value, table.decimal_points, whole, glossed)
                if type(value) is Fraction:
                    value = show_value(value)
                if typed.setdefault(key, value) != value:
                    raise InputError(
                        f"It disagrees with {places[key].removeprefix(row + ', ')}.",
                        key=key,
                        remedy=None if column is None else table.leave_out(column),
                    )
                places[key] = f"{row}, {place}"
            except StatwrightError as error:
                self._intake.problems.append(error.problem.with_prefix(f"{row}, {place}"))
        return typed


def _check_unplayed(state: State, key: str, value: Value) -> None:
    """A method of creation takes no state of play, but a cell may say what is so anyway."""
    wanted = state.rules.definitions[key]
    if Input(key=key, label=wanted.label, type=wanted.type).read(value) != state.values.get(key):
        said = f"{wanted.label} of {shortened(show_value(value))} comes from play."
        raise InputError(said, key=key, remedy=Remedy("method", ("entered",), "keep it"))
