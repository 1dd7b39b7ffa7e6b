"""Find the records in somebody else's JSON, and make a character of each."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from random import Random
from typing import Any

from statwright.character.build.creation import find_method
from statwright.documents.import_options import ImportOptions
from statwright.documents.mapping.blocks import Block, BlockCutter
from statwright.documents.mapping.mapping import RecordMapping
from statwright.documents.mapping.paths import JsonNode, Path, StepBudget
from statwright.documents.mapping.prose import ProseRules
from statwright.documents.mapping.shipped import MappingFile, shipped_mappings
from statwright.documents.mapping.sources import RecordReader
from statwright.documents.mapping.spec import MappingSpec, ProseSpec, read_spec
from statwright.documents.mapping.unread_fields import UnreadFields
from statwright.documents.parsed_file import ParsedCharacter, ParsedFile
from statwright.documents.quotes import shorten
from statwright.documents.replacement import KEPT_NOTICE, CharacterImporter
from statwright.documents.roster.grid import Row, Table, check_cells, check_width
from statwright.errors import FileError, InputError, Remedy, UnknownNameError
from statwright.facade.character import Game
from statwright.rules.load.reader import flatten

_IDLE_ZEROS = re.compile(r"\.0+$")


def parse_json(text: str, file_name: str) -> Any:
    """Decimals stay as text, so that 0.1 is exactly a tenth."""
    try:
        return json.loads(text, parse_float=_decimal_text, parse_constant=str)
    except json.JSONDecodeError as error:
        rest = shorten(text[error.pos : error.pos + 50].strip(), 20)
        place = f"line {error.lineno}, column {error.colno}"
        cause = f"There is a mistake at {place}, before '{rest}'" if rest else "It ends too soon"
    except RecursionError:
        cause = "It is nested too deeply"
    except ValueError:
        cause = "It has a number of far too many digits"
    raise FileError(f"{file_name} cannot be read as JSON. {cause}.")


def _decimal_text(text: str) -> str:
    """11.0 is 11. An exponent is written out, unless it is past any number that could be stored."""
    exponent = text.lower().partition("e")[2].lstrip("+-0")
    return _IDLE_ZEROS.sub("", f"{Decimal(text):f}") if len(exponent) <= 2 else text


def detect_mapping(data: Any, game: Game) -> MappingFile | None:
    """The first of the game's own mappings whose `recognize` fields the first record has."""
    for file in shipped_mappings(game.ruleset):
        spec = read_spec(file.text, file.name)
        first = next(iter(_find_records(data, Path(spec.records))), None)
        if spec.recognize and isinstance(first, dict) and first.keys() >= set(spec.recognize):
            return file
    return None


def find_stat_blocks(text: str, game: Game, how: ImportOptions) -> Callable[[], ParsedFile] | None:
    """What reads the text's stat blocks, if it has any that a mapping knows."""
    for file in [how.mapping] if how.mapping else shipped_mappings(game.ruleset):
        prose = read_spec(file.text, file.name).prose
        if isinstance(prose, ProseSpec) and prose.starts:
            cutter = BlockCutter(prose, ProseRules(prose).vocabulary, StepBudget())
            if blocks := cutter.blocks(text):
                return partial(read_records, blocks, file, game, how)
    return None


def _prose_rules(spec: MappingSpec, game: Game) -> ProseRules | None:
    prose = spec.prose
    if isinstance(prose, str):
        files = {each.name: each for each in reversed(list(shipped_mappings(game.ruleset)))}
        if prose not in files:
            raise UnknownNameError.among(f"mapping of {game.name}", prose, files)
        prose = read_spec(files[prose].text, prose).prose
    if isinstance(prose, ProseSpec):
        return ProseRules(prose)
    if spec.paragraphs:
        raise InputError("A mapping with 'paragraphs' needs 'prose': the rules that read them.")
    return None


def read_records(data: Any, file: MappingFile, game: Game, how: ImportOptions) -> ParsedFile:
    """`data` is JSON, or a list of stat blocks."""
    if how.formulas or how.ignore:
        raise InputError(
            f"{how.file_name} is read through {file.name}, so it has no columns to map or ignore."
        )
    spec, options = read_spec(file.text, file.name), game.ruleset.choose(how.options)
    rules = game.ruleset.rules(options)
    mapping = RecordMapping(spec, file.name, rules, _prose_rules(spec, game))
    method = find_method(rules, how.method)
    parsed = ParsedFile(games={game.id: game}, mapping=file.name)
    budget, seeds, unread = StepBudget(), Random(how.seed), UnreadFields(spec.ignore)
    for number, found in enumerate(how.with_progress(_find_records(data, mapping.records)), 1):
        # Once the file's budget is spent, no later record could be read either.
        budget.start_record()
        place, record, paragraphs = f"Record {number}", found, []
        if isinstance(found, Block):
            place, record, paragraphs = (
                f"Stat block {number}",
                {"name": found.name},
                found.paragraphs,
            )
        reader, name = RecordReader(record, budget), ""
        with parsed.collect_problems(place):
            if not isinstance(record, dict):
                raise FileError("It is not a group of fields in { }.")
            if not (name := reader.text(mapping.name, reader.root)):
                raise FileError(f"It has nothing where {file.name} looks for its 'name'.")
        if name:
            with parsed.collect_problems(place := f"{place} ({shorten(name)})"):
                importer = CharacterImporter(game, method, options, how.replaced(name), seeds)
                made = mapping.record(reader, importer, paragraphs)
                notices = list(dict.fromkeys(reader.notices + importer.notices))
                parsed.characters.append(ParsedCharacter(place, made, notices))
                parsed.add_notice(KEPT_NOTICE if importer.old else "")
                unread.add(record, reader.used)
    parsed.left_behind = unread.counts()
    # A shipped mapping has no misspelt paths, and a small file seldom has every field.
    if not file.shipped and (unfilled := mapping.never_found):
        parsed.add_notice(f"The mapping found nothing in any record for: {', '.join(unfilled)}.")
    return parsed


def records_as_table(data: Any, file_name: str) -> Table:
    """Records with no mapping, as a roster whose columns are their fields, such as `AC.Value`."""
    records = _find_records(data, Path(""))
    if not all(isinstance(record, dict) for record in records):
        raise FileError(
            f"{file_name} is not a list of records.",
            remedy=Remedy("mapping", purpose="say where they are"),
        )
    cells = [{key: _cell_text(value) for key, value in flatten(record)} for record in records]
    fields = list(dict.fromkeys(field for record in cells for field in record))
    check_width(len(fields))
    check_cells(len(fields) * len(records))
    rows = [Row(n, [each.get(f, "") for f in fields]) for n, each in enumerate(cells, 1)]
    values = (value for record in records for value in record.values())
    nested = any(isinstance(value, dict | list) and not _is_string_list(value) for value in values)
    return Table(Row(0, [shorten(each, 200) for each in fields]), rows, nested=nested)


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _cell_text(value: Any) -> str:
    if _is_string_list(value):
        return ", ".join(value)
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)


def _find_records(data: Any, path: Path) -> list[Any]:
    """With no path: the file's list, its one list of records, or its one record."""
    if path.text:
        data = [each.value for each in path.follow(JsonNode(data), StepBudget())]
    elif isinstance(data, dict) and "name" not in map(str.lower, data):
        lists = [each for each in data.values() if isinstance(each, list)]
        data = lists[0] if len(lists) == 1 else data
    return data if isinstance(data, list) else [data]
