"""The user's faults. Each message names the cause and, where it can, the fix."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import pairwise

from msgspec import Struct

_COMPARED = 40
_CLOSELY_COMPARED = 50


class StatwrightError(Exception):
    """Something that the user asked for cannot be done. Nothing was changed."""

    # The value whose formula failed, where that is the cause.
    failed_key = ""


class InputError(StatwrightError):
    """A typed value is not what its key takes."""


class RefusedError(StatwrightError):
    """The game's rules, or the state of play, do not allow it."""


class LoopError(RefusedError):
    """An effect would depend on itself."""


class LimitError(StatwrightError):
    """The work is past one of the stated limits."""


class CampaignError(StatwrightError):
    """The campaign file cannot be read or written."""


class FileError(StatwrightError):
    """A file cannot be read or written."""


class ConflictError(StatwrightError):
    """A name is taken, or a newer change stands in the way."""


class UnknownNameError(StatwrightError):
    """Nothing answers to a name."""

    @classmethod
    def among(cls, what: str, name: str, known: Iterable[str]) -> "UnknownNameError":
        return cls(f"There is no {what} called '{name}'.{hint(name, known)}")


class ExpressionError(StatwrightError):
    """A fault in dice or a formula. With `text`, the message points at the 1-based column."""

    def __init__(self, reason: str, column: int = 0, text: str = "") -> None:
        super().__init__(reason)
        self.reason, self.column, self.text = reason, column, text

    def __str__(self) -> str:
        if not (self.text and self.column):
            return self.reason
        start = max(0, self.column - 50)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : start + 74])
        caret = " " * (self.column - 1 - start) + "^"
        return f"Column {self.column}: {self.reason}\n  {excerpt}\n  {caret}"


class Problem(Struct, frozen=True, omit_defaults=True):
    """One of several faults that are reported together."""

    message: str
    key: str = ""
    file: str = ""
    column: int = 0

    def __str__(self) -> str:
        if not self.file:
            return self.message
        place = [self.file, self.key, f"column {self.column}" if self.column else ""]
        return f"{', '.join(filter(None, place))}: {self.message}"


class ProblemsError(StatwrightError):
    """Several faults at once."""

    def __init__(self, heading: str, problems: Sequence[Problem]) -> None:
        self.heading, self.problems = heading, tuple(dict.fromkeys(problems))
        super().__init__("\n".join([heading, *(f"- {problem}" for problem in self.problems)]))


class BuildError(ProblemsError):
    """A character breaks the rules of its game or method."""


class RulesetError(ProblemsError):
    """A ruleset has mistakes."""


class BadImportError(ProblemsError):
    """A file of characters has faults, so none of it was imported."""


def hint(name: str, known: Iterable[str]) -> str:
    """A sentence to append: the nearest known name, or all of them if they are few."""
    from difflib import get_close_matches

    typed = name.casefold()[:_COMPARED]
    spellings = {candidate.casefold()[:_COMPARED]: candidate for candidate in known}
    # Close comparison is slow, so among very many only those with most letters in common get it.
    letters = set(pairwise(f" {typed} "))
    likely = nlargest(
        _CLOSELY_COMPARED, spellings, lambda s: len(letters.intersection(pairwise(f" {s} ")))
    )
    if close := get_close_matches(typed, likely, n=1):
        return f" Did you mean '{spellings[close[0]]}'?"
    if 0 < len(spellings) <= 16:
        return f" Choose from: {', '.join(spellings.values())}."
    return ""
