"""Collect a ruleset's mistakes, so that all of them are reported at once, and bound the work."""

from collections.abc import Iterator
from contextlib import contextmanager

from statwright import limits
from statwright.errors import ExpressionError, Problem, RulesetError, StatwrightError
from statwright.language.budget import WorkBudget
from statwright.phrases import plural
from statwright.rules.load.spec import Place

_MOST_PROBLEMS = 100
_LONGEST_MESSAGE = 600


class AlreadyReportedError(Exception):
    """The work depends on something whose own mistake has been recorded."""


class MistakeLog:
    def __init__(self, name: str) -> None:
        self._name = name
        self._problems: dict[Problem, None] = {}
        # The keys with a mistake at or inside them.
        self._keys_with_mistakes: set[str] = set()
        # Measured in terms of formula.
        self._work = WorkBudget(limits.RULESET_TERMS)
        # A suggestion searches every name, so in a large ruleset even a mistake is costly.
        self.cost_of_mistake = 0

    @property
    def spent(self) -> int:
        return limits.RULESET_TERMS - int(self._work.left)

    @property
    def clean(self) -> bool:
        return not self._problems

    def add(self, at: Place, message: str, column: int = 0, *, corrected: bool = False) -> None:
        """`corrected` says that reading went on with what was clearly meant."""
        key = "" if corrected else _printable(at.key).casefold()
        while key:
            self._keys_with_mistakes.add(key)
            key = key.rpartition(".")[0]
        file = _printable(at.file or self._name)
        self._problems[Problem(_printable(message), _printable(at.key), file, column)] = None
        if not self._work.try_spend(self.cost_of_mistake) or len(self._problems) >= _MOST_PROBLEMS:
            heading = f"{self._name} has these mistakes, and perhaps more:"
            raise RulesetError(heading, list(self._problems))

    def add_missing(self, at: Place, message: str) -> None:
        """Report that something is missing, unless it was written wrongly and so left out."""
        if not self.has_mistake_at(at):
            self.add(at, message)

    def has_mistake_at(self, at: Place) -> bool:
        """Whether a mistake has been found at this key, or inside it."""
        return (
            at.key.casefold() in self._keys_with_mistakes
            if at.key
            else bool(self._keys_with_mistakes)
        )

    def spend(self, terms: int) -> None:
        """Count work that is about to be done. A few lines can stand for a vast amount."""
        if not self._work.try_spend(terms):
            raise self._too_large()

    def require_budget(self, terms: int) -> None:
        """Refuse now if this much work, which will be counted as it is done, is too much."""
        if terms > self._work.left:
            raise self._too_large()

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Record a fault in the block against this place, and carry on after the block."""
        try:
            yield
        except AlreadyReportedError:
            pass
        except ExpressionError as error:
            self.add(place, error.reason, error.column)
        except RulesetError:
            raise
        except StatwrightError as error:
            self.add(place, str(error))

    def stop(self, at: Place, message: str) -> RulesetError:
        """The error to raise for a mistake past which nothing more can be checked."""
        self.add(at, message)
        return self._error()

    def finish(self) -> None:
        if self._problems:
            raise self._error()

    def _too_large(self) -> RulesetError:
        message = (
            f"This is too large: a ruleset has at most {limits.RULESET_TERMS:,} terms, with"
            " its kinds, tags and shared parts written out, and again for each option."
        )
        self._problems[Problem(message, file=self._name)] = None
        return self._error()

    def _error(self) -> RulesetError:
        heading = f"{self._name} has {plural(len(self._problems), 'mistake')}:"
        return RulesetError(heading, list(self._problems))


def _printable(text: str) -> str:
    """Messages quote the file, which must not be able to flood or steer a terminal."""
    if len(text) > _LONGEST_MESSAGE:
        text = f"{text[: _LONGEST_MESSAGE // 2]}…{text[-_LONGEST_MESSAGE // 2 :]}"
    return "".join(letter if letter.isprintable() else " " for letter in text)
