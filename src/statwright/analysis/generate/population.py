"""Many legal characters, held as columns."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import NoReturn

import numpy as np

from statwright.analysis import limits
from statwright.analysis.blueprint import Blueprint
from statwright.analysis.build_request import as_list, is_point_buy
from statwright.analysis.generate.exact_random import numpy_generator
from statwright.analysis.generate.samplers import choose_sampler
from statwright.analysis.optimize.optimum import any_build, refuse_formulas, unmet_message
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
        scores = {key: arrays.to_list(each, len(self)) for key, each in self.scores.items()}
        for row in range(len(self)):
            own = {key: each[row] for key, each in scores.items()}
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


class CharacterGenerator:
    """Draws legal characters that meet the requirements. Making one is the costly part."""

    def __init__(self, blueprint: Blueprint, require: Iterable[str] = ()) -> None:
        self.blueprint, self._require = blueprint, as_list(require)
        try:
            self.sampler = choose_sampler(blueprint, blueprint.requirements(self._require))
        except ImpossibleError:
            self._refuse(unmet_message(self._require))

    def population(self, count: int, seed: int | None) -> Population:
        """Everyone in `batches`, together."""
        found = [(each.scores, len(each)) for each in self.batches(count, seed)]
        scores = {
            key: arrays.concatenate([(each[key], size) for each, size in found])
            for key in self.blueprint.open
        }
        return Population(self.blueprint, scores, count)

    def batches(self, count: int, seed: int | None) -> Iterator[Population]:
        """`count` characters, in constant memory. The same count and seed give the same ones."""
        blueprint, sampler = self.blueprint, self.sampler
        rng, made, drawn = numpy_generator(seed), 0, 0
        largest = max(_FIRST_BATCH, min(_BATCH, _BATCH_CELLS // (len(blueprint.sheets) + 1)))
        while made < count:
            size = min(max(count - made, 4 * (drawn - made), _FIRST_BATCH), largest)
            size = max(_FIRST_BATCH, size // sampler.effort)
            scores = sampler.sample(rng, size)
            met = blueprint.run(scores).meeting(sampler.remaining_conditions, size)
            drawn += size
            if found := min(count - made, int(np.count_nonzero(met))):
                pick = itemgetter(slice(found) if met.all() else np.flatnonzero(met)[:found])
                made += found
                kept = {key: arrays.map_array(each, pick) for key, each in scores.items()}
                yield Population(blueprint, kept, found)
            if drawn * sampler.effort >= limits.DRAWS_BEFORE_GIVING_UP:
                self._check_progress(count, made, drawn)

    def _check_progress(self, count: int, made: int, drawn: int) -> None:
        effort = self.sampler.effort
        what = " and ".join(f"`{text}`" for text in self._require) or "the game's limits"
        if not made:
            self._refuse(f"None of {drawn:,} random characters met {what}.")
        if (drawn / made - 10) * count * effort > limits.WASTED_DRAWS and made < count:
            raise LimitError(
                f"Only about 1 in {drawn // made:,} random characters meets {what}. Finding"
                f" {count:,} is past the limit of {limits.WASTED_DRAWS // effort:,} tries."
            )

    def _refuse(self, message: str) -> NoReturn:
        """Given values that `new` would refuse, and formulas that fail, raise their own errors."""
        deals = any(score.is_dealt for score in self.blueprint.open.values())
        if is_point_buy(self.blueprint.method) and not deals:
            example = any_build(self.blueprint)
        elif self._require:
            [example] = CharacterGenerator(self.blueprint).population(1, 0)
        else:
            example = self.blueprint.character({})
        refuse_formulas(self.blueprint, example, self._require, message)
