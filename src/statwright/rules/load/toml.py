"""From a file to TOML tables, with advice on the slips that people make in TOML."""

import re
import stat
from pathlib import Path
from typing import Any, TypeAlias

from statwright import limits
from statwright.errors import ExpressionError, InputError, LimitError

Table: TypeAlias = dict[str, Any]

# tomllib needs memory that grows with the square of a dotted key's length.
_MOST_KEY_PARTS = 32
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""

_QUOTE_IT = 'Text and formulas go in double quotes, as in: speed = "agility + 1"'
# The first row that fits both tomllib's reason and the line gives the advice.
_ADVICE = (
    ("", r"[=\[,]\s*[“”‘’]|^[^\"]*\"[^\"]*”", 'Use straight quotes ("), not curly ones.'),
    ("", "\xa0|\u3000|\u200b|\ufeff", "There is an invisible character here. Type the line again."),
    ("", "\r", "Save the file again, with the line endings of Windows or Unix."),
    ("", "^```", "Delete this line, which is not TOML."),
    ("Cannot (declare|redefine)", "", "This heading is used twice. Put its keys together."),
    ("Cannot (overwrite|mutate)|Duplicate", "", "This key already has a value, further up."),
    ("Unescaped|Invalid hex", "", "Inside double quotes, write a backslash twice."),
    ("Illegal character|Unterminated", "", 'Close the quotes, or use """ for several lines.'),
    ("", r"^[^#]*\{[^}]*$", "A { … } table must close on the same line."),
    ("Invalid value", r"=\s*(?i:true|false|yes|no)\b", "Write true or false, in small letters."),
    (
        "",
        r"^\s*[\w.]*[^\x00-\x7f]|^\s*\w+ +\w[\w ]*=",
        "Put a key with spaces or accents in quotes.",
    ),
    ("Expected '='", "", "Write key = value. A remark starts with #."),
    ("Unclosed", "", "Put a comma between items, quotes around text, and a bracket at the end."),
    ("Invalid value|Expected newline", "=", _QUOTE_IT),
    ("Expected '\\]", "", "Close this heading with as many brackets as open it."),
    ("Invalid (statement|initial)", "", "A line holds a [heading], key = value, or a # remark."),
    ("", "", "This cannot be read. Look for a missing quote, comma or bracket."),
)


class TomlSyntaxError(InputError):
    """For an editor, which shows the place itself: what to do, and where in the text."""

    advice = ""
    offset = 0


def read_text(path: Path) -> str:
    try:
        # Opening a pipe would wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"Cannot read {path}: it is not an ordinary file.")
        with path.open("rb") as file:
            return decode_text(file.read(limits.RULESET_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes, name: str) -> str:
    check_size(len(data), name)
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None


def check_size(size: int, name: str) -> None:
    if size > limits.RULESET_BYTES:
        raise LimitError(f"{name} is too large: a ruleset has at most 1 MB.")


def parse_toml(text: str, name: str) -> Table:
    # A game that comes from a snapshot needs no parser.
    import tomllib

    if re.search(f"{_KEY_PART}(?:{_KEY_PART}){{{_MOST_KEY_PARTS - 1}}}", text):
        raise LimitError(f"{name} is nested too deeply: a key has at most {_MOST_KEY_PARTS} parts.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(f"{name} is not valid TOML", str(error), text) from None
    except RecursionError:
        raise LimitError(f"{name} is nested too deeply: it has too many open brackets.") from None
    except ValueError:
        raise LimitError(f"{name} has a number of over {limits.STORED_DIGITS} digits.") from None


def _syntax_error(heading: str, reason: str, text: str) -> InputError:
    lines = text.split("\n")
    if found := re.search(r" \(at line (\d+), column (\d+)\)$", reason):
        number, column = int(found[1]), int(found[2])
    elif re.match("Unterminated|Unclosed", reason) and not lines[-1]:
        return InputError(f"{heading}: a quote or bracket is opened and never closed.")
    else:
        number, column = len(lines), len(lines[-1]) + 1
    line = lines[number - 1]
    fitting = (
        advice
        for cause, look, advice in _ADVICE
        if re.match(cause, reason) and re.search(look, line[:500])
    )
    fault = ExpressionError(next(fitting), column, line or " ")
    error = TomlSyntaxError(f"{heading}. Line {number}, c{str(fault)[1:]}")
    error.advice, error.offset = (
        fault.reason,
        sum(map(len, lines[: number - 1])) + number + column - 2,
    )
    return error
