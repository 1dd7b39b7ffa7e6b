"""What reading a file of characters yields, whatever its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from statwright.character.record import Record
from statwright.documents.files import FileName, explain_os_errors, real_path
from statwright.documents.limits import IMPORT_CHARACTERS
from statwright.errors import FileError, LimitError, Problem, StatwrightError
from statwright.facade.character import Game
from statwright.limits import IMPORT_BYTES

# Called with how many characters are done, and how many there are.
OnProgress: TypeAlias = Callable[[int, int], object]
# What a pool's column holds, where there is no maximum beside it.
PoolMeaning = Literal["max", "current"]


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
    # The games that the characters play, by id.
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
