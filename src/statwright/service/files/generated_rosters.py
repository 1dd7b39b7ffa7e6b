"""Generated characters as a roster, written a column at a time."""

import csv
from collections.abc import Callable, Iterator, Sequence
from io import StringIO
from itertools import chain, count, groupby, repeat

import numpy as np

from statwright.analysis.blueprint import Blueprint
from statwright.analysis.generate.population import Population
from statwright.documents.roster.cells import CSV_ENCODING, csv_cell
from statwright.documents.roster.columns import SHEET_SUFFIX, headings, roster_columns
from statwright.documents.roster.writer import RowValues, roster_bytes
from statwright.language.columns import arrays
from statwright.language.columns.arrays import FAULT, Array, Column
from statwright.language.columns.graph import Term
from statwright.language.syntax.tree import Value
from statwright.rules.compile.definitions import Definition

# How many cells are turned into text at once.
_CHUNK_CELLS = 1 << 18
_LINE_END = csv.excel.lineterminator


class GeneratedRoster:
    """Characters named `name_prefix 1`, `name_prefix 2` and so on, to be written once."""

    def __init__(
        self, batches: Iterator[Population], name_prefix: str, progress: Callable[[int], None]
    ) -> None:
        # The first batch is drawn at once, so that bad input raises before anything is written.
        self._first = next(batches)
        self._batches = chain([self._first], batches)
        self._name_prefix, self._progress = name_prefix, progress
        self._blueprint = blueprint = self._first.blueprint
        self._leading_cells = [blueprint.game.id, ",".join(blueprint.options)]
        self._terms = {d.key: _exported_term(blueprint, d) for d in roster_columns(blueprint.rules)}

    def csv_chunks(self, delimiter: str = ",") -> Iterator[bytes]:
        """The same bytes as an export of these characters."""
        terms = [*self._leading_cells, *self._terms.values()]
        header = delimiter.join(_quoted_cell(each, delimiter) for each in headings(self._terms))
        yield (header + _LINE_END).encode(CSV_ENCODING)
        rows, written = max(1, _CHUNK_CELLS // len(terms)), 0
        for batch in self._batches:
            fields = _text_columns([batch.column(term) for term in terms], delimiter)
            for start in range(0, len(batch), rows):
                end = min(start + rows, len(batch))
                names = self._name_cells(range(written + start + 1, written + end + 1), delimiter)
                texts = [
                    repeat(each) if isinstance(each, str) else each[1][each[0][start:end]].tolist()
                    for each in fields
                ]
                lines = map(delimiter.join, zip(names, *texts, strict=False))
                yield (_LINE_END.join(lines) + _LINE_END).encode()
                self._progress(end - start)
            written += len(batch)

    def workbook(self) -> bytes:
        """As an export, though the first batch decides which columns differ from the sheet."""
        blueprint, first, terms = self._blueprint, self._first, {}
        for key, typed in self._terms.items():
            terms[key], on_sheet = typed, blueprint.sheets.value(key)
            numeric = blueprint.rules.definitions[key].type.numeric
            if numeric and _column_values(first, typed) != _column_values(first, on_sheet):
                terms[key + SHEET_SUFFIX] = on_sheet

        def rows() -> Iterator[RowValues]:
            names = (f"{self._name_prefix} {number}" for number in count(1))
            for batch in self._batches:
                columns = (_column_values(batch, term) for term in terms.values())
                for values in zip(*columns, strict=True):
                    yield [next(names), *self._leading_cells, *values]
                    self._progress(1)

        return roster_bytes(headings(terms), rows(), "xlsx")

    def _name_cells(self, numbers: range, delimiter: str) -> list[str]:
        prefix = self._name_prefix
        names = [f"{prefix} {number}" for number in numbers]
        # Whether a name needs guarding or quoting can depend on how long its number is.
        if all(_quoted_cell(name, delimiter) == name for name in (names[0], names[-1])):
            return names
        return [_quoted_cell(name, delimiter) for name in names]


def _column_values(batch: Population, term: Term) -> list[Value | None]:
    return list(arrays.to_array(batch.column(term), (len(batch),)).tolist())


def _exported_term(blueprint: Blueprint, definition: Definition) -> Term:
    sheets, written = blueprint.sheets, definition.written
    term = sheets.formula(written.node) if written else sheets.value(definition.typed_key)
    return sheets.choose(sheets.present(definition.key), term, FAULT)


def _text_columns(found: Sequence[Column], delimiter: str) -> list[str | tuple[Array, Array]]:
    """Each column as places in a table of texts. Neighbors that never vary become one text."""
    fields: list[str | tuple[Array, Array]] = []
    for varying, neighbors in groupby(found, arrays.varies):
        if not varying:
            fields.append(delimiter.join(_quoted_cell(each, delimiter) for each in neighbors))
            continue
        for column in neighbors:
            places, values = arrays.distinct_rows([column])
            table = np.array([_quoted_cell(value, delimiter) for (value,) in values], object)
            fields.append((places.astype(arrays.narrowest_dtype(len(table))), table))
    return fields


def _quoted_cell(value: Column, delimiter: str) -> str:
    text, quoted = csv_cell(None if value is FAULT else value), StringIO()
    csv.writer(quoted, delimiter=delimiter).writerow([text])
    return text and quoted.getvalue().removesuffix(_LINE_END)
