"""A recording of one step's dice and decisions, so that the step can be replayed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct

# By purpose: the index of the face that each die of one size showed, or one decision. The keys are
# stored in campaigns, so their form must not change.
TapeNotes: TypeAlias = dict[str, Any]
_Decision = TypeVar("_Decision")


class UnrecordedError(Exception):
    """A step that is played again needs what it did not have. No rule may catch this."""


class Choice(Struct, omit_defaults=True):
    """A reaction or a follow-up that someone chose once they had seen the result."""

    # Where in the step it was offered.
    place: str
    name: str
    params: dict[str, Any] = {}
    on: list[int] = []


class Tape:
    """Each roll's dice are kept apart, so one that now needs fewer leaves the others theirs."""

    def __init__(self, kept: TapeNotes | None = None) -> None:
        """With `kept`, it plays those back, and refuses to go beyond them."""
        self.noted: TapeNotes = {}
        self._kept, self._plays_back = kept or {}, kept is not None
        self.purpose, self._times = "", Counter[str]()
        # What was chosen, and those of the choices that play has carried out.
        self._choices: Sequence[Choice] = ()
        self.made: list[Choice] = []
        # By the key of each trigger that was refused and taken back, the reason.
        self.refusals: dict[str, str] = {}

    def again(self, earlier: TapeNotes, choices: Sequence[Choice]) -> "Tape":
        """A tape for a step that is taken again with these choices. It writes on this one.

        The `earlier` dice are used where they serve, and new ones where they do not.
        """
        tape = Tape()
        tape.noted, tape._choices = self.noted, choices
        tape._kept, tape._plays_back = earlier | self._kept, self._plays_back
        return tape

    def choices_at(self, *place: object) -> tuple[str, list[Choice]]:
        """The name of the next such place in the step, and whatever was chosen there."""
        name = self._numbered("choice", *place)
        return name, [each for each in self._choices if each.place == name]

    def set_purpose(self, *purpose: object) -> None:
        """Name what the next dice are for, which is their key on the tape."""
        self.purpose = self._numbered(*purpose)

    def typed_purposes(self) -> list[str]:
        """What each of the next dice typed in went to, as a list for the step to add to."""
        name = self._numbered("table rolls")
        self.noted[name] = purposes = list(self._kept.get(name, ()))
        return purposes

    def _numbered(self, *words: object) -> str:
        name = " ".join(map(str, words))
        self._times[name] += 1
        return f"{name} #{self._times[name]}"

    @contextmanager
    def for_opponent(self) -> Iterator[None]:
        """The dice in this block are an opponent's, for the same purpose."""
        own, self.purpose = self.purpose, f"{self.purpose} against"
        yield
        self.purpose = own

    def faces(self, die: Sequence[int], fresh: list[int]) -> list[int]:
        """The faces that count, given those that have just been rolled."""
        noted = self.noted.setdefault(key := f"{self.purpose} d{len(die)}", [])
        kept = self._kept.get(key, [])[len(noted) : len(noted) + len(fresh)]
        if self._plays_back and len(kept) < len(fresh):
            raise UnrecordedError("It would need dice that were never rolled.")
        faces = [die[index] for index in kept] + fresh[len(kept) :]
        noted += map(die.index, faces)
        return faces

    def as_before(self, name: str, decide: Callable[[], _Decision]) -> _Decision:
        """Record a decision, such as whose turn came next. A replay gives the recorded one."""
        if self._plays_back and name not in self._kept:
            raise UnrecordedError("The turns would not have passed as they did.")
        found: _Decision = self._kept[name] if self._plays_back else decide()
        self.noted[name] = found
        return found
