"""Make a character of each row of a roster, in the game and with the options that it names."""

import re
from collections.abc import Iterable
from functools import cache
from random import Random

from statwright.character.build.creation import find_method
from statwright.character.dealer import Dealer
from statwright.documents.intake import Arrival, Intake, Progress
from statwright.documents.limits import ROSTER_VARIANTS
from statwright.documents.quotes import shortened
from statwright.documents.roster.columns import LEADING
from statwright.documents.roster.grid import Row, Table
from statwright.documents.roster.header import Header
from statwright.documents.roster.instructions import Instructions
from statwright.documents.roster.rows import Fault, RowMaker
from statwright.errors import InputError, LimitError, Problem, Remedy, StatwrightError
from statwright.facade.game import Game
from statwright.language.values import fold

_SUMMARY_NAMES = ("total", "totals", "grand total", "sum", "average")
_MOST_NAMED = 5


def read_roster(table: Table, how: Instructions, progress: Progress) -> Intake:
    reader = _Reader(table, how)
    for done, row in enumerate(table.rows, 1):
        reader.read(row)
        progress(done, len(table.rows))
    return reader.finish()


class _Reader:
    def __init__(self, table: Table, how: Instructions) -> None:
        self._table, self._how = table, how
        self._header, self._intake, self._seeds = Header(table, how), Intake(), Random(how.seed)
        self._header.check()
        self._makers: dict[tuple[str, tuple[str, ...]], RowMaker] = {}
        self._maker_for = cache(self._find_maker)

    def read(self, row: Row) -> None:
        width = len(self._table.header.cells)
        row.cells.extend([""] * (width - len(row.cells)))
        if any(row.cells[width:]):
            advice = "Put quotation marks around a cell that holds the separator."
            return self._refuse(
                row, [("", Problem(f"It has more cells than the header. {advice}"))]
            )
        leading = dict.fromkeys(LEADING, "")
        for key, source in self._header.leading.items():
            try:
                leading[key] = str(source.read(row.cells))
            except StatwrightError as error:
                return self._refuse(row, [(source.place, error.problem)])
        name, ruleset, options = leading.values()
        old = self._how.replaced(name)
        kept = (old.ruleset, old.options) if old and not options else None
        if not isinstance(maker := self._maker_for(ruleset, options, kept), RowMaker):
            return self._refuse(row, [maker])
        if not ruleset and (doubt := self._doubt(row, name, maker)):
            return self._refuse(row, [("", Problem(doubt))])
        try:
            made = maker.make(name, row.cells, Dealer(self._seeds.getrandbits(64)), old)
        except StatwrightError as error:
            return self._refuse(row, [("", error.problem)])
        if made.record:
            self._intake.arrivals.append(
                Arrival(self._table.row_place(row), made.record, made.notices)
            )
        return self._refuse(row, made.faults)

    def finish(self) -> Intake:
        intake, makers = self._intake, self._makers.values()
        intake.games = {maker.game.id: maker.game for maker in makers}
        intake.notices = list(dict.fromkeys(each for maker in makers for each in maker.notices))
        intake.questions = [each for maker in makers for each in maker.pools.questions()]
        if above := self._table.above:
            named = "; ".join(f"row {row.number} ({row.excerpt})" for row in above[:_MOST_NAMED])
            more = f", and {len(above) - _MOST_NAMED:,} more" if above[_MOST_NAMED:] else ""
            header = self._table.header.number
            intake.notices.append(f"Not read, above the header in row {header}: {named}{more}.")
        if makers:
            lost = {column for maker in makers for column in maker.lost}
            self._header.account(intake, [maker.match for maker in makers], lost)
        return intake

    def _doubt(self, row: Row, name: str, maker: RowMaker) -> str | None:
        """Why this row, though it could be read, is probably no character."""
        if row is self._table.rows[-1] and fold(name).rstrip(":") in _SUMMARY_NAMES:
            return f"'{name}' looks like a summary of the others. Delete it."
        if name and len(maker.match.sources) > 1 and row.fullness == 1:
            return (
                f"It has nothing but '{shortened(name)}'."
                " Delete it if it is a heading or a note, or else fill in a value."
            )
        return None

    def _find_maker(
        self, ruleset: str, options: str, kept: tuple[str, tuple[str, ...]] | None
    ) -> RowMaker | Fault:
        """The maker for a row with these two cells, or the fault in one of them.

        `kept` is the game and the options of the one that it replaces.
        """
        at_fault = "ruleset"
        try:
            game = self._game(ruleset)
            at_fault = "options"
            chosen = game.ruleset.choose(filter(None, map(str.strip, re.split("[,;]", options))))
        except StatwrightError as error:
            return self._header.leading[at_fault].place, error.problem
        if kept and kept[0] == game.id:
            chosen = tuple(each for each in kept[1] if each in game.ruleset.options)
        chosen = game.ruleset.choose([*chosen, *self._how.options])
        if (game.id, chosen) not in self._makers:
            if len(self._makers) == ROSTER_VARIANTS:
                raise LimitError(
                    f"A roster mixes at most {ROSTER_VARIANTS} games and sets of options."
                )
            method = find_method(game.ruleset.rules(chosen), self._how.method)
            self._makers[game.id, chosen] = RowMaker(
                game, chosen, method, self._header, self._how.pools
            )
        return self._makers[game.id, chosen]

    def _game(self, ruleset: str) -> Game:
        given = self._how.game
        if given and fold(ruleset) in ("", given.id, fold(given.name)):
            return given
        if given:
            raise InputError(
                f"This says '{shortened(ruleset)}', but the game asked for is {given.id}.",
                remedy=Remedy("ignore", ("ruleset",), "overrule the column"),
            )
        if not ruleset:
            raise InputError(
                "It names no game.",
                kind="missing",
                remedy=Remedy("ruleset", purpose="name one for every row"),
            )
        return self._how.find_game(ruleset)

    def _refuse(self, row: Row, faults: Iterable[Fault]) -> None:
        for place, problem in faults:
            where = ", ".join(filter(None, [self._table.row_place(row), place]))
            self._intake.problems.append(problem.under(where))
