"""How the fights came out."""

from collections import defaultdict

from statwright.analysis.forecast.rehearsal.known_states import Known

DRAW = 2


class Tally:
    """Each count is of fights or, in a solution, a chance."""

    def __init__(self, *, exact: bool = False, direct: bool = False) -> None:
        self.exact, self.direct = exact, direct
        # The first side's wins, the second's, and the draws.
        self.results = [0.0, 0.0, 0.0]
        self.rounds: dict[int, float] = defaultdict(float)
        # Those draws in which both sides were still standing.
        self.undecided = 0.0
        # By a fighter's column, the state that they ended in, and whether they were ever out.
        self.ends: dict[tuple[int, Known, bool], float] = defaultdict(float)

    @property
    def fights(self) -> float:
        return sum(self.results)
