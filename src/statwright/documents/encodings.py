"""Turn a file's bytes into text, guessing the encoding if none is given."""

import re
from collections.abc import Iterable

from statwright.documents.quotes import shorten
from statwright.errors import FileError, InputError, Remedy

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# Each further one would be mistaken for some of the others.
_LIKELY_ENCODINGS = [*_UNICODE, "cp1252", "cp1251", "cp1253", "cp932", "gb18030"]


def encoding_sample(text: str, names: Iterable[str]) -> str | None:
    """A name that another encoding would read differently, or else any such word."""
    if text.isascii():
        return None
    if name := next((each for each in names if not each.isascii()), None):
        return shorten(name)
    first = next(place for place, letter in enumerate(text) if not letter.isascii())
    around = text[max(0, first - 20) : first + 20]
    return next(shorten(w) for w in re.split('[ ,;|"\t\r\n]', around) if not w.isascii())


def decode_text(data: bytes, file_name: str, encoding: str | None) -> tuple[str, str]:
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
