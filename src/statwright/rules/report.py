"""Collect a ruleset's mistakes, so that all of them are reported at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from statwright.errors import ExpressionError, Problem, RulesetError, StatwrightError
from statwright.rules.spec import Place

# Each suggestion searches every name, so a file of nothing but mistakes must stop somewhere.
_MOST_PROBLEMS = 100


class AlreadyReportedError(Exception):
    """The work depends on something whose own mistake has been recorded."""


class Report:
    def __init__(self, name: str) -> None:
        self._name = name
        self._problems: dict[Problem, None] = {}

    def add(self, at: Place, message: str, column: int = 0) -> None:
        self._problems[Problem(message, at.key, at.file or self._name, column)] = None
        if len(self._problems) >= _MOST_PROBLEMS:
            raise RulesetError(f"The first {_MOST_PROBLEMS} mistakes:", list(self._problems))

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

    def _error(self) -> RulesetError:
        count = len(self._problems)
        heading = f"{self._name} has {count} mistake{'' if count == 1 else 's'}:"
        return RulesetError(heading, list(self._problems))


def under(place: Place, key: str) -> Place:
    return Place(place.file, f"{place.key}.{key}" if place.key else key)
