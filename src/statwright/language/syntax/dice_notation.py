"""Dice notation, from the `d` to the last modifier.

Where Roll20, Foundry and Avrae give a spelling different meanings, it is refused, and the
message offers a spelling for each.
"""

import re
from collections.abc import Callable
from typing import Any

from statwright import limits
from statwright.errors import ExpressionError
from statwright.language.syntax.scanner import Scanner, read_number
from statwright.language.syntax.tree import Constant, Dice, Modifier, Node, Selector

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
_TOUCHING = re.compile(rf"(?P<modifier>(?ai:{'|'.join(_KINDS)}|r))|[\w<>=]")
_DIGITS = re.compile(r"[0-9]+")
_SIGNED = re.compile(r"[-−]?[0-9]+")
_COMPARISON = re.compile(r"[<>=]=?")
_FACES = re.compile(r"\{(?:\s*[-−]?[0-9]+\s*,)*+(?P<last>\s*[-−]?[0-9]+\s*\})?")
_OPERAND = re.compile(r"\s*(-?\w+|\([^()]*\))")
_WORD = re.compile(r"\w+")


class DiceReader:
    """Reads one dice term, which has no spaces outside its brackets."""

    def __init__(self, scanner: Scanner, start: int, bracketed: Callable[[], Node]) -> None:
        """`bracketed` parses from the scanner's `(`, and leaves it standing on the `)`."""
        self.scanner, self.text, self.bracketed = scanner, scanner.text, bracketed
        self.start = self.offset = start

    def read(self, count: Node, letter_d: int) -> Dice:
        self.offset = letter_d + 1
        sides = self._sides()
        modifiers: list[Modifier] = []
        while touching := _TOUCHING.match(self.text, self.offset):
            if not touching["modifier"]:
                break
            if modifiers and modifiers[-1].kind == "cs":
                raise self._fault(
                    "'cs' turns the dice into a count, so it must be the last modifier."
                )
            modifiers.append(self._modifier(touching))
        dice = Dice(count, sides, tuple(modifiers), column=self.start + 1)
        if touching:
            self._check_what_touches(dice)
        self.scanner.resume(self.offset)
        return dice

    def _sides(self) -> Node | tuple[int, ...]:
        letter = self.text[self.offset : self.offset + 1]
        if letter == "{":
            return self._faces()
        if letter in ("f", "F", "%"):
            self.offset += 1
            return Constant(100, column=self.offset) if letter == "%" else FUDGE_FACES
        if sides := self._amount(_DIGITS):
            return sides
        so_far = self._so_far()
        if word := _WORD.match(self.text, self.offset):
            raise self._fault(f"To take the sides from a value, write {so_far}({word[0]}).")
        raise self._fault(f"Dice need a number of sides, as in {so_far}6.")

    def _faces(self) -> tuple[int, ...]:
        found = _FACES.match(self.text, self.offset)
        assert found, "it stands on the brace"
        self.offset = found.end()
        if found["last"]:
            return tuple(map(_whole, _SIGNED.findall(found[0])))
        raise self._fault("List the faces as whole numbers with commas between, as in d{1,1,2}.")

    def _amount(self, digits: re.Pattern[str]) -> Node | None:
        """A number or a bracketed expression, if one is next."""
        if found := digits.match(self.text, self.offset):
            column, self.offset = self.offset + 1, found.end()
            return Constant(_whole(found[0]), column=column)
        if not self.text.startswith("(", self.offset):
            return None
        self.scanner.resume(self.offset)
        amount = self.bracketed()
        self.offset = self.scanner.end
        return amount

    def _modifier(self, found: re.Match[str]) -> Modifier:
        word, column = found[0].lower(), found.start() + 1
        if word in ("r", "x", "!", "!!"):
            self._refuse_if_ambiguous(word, found.end())
        kind, self.offset = _KINDS[word], found.end()
        if kind in ("kh", "kl", "dh", "dl"):
            amount = self._amount(_DIGITS)
            if amount is None and word == "d":
                raise self._fault(f"Say how many dice to drop, as in {self._so_far()}1.")
            return Modifier(kind, amount or Constant(1, column=column), column=column)
        if kind in ("min", "max"):
            if amount := self._amount(_SIGNED):
                return Modifier(kind, amount, column=column)
            raise self._fault(f"'{word}' needs a number, as in {self._so_far()}2.")
        optional = word in ("!", "!!", "x")
        selector = self._selector(_DIGITS if optional else _SIGNED)
        if selector is None and not optional:
            example = "<=2" if kind in ("ro", "rr") else ">=5"
            raise self._fault(
                f"Say which faces '{word}' applies to, as in {self._so_far()}{example}."
            )
        return Modifier(kind, selector=selector, column=column)

    def _selector(self, digits: re.Pattern[str]) -> Selector | None:
        comparison = _COMPARISON.match(self.text, self.offset)
        if comparison is None:
            face = self._amount(digits)
            return Selector("==", face) if face else None
        sign, dice = comparison[0], self._so_far()
        if sign in ("<", ">"):
            face_text = self._operand(comparison.end())
            step = 1 if sign == ">" else -1
            plain = _SIGNED.fullmatch(face_text)
            beyond = _whole(face_text) + step if plain else f"({face_text}{step:+})"
            raise self._fault(
                f"Dice rollers disagree on whether '{sign}' includes {face_text}. Write "
                f"{dice}{sign}={face_text} to include it, or {dice}{sign}={beyond} to leave it out."
            )
        self.offset = comparison.end()
        if face := self._amount(_SIGNED):
            return Selector("<=" if sign == "<=" else ">=" if sign == ">=" else "==", face)
        raise self._fault(
            f"A number or a bracketed value must follow at once, as in "
            f"{dice}{sign}({self._operand(self.offset)})."
        )

    def _refuse_if_ambiguous(self, word: str, end: int) -> None:
        following = self.text[end : end + 1]
        if word == "r":
            dice, sign = self._so_far(), _COMPARISON.match(self.text, end)
            faces = _inclusive(sign[0]) if sign else ""
            faces += self._operand(sign.end() if sign else end, "1")
            raise self._fault(
                f"Dice rollers disagree on 'r'. Write {dice}ro{faces} to reroll once, "
                f"or {dice}rr{faces} to reroll until clear."
            )
        if word in ("!", "!!") and following == "=":
            dice, face = self._so_far(), self._operand(end + 1)
            raise self._fault(
                f"'!=' has two readings here. Write {dice}{word}{face} to explode on {face}, "
                f"or {dice}{word[1:]} != {face} to compare the total."
            )
        if word == "x" and (following == "(" or following.isdigit()):
            dice, amount = self._so_far(), self._operand(end)
            raise self._fault(
                f"'x' has two readings here. Write {dice}*{amount} to multiply, "
                f"or {dice}!{amount} to explode on {amount}."
            )

    def _check_what_touches(self, dice: Dice) -> None:
        if word := _WORD.match(self.text, self.offset):
            raise self._fault(
                f"'{word[0]}' is not a dice modifier. "
                "Choose from: kh, kl, dh, dl, ro, rr, !, !!, min, max, cs."
            )
        comparison = _COMPARISON.match(self.text, self.offset)
        if comparison and not _gives_one_number(dice):
            so_far, sign, target = self._so_far(), comparison[0], self._operand(comparison.end())
            face = f"({target})" if target.isidentifier() else target
            raise self._fault(
                f"A comparison that touches several dice has two readings. Write "
                f"{so_far}cs{_inclusive(sign)}{face} to count successes, "
                f"or {so_far} {sign} {target} to compare the total."
            )

    def _so_far(self) -> str:
        return self.text[self.start : self.offset]

    def _operand(self, offset: int, example: str = "5") -> str:
        """What the user wrote there, to be quoted in a suggestion."""
        found = _SIGNED.match(self.text, offset) or _OPERAND.match(self.text, offset)
        return found[0].strip() if found else example

    def _fault(self, reason: str) -> ExpressionError:
        return self.scanner.fault(reason, self.offset)


def _whole(digits: str) -> int:
    digits = digits.replace("−", "-")
    return int(digits if len(digits) <= limits.STORED_DIGITS else read_number(digits))


def _inclusive(sign: str) -> str:
    return sign + "=" if sign in ("<", ">") else sign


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
