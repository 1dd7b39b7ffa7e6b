"""A game's typical character, and the same character at other ranks."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.balance.spreads import MethodDistribution, percentile
from statwright.character.state import State
from statwright.errors import LimitError, StatwrightError
from statwright.rules.model.inputs import Input

_MOST_RANKS = 16
# How far from its default an attribute is followed, where no method and no bound says.
_DEFAULT_RADIUS = 5


class Attribute(NamedTuple):
    key: str
    label: str
    input: str
    typical: int
    lowest: int
    highest: int

    @property
    def ranks(self) -> list[int]:
        step = (self.highest - self.lowest) // _MOST_RANKS + 1
        return list(range(self.lowest, self.highest + 1, step))


class TypicalCharacter:
    """Each attribute is at its median under the first method that decides it.

    With None for `distributions`, it is the character as given, and has no other ranks.
    """

    def __init__(
        self, state: State, distributions: Sequence[MethodDistribution] | None, given: set[str]
    ) -> None:
        inputs = {} if distributions is None else _attribute_inputs(state)
        if len(inputs) > limits.BALANCE_SCORES:
            raise LimitError(f"A balance report covers at most {limits.BALANCE_SCORES} attributes.")
        self.attributes = [
            _describe_attribute(state, key, each, distributions or ())
            for key, each in inputs.items()
        ]
        self._states: dict[tuple[tuple[str, int], ...], State | None] = {}
        self.state = state
        medians = {each.input: each.typical for each in self.attributes if each.input not in given}
        self.state = self._state_with(medians) or state
        self.attributes = [
            each._replace(typical=self.state.frame.stored[each.input]) for each in self.attributes
        ]
        self._states.clear()

    def state_at_rank(self, attributes: Iterable[Attribute], rank: int | None) -> State | None:
        """None where the game does not allow that rank, or cannot work its sheet out."""
        return self._state_with({each.input: rank for each in attributes if rank is not None})

    def _state_with(self, scores: dict[str, int]) -> State | None:
        place = tuple(scores.items())
        if place not in self._states:
            try:
                inputs = self.state.rules.inputs
                bounded = {key: inputs[key].bounded(score) for key, score in scores.items()}
                self._states[place] = self.state.with_inputs(bounded)
            except StatwrightError:
                self._states[place] = None
        return self._states[place]


def _attribute_inputs(state: State) -> dict[str, Input]:
    """The scores of the methods. A game with none has the whole numbers that a player types."""
    rules = state.rules
    inputs = {s.key: s.input for method in rules.methods.values() for s in method.scores}
    if not inputs:
        inputs = {key: each.typed_key for key, each in rules.definitions.items() if each.listed}
    return {
        key: stored
        for key, name in inputs.items()
        if (stored := rules.inputs.get(name)) and name in state.frame.stored
        if stored.type.kind == "whole" and not stored.play
    }


def _describe_attribute(
    state: State, key: str, stored: Input, distributions: Sequence[MethodDistribution]
) -> Attribute:
    label, default = state.rules.definitions[key].label, state.frame.stored[stored.key]
    tallies = [
        distribution.tally(distribution.blueprint.sheets.stored(stored.key))[0]
        for distribution in distributions
        if stored.key in distribution.blueprint.open
    ]
    if not tallies:
        low, high = stored.usual or (default - _DEFAULT_RADIUS, default + _DEFAULT_RADIUS)
        low = low if stored.min is None else max(low, stored.min)
        high = high if stored.max is None else min(high, stored.max)
        return Attribute(key, label, stored.key, default, low, high)
    low, high = min(map(min, tallies)), max(map(max, tallies))
    if high - low >= _MOST_RANKS:
        low = min(percentile(each, 1) for each in tallies)
        high = max(percentile(each, 99) for each in tallies)
    return Attribute(key, label, stored.key, int(percentile(tallies[0], 50)), int(low), int(high))
