"""Find what to type so that an attribute stands at a given place on its game's scale."""

from collections.abc import Callable
from math import floor, inf
from typing import Any

from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.syntax.tree import Number
from statwright.rules.compile.conversion import Conversion

# How far from its default a score with no bound of its own is looked for.
_SEARCH_RADIUS = 10**18


class ScoreFitter:
    """A binary search, which assumes that the score never falls as the typed number rises."""

    def __init__(self, state: State, key: str, conversion: Conversion) -> None:
        self._state, self._average = state, conversion.average
        self._score = conversion.attributes[key].score
        self._input = state.rules.inputs[state.rules.definitions[key].typed_key]
        self._default = floor(state.frame.stored[self._input.key])
        low, high = self._input.min, self._input.max
        self._range = range(
            self._default - _SEARCH_RADIUS if low is None else low,
            (self._default + _SEARCH_RADIUS if high is None else high) + 1,
        )

    def fit(self, wanted: Number | None) -> tuple[int, str]:
        """The number, and why if it is not simply rounded down. None asks for the average."""
        average = self._input_for(self._average)
        if wanted is None:
            return average, ""
        typed = self._input_for(wanted)
        # Being weak in one game must not mean being dead or helpless in another.
        usual = self._conditions_at(average)
        safe = _first(range(typed, average), lambda each: self._conditions_at(each) <= usual)
        if safe > typed:
            return safe, "raised to the lowest that sets off no condition"
        if (position := self._scale_position(typed)) > wanted:
            return typed, "the game's lowest"
        highest = typed == self._range.stop - 1 or self._scale_position(typed + 1) in (
            position,
            inf,
        )
        return typed, "the game's highest" if highest and position + 1 <= wanted else ""

    def _input_for(self, wanted: Number) -> int:
        """The number nearest the default that reaches the highest place not above that wanted."""
        last = max(self._first_above(-inf), self._first_above(wanted) - 1)
        place = self._scale_position(last)
        first = _first(self._range, lambda each: self._scale_position(each) >= place)
        if place > wanted:
            last = self._first_above(place) - 1
        return min(max(self._default, first), last)

    def _first_above(self, place: Any) -> int:
        return _first(self._range, lambda each: self._scale_position(each) > place)

    def _state_with(self, typed: int) -> State | None:
        try:
            return self._state.with_inputs({self._input.key: typed})
        except StatwrightError:
            return None

    def _scale_position(self, typed: int) -> Any:
        """A number that the sheet cannot work with lies off that end of the scale."""
        if (state := self._state_with(typed)) is None:
            return inf if typed > self._default else -inf
        return self._score(state.frame)

    def _conditions_at(self, typed: int) -> set[str]:
        state = self._state_with(typed)
        return {key for key in self._state.rules.conditions if not state or state.values.get(key)}


def _first(numbers: range, passes: Callable[[int], bool]) -> int:
    """Or else the one after them. `bisect` cannot count this far where a word has 32 bits."""
    low, high = numbers.start, numbers.stop
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if passes(middle) else (middle + 1, high)
    return low
