"""Generated characters as a CSV roster, written a column at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from itertools import groupby, repeat

import numpy as np

from statwright.analysis.blueprint import Blueprint
from statwright.analysis.generate.population import Population
from statwright.documents.roster.cells import CSV_ENCODING, csv_cell
from statwright.documents.roster.columns import headings, roster_columns
from statwright.language.columns import arrays
from statwright.language.columns.arrays import FAULT, Array, Column
from statwright.language.columns.graph import Term
from statwright.rules.compile.definitions import Definition

# How many cells are turned into text at once.
_PIECE_CELLS = 1 << 18
_LINE_END = csv.excel.lineterminator


def roster_pieces(
    blueprint: Blueprint, batches: Iterable[Population], stem: str, progress: Callable[[int], None]
) -> Iterator[bytes]:
    """The same bytes as an export of these characters, named `stem 1`, `stem 2` and so on."""
    definitions = roster_columns(blueprint.rules)
    terms = [blueprint.game.id, ",".join(blueprint.options)]
    terms += [_term(blueprint, each) for each in definitions]
    header = ",".join(map(_field, headings(each.key for each in definitions)))
    yield (header + _LINE_END).encode(CSV_ENCODING)
    rows, written = max(1, _PIECE_CELLS // len(terms)), 0
    for batch in batches:
        fields = _fields([batch.column(term) for term in terms])
        for start in range(0, len(batch), rows):
            end = min(start + rows, len(batch))
            names = _names(stem, range(written + start + 1, written + end + 1))
            texts = [
                repeat(each) if isinstance(each, str) else each[1][each[0][start:end]].tolist()
                for each in fields
            ]
            lines = map(",".join, zip(names, *texts, strict=False))
            yield (_LINE_END.join(lines) + _LINE_END).encode()
            progress(end - start)
        written += len(batch)


def _term(blueprint: Blueprint, definition: Definition) -> Term:
    sheets, written = blueprint.sheets, definition.written
    term = sheets.formula(written.node) if written else sheets.value(definition.typed_key)
    return sheets.choose(sheets.present(definition.key), term, FAULT)


def _fields(found: Sequence[Column]) -> list[str | tuple[Array, Array]]:
    """Each column as places in a table of texts. Neighbors that never vary become one text."""
    fields: list[str | tuple[Array, Array]] = []
    for varying, neighbors in groupby(found, arrays.varies):
        if not varying:
            fields.append(",".join(map(_cell, neighbors)))
            continue
        for column in neighbors:
            places, values = arrays.distinct([column])
            table = np.array([_cell(value) for (value,) in values], object)
            fields.append((places.astype(arrays.narrowest(len(table))), table))
    return fields


def _names(stem: str, numbers: range) -> list[str]:
    # Whether a name needs guarding or quoting can depend on how long its number is.
    first, last = (_cell(f"{stem} {number}") for number in (numbers[0], numbers[-1]))
    if (first, last) == (f"{stem} {numbers[0]}", f"{stem} {numbers[-1]}"):
        return [f"{stem} {number}" for number in numbers]
    return [_cell(f"{stem} {number}") for number in numbers]


def _cell(value: Column) -> str:
    return _field(csv_cell(None if value is FAULT else value))


def _field(text: str) -> str:
    quoted = StringIO()
    csv.writer(quoted).writerow([text])
    return text and quoted.getvalue().removesuffix(_LINE_END)
