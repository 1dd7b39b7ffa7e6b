"""What each kind of fighter does: a list of rules, of which they follow the first that can be."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from statwright.analysis.forecast.options import Option
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.program import ALWAYS

_SHARES = {
    1: "an eighth",
    2: "a quarter",
    3: "three eighths",
    4: "half",
    5: "five eighths",
    6: "three quarters",
    7: "seven eighths",
}


class Aim(IntEnum):
    NOBODY, FOE, ALLY, FALLEN = range(4)


class When(NamedTuple):
    """When a rule applies. A share of someone's points is in eighths, and 0 sets no bound."""

    first_round: bool = False
    # Whether none of the effects that it would put on may be there already.
    fresh: bool = False
    least_foes: int = 0
    own_at_most: int = 0
    own_above: int = 0
    target_at_most: int = 0
    target_above: int = 0
    # How many of the day's fights must be over.
    fights_over: int = 0

    @property
    def clauses(self) -> list[str]:
        bounds = {
            "when down to {} of their points": self.own_at_most,
            "while they have over {} of their points": self.own_above,
            "when the target is down to {} of their points": self.target_at_most,
            "while the target has over {} of their points": self.target_above,
        }
        return [
            *[f"from fight {self.fights_over + 1} on"] * bool(self.fights_over),
            *["in the first round"] * self.first_round,
            *[f"while at least {self.least_foes} foes stand"] * bool(self.least_foes),
            *(text.format(_SHARES[share]) for text, share in bounds.items() if share),
            *["unless it is already in effect"] * self.fresh,
        ]


class Rule(NamedTuple):
    # Ways to take one move, such as from each level of slot, which are tried in turn.
    options: tuple[Option, ...]
    aim: Aim
    when: When = When()
    # The only kind of fighter that it is taken on, if it is not for any.
    whom: Kind | None = None


class Tactics(NamedTuple):
    rules: Mapping[Kind, tuple[Rule, ...]]
    # For each reaction, the share of their points at or below which it is taken.
    reactions: Mapping[tuple[Kind, str], int]
    # The kinds that could take no points from any foe.
    harmless: frozenset[Kind] = frozenset()
    # What was never tried, since the engine had to play and time ran out.
    unweighed: frozenset[Option] = frozenset()

    @property
    def has_conditions(self) -> bool:
        """Whether anyone does more than attack."""
        rules = (rule for own in self.rules.values() for rule in own)
        return any(rule.aim is not Aim.FOE or rule.when != When() for rule in rules)


class Habit(Struct):
    label: str
    timing: Literal["turn", "off_turn", "reaction"]
    aim: Literal["", "foe", "ally", "fallen"] = ""
    # The name of the only fighter that it is taken on.
    whom: str = ""
    conditions: list[str] = []
    # The move's own name, where the label may also have what was chosen, such as a slot.
    move: str = ""

    @classmethod
    def of_rule(cls, rule: Rule, used: Sequence[Option]) -> "Habit":
        option, label = used[0], used[0].move.label if used[1:] else used[0].label
        aims: tuple[Literal["", "foe", "ally", "fallen"], ...] = ("", "foe", "ally", "fallen")
        timing: Literal["turn", "off_turn"] = "off_turn" if option.is_off_turn else "turn"
        whom = rule.whom.name if rule.whom else ""
        move = "" if option.in_routine else option.move.label
        return cls(label, timing, aims[rule.aim], whom, rule.when.clauses, move)

    @classmethod
    def of_reaction(cls, label: str, share: int) -> "Habit":
        when = When(own_at_most=0 if share == ALWAYS else share)
        return cls(label, "reaction", conditions=when.clauses)


class Plan(Struct):
    """One fighter's tactics, as they came out in play."""

    # In order of priority.
    habits: list[Habit]
    passed_over: list[str]
    # Each move's name, and the reason.
    not_played: list[tuple[str, str]]
    harmless: bool
