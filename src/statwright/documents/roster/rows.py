"""One row of a roster, as a character of one game."""

from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from statwright.character.dealer import Dealer
from statwright.character.record import Record
from statwright.character.state import State
from statwright.documents.inspection import admit, well_formed
from statwright.documents.intake import Pools
from statwright.documents.quotes import shortened
from statwright.documents.replacement import STAYS, Making
from statwright.documents.roster.column_match import leave_out
from statwright.documents.roster.gaps import read_gaps
from statwright.documents.roster.header import Header
from statwright.documents.roster.lists import (
    labelled_lists,
    named_item,
    read_entries,
    read_trackers,
)
from statwright.documents.roster.numbers import number_in, without_gloss
from statwright.documents.roster.pools import PoolColumns
from statwright.errors import InputError, Problem, Remedy, StatwrightError
from statwright.facade.game import Game
from statwright.language.syntax.tree import Value
from statwright.language.values import show_value
from statwright.rules.compile.methods import Method
from statwright.rules.model.inputs import Input

# Where in the row, if in any one place, and what is wrong.
Fault: TypeAlias = tuple[str, Problem]


class Made(NamedTuple):
    record: Record | None
    faults: list[Fault]
    notices: list[str]


class RowMaker:
    def __init__(
        self,
        game: Game,
        options: tuple[str, ...],
        method: Method,
        header: Header,
        pools: Pools | None,
    ) -> None:
        rules = game.ruleset.rules(options)
        self.game, self.match = game, (match := header.match(rules, method))
        self._options, self._method, self._header = options, method, header
        self.pools = PoolColumns(match, pools)
        keys = frozenset(source.key for source in match.sources)
        self._play = [] if method.play else [key for key in keys if self._comes_from_play(key)]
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
        # What is said once, for all of its rows.
        self.notices: dict[str, None] = {}
        # A formula would hide that a cell was empty, so these get the same notice as a score.
        for key, formula in match.formulas.items():
            if not formula.copies:
                involved = [key, *filter(None, map(match.read.get, formula.columns))]
                self._noticed |= {each: match.definition(each).label for each in involved}
        self._printed = {key for key in keys if not match.definition(key).is_typed}
        self._notated = {key for key in keys if match.definition(key).notations}
        self._adjusted = {key for key, each in rules.definitions.items() if each.adjusts}
        self._foreign = set(range(len(match.table.header.cells))) - match.used - set(match.derived)
        # The columns that this game has no use for, though one of its rows fills them.
        self.lost: set[int] = set()

    def make(self, name: str, cells: Sequence[str], dealer: Dealer, old: Record | None) -> Made:
        making = Making(self.game, self._method, self._options, old)
        typed: dict[str, Any] = {}
        places = {"name": self._header.leading["name"].place}
        faults = [*self._gather(cells, typed, places), *self._gather_lists(cells, typed, making)]
        self.lost.update([column for column in self._foreign if cells[column]])
        empty = self._empty(making.old, typed.keys() | making.lists.keys())
        full = self.pools.take_full(typed, cells)
        lone = self.pools.settle(typed, cells) if self._method.play else {}
        play = {key: typed.pop(key) for key in self._play if key in typed}
        build = making.draft(name, typed, dealer, full)
        # Another program may print a number that here exists only for some characters.
        lacking = [
            p for p in build.review.problems if p.kind == "absent" and p.key in self._printed
        ]
        problems = [each for each in build.review.problems if each not in lacking]
        if faults or any(each.key in typed and each.key not in self._adjusted for each in problems):
            # What is left of a pool means nothing while the scores behind it could not be read.
            problems = [each for each in problems if each.key not in self._adjusted]
        # A maximum may have come from its pool's column.
        faults += [
            (places.get(p.key) or places.get(p.key.removesuffix(".max"), ""), p) for p in problems
        ]
        if build.state and not faults:
            faults = [(places[key], fault) for key, fault in self._played(build.state, play)]
        if faults or not build.state:
            return Made(None, faults, [])
        record = making.finish(build.state)
        notices = build.review.notices + [f"Not read: {each}" for each in lacking]
        if making.trackers or any(cells[column] for column in self.match.lists):
            notices = list(dict.fromkeys(notices + admit(self.game, build.state.record)[1]))
        self.pools.compare(lone, build.state)
        if general := STAYS if making.old else self._lacks:
            self.notices[general] = None
        return Made(record, [], [*notices, *making.notices, *empty])

    def _empty(self, old: State | None, given: Set[str]) -> list[str]:
        """A notice of the empty cells that someone may have meant to fill, or to clear."""
        labels, otherwise = self._noticed, self._otherwise
        if old:
            keys = (each.key for each in self.match.sources if old.values.get(each.key))
            held = {entry.list for entry in old.record.entries if not entry.granted}
            labels = {key: self.match.definition(key).label for key in keys}
            labels |= {
                each.key: each.label for each in self.match.lists.values() if each.key in held
            }
            otherwise = "left as it was"
        empty = ", ".join(label for key, label in labels.items() if key not in given)
        return [f"Empty, and so {otherwise}: {empty}."] if empty else []

    def _gather_lists(
        self, cells: Sequence[str], typed: dict[str, Any], making: Making
    ) -> Iterator[Fault]:
        """A label that names an item gives it, unless its list's cell is filled."""
        for column, owner in self.match.lists.items():
            try:
                if cells[column]:
                    entries = (
                        *making.lists.get(owner.key, ()),
                        *read_entries(owner, cells[column]),
                    )
                    making.lists[owner.key] = self._well_formed(entries=entries).entries
            except StatwrightError as error:
                yield self.match.table.place(column), error.problem
        for key, owner in labelled_lists(self.match.rules).items():
            item = named_item(owner, str(typed[key])) if key in typed else None
            if item and owner.key not in making.lists:
                making.lists[owner.key], typed[key] = [item], ""
        if (source := self._header.trackers) and (cell := str(source.read(cells))):
            try:
                making.trackers = self._well_formed(trackers=read_trackers(cell)).trackers
            except StatwrightError as error:
                yield source.place, error.problem

    def _well_formed(self, **parts: Any) -> Record:
        record = Record("Row", self.game.id, self._method.key, self._options, **parts)
        return well_formed(self.game, record)

    def _gather(
        self, cells: Sequence[str], typed: dict[str, Any], places: dict[str, str]
    ) -> Iterator[Fault]:
        """Fill `typed` with the row's values, and `places` with where each came from."""
        for key, read, place, numeric, column in self.match.sources:
            try:
                if (value := read(cells)) == "":
                    continue
                if numeric and isinstance(value, str):
                    # In a game's own notation, brackets may mean something.
                    value = value if key in self._notated else without_gloss(value)
                    whole = self.match.definition(key).type.kind == "whole"
                    value = number_in(value, self.match.table.decimal_points, whole=whole)
                if type(value) is Fraction:
                    value = show_value(value)
                if typed.setdefault(key, value) != value:
                    raise InputError(
                        f"It disagrees with {places[key]}.",
                        key=key,
                        remedy=None if column is None else leave_out(self.match.table, column),
                    )
                places[key] = place
            except StatwrightError as error:
                yield place, error.problem
        if gaps := self._header.gaps:
            try:
                typed |= read_gaps(str(gaps.read(cells)))
            except StatwrightError as error:
                yield gaps.place, error.problem

    def _comes_from_play(self, key: str) -> bool:
        rules = self.match.rules
        if (definition := rules.definitions.get(key)) is None:
            return False
        stored = rules.inputs.get(definition.moved_key)
        return bool(stored and stored.play and not definition.typed)

    def _played(self, state: State, play: dict[str, Value]) -> Iterator[tuple[str, Problem]]:
        """A method of creation takes no state of play, but a cell may say what is so anyway."""
        for key, value in play.items():
            definition = state.rules.definitions[key]
            try:
                read = Input(key=key, label=definition.label, type=definition.type).read(value)
                if read != state.values.get(key):
                    said = f"{definition.label} of {shortened(show_value(value))} comes from play."
                    raise InputError(
                        said, key=key, remedy=Remedy("method", ("entered",), "keep it")
                    )
            except StatwrightError as error:
                yield key, error.problem
