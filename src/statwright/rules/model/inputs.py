"""Things that a player types: inputs, parameters and the fields of list entries."""

import re
from collections.abc import Container
from fractions import Fraction
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from msgspec import Struct

from statwright import dice, limits
from statwright.errors import ExpressionError, InputError, did_you_mean
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.tree import Number, Value
from statwright.language.types import Type
from statwright.language.values import fold, show_value, storable

_NUMBER = regex(r"[+-]?([0-9]{1,40}(\.[0-9]{0,40}|/0*[1-9][0-9]{0,40})?|\.[0-9]{1,40})")
_MIXED_NUMBER = regex("([+-]?)([0-9]{0,40}) ?([¼-¾⅐-⅞])")
_STORED = 10**limits.STORED_DIGITS
_MINUS_SIGNS = str.maketrans("−–", "--")
_FLAGS = dict.fromkeys(["true", "yes", "y", "on", "1"], True) | dict.fromkeys(
    ["false", "no", "n", "off", "0"], False
)


# Stands for a list, in a parameter that takes one of the character's trackers.
TRACKERS = ":trackers"


class Input(Struct, kw_only=True):
    key: str
    label: str
    about: str = ""
    type: Type = types.WHOLE
    default: Value | None = None
    # A parameter's default may be worked out for each character.
    formula: Formula | None = None
    optional: bool = False
    min: int | None = None
    max: int | None = None
    usual: tuple[int, ...] = ()
    unusual: str = ""
    # Each value that may be chosen, with its label. With `picks`, they are keys on the sheet.
    choices: dict[str, str] = {}
    picks: bool = False
    # Whether the pick may be a stat that the character lacks.
    may_lack: bool = False
    # For a field: the list of which it names an entry.
    entry_of: str = ""
    count: int = 0
    # Other spellings, case-folded: full names of choices, or words for numbers.
    named: dict[str, Value] = {}
    play: bool = False
    temporary: bool = False
    # Whether a field is kept off the sheet, or a parameter out of forms and help.
    hidden: bool = False
    # For a parameter that takes characters: whether it takes all of them at once.
    several: bool = False
    # For one that takes an entry: the lists that it may be in, each with a test of its fields.
    lists: dict[str, Formula | None] = {}
    # Whether it leaves out the entries that bring actions of their own.
    without_actions: bool = False
    # What to call doing without it.
    otherwise: str = ""

    @property
    def required(self) -> bool:
        return self.default is None and self.formula is None and not self.optional

    def holds(self, number: int) -> bool:
        """Whether it takes that number as it is."""
        low, high = self.min, self.max
        is_within = (low is None or number >= low) and (high is None or number <= high)
        return is_within and self.type.kind == "whole" and -_STORED < number < _STORED

    def read(self, typed: Any) -> Value:
        """The value that was meant, or an `InputError` that says what this takes."""
        try:
            return self._read(typed)
        except InputError as error:
            raise error.with_key(self.key) from None

    def _read(self, typed: Any) -> Value:
        if type(typed) is int and self.type.numeric:
            return self.bounded(typed)
        if self.count:
            return self._read_several(typed)
        if isinstance(typed, str) and self.named:
            typed = self.named.get(fold(typed), typed)
        if self.choices:
            return self._read_choice(typed)
        if self.type.numeric:
            return self.bounded(self._read_number(typed))
        if self.type.kind == "flag":
            if (flag := _FLAGS.get(fold(str(typed)))) is None:
                raise InputError(f"{self.label} must be true or false, not '{typed}'.")
            return flag
        text = read_text(typed, self.label)
        return read_dice(text, self.label) if self.type.kind == "dice" else text

    def bounded(self, number: Number) -> Number:
        low, high = self.min, self.max
        if (low is not None and number < low) or (high is not None and number > high):
            raise InputError(
                f"{self.label} must be {describe_range(low, high)}, not {show_value(number)}."
            )
        return storable(number)

    def clamped(self, number: Any) -> Any:
        """The nearest that is within its range."""
        number = number if self.min is None else max(number, self.min)
        return number if self.max is None else min(number, self.max)

    def _read_number(self, typed: Any) -> Number:
        number = read_number(typed)
        if number is None or (self.type.kind == "whole" and number.denominator != 1):
            words = did_you_mean(str(typed), self.named) if self.named else ""
            raise InputError(f"{self.label} must be {self.type}, not '{typed}'.{words}")
        return number

    def _read_choice(self, typed: Any) -> str:
        if isinstance(typed, str) and typed in self.choices:
            return typed
        text = fold(str(typed))
        for choice in self.choices:
            if fold(choice).replace("_", "-") == re.sub("[_ ]", "-", text) or fold(choice) == text:
                return choice
        raise InputError(f"{self.label} cannot be '{typed}'.{did_you_mean(text, self.choices)}")

    def _read_several(self, typed: Any) -> tuple[str, ...]:
        items = typed if isinstance(typed, list | tuple) else str(typed).split(",")
        chosen = tuple(self._read_choice(self.named.get(fold(str(i)), i)) for i in items)
        if len(chosen) != self.count or len(set(chosen)) != self.count:
            given = ", ".join(self.choices[each] for each in chosen) or "none"
            raise InputError(f"{self.label} must be {self.count} different choices, not {given}.")
        return chosen


