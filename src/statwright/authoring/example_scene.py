"""The characters of a worked example, with any fight between them, and what is expected of them."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from statwright.errors import InputError, StatwrightError, UnknownNameError, did_you_mean
from statwright.facade.character import Character
from statwright.language.values import show_value
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.order import Member, Order
from statwright.play.scene import Scene
from statwright.play.tallies import NO_TALLIES, Tallies
from statwright.rules.model.inputs import Input, find_key, read_number
from statwright.rules.model.reserved import ROUND, SELF
from statwright.views.action_odds import Prospect
from statwright.views.charges import charges_of, parts_of
from statwright.views.tallies import table_values

_INITIATIVE = Input(key="initiative", label="Initiative")


class Cast(NamedTuple):
    # The example's own character is first, under the empty name. Their ids count from 1.
    characters: dict[str, Character]
    order: Order | None = None
    tallies: Tallies = NO_TALLIES

    @property
    def scene(self) -> Scene:
        states = {who: each.state for who, each in enumerate(self.characters.values(), start=1)}
        return Scene(states, self.order, self.tallies)

    def id_of(self, name: str) -> int:
        names = list(self.characters)
        if (key := "" if name in ("", SELF) else find_key(name, names)) is None:
            raise UnknownNameError.among("one of the example's others", name, names[1:])
        return names.index(key) + 1

    def character(self, who: int) -> Character:
        return list(self.characters.values())[who - 1]

    def after(self, scene: Scene) -> "Cast":
        everyone = enumerate(self.characters.items(), start=1)
        now = {name: Character(each.game, scene.states[who]) for who, (name, each) in everyone}
        return Cast(now, scene.order, scene.tallies)

    def entrants(
        self, first: list[str], second: list[str], initiatives: Mapping[str, Any]
    ) -> list[Member]:
        """Those who are given no initiative act last, in the order written."""
        typed: dict[int, Any] = {self.id_of(k): _INITIATIVE.read(n) for k, n in initiatives.items()}
        sides = dict.fromkeys(map(self.id_of, first), int(bool(second)))
        if not sides.keys().isdisjoint(map(self.id_of, second)):
            raise InputError("Nobody can be on both sides.")
        sides |= dict.fromkeys(map(self.id_of, second), 2)
        return [Member(who, typed.get(who), side=side) for who, side in sides.items()]

    def mismatches(self, expected: Mapping[str, Any]) -> list[str]:
        """`foe.hp` is a value of the other who is called `foe`."""
        found = []
        for key, wanted in expected.items():
            name, _, rest = key.partition(".")
            name, value = (name, rest) if name and name in self.characters else ("", key)
            try:
                found += _differences(key, self._value(self.id_of(name), value), wanted)
            except StatwrightError as error:
                found.append(str(error))
        return found

    def _value(self, who: int, key: str) -> Any:
        character, head = self.character(who), key.partition(".")[0]
        if key in character:
            return character[key]
        # A key such as `gear.arrows.quantity` is an entry's field.
        if head in character.state.rules.lists:
            return character.evaluate(key)
        if head not in ("charges", "parts", "table", "fight", "side"):
            return character[key]
        known = self._counts(who)
        if (found := find_key(key, known)) is None:
            raise UnknownNameError.among("count at this point", key, known)
        return known[found]

    def _counts(self, who: int) -> dict[str, Any]:
        """All that is counted apart from their sheet, as `expect` names it."""
        state, order = self.character(who).state, self.order
        known: dict[str, Any] = {f"parts.{each.key}": each.left for each in parts_of(state)}
        known |= {f"charges.{_as_key(each.label)}": each.left for each in charges_of(state)}
        sides = (0, order.side_of(who) if order else 0)
        known |= {e.key: e.value for e in table_values(self.scene, secrets=True) if e.side in sides}
        if order:
            acting = list(self.characters)[order.acting.id - 1] or SELF
            known = {ROUND: order.round, "fight.turn": acting} | known
        return known


def _as_key(label: str) -> str:
    return label.casefold().replace(" ", "_")


def action_chances(prospect: Prospect) -> dict[str, Any]:
    """By the names that `odds` gives them."""
    known = {"hit": prospect.hit, "down": prospect.down, "mean": prospect.mean}
    known |= {f"loses.{lost}": chance for lost, chance in prospect.loses.items()}
    return known | {f"gains.{name.casefold()}": chance for name, chance in prospect.gains.items()}


def check_chances(made: PreparedCheck) -> dict[str, Any]:
    grades = made.grades()
    known = {key: grades.get(each.label, 0) for key, each in made.check.grades.items()}
    for part, chances in made.parts().items():
        known |= {f"{part}.{_literal(value)}": chance for value, chance in chances.items()}
    return known


def mismatches(expected: Mapping[str, Any], outputs: Mapping[str, Any]) -> list[str]:
    found = []
    for name, wanted in expected.items():
        if (key := find_key(name, outputs)) is None:
            found.append(f"It gives no '{name}'.{did_you_mean(name, outputs)}")
        else:
            found += _differences(name, outputs[key], wanted)
    return found


def _differences(key: str, value: Any, wanted: Any) -> list[str]:
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        same = value == read_number(wanted)
    elif isinstance(value, tuple):
        same = list(value) == wanted
    else:
        same = value is wanted or (isinstance(value, str) and value == wanted)
    return [] if same else [f"{key} is {_literal(value)}, not {_literal(wanted)}"]


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}'"
    return str(value).lower() if isinstance(value, bool) else show_value(value)
