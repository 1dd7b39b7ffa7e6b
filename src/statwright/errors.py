"""The user's faults. Each has a message that names the cause, and fields for code to read.

No message names a command-line flag or a form's control. A fault that some option would settle
has a `Remedy`, which each interface puts into its own words.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from heapq import nlargest
from itertools import pairwise
from typing import ClassVar, Literal, Self, TypedDict, Unpack

from msgspec import Struct, structs

_MOST_LETTERS_COMPARED = 40
_MOST_NAMES_COMPARED = 50
# How alike two names are, from 0 to 1.
_SUGGESTION_CUTOFF, _TYPO_CUTOFF = 0.6, 0.85

ProblemKind = Literal[
    "invalid",  # It is not what its key takes.
    "missing",  # Something that is needed was not given.
    "unknown",  # There is nothing of that name.
    "absent",  # The game knows the name, but this character has no such thing.
    "refused",
    "conflict",
    "limit",
    "file",
]


class Remedy(Struct, frozen=True, omit_defaults=True):
    """An option that would settle a fault, by its name in the library."""

    option: str
    # Any one of these would do.
    values: tuple[str, ...] = ()
    # What it achieves, as in "replace it".
    purpose: str = ""

    @property
    def choices(self) -> str:
        return " or ".join(filter(None, [", ".join(self.values[:-1]), *self.values[-1:]]))

    def sentence(self, instruction: str) -> str:
        """A whole sentence around an interface's own instruction, which starts in lower case."""
        if self.purpose:
            return f"To {self.purpose}, {instruction}."
        return f"{instruction[0].upper()}{instruction[1:]}."


class Problem(Struct, frozen=True, omit_defaults=True):
    """One fault, as data."""

    message: str
    # The field, parameter or value that it is about.
    key: str = ""
    file: str = ""
    column: int = 0
    kind: ProblemKind = "invalid"
    # The character whom the message names.
    who: str = ""
    # The keys that were needed and not given.
    missing: tuple[str, ...] = ()
    # The known name that is nearest to an unknown one.
    suggestion: str = ""
    remedy: Remedy | None = None

    def with_prefix(self, place: str) -> "Problem":
        """The same fault, introduced by where or to whom it happened."""
        return structs.replace(self, message=f"{place}: {self.message}")

    def describe(self, advise: "AdviceFormatter") -> str:
        said = f"{self.message} {advise(self)}".rstrip()
        if not self.file:
            return said
        place = [self.file, self.key, f"column {self.column}" if self.column else ""]
        return f"{', '.join(filter(None, place))}: {said}"

    def __str__(self) -> str:
        return self.describe(plain_advice)


# What an interface tells its reader to do about a problem, if anything.
AdviceFormatter = Callable[[Problem], str]


def plain_advice(problem: Problem) -> str:
    if not (remedy := problem.remedy):
        return ""
    return remedy.sentence(f"set '{remedy.option}'" + (remedy.choices and f" to {remedy.choices}"))


class _ProblemFields(TypedDict, total=False):
    key: str
    kind: ProblemKind
    who: str
    missing: tuple[str, ...]
    suggestion: str
    remedy: Remedy | None


class StatwrightError(Exception):
    """Something that the user asked for cannot be done. Nothing was changed."""

    default_kind: ClassVar[ProblemKind] = "invalid"
    # The value whose formula failed, where that is the cause.
    failed_key = ""
    # The label of an action whose refusal may tell of something that players cannot see.
    secretly_refused = ""

    def __init__(self, cause: str | Problem, **fields: Unpack[_ProblemFields]) -> None:
        """Given another error's `problem`, this one keeps its fields."""
        problem = Problem(cause, kind=self.default_kind) if isinstance(cause, str) else cause
        super().__init__(problem.message)
        self.problem = structs.replace(problem, **fields)

    def with_prefix(self, place: str) -> Self:
        """The same error, introduced by where or to whom it happened."""
        return self._with(self.problem.with_prefix(place))

    def with_key(self, key: str) -> Self:
        """The same error, attributed to the field that was being read."""
        return self._with(structs.replace(self.problem, key=key))

    def _with(self, problem: Problem) -> Self:
        changed = copy(self)
        changed.problem = problem
        return changed

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (self.problem,)

    def describe(self, advise: AdviceFormatter) -> str:
        return self.problem.describe(advise)

    def __str__(self) -> str:
        return self.describe(plain_advice)