def read_number(typed: Any) -> Number | None:
    """`3`, `+2`, `−1`, `3.0`, `1.5`, `3/2` or `1½` as a number; anything else is None."""
    if type(typed) in (int, Fraction):
        return storable(typed)
    text = plain_signs(str(typed).strip())
    if text.isascii() and text.isdigit() and len(text) <= limits.STORED_DIGITS:
        return int(text)
    if found := _MIXED_NUMBER.fullmatch(text):
        part = Fraction(normalize("NFKC", found[3]).replace("⁄", "/"))
        return storable((-1 if found[1] == "-" else 1) * (int(found[2] or 0) + part))
    return storable(Fraction(text)) if _NUMBER.fullmatch(text) else None


def plain_signs(text: str) -> str:
    return text.translate(_MINUS_SIGNS)


def read_text(typed: Any, label: str) -> str:
    if not isinstance(typed, str | int | float | Fraction):
        raise InputError(f"{label} must be text.")
    text = str(typed).strip().replace("\r\n", "\n")
    if len(text) > limits.TEXT_LENGTH:
        raise InputError(f"{label} has at most {limits.TEXT_LENGTH:,} characters.")
    if re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise InputError(f"{label} cannot contain control characters.")
    return text


def read_name(typed: Any, what: str) -> str:
    """A name that the player gives to a character, effect, entry or group."""
    name = " ".join(read_text(typed, what).split())
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise InputError(f"{what} must have 1 to {limits.NAME_LENGTH} characters.")
    return name


@lru_cache(maxsize=256)
def read_dice(text: str, label: str) -> str:
    try:
        dice.bounds(text)
    except ExpressionError as error:
        raise InputError(
            f"{label} must be dice, not '{text}'. {error.reason}", kind=error.problem.kind
        ) from None
    return text


def describe_range(low: Number | None, high: Number | None) -> str:
    if low is None:
        return f"at most {high}"
    return f"at least {low}" if high is None else f"from {low} to {high}"


def find_key(name: str, keys: Container[str]) -> str | None:
    """The key that a typed name means, whatever its case and however its words are joined."""
    folded = name if name in keys else fold(name)
    if folded in keys:
        return folded
    spellings = (re.sub("[ -]", "_", folded), re.sub("[ _]", "-", folded))
    return next((spelling for spelling in spellings if spelling in keys), None)


def title(key: str) -> str:
    """A label for something that the ruleset gives none."""
    return key.replace("_", " ").replace(".", " ").capitalize()


TRACKER_PARAMS = {
    "value": Input(key="value", label="Value", optional=True),
    "max": Input(key="max", label="Max", optional=True),
    "lose": Input(key="lose", label="Lose", optional=True, min=0),
    "gain": Input(key="gain", label="Gain", optional=True, min=0),
    "refill": Input(
        key="refill",
        label="Refilled by",
        about="The action that refills a pool, such as rest.",
        type=types.TEXT,
        optional=True,
    ),
}
