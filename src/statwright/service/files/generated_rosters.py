"""Generated characters as a roster, written a column at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, count, groupby, repeat
from pathlib import Path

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


def csv_chunks(
    blueprint: Blueprint,
    batches: Iterable[Population],
    name_prefix: str,
    progress: Callable[[int], None],
    delimiter: str = ",",
) -> Iterator[bytes]:
    """The same bytes as an export of these characters, named `name_prefix 1`, `name_prefix 2` and so on."""
    definitions = roster_columns(blueprint.rules)
    terms = [blueprint.game.id, ",".join(blueprint.options)]
    terms += [_exported_term(blueprint, each) for each in definitions]
    header = delimiter.join(
        _quoted_cell(each, delimiter) for each in headings(d.key for d in definitions)
    )
    yield (header + _LINE_END).encode(CSV_ENCODING)
    rows, written = max(1, _CHUNK_CELLS // len(terms)), 0
    for batch in batches:
        fields = _text_columns([batch.column(term) for term in terms], delimiter)
        for start in range(0, len(batch), rows):
            end = min(start + rows, len(batch))
            names = _name_cells(
                name_prefix, range(written + start + 1, written + end + 1), delimiter
            )
            texts = [
                repeat(each) if isinstance(each, str) else each[1][each[0][start:end]].tolist()
                for each in fields
            ]
            lines = map(delimiter.join, zip(names, *texts, strict=False))
            yield (_LINE_END.join(lines) + _LINE_END).encode()
            progress(end - start)
        written += len(batch)


def write_workbook(
    file: Path,
    blueprint: Blueprint,
    batches: Iterator[Population],
    name_prefix: str,
    progress: Callable[[int], None],
) -> None:
    """As an export would, though the first batch decides which columns differ from the sheet."""
    first, terms = next(batches), {}
    for each in roster_columns(blueprint.rules):
        terms[each.key] = typed = _exported_term(blueprint, each)
        on_sheet = blueprint.sheets.value(each.key)
        if each.type.numeric and _column_values(first, typed) != _column_values(first, on_sheet):
            terms[each.key + SHEET_SUFFIX] = on_sheet

    def rows() -> Iterator[RowValues]:
        names = (f"{name_prefix} {number}" for number in count(1))
        for batch in chain([first], batches):
            for values in zip(
                *(_column_values(batch, term) for term in terms.values()), strict=True
            ):
                yield [next(names), blueprint.game.id, ",".join(blueprint.options), *values]
                progress(1)

    file.write_bytes(roster_bytes(headings(terms), rows(), "xlsx"))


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


def _name_cells(name_prefix: str, numbers: range, delimiter: str) -> list[str]:
    # Whether a name needs guarding or quoting can depend on how long its number is.
    first, last = (
        _quoted_cell(f"{name_prefix} {number}", delimiter) for number in (numbers[0], numbers[-1])
    )
    if (first, last) == (f"{name_prefix} {numbers[0]}", f"{name_prefix} {numbers[-1]}"):
        return [f"{name_prefix} {number}" for number in numbers]
    return [_quoted_cell(f"{name_prefix} {number}", delimiter) for number in numbers]


def _quoted_cell(value: Column, delimiter: str) -> str:
    text, quoted = csv_cell(None if value is FAULT else value), StringIO()
    csv.writer(quoted, delimiter=delimiter).writerow([text])
    return text and quoted.getvalue().removesuffix(_LINE_END)
