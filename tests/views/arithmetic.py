"""Work out a plain line as a reader would: from its printed numbers and words alone."""

import math
import re
from fractions import Fraction

_TOKEN = re.compile(
    r"\d+(?:\.\d+)?|, rounded (?:down|up|toward 0)|, rounded|, without its sign|, but at \w+"
    r"|the \w+ of|minus|and|\S"
)
_AFTERWORDS = {
    ", rounded down": math.floor,
    ", rounded up": math.ceil,
    ", rounded toward 0": math.trunc,
    ", rounded": lambda n: math.trunc(n + Fraction(1 if n > 0 else -1, 2)),
    ", without its sign": abs,
}


def sides(line):
    """What each side of the line's `=` comes to."""
    text = "".join(piece.text for piece in line.pieces if piece.kind in ("value", "words"))
    return [_Reader(side).whole() for side in text.split(" = ")]


class _Reader:
    def __init__(self, text):
        self.tokens = _TOKEN.findall(text)

    def take(self, *wanted):
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else None

    def whole(self):
        value = self.phrase()
        assert not self.tokens, self.tokens
        return value

    def phrase(self):
        if words := self.take(*(f"the {w} of" for w in ("higher", "highest", "lower", "lowest"))):
            rivals = [self.product()]
            while self.take(",", "and"):
                rivals.append(self.product())
            return max(rivals) if "high" in words else min(rivals)
        if self.take("the remainder of"):
            *dividend, (_, divisor) = self.factors()
            return _multiply(dividend) % divisor
        value = self.sum()
        if words := self.take(*_AFTERWORDS):
            return _AFTERWORDS[words](value)
        if words := self.take(", but at least", ", but at most"):
            return (max if "least" in words else min)(value, self.product())
        return value

    def sum(self):
        value = -self.product() if self.take("minus") else self.product()
        while sign := self.take("+", "−"):
            value += self.product() * (1 if sign == "+" else -1)
        return value

    def product(self):
        return _multiply(self.factors())

    def factors(self):
        found = [("×", self.atom())]
        while sign := self.take("×", "÷"):
            found.append((sign, self.atom()))
        return found

    def atom(self):
        if self.take("("):
            value = self.phrase()
            assert self.take(")")
            return value
        if self.take("−"):
            return -self.atom()
        value = Fraction(self.tokens.pop(0))
        return value / Fraction(self.tokens.pop(0)) if self.take("/") else value


def _multiply(factors):
    return math.prod(value if sign == "×" else 1 / Fraction(value) for sign, value in factors)
