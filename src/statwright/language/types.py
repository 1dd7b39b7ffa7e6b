"""The static types of formulas."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, TypeAlias

from msgspec import Struct

from statwright import limits
from statwright.language.syntax.tree import Value

Kind: TypeAlias = Literal[
    "whole", "number", "flag", "text", "dice", "list", "character", "entry", "result", "scene"
]

STORED_BITS = (10**limits.STORED_DIGITS).bit_length()
COMPUTED_BITS = (10**limits.COMPUTED_DIGITS).bit_length()

# Past this, a text's possible values cost more to track than the typos that they would catch.
_MOST_CHOICES = 256
_IN_WORDS = {
    "whole": "a whole number",
    "number": "a number",
    "flag": "true or false",
    "text": "text",
    "dice": "dice",
    "list": "a list",
    "character": "a character",
    "entry": "an entry",
    "result": "a check's result",
    "scene": "the fight",
}


class Type(Struct, frozen=True, gc=False):
    kind: Kind
    # A bound on a number's size. It decides where the compiler must guard against growth.
    bits: int = 0
    # The only texts that can occur, if those are known.
    choices: frozenset[str] | None = None
    item: "Type | None" = None

    def __str__(self) -> str:
        return _IN_WORDS[self.kind]

    @property
    def numeric(self) -> bool:
        return self.kind in ("whole", "number")

    @property
    def needs_guard(self) -> bool:
        return self.kind == "number" or self.bits > COMPUTED_BITS

    def guarded(self) -> "Type":
        """The type of the same value once it has passed the run-time guard."""
        return Type(self.kind, COMPUTED_BITS) if self.bits > COMPUTED_BITS else self

    def accepts(self, other: "Type") -> bool:
        if self.kind == "list" and self.item and other.item:
            return self.item.accepts(other.item)
        return self.kind == other.kind or (self.kind, other.kind) in _WIDENINGS


_WIDENINGS = {("number", "whole"), ("dice", "text"), ("text", "dice")}

WHOLE = Type("whole", STORED_BITS)
NUMBER = Type("number", STORED_BITS)
FLAG = Type("flag", 1)
TEXT = Type("text")
DICE = Type("dice", 2 * STORED_BITS)
CHARACTER = Type("character")
SCENE = Type("scene")
ENTRY = Type("entry")
RESULT = Type("result")


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def type_of(value: Value) -> Type | None:
    """A constant's type, or None for a list of mixed things."""
    if isinstance(value, bool):
        return FLAG
    if isinstance(value, int):
        return Type("whole", value.bit_length())
    if isinstance(value, Fraction):
        return Type("number", max(abs(value.numerator), value.denominator).bit_length())
    if isinstance(value, str):
        return Type("text", choices=frozenset([value]))
    item = common_type(map(type_of, value))
    return item and list_of(item)


def common_type(types: Iterable[Type | None]) -> Type | None:
    """The narrowest type that covers them all, if there is one."""
    known, kinds, bits = [], set(), 0
    for each in types:
        if each is None:
            return None
        known.append(each)
        kinds.add(each.kind)
        bits = each.bits if each.bits > bits else bits
    if kinds and kinds <= {"whole", "number"}:
        return Type("number" if "number" in kinds else "whole", bits)
    if len(kinds) != 1:
        return None
    if kinds == {"list"}:
        item = common_type(each.item for each in known)
        return item and list_of(item)
    if kinds == {"text"}:
        choices = [each.choices for each in known if each.choices is not None]
        few = len(choices) == len(known) and sum(map(len, choices)) <= _MOST_CHOICES
        return Type("text", 0, frozenset().union(*choices)) if few else TEXT
    return known[0]
