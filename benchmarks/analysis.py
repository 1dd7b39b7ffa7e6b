"""Generating beside hand-written NumPy, and optimizing beside OR-Tools CP-SAT.

Each pair of results is checked to agree before it is timed.
"""

from functools import partial
from itertools import combinations, product
from statistics import geometric_mean
from time import perf_counter

import numpy as np
from ortools.sat.python import cp_model

import statwright as sw
from benchmarks.timing import duration, markdown_table, setting, time_warm, times
from statwright.analysis.api import generate, optimize

COUNT, LEVEL, BUDGET = 1_000_000, 5, 105
TEN = ["con", "coord", "ref", "str", "cha", "int", "intu", "wis", "beau", "spd"]
PATIENCE = 12


def by_hand(width):
    """Everything that varies among rolled characters, worked out in bytes and given as `width`."""
    rng = np.random.default_rng(1)
    totals = np.array([sum(faces) for faces in product(range(1, 7), repeat=3)], np.int8)
    v = {key: totals.take(rng.integers(216, size=COUNT, dtype=np.uint16)) for key in TEN}
    v |= {f"{key}.mod": v[key] // 2 for key in TEN[:8]}
    for pool, key in (("hp", "con"), ("wp", "coord"), ("ep", "intu")):
        v[pool] = v[f"{pool}.max"] = v[key] + v[f"{key}.mod"] * (LEVEL - 1)
    v["ab"], v["melee_bonus"] = v["coord.mod"], v["str.mod"]
    v["initiative"] = v["avoidance"] = v["ref.mod"]
    v["dap"] = v["nar"] = 10 + v["ref.mod"] // 2
    v["mental_shielding"], v["physical_resistance"] = v["int.mod"], v["con.mod"]
    wis = v["wis"].astype(np.int16)
    v["minor_points"] = wis * 10 + (LEVEL - 1) * (wis * 5 + 10)
    return {key: column.astype(width) if width else column for key, column in v.items()}


def generating():
    expected = by_hand(np.int64)

    def ours():
        people = generate("bean-me", COUNT, {"level": LEVEL}, seed=1)
        return {key: people[key] for key in expected}

    for key, column in ours().items():
        assert abs(column.mean() / expected[key].mean() - 1) < 0.005, key
    mine, wide, narrow = time_warm(
        ours, lambda: by_hand(np.int64), lambda: by_hand(None), seconds=1.5
    )
    rows = [
        [name, duration(mine), duration(peer), times(mine / peer)]
        for name, peer in (("64-bit columns, as ours are", wide), ("8-bit columns", narrow))
    ]
    print(f"A million rolled Bean Me! characters, {len(expected)} columns.\n")
    print(markdown_table(["NumPy by hand gives", "Statwright", "NumPy", "Our time over its"], rows))


class Model:
    """The point buy for CP-SAT: only what a goal reads, and linear wherever it can be."""

    def __init__(self, budget):
        self.model = cp_model.CpModel()
        self.score = {key: self.model.new_int_var(3, 18, key) for key in TEN}
        self.model.add(sum(self.score.values()) == budget)
        self._mods = {}

    def mod(self, key):
        if key not in self._mods:
            self._mods[key] = self.model.new_int_var(1, 9, "")
            self.model.add_linear_constraint(self.score[key] - 2 * self._mods[key], 0, 1)
        return self._mods[key]

    def pool(self, key):
        return self.score[key] + (LEVEL - 1) * self.mod(key)

    def twentieths(self, key):
        """The faces of a d20 that reach 20 with the Mod."""
        return self.mod(key) + 1

    def product(self, factors, most):
        """`most` bounds each factor."""
        result = factors[0]
        for count, factor in enumerate(factors[1:], start=2):
            grown = self.model.new_int_var(0, most**count, "")
            self.model.add_multiplication_equality(grown, [result, factor])
            result = grown
        return result

    def least(self, terms):
        result = self.model.new_int_var(0, 100, "")
        self.model.add_min_equality(result, terms)
        return result

    def pairs(self, keys):
        return sum(
            w * self.product([self.score[a], self.score[b]], 18) for w, a, b in weighed(keys)
        )

    def best(self, goal):
        self.model.maximize(goal(self))
        solver = cp_model.CpSolver()
        solver.parameters.max_time_in_seconds = PATIENCE
        proved = solver.solve(self.model) == cp_model.OPTIMAL
        return round(solver.objective_value), proved


def weighed(keys):
    return [(n % 5 - 2, a, b) for n, (a, b) in enumerate(combinations(keys, 2)) if n % 5 != 2]


def goals(keys):
    """Four shapes of goal over these attributes, each as a formula and for the model."""
    weights = [(n % 3 + 1, key) for n, key in enumerate(keys)]
    yield (
        "Weighted sum",
        " + ".join(f"{w} * ({key} + 4 * ({key} // 2))" for w, key in weights),
        lambda m: sum(w * m.pool(key) for w, key in weights),
    )
    yield (
        "Weakest",
        f"min({', '.join(f'{w} * {key}' for w, key in weights)})",
        lambda m: m.least([w * m.score[key] for w, key in weights]),
    )
    if len(keys) <= 8:
        chances = (f"20 * chance(attribute, attribute={key}, difficulty=20)" for key in keys)
        yield (
            "Product of chances",
            " * ".join(chances),
            lambda m: m.product([m.twentieths(key) for key in keys], 10),
        )
    else:
        yield "Product", " * ".join(keys), lambda m: m.product([m.score[key] for key in keys], 18)
    yield (
        "Products of pairs",
        " + ".join(f"{w} * {a} * {b}" for w, a, b in weighed(keys)),
        lambda m: m.pairs(keys),
    )


def solved(goal, budget):
    return Model(budget).best(goal)


def timed(work):
    """Its result and its best time. Slow work is run once."""
    start = perf_counter()
    result = work()
    first = perf_counter() - start
    return result, first if first > 0.5 else time_warm(work, seconds=0.1)[0]


def usual(_size):
    return BUDGET


def tight(size):
    """Enough for the goal's attributes to average 11, so that they have to compete."""
    return 3 * len(TEN) + 8 * size


def optimizing(sizes, budget_for):
    game, rows, ratios = sw.ruleset("bean-me"), [], []
    for size in sizes:
        values = {"level": LEVEL, "budget": budget_for(size)}
        for name, formula, modelled in goals(TEN[:size]):
            ours, mine = timed(partial(optimize, game, formula, values, top=1))
            (best, proved), peer = timed(partial(solved, modelled, values["budget"]))
            assert best <= ours.best or not ours.proved, name
            assert ours.best <= best or not proved, name
            ratios.append(peer / mine)
            rows.append(
                [
                    name,
                    str(size),
                    duration(mine) + ("" if ours.proved else f", unproved at {ours.best}"),
                    duration(peer) + ("" if proved else f", unproved at {best}"),
                    times(peer / mine),
                ]
            )
    print(markdown_table(["Goal", "Attributes", "Statwright", "CP-SAT", "Faster by"], rows))
    print(f"\nGeometric mean: {times(geometric_mean(ratios))}.")
    return ratios


def main():
    print(setting("numpy", "ortools"), end="\n\n")
    generating()
    print(f"\nThe best Bean Me! point buy for {BUDGET} points, setting up included.\n")
    ratios = optimizing(range(3, 8), usual)
    print("\nThe same with a budget that lets the goal's attributes average only 11.\n")
    ratios += optimizing(range(3, 8), tight)
    print(f"\nBoth budgets, 3 to 7 attributes: {times(geometric_mean(ratios))}.")
    print(f"\nOver all ten attributes. CP-SAT stops after {PATIENCE} s.\n")
    optimizing([10], usual)


if __name__ == "__main__":
    main()
