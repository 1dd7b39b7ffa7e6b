"""Many legal characters, held as columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from statwright.analysis import limits
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.build_request import is_point_buy
from statwright.analysis.generate.exact_random import numpy_generator
from statwright.analysis.generate.samplers import ScoreSampler, choose_sampler
from statwright.analysis.optimize.optimum import (
    raise_failure_cause,
    raise_with_assumptions,
    unmet_message,
)
from statwright.analysis.optimize.point_buy import ImpossibleError
from statwright.errors import LimitError
from statwright.facade.character import Character
from statwright.language.columns import arrays
from statwright.language.columns.arrays import Array, Column
from statwright.language.columns.graph import Term
from statwright.language.syntax.tree import Value
from statwright.language.values import plain

# A batch has at most this many characters, and this many cells over all the steps of its sheet.
_BATCH = 1 << 16
_BATCH_CELLS = 1 << 25
_FIRST_BATCH = 64


class Population:
    """`population["hp.max"]` is that value for everyone, worked out when it is first asked for."""

    def __init__(self, blueprint: Blueprint, scores: Mapping[str, Column], size: int) -> None:
        self.blueprint, self.scores, self._size = blueprint, scores, size
        self._run = blueprint.run(scores)

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Population of {self._size:,} in {self.blueprint.game.id}>"

    def __getitem__(self, name: str) -> Array:
        """A read-only array: flags, 64-bit integers, or else exact Python values.

        It has None for anyone who lacks the value.
        """
        key = self.blueprint.rules.names.key(str(name))
        if self.blueprint.sheets.present(key) is False:
            self.blueprint.state.definition(key)
        return self._evaluate_term(self.blueprint.sheets.value(key))

    def __iter__(self) -> Iterator[Character]:
        """Each as a character, made by `new`."""
        scores = {key: arrays.to_array(each, (len(self),)) for key, each in self.scores.items()}
        for row in range(len(self)):
            own = {key: int(each[row]) for key, each in scores.items()}
            yield self.blueprint.character(own, f"Character {row + 1}")

    def keys(self) -> list[str]:
        """Every value that a player can see."""
        sheets, definitions = self.blueprint.sheets, self.blueprint.rules.definitions
        return [
            k for k, d in definitions.items() if not d.hidden and sheets.present(k) is not False
        ]

    def evaluate(self, formula: str) -> Array:
        """Any formula without dice, with None wherever it cannot be worked out."""
        return self._evaluate_term(self.blueprint.term(formula))

    def plain(self) -> dict[str, list[Value]]:
        return {key: plain(self[key].tolist()) for key in self.keys()}

    def column(self, term: Term) -> Column:
        return self._run(term)

    def _evaluate_term(self, term: Term) -> Array:
        return arrays.to_array(self.column(term), (len(self),))


def generate_population(
    blueprint: Blueprint,
    count: int,
    require: Sequence[str],
    seed: int | None,
    sampler: ScoreSampler | None = None,
) -> Population:
    """Everyone in `generate_batches`, together."""
    found = [
        (each.scores, len(each))
        for each in generate_batches(blueprint, count, require, seed, sampler)
    ]
    scores = {
        key: arrays.concatenate([(each[key], size) for each, size in found])
        for key in blueprint.open
    }
    return Population(blueprint, scores, count)


def generate_batches(
    blueprint: Blueprint,
    count: int,
    require: Sequence[str],
    seed: int | None,
    sampler: ScoreSampler | None = None,
) -> Iterator[Population]:
    """`count` characters, in constant memory. The same arguments and seed give the same ones."""
    sampler = sampler or make_sampler(blueprint, require)
    rng, made, drawn = numpy_generator(seed), 0, 0
    largest = max(_FIRST_BATCH, min(_BATCH, _BATCH_CELLS // (len(blueprint.sheets) + 1)))
    while made < count:
        size = min(max(count - made, 4 * (drawn - made), _FIRST_BATCH), largest)
        size = max(_FIRST_BATCH, size // sampler.effort)
        scores = sampler.sample(rng, size)
        met = blueprint.run(scores).meeting(sampler.remaining_conditions, size)
        drawn += size
        if found := min(count - made, int(np.count_nonzero(met))):
            kept = slice(found) if met.all() else np.flatnonzero(met)[:found]
            made += found
            yield Population(blueprint, _select_rows(scores, kept), found)
        if drawn * sampler.effort >= limits.DRAWS_BEFORE_GIVING_UP:
            _check_progress(blueprint, require, count, made, drawn, sampler.effort)


def make_sampler(blueprint: Blueprint, require: Sequence[str] = ()) -> ScoreSampler:
    """How to draw the open scores. It is costly to make, so it can be made once and passed in."""
    try:
        return choose_sampler(blueprint, blueprint.requirements(require))
    except ImpossibleError:
        _raise_unsatisfiable(blueprint, require, unmet_message(require))


def _select_rows(scores: Mapping[str, Column], rows: Any) -> dict[str, Column]:
    return {key: arrays.map_array(each, lambda a: a[rows]) for key, each in scores.items()}


def _check_progress(
    blueprint: Blueprint, require: Sequence[str], count: int, made: int, drawn: int, effort: int
) -> None:
    what = " and ".join(f"`{text}`" for text in require) or "the game's limits"
    if not made:
        _raise_unsatisfiable(blueprint, require, f"None of {drawn:,} random characters met {what}.")
    if (drawn / made - 10) * count * effort > limits.WASTED_DRAWS and made < count:
        raise LimitError(
            f"Only about 1 in {drawn // made:,} random characters meets {what}. Finding {count:,}"
            f" is past the limit of {limits.WASTED_DRAWS // effort:,} tries."
        )


def _raise_unsatisfiable(blueprint: Blueprint, require: Sequence[str], message: str) -> NoReturn:
    """Given values that `new` would refuse, and formulas that fail, say so themselves."""
    if is_point_buy(blueprint.method):
        raise_failure_cause(blueprint, require, message)
    character = (
        next(iter(generate_population(blueprint, 1, [], 0))) if require else blueprint.character({})
    )
    for text in require:
        character.evaluate(text)
    raise_with_assumptions(blueprint, message)
