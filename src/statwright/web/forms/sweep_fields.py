"""The Forecast page's pickers for what to vary, and for the rests between fights."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from statwright.analysis.forecast.axes import SIDES, choice_names, item_names
from statwright.analysis.forecast.lineup import stem
from statwright.character.build.printed import PREFIX
from statwright.facade.character import Character
from statwright.rules.model.reserved import REST
from statwright.web.forms.fields import FormField, character_inputs, printed_numbers

# How far either side of its present value a number is first tried.
_REACH = 3


class AxisPicker(NamedTuple):
    who: str = ""
    # Empty for their number.
    key: str = ""
    # What can be varied, as labels by key, under each heading.
    offered: Mapping[str, Mapping[str, str]] = {}
    # Values to tick. With none, they are typed.
    choices: Sequence[str] = ()
    values: Sequence[str] = ()

    @property
    def name(self) -> str:
        return f"{self.who}.{self.key}" if self.key else self.who

    @property
    def text(self) -> str:
        """As a forecast takes it in `vary`."""
        return f"{self.name}={','.join(self.values)}" if self.values else self.name


def fighters_to_vary(teams: Sequence[Sequence[Character]]) -> dict[str, Character]:
    """By name, with the foes first. One of the first side stands for all of it."""
    found = {stem(each.name): each for team in [*teams[1:], teams[0]] for each in team}
    return found | ({SIDES[0]: teams[0][0]} if teams[0][1:] else {})


def axis_picker(
    fighters: Mapping[str, Character], who: str, key: str, values: list[str], picked_for: str
) -> AxisPicker:
    """Values that were picked for another axis are dropped."""
    if who not in fighters:
        return AxisPicker()
    character = fighters[who]
    state, inputs = character.state, character_inputs(character.state.rules, None, None, play=False)

    def labels(fields: Iterable[FormField]) -> dict[str, str]:
        return {each.key: each.label for each, _ in fields if _first_try(character, each.key)}

    offered = {
        "Values": labels([*inputs.stats, *inputs.details, *inputs.parts]),
        "As printed": labels(printed_numbers(character)),
        "Items": {
            k: each.label for k, each in state.rules.lists.items() if item_names(state, each)
        },
    }
    if not any(key in each for each in offered.values()):
        key = next(iter(offered["Values"]), "") if who in SIDES else ""
    picker = AxisPicker(who, key, offered)
    values = values if picked_for == picker.name else []
    if key in offered["Items"]:
        choices = item_names(state, state.rules.lists[key])
        # Trying a whole catalogue is slow, so at first it is a few of what they have.
        own = [each.name for each in state.record.entries if each.list == key]
        choices = list(dict.fromkeys([*own, *choices]))
        return picker._replace(choices=choices, values=values or choices[:2])
    tried = _first_try(character, key) if key else []
    if isinstance(tried, str):
        return picker._replace(values=values or [tried])
    return picker._replace(choices=tried, values=values or tried)


def _first_try(character: Character, key: str) -> str | list[str]:
    """A span round its present value, or its choices, or nothing if it cannot be varied."""
    state, key = character.state, key.removeprefix(PREFIX)
    if choices := choice_names(state, key):
        return choices
    if type(now := state.values.get(key)) is not int:
        return ""
    typed = state.rules.inputs.get(state.rules.definitions[key].typed_key)
    step = max(1, abs(now) // 10)
    low, high = max(min(now, 1), now - _REACH * step), now + _REACH * step
    if typed:
        low = low if typed.min is None else max(low, typed.min)
        high = high if typed.max is None else min(high, typed.max)
    return f"{low}..{high}" + f":{step}" * (step > 1)


def rests_offered(team: Sequence[Character]) -> list[str]:
    """The game's rest, in each of its ways."""
    if not (team and (rest := team[0].state.rules.actions.get(REST))):
        return []
    ways = [f"{REST} {key}={each}" for key, param in rest.params.items() for each in param.choices]
    return ways or [REST]
