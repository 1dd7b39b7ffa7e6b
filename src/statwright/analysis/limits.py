"""The stated limits of generating, optimizing and balancing."""

from typing import Any

from statwright.rules.model.inputs import Input

GENERATED_IN_MEMORY = 10_000_000
GENERATED_TO_FILE = 1_000_000_000
# Requirements that none of this many characters meet are taken never to be met.
DRAWS_BEFORE_GIVING_UP = 3_000_000
# Characters drawn and thrown away for one run, beyond ten for each one asked for.
WASTED_DRAWS = 200_000_000
REQUIREMENTS = 100

# How many values one bought score may have, and the ways to spend on one score.
SCORE_VALUES = 10_000
PRICE_STEPS = 4_000_000

DEFAULT_BUILDS = 5
BUILDS = 100
SEARCHED_SCORES = 100
# In the units of `language.columns.kernels.Meter`.
SEARCH_WORK = 100_000_000_000
# A search that takes more than the first stops, and spends the second on finding builds to beat.
QUICK_WORK = 30_000_000
SEEDING_WORK = 5_000_000_000
# The further work for improving on a search that ran out, as a share of what that was allowed.
CLIMBING_SHARE = 0.25
EFFORT = 1_000

DEFAULT_SAMPLE = 100_000
BALANCE_SAMPLE = 1_000_000
BALANCE_SCORES = 100
# Each choice of attribute or skill for a check counts as one.
BALANCE_CHECKS = 500
DEFAULT_DUELS = 10_000
BALANCE_FIGHTS = 1_000_000
BALANCE_ITEMS = 200
# Characters times the operations in their sheet, all of which are held in memory.
BALANCE_CELLS = 200_000_000
# For showing that a rule throws no draws away, which lets more spreads be exact.
PROVING_WORK = 5_000_000_000
# A spread is exact where the scores that it reads combine in no more ways than this.
EXACT_COMBINATIONS = 300_000

USUAL_FIGHTS = 100_000
# For each cell of a sweep. Unless it is a count, it is solved only up to this product of points.
USUAL_VARIED_FIGHTS = 20_000
SOLVED_CELL = 1_000
SWEPT_CELLS = 1_000
# For each end of the range, compiled or by the engine.
RANGE_FIGHTS = 5_000
SLOW_RANGE_FIGHTS = 30
FIGHTS_A_DAY = 12
FIGHTS = 100_000_000
FIGHTERS = 500
VARIED = 100
ATTACKS_A_TURN = 100
MOVES_A_TURN = 200
# A step is one move. Fewer than the usual fights are played if they would take more than the first.
# The second is all that the engine plays, for rules that cannot be compiled.
USUAL_STEPS = 12_000_000
ENGINE_STEPS = 15_000
# Formula terms for the engine, in a search for tactics or in a sample.
ENGINE_TERMS = 2_000_000_000
# A solution's fighters, and their points multiplied together and by the orders that they can go in.
SOLVED_FIGHTERS = 5
SOLVED_WAYS = 50_000_000
# The words in all of its states, the links between those, and the steps run to find them.
SOLVED_WORDS = 24_000_000
SOLVED_LINKS = 8_000_000
SOLVED_RUNS = 30_000_000


def read_count(
    typed: Any, most: int, label: str = "The count", least: int = 1, key: str = "count"
) -> int:
    count = Input(key=key, label=label, min=least, max=most).read(typed)
    assert isinstance(count, int)
    return count
