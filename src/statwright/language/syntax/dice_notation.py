"""Dice notation, from the `d` to the last modifier.

Where Roll20, Foundry and Avrae give a spelling different meanings, it is refused, and the
message offers a spelling for each. A few of those have a meaning in stored rulesets and
characters, and are refused only as they are typed.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import structs

from statwright import limits
from statwright.errors import ExpressionError
from statwright.language.syntax import ambiguity_messages
from statwright.language.syntax.ambiguity_messages import SIGNED
from statwright.language.syntax.patterns import regex
from statwright.language.syntax.scanner import Scanner, read_number
from statwright.language.syntax.tree import (
    Constant,
    Dice,
    Modifier,
    Node,
    Selector,
    counts_successes,
)

FUDGE_FACES = (-1, 0, 1)

_ALIASES = {
    "ph": "dh",
    "pl": "dl",
    "mi": "min",
    "ma": "max",
    "k": "kh",
    "d": "dl",
    "x": "!",
    "e": "!",
}
_KINDS: dict[str, Any] = {
    **{kind: kind for kind in ("kh", "kl", "dh", "dl", "ro", "rr", "!!", "!", "min", "max", "cs")},
    **_ALIASES,
}
_TOUCHING = regex(rf"(?P<modifier>(?ai:{'|'.join(_KINDS)}|r))|[\w<>=]")
_DIGITS = regex(r"[0-9]+")
_COMPARISON = regex(r"[<>=]=?")
_FACES = regex(r"\{(?:\s*[-−]?[0-9]+\s*,)*+(?P<last>\s*[-−]?[0-9]+\s*\})?")
_OPERAND = regex(
    r"\s*([-−]?(?:[0-9]*[dD][0-9]+|[0-9]+(?:\.[0-9]+)?|[^\W\d_][\w.]*(?<!\.)|\([^()]+\)))"
)
_SPACED = regex(rf"\s*({SIGNED.pattern})")
_UNSIGNED = regex(r"([0-9]+)")
_ADDED = regex(rf"(?:\s*[-+−]{_OPERAND.pattern})+")
_WORD = regex(r"\w+")


class DiceParser:
    """Reads one dice term, which has no spaces outside its brackets."""

    def __init__(self, scanner: Scanner, start: int, bracketed: Callable[[], Node]) -> None:
        """`bracketed` parses from the scanner's `(`, and stops on the `)`."""
        self.scanner, self.text, self.bracketed = scanner, scanner.text, bracketed
        self.start = self.offset = start

    def read(self, count: Node, letter_d: int) -> Dice:
        self.offset = letter_d + 1
        sides = self.sides = self._parse_sides()
        modifiers: list[Modifier] = []
        while touching := _TOUCHING.match(self.text, self.offset):
            if not touching["modifier"]:
                break
            if modifiers and modifiers[-1].kind == "cs":
                raise self._syntax_error(
                    "'cs' turns the dice into a count, so it must be the last modifier."
                )
            self.is_modified = bool(modifiers)
            modifiers.append(self._parse_modifier(touching))
        dice = Dice(count, sides, tuple(modifiers), column=self.start + 1)
        if touching:
            self._check_adjacent_text(dice)
        elif self.scanner.is_typed and modifiers and modifiers[-1].kind == "cs":
            self._check_not_a_critical_range(dice)
        self.scanner.resume(self.offset)
        return dice

    def _parse_sides(self) -> Node | tuple[int, ...]:
        letter = self.text[self.offset : self.offset + 1]
        if letter == "{":
            return self._parse_faces()
        if letter in ("f", "F", "%"):
            self.offset += 1
            return Constant(100, column=self.offset) if letter == "%" else FUDGE_FACES
        if sides := self._parse_amount(_DIGITS):
            return sides
        so_far = self._text_so_far()
        word = _WORD.match(self.text, self.offset)
        if word and word[0].isidentifier() and Scanner(word[0]).kind == "name":
            raise self._syntax_error(f"To take the sides from a value, write {so_far}({word[0]}).")
        raise self._syntax_error(f"Dice need a number of sides, as in {so_far}6.")

    def _parse_faces(self) -> tuple[int, ...]:
        found = _FACES.match(self.text, self.offset)
        assert found, "it stands on the brace"
        self.offset = found.end()
        if found["last"]:
            is_plain = found[0].isascii() and len(found[0]) <= limits.STORED_DIGITS
            return tuple(map(int if is_plain else _parse_int, SIGNED.findall(found[0])))
        raise self._syntax_error(
            "List the faces as whole numbers with commas between, as in d{1,1,2}."
        )

    def _parse_amount(self, digits: re.Pattern[str]) -> Node | None:
        """A number or a bracketed expression, if one is next."""
        if found := digits.match(self.text, self.offset):
            column, self.offset = self.offset + 1, found.end()
            return Constant(_parse_int(found[0]), column=column)
        if not self.text.startswith("(", self.offset):
            return None
        self.scanner.resume(self.offset)
        amount = self.bracketed()
        self.offset = self.scanner.end
        return amount

    def _parse_modifier(self, found: re.Match[str]) -> Modifier:
        word, column = found[0].lower(), found.start() + 1
        if word in ("r", "x", "!", "!!"):
            self._refuse_if_ambiguous(word, found.end())
        kind, self.offset = _KINDS[word], found.end()
        if kind in ("kh", "kl", "dh", "dl"):
            amount = self._parse_amount(_DIGITS)
            if amount is None and word == "d":
                raise self._syntax_error(
                    f"Say how many dice to drop, as in {self._text_so_far()}1."
                )
            return Modifier(kind, amount or Constant(1, column=column), column=column)
        if kind in ("min", "max"):
            if amount := self._parse_amount(SIGNED):
                return Modifier(kind, amount, column=column)
            raise self._syntax_error(f"'{word}' needs a number, as in {self._text_so_far()}2.")
        optional = word in ("!", "!!", "x")
        if kind in ("!", "!!") and self.scanner.is_typed and not self.is_modified:
            self._check_it_can_explode()
        selector = self._parse_selector(_DIGITS if optional else SIGNED)
        if selector is None and not optional:
            example = {"cs": ">=5", "!": "1"}.get(kind, "<=2")
            raise self._syntax_error(
                f"Say which faces '{word}' applies to, as in {self._text_so_far()}{example}."
            )
        return Modifier(kind, selector=selector, column=column)

    def _parse_selector(self, digits: re.Pattern[str]) -> Selector | None:
        comparison = _COMPARISON.match(self.text, self.offset)
        if comparison is None:
            face = self._parse_amount(digits)
            return Selector("==", face) if face else None
        sign, dice = comparison[0], self._text_so_far()
        if dice.endswith("cs"):
            self._check_no_failures(dice.removesuffix("cs"), comparison)
        if sign in ("<", ">"):
            face_text = self._operand_text(comparison.end())
            raise self._syntax_error(ambiguity_messages.strict_selector(dice, sign, face_text))
        self.offset = comparison.end()
        if face := self._parse_amount(SIGNED):
            return Selector("<=" if sign == "<=" else ">=" if sign == ">=" else "==", face)
        self.offset = comparison.start()
        example = f"{dice}{sign}({self._operand_text(comparison.end())})"
        reason = f"A number or a bracketed value must follow at once, as in {example}."
        raise self.scanner.error(reason, comparison.end())

    def _refuse_if_ambiguous(self, word: str, end: int) -> None:
        following = self.text[end : end + 1]
        if word == "r":
            sign = _COMPARISON.match(self.text, end)
            face = self._operand_text(sign.end()) if sign else self._operand_text(end, "1")
            raise self._syntax_error(
                ambiguity_messages.ambiguous_reroll(
                    self._text_so_far(), sign[0] if sign else "", face
                )
            )
        if word in ("!", "!!") and following == "=":
            face = self._operand_text(end + 1)
            raise self._syntax_error(
                ambiguity_messages.ambiguous_not_equal(
                    self._text_so_far(), word, face, self._can_show_face(face)
                )
            )
        if word == "x" and (following == "(" or following.isdigit()):
            face = self._operand_text(end)
            raise self._syntax_error(
                ambiguity_messages.ambiguous_x(self._text_so_far(), face, self._can_show_face(face))
            )

    def _can_show_face(self, face: str) -> bool:
        """Whether the die may show what was written."""
        faces = fixed_faces(self.sides)
        return not (faces and SIGNED.fullmatch(face)) or _parse_int(face) in faces

    def _check_adjacent_text(self, dice: Dice) -> None:
        if word := _WORD.match(self.text, self.offset):
            raise self._syntax_error(
                f"'{word[0]}' is not a dice modifier. "
                "Choose from: kh, kl, dh, dl, ro, rr, !, !!, min, max, cs."
            )
        comparison = _COMPARISON.match(self.text, self.offset)
        if not comparison:
            return
        if not _gives_one_number(dice):
            refusal = ambiguity_messages.touching_comparison
        elif self.scanner.is_typed and comparison[0] in "<>" and not counts_successes(dice):
            refusal = ambiguity_messages.strict_comparison
        else:
            return
        self._check_no_failures(self._text_so_far(), comparison)
        raise self._syntax_error(
            refusal(self._text_so_far(), comparison[0], self._operand_text(comparison.end()))
        )

    def _check_no_failures(self, dice: str, comparison: re.Match[str]) -> None:
        if target := _DIGITS.match(self.text, comparison.end()):
            following = self.text[target.end() :]
            if reason := ambiguity_messages.unsupported_failures(
                dice, comparison[0], target[0], following
            ):
                raise self._syntax_error(reason)

    def _check_it_can_explode(self) -> None:
        """In `4d6!!>=7` the 7 is surely a target, as no face reaches it. So too in `3d8!9`."""
        sign = _COMPARISON.match(self.text, self.offset)
        pattern, start = (_SPACED, sign.end()) if sign else (_UNSIGNED, self.offset)
        face = pattern.match(self.text, start)
        faces = fixed_faces(self.sides)
        if not (face and faces):
            return
        # With no face after it, an explosion is only written `!` or `x`.
        dice = re.sub("[eE]$", "!", self._text_so_far())
        if not sign or sign[0][0] == "=":
            if not self._can_show_face(face[1]):
                raise self._syntax_error(ambiguity_messages.no_such_face(dice, face[1]))
            return
        low, high = faces[0], faces[-1]
        past = _parse_int(face[1]) - high if sign[0][0] == ">" else low - _parse_int(face[1])
        if past > 0:
            raise self._syntax_error(ambiguity_messages.never_explodes(dice, sign[0], face[1]))
        if past == 0 and sign[0] in "<>":
            raise self._syntax_error(ambiguity_messages.strict_at_the_end(dice, sign[0], face[1]))

    def _check_not_a_critical_range(self, dice: Dice) -> None:
        """`1d20cs>=19 + 5` most likely marks a critical range, unless other dice use `cs` too."""
        die = structs.replace(dice, modifiers=dice.modifiers[:-1])
        added = _ADDED.match(self.text, self.offset)
        if added and _gives_one_number(die) and self.text.lower().count("cs") == 1:
            at = dice.modifiers[-1].column - 1
            parts = self.text[self.start : at], self.text[at + 2 : self.offset]
            raise self.scanner.error(ambiguity_messages.critical_range(*parts, added[0]), at)

    def _text_so_far(self) -> str:
        return self.text[self.start : self.offset]

    def _operand_text(self, offset: int, example: str = "") -> str:
        """What the user wrote there, to be quoted in a suggestion."""
        found = _OPERAND.match(self.text, offset)
        if not (found or example):
            written = self.text[self.offset : offset]
            raise self.scanner.error(f"A number must follow '{written}'.", offset)
        return found[1] if found else example

    def _syntax_error(self, reason: str) -> ExpressionError:
        return self.scanner.error(reason, self.offset)


def fixed_faces(sides: Node | tuple[int, ...]) -> Sequence[int]:
    """A die's faces, lowest first. Empty if they are not constant."""
    match sides:
        case tuple():
            return sorted(sides)
        case Constant(int(count)):
            return range(1, count + 1)
    return ()


def _parse_int(digits: str) -> int:
    digits = digits.replace("−", "-")
    return int(digits if len(digits) <= limits.STORED_DIGITS else read_number(digits))


def _gives_one_number(dice: Dice) -> bool:
    """Whether counting successes and comparing the total come to the same thing."""
    single = _is_one(dice.count)
    for modifier in dice.modifiers:
        if modifier.kind == "!":
            single = False
        elif modifier.kind == "cs" or (modifier.kind in ("kh", "kl") and _is_one(modifier.amount)):
            single = True
    return single


def _is_one(node: Node | None) -> bool:
    return isinstance(node, Constant) and node.value == 1
