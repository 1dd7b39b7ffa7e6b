"""The record of a roll, and how it is written out."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

from msgspec import Struct, to_builtins

from statwright.language.syntax.printer import show
from statwright.language.syntax.tree import ROW_OF, Node, Value
from statwright.language.values import plain, show_value


class Change(Struct, frozen=True, gc=False):
    """One thing that happened to a die's value."""

    kind: Literal["rerolled", "compounded", "raised", "lowered"]
    before: int
    after: int

    def mark(self) -> str:
        if self.kind == "compounded":
            return f"!{self.after - self.before:+}"
        return {"rerolled": "→", "raised": "↑", "lowered": "↓"}[self.kind] + str(self.after)


class Die(Struct, gc=False):
    """A die as it ended. One that `exploded` is followed by the die that it added.

    `success` says whether it counted, and is None where the dice were only added up.
    """

    value: int
    dropped: bool = False
    exploded: bool = False
    success: bool | None = None
    changes: tuple[Change, ...] = ()

    def __str__(self) -> str:
        first = self.changes[0].before if self.changes else self.value
        marks = "".join(change.mark() for change in self.changes)
        text = f"{first}{marks}{'!' * self.exploded}{'*' * bool(self.success)}"
        return f"~{text}~" if self.dropped else text


class Throw(Struct, frozen=True):
    """One dice term, such as the `4d6kh3` of `4d6kh3 + 2`."""

    notation: str
    dice: tuple[Die, ...]
    total: int


class NamedRoll(Struct, frozen=True):
    """A roll that `where` named.

    `faces` are its dice as a pool, lowest first. `drawn` is every face in the order thrown,
    dropped and rerolled ones included, which `showing` takes to make the same roll again.
    """

    total: Value
    faces: tuple[int, ...]
    drawn: tuple[int, ...]
    # The pool itself, whose values link to their `Die` records.
    hand: tuple[Any, ...] = ()


# Dice with no modifiers are recorded as bare faces, which is most of a short roll's speed.
Entry = tuple[Node, Sequence[Die] | Sequence[int], int]


class RollData(TypedDict):
    expression: str
    total: int | str | list[int | str]
    text: str
    throws: list[Throw]
    named: NotRequired[dict[str, list[int]]]


class Roll(Struct, frozen=True, gc=False):
    """The outcome of an expression. `str` shows every die."""

    # A number, unless the expression gives a text or a list of readings.
    total: Any
    tree: Node
    entries: list[Entry]
    _named: dict[str, NamedRoll] | None = None

    @property
    def named(self) -> Mapping[str, NamedRoll]:
        return self._named or {}

    @property
    def result(self) -> str:
        """The total as it is written."""
        total = self.total
        return f"({show_value(total)})" if type(total) is tuple else str(total)

    @property
    def expression(self) -> str:
        return show(self.tree)

    @property
    def throws(self) -> tuple[Throw, ...]:
        """Each dice term that was rolled, in order."""
        return tuple(Throw(show(term), _as_dice(dice), total) for term, dice, total in self.entries)

    @property
    def working(self) -> str:
        """The expression, with what the dice showed after each term."""
        shown: defaultdict[int, deque[str]] = defaultdict(deque)
        for term, dice, _ in self.entries:
            shown[id(term)].append(f" ({', '.join(map(str, dice))})")
        # Dice in a branch that was not taken have nothing to show.
        return show(self.tree, lambda term: shown[id(term)].popleft() if shown[id(term)] else "")

    def plain(self) -> RollData:
        """Data ready for JSON."""
        data: RollData = {
            "expression": self.expression,
            "total": plain(self.total),
            "text": str(self),
            "throws": to_builtins(self.throws),
        }
        if named := {k: list(v.faces) for k, v in self.named.items() if not k.startswith(ROW_OF)}:
            data["named"] = named
        return data

    def __str__(self) -> str:
        return f"{self.working} = {self.result}"

    def __repr__(self) -> str:
        return f"<Roll {self}>"


def _as_dice(recorded: Sequence[Die] | Sequence[int]) -> tuple[Die, ...]:
    return tuple(Die(die) if isinstance(die, int) else die for die in recorded)