@contextmanager
def blame_field(key: str) -> Iterator[None]:
    """Attribute any error raised in the block to this field."""
    try:
        yield
    except StatwrightError as error:
        raise error.with_key(key) from None


class InputError(StatwrightError):
    """A typed value is not what its key takes."""


class RefusedError(StatwrightError):
    """The game's rules, or the state of play, do not allow it."""

    default_kind = "refused"


class ForbiddenError(StatwrightError):
    """The user's sharing link does not allow it."""


class LoopError(RefusedError):
    """An effect would depend on itself."""


class LimitError(StatwrightError):
    """The work is past one of the stated limits."""

    default_kind = "limit"


class CampaignError(StatwrightError):
    """The campaign file cannot be read or written."""

    default_kind = "file"


class FileError(StatwrightError):
    """A file cannot be read or written."""

    default_kind = "file"


class ConflictError(StatwrightError):
    """A name is taken, or a newer change stands in the way."""

    default_kind = "conflict"


class UnknownNameError(StatwrightError):
    """There is nothing of that name."""

    default_kind = "unknown"

    @classmethod
    def among(
        cls, what: str, name: str, known: Iterable[str], **fields: Unpack[_ProblemFields]
    ) -> Self:
        fields["suggestion"], advice = _suggest(name, known)
        return cls(f"There is no {what} called '{name}'.{advice}", **fields)


class ExpressionError(StatwrightError):
    """A fault in dice or a formula. With `text`, the message points at the 1-based column."""

    def __init__(
        self,
        reason: str | Problem,
        column: int = 0,
        text: str = "",
        **fields: Unpack[_ProblemFields],
    ) -> None:
        super().__init__(reason, **fields)
        self.column, self.text = column, text

    @property
    def reason(self) -> str:
        return self.problem.message

    def describe(self, advise: AdviceFormatter) -> str:
        reason = super().describe(advise)
        if not (self.text and self.column):
            return reason
        start = max(0, self.column - 50)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : start + 74])
        caret = " " * (self.column - 1 - start) + "^"
        return f"Column {self.column}: {reason}\n  {excerpt}\n  {caret}"


class ProblemsError(StatwrightError):
    """Several faults at once."""

    def __init__(
        self, heading: str, problems: Sequence[Problem] = (), **fields: Unpack[_ProblemFields]
    ) -> None:
        super().__init__(heading, **fields)
        self._problems = tuple(dict.fromkeys(problems))

    @property
    def heading(self) -> str:
        return self.problem.message

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self._problems

    def describe(self, advise: AdviceFormatter) -> str:
        lines = [self.heading, *(f"- {each.describe(advise)}" for each in self.problems)]
        return "\n".join(filter(None, [*lines, advise(self.problem)]))


class BuildError(ProblemsError):
    """A character breaks the rules of its game or method."""


class RulesetError(ProblemsError):
    """A ruleset has mistakes."""


class BadImportError(ProblemsError):
    """A file of characters has faults, so none of it was imported."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append: the nearest known name, or all of them if they are few."""
    return _suggest(name, known)[1]


def find_likely_typo(name: str, known: Iterable[str]) -> str:
    """The known name that this very likely misspells, for places where new names are allowed."""
    return _suggest(name, known, _TYPO_CUTOFF)[0]


def _suggest(
    name: str, known: Iterable[str], likeness: float = _SUGGESTION_CUTOFF
) -> tuple[str, str]:
    from difflib import get_close_matches

    typed = name.casefold()[:_MOST_LETTERS_COMPARED]
    spellings = {candidate.casefold()[:_MOST_LETTERS_COMPARED]: candidate for candidate in known}
    # Close comparison is slow, so among very many only those with most letters in common get it.
    letters = set(pairwise(f" {typed} "))
    likely = nlargest(
        _MOST_NAMES_COMPARED, spellings, lambda s: len(letters.intersection(pairwise(f" {s} ")))
    )
    if close := get_close_matches(typed, likely, n=1, cutoff=likeness):
        return spellings[close[0]], f" Did you mean '{spellings[close[0]]}'?"
    if 0 < len(spellings) <= 16:
        return "", f" Choose from: {', '.join(spellings.values())}."
    return "", ""
