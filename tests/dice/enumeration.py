"""Odds by brute force: run the real roller once for every way that the dice can fall."""

from collections import Counter
from fractions import Fraction

from statwright.dice.roller import compile_roll
from statwright.dice.thrower import Roller


class TooManyRollsError(Exception):
    pass


class ScriptedRoller(Roller):
    """Takes the faces that its script names, and the first face once the script runs out."""

    script: list[list[int]] = []  # noqa: RUF012 (msgspec copies it for each instance)
    position: int = 0
    was_cut: bool = False

    def draw(self, faces, count=1, steps=1):
        drawn = []
        for _ in range(count):
            if self.position == len(self.script):
                self.script.append([0, len(faces)])
            drawn.append(faces[self.script[self.position][0]])
            self.position += 1
        return drawn

    def _explosion(self, step, pool):
        faces = super()._explosion(step, pool)
        self.was_cut |= not faces or step.selects(faces[-1])
        return faces


def enumerate_rolls(expression, depth, most=3_000):
    """The chance of each total, and the chance that an explosion is cut off."""
    _, program = compile_roll(expression)
    chances, cut, script = Counter(), Fraction(0), []
    for _ in range(most):
        roller = ScriptedRoller(None, [], depth, script=script)
        total, ways = program(roller), 1
        for _, sides in script:
            ways *= sides
        chances[total] += Fraction(1, ways)
        cut += Fraction(roller.was_cut, ways)
        while script and script[-1][0] == script[-1][1] - 1:
            script.pop()
        if not script:
            return dict(chances), cut
        script[-1][0] += 1
    raise TooManyRollsError
