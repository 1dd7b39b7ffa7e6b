"""What reading a file of characters yields, whatever its format."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from statwright.character.record import Record
from statwright.documents.files import FileName, explained, real_path
from statwright.documents.limits import IMPORT_CHARACTERS
from statwright.errors import FileError, InputError, LimitError, Problem, Remedy
from statwright.library.game import Game
from statwright.limits import IMPORT_BYTES

# Called with how many characters are done, and how many there are.
Progress: TypeAlias = Callable[[int, int], object]

_LIKELY_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class Arrival(NamedTuple):
    # Where it stands in the file, such as `Row 4`.
    place: str
    record: Record
    notices: list[str]


class Intake(Struct, kw_only=True):
    """Nothing may be saved while there are `problems`."""

    arrivals: list[Arrival] = []
    problems: list[Problem] = []
    # The games that the arrivals play, by id.
    games: dict[str, Game] = {}
    # None for a workbook, which has no choice of encoding.
    encoding: str | None = None
    unused_columns: list[str] = []
    derived_columns: list[str] = []
    notices: list[str] = []


def read_file(path: FileName) -> bytes:
    """No more is read than it takes to tell that a file is too large."""
    with explained("read", path), real_path(path).open("rb") as file:
        return file.read(IMPORT_BYTES + 1)


def check_size(data: bytes, file_name: str) -> None:
    if len(data) > IMPORT_BYTES:
        raise LimitError(f"{file_name} is past the limit of {IMPORT_BYTES >> 20} MB for an import.")
    if not data:
        raise FileError(f"{file_name} is empty.")


def check_count(characters: int) -> None:
    if characters > IMPORT_CHARACTERS:
        raise LimitError(f"An import has at most {IMPORT_CHARACTERS:,} characters.")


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
