"""Throws one pool of dice and applies its modifiers, left to right."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from msgspec import Struct

from statwright import limits
from statwright.dice.pool import KEEPS, FixedModifier, Pool
from statwright.dice.record import Change, Die, Entry, NamedRoll
from statwright.errors import ExpressionError, LimitError

# After this many rerolls a die is drawn from the faces that are not rerolled.
# That has the same odds, in bounded time.
_MOST_REROLLS = 20
_value = attrgetter("value")


class Roller(Struct, gc=False):
    """The state of one roll. With a `depth`, explosions are cut off just as the odds cut them."""

    random_bits: Callable[[int], int]
    entries: list[Entry]
    depth: int = limits.ROLL_STEPS
    steps_left: int = limits.ROLL_STEPS
    # The pool for each name that is in scope, and the die that is `this`.
    scope: dict[Any, Any] | None = None
    named: dict[str, NamedRoll] | None = None
    # Every face so far, once there are named rolls.
    drawn: list[int] | None = None
    # Called with a die's faces and those just drawn. It may return others, to replay a roll.
    tape: Callable[[Sequence[int], list[int]], list[int]] | None = None

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise LimitError(
                f"The roll is past the limit of {limits.ROLL_STEPS:,} dice, "
                "counting each die again for each modifier or function that reads it."
            )

    def draw(self, faces: Sequence[int], count: int = 1, steps: int = 1) -> list[int]:
        """That many fair faces, at a cost of `steps` each. All chance comes through here."""
        self.steps_left -= count * steps
        if self.steps_left < 0:
            self.spend(0)
        sides, random_bits, drawn = len(faces), self.random_bits, []
        width = (sides - 1).bit_length()
        while count:
            # Taking a remainder instead would favor the low faces.
            if (index := random_bits(width)) < sides:
                drawn.append(faces[index])
                count -= 1
        if self.tape:
            drawn = self.tape(faces, drawn)
        if self.drawn is not None:
            self.drawn += drawn
        return drawn

    def throw(self, pool: Pool) -> tuple[list[Die], int]:
        """Every die, dropped ones included, and the total."""
        dice = live = [*map(Die, self.draw(pool.faces, pool.count, 1 + len(pool.steps)))]
        for step in pool.steps:
            kind = step.kind
            if kind in KEEPS:
                live = _keep(live, step)
            elif kind == "cs":
                return dice, _count_successes(live, step)
            elif kind in ("min", "max"):
                _clamp(live, step)
            else:
                for die in live:
                    if step.low <= die.value <= step.high:
                        dice = self._roll_again(dice, step, pool)
                        live = [die for die in dice if not die.dropped]
                        break
        total = 0
        for die in live:
            total += die.value
        return dice, total

    def _roll_again(self, dice: list[Die], step: FixedModifier, pool: Pool) -> list[Die]:
        """The dice after a reroll or an explosion."""
        after = []
        for die in dice:
            after.append(die)
            if die.dropped or not step.low <= die.value <= step.high:
                continue
            if step.kind == "!":
                for face in self._explosion(step, pool):
                    after[-1].exploded = True
                    after.append(Die(face))
                continue
            changes = []
            compounds = step.kind == "!!"
            for face in self._explosion(step, pool) if compounds else self._rerolls(step, pool):
                value = die.value + face if compounds else face
                changes.append(Change("compounded" if compounds else "rerolled", die.value, value))
                die.value = value
            die.changes += tuple(changes)
        return after

    def _explosion(self, step: FixedModifier, pool: Pool) -> list[int]:
        faces: list[int] = []
        while len(faces) < self.depth and (not faces or step.selects(faces[-1])):
            faces += self.draw(pool.faces, 1, 1 + len(pool.steps))
        return faces

    def _rerolls(self, step: FixedModifier, pool: Pool) -> list[int]:
        faces = self.draw(pool.faces)
        while step.kind == "rr" and step.selects(faces[-1]):
            if len(faces) < self.depth and len(faces) < _MOST_REROLLS:
                faces += self.draw(pool.faces)
            else:
                faces.append(self._draw_unselected_face(step, pool.faces))
        return faces

    def _draw_unselected_face(self, step: FixedModifier, faces: Sequence[int]) -> int:
        selected = step.selected(faces)
        [index] = self.draw(range(len(faces) - len(selected)))
        face = faces[index if index < selected.start else index + len(selected)]
        if self.drawn:
            self.drawn[-1] = face
        return face


class GivenFacesRoller(Roller, kw_only=True):
    """Throws nothing: its dice show the faces that it was given, in order."""

    given: list[int]
    column: int
    used: int = 0

    def draw(self, faces: Sequence[int], count: int = 1, steps: int = 1) -> list[int]:
        self.spend(count * steps)
        drawn, self.used = self.given[self.used : self.used + count], self.used + count
        if len(drawn) < count:
            raise self.miscount()
        for face in drawn:
            if face not in faces:
                shown = f"{faces[0]} to {faces[-1]}" if type(faces) is range else _list_faces(faces)
                reason = f"This die cannot show {face}. Its faces are {shown}."
                raise ExpressionError(reason, self.column)
        if self.drawn is not None:
            self.drawn += drawn
        return drawn

    def miscount(self) -> ExpressionError:
        given = len(self.given)
        needs = f"{'at least ' * (self.used > given)}{self.used} face{'s' * (self.used != 1)}"
        return ExpressionError(f"These dice need {needs}, not {given}.", self.column)

    def _draw_unselected_face(self, step: FixedModifier, faces: Sequence[int]) -> int:
        return self.draw(faces)[0]


def _list_faces(faces: Sequence[int]) -> str:
    return ", ".join(map(str, dict.fromkeys(faces)))


def _keep(live: list[Die], step: FixedModifier) -> list[Die]:
    ranked = sorted(live, key=_value)
    start, stop = step.kept_ranks(len(ranked))
    for die in ranked[:start] if start else ranked[stop:]:
        die.dropped = True
    return ranked[start:stop]


def _clamp(live: list[Die], step: FixedModifier) -> None:
    limit, raises = step.amount, step.kind == "min"
    for die in live:
        if die.value < limit if raises else die.value > limit:
            die.changes += (Change("raised" if raises else "lowered", die.value, limit),)
            die.value = limit


def _count_successes(live: list[Die], step: FixedModifier) -> int:
    successes = 0
    for die in live:
        die.success = success = step.low <= die.value <= step.high
        successes += success
    return successes
