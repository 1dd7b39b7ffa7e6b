"""What reading a file of characters yields, whatever its format."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from statwright.character.record import Record
from statwright.documents.files import FileName, explain_os_errors, real_path
from statwright.documents.limits import IMPORT_CHARACTERS
from statwright.documents.quotes import shorten
from statwright.errors import FileError, InputError, LimitError, Problem, Remedy, StatwrightError
from statwright.facade.game import Game
from statwright.limits import IMPORT_BYTES

# Called with how many characters are done, and how many there are.
Progress: TypeAlias = Callable[[int, int], object]
# What a pool's column holds, where there is no maximum beside it.
PoolMeaning = Literal["max", "current"]

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# Each further one would be mistaken for some of the others.
_LIKELY_ENCODINGS = [*_UNICODE, "cp1252", "cp1251", "cp1253", "cp932", "gb18030"]


class ParsedCharacter(NamedTuple):
    # Where it stands in the file, such as `Row 4`.
    place: str
    record: Record
    notices: list[str]


class ReadReport(Struct, kw_only=True):
    """How a file was read, and what of it was not."""

    # None for a workbook, which has no choice of encoding.
    encoding: str | None = None
    # Some text that shows whether the encoding was guessed right.
    sample: str | None = None
    # The name of the mapping through which JSON records were read.
    mapping: str | None = None
    # The records' fields that it did not read, each with how many records had one.
    left_behind: dict[str, int] = {}
    unused_columns: list[str] = []
    # The derived columns that were taken as printed.
    printed_columns: list[str] = []
    derived_columns: list[str] = []
    notices: list[str] = []


class ParsedFile(ReadReport, kw_only=True):
    characters: list[ParsedCharacter] = []
    # Why each of the others could not be made.
    problems: list[Problem] = []
    # What must be settled before any can be saved.
    questions: list[Problem] = []
    # The games that the arrivals play, by id.
    games: dict[str, Game] = {}

    def add_notice(self, notice: str) -> None:
        if notice and notice not in self.notices:
            self.notices.append(notice)

    @contextmanager
    def collect_problems(self, place: str) -> Iterator[None]:
        """A fault in the block is one of the `problems`, and reading goes on after it."""
        try:
            yield
        except StatwrightError as error:
            self.problems += [each.with_prefix(place) for each in error.problems]


def read_file(path: FileName) -> bytes:
    """No more is read than it takes to tell that a file is too large."""
    with explain_os_errors("read", path), real_path(path).open("rb") as file:
        return file.read(IMPORT_BYTES + 1)


def check_size(data: bytes, file_name: str) -> None:
    if len(data) > IMPORT_BYTES:
        raise LimitError(f"{file_name} is past the limit of {IMPORT_BYTES >> 20} MB for an import.")
    if not data:
        raise FileError(f"{file_name} is empty.")


def import_limit_notices(size: int, characters: int) -> list[str]:
    """A notice, if a file that has been written could not be read back."""
    if size <= IMPORT_BYTES and characters <= IMPORT_CHARACTERS:
        return []
    return [
        f"This is too large to import: the limits are {IMPORT_BYTES >> 20} MB and"
        f" {IMPORT_CHARACTERS:,} characters. For that, write fewer at a time."
    ]


def encoding_sample(text: str, names: Iterable[str]) -> str | None:
    """A name that another encoding would read differently, or else any such word."""
    if text.isascii():
        return None
    if name := next((each for each in names if not each.isascii()), None):
        return shorten(name)
    first = next(place for place, letter in enumerate(text) if not letter.isascii())
    around = text[max(0, first - 20) : first + 20]
    return next(shorten(w) for w in re.split('[ ,;|"\t\r\n]', around) if not w.isascii())


def decode(data: bytes, file_name: str, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of the encoding in which it was read."""
    import chardet

    encoding = encoding or chardet.detect(
        data, include_encodings=_LIKELY_ENCODINGS, max_bytes=len(data)
    ).get("encoding")
    if encoding is None:
        raise FileError(f"{file_name} is not text. Does its extension match what it holds?")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise InputError(f"There is no text encoding called '{encoding}'.") from None
    except ValueError:
        raise FileError(
            f"{file_name} is not {encoding} text.",
            remedy=Remedy("encoding", purpose="say what it is"),
        ) from None
