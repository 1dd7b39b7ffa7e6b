"""Actions, checks and calculators: formulas with parameters, ready to run."""

from collections.abc import Container, Iterable
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct, structs

from statwright.language.resolved import Local, Part
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.syntax.tree import Constant, Dice, Name
from statwright.rules.model.inputs import Input
from statwright.rules.model.reserved import ATTACK, TAKES

NO_DICE = Dice(Constant(0), Constant(6))


def dependent_lets(name: str, lets: Iterable[tuple[str, Formula]]) -> set[str]:
    """That name, and each let that reads it, directly or through other lets."""
    names = {name}
    for let, formula in lets:
        if names & formula.locals_read:
            names.add(let)
    return names


def forwarded_name(argument: Formula) -> str | None:
    """The name of a parameter or field, if the argument is nothing but that name."""
    read = argument.node.selector if type(argument.node) is Part else argument.node
    return read.name if isinstance(read, Local) else None


class Requirement(Struct, frozen=True):
    that: Formula
    message: Formula


class Procedure(Struct, kw_only=True):
    key: str
    label: str
    about: str
    params: dict[str, Input]
    lets: list[tuple[str, Formula]]
    requirements: list[Requirement]


class Assignment(NamedTuple):
    # Whose input it is. Empty for the one who acts.
    role: str
    target: Name | Part
    formula: Formula


class Tally(Struct):
    """A value of a side, the fight or the whole table. Its `input` may have a formula."""

    owner: Literal["side", "fight", "table"]
    input: Input

    @property
    def name(self) -> str:
        return f"{self.owner}.{self.input.key}"


class ActionCall(Struct):
    action: str
    arguments: dict[str, Formula]


class PutEffect(Struct):
    name: Formula
    changes: dict[str, Formula]
    value: Formula | None
    rounds: Formula | None
    # `start` or `end`, and the role whose next turn that is of.
    until: tuple[Literal["start", "end"], str] | None
    # The name of an effect of the one who acts, with which this one ends.
    hangs_on: Formula | None = None


class EditByName(Struct):
    """Something done to an effect, entry or tracker of that `name`."""

    verb: Literal["end", "add", "change", "use", "drop", "track"]
    # Gives a text, or an entry that is a parameter.
    name: Formula
    arguments: dict[str, Formula]
    # The list to add to.
    to: str = ""


class RestoreValues(Struct):
    """Passing effects stop lowering these values."""

    keys: frozenset[str]


class ElapseRounds(Struct):
    """Timed effects grow older, with no turns in which to act."""

    rounds: Formula


class RegainPart(Struct):
    """One more of a part of this turn, such as a second action."""

    part: str


Instruction: TypeAlias = (
    ActionCall | PutEffect | EditByName | RestoreValues | ElapseRounds | RegainPart
)


class HitRule(Struct):
    """Whether a target is hit."""

    formula: Formula
    # Whether their own roll alone decides it, so that one who is not hit has resisted.
    by_save: bool


class ActionStep(Struct, kw_only=True):
    when: Formula | None = None
    # The name for each item in turn, and the parameter or fixed keys that give the items.
    each: tuple[str, str | tuple[str, ...]] | None = None
    # Whether those items are characters.
    each_target: bool = False
    # Whether they are the fighters of that group, such as `foes`, and not a parameter's.
    each_fighter: bool = False
    # Whether it stops at the first item that passes `when`.
    first: bool = False
    lets: list[tuple[str, Formula]] = []
    hit: HitRule | None = None
    # The role that it is done to. Empty for the one who acts.
    on: str = ""
    assignments: list[Assignment] = []
    tallies: list[tuple[Tally, Formula]] = []
    instruction: Instruction | None = None
    says: Formula | None = None
    # The action's sentence in the history, if this step is taken.
    told: tuple[str, ...] = ()


class Action(Procedure, kw_only=True):
    steps: list[ActionStep]
    quick: bool
    # The parameter that takes whom it is done to, and the one that takes what it is done with.
    target: Input | None = None
    tool: Input | None = None
    hit: HitRule | None = None
    per_turn: Formula | None = None
    routine: Formula | None = None
    # For a forecast: how many of several it catches and can catch, the parameters that a fighter
    # chooses, and whether they may take it, if the ruleset says.
    catches: Formula | None = None
    most_targets: Formula | None = None
    chosen: tuple[str, ...] = ()
    in_fight: bool | None = None
    # The parts of a turn that it takes. None where it names none.
    takes: tuple[str, ...] | None = None
    # How often it can be taken before it recharges, and the key under which that is counted.
    charges: Formula | None = None
    counted_as: str = ""
    # The optional fields that `charges` reads. An entry that has none of them has no limit.
    limited_by: frozenset[str] = frozenset()
    # What its free repeats are counted under, where its entry says what it takes.
    repeats_as: str = ""
    # What triggers know it by: its key, and `shared.KEY` for each shared part that it uses.
    known_as: frozenset[str] = frozenset()
    # Other actions whose trackers it refills, whatever parameters they wait for.
    refills: frozenset[str] = frozenset()
    # Its sentence in the history: texts, alternating with the keys of parameters.
    told: tuple[str, ...] = ()
    # The parts of its checks' results that it reads.
    results_read: set[str] = set()
    # The names that hold a character or an entry, which change as it goes on.
    holders: tuple[str, ...] = ()
    # The size of an item's action or a trigger, which the rules' own count may leave out.
    terms: int = 0

    @property
    def is_move(self) -> bool:
        """Whether it is something to do with a turn, and not only bookkeeping such as `damage`."""
        return bool(self.target or self.tool) or self.takes is not None

    @property
    def repeats_key(self) -> str:
        return self.repeats_as or self.counted_as

    @property
    def is_of_an_item(self) -> bool:
        return not self.counted_as.startswith("actions.")

    def has_limit(self, fields: Params) -> bool:
        """Whether any charges that it has bind an entry with these fields."""
        return not (self.limited_by and self.limited_by.isdisjoint(fields))

    def for_entry(self, fields: Params, parts: Container[str]) -> "Action":
        """As it is when it is taken with an entry that has these fields, or with none."""
        action = self
        if not self.has_limit(fields):
            action = structs.replace(action, charges=None, limited_by=frozenset())
        if not (self.takes and parts and (wanted := fields.get(TAKES))):
            return action
        if wanted == ATTACK:
            return structs.replace(action, repeats_as=f"actions.{ATTACK}")
        named = tuple(part for part in str(wanted).split("+") if part in parts)
        if named and named != self.takes:
            return structs.replace(action, takes=named, repeats_as=f"{self.counted_as}/{wanted}")
        return action

    @property
    def actions_called(self) -> list[str]:
        instructions = (step.instruction for step in self.steps)
        return [each.action for each in instructions if type(each) is ActionCall]


class Grade(Struct):
    label: str
    when: Formula
    # None where the target decides.
    success: bool | None


class FollowUp(Struct, kw_only=True):
    key: str
    label: str
    repeats: bool
    when: Formula | None = None
    # When `then=` takes it, if not on a failure.
    wanted: Formula | None = None
    rolls: dict[str, Formula] = {}
    # One that is not `random` reads the result so far, as `when` does.
    bonus: Formula | None = None
    # The action that pays for it.
    action: str = ""
    arguments: dict[str, Formula] = {}


class Check(Procedure, kw_only=True):
    """Each formula that may mention a named roll is the body of a `Where` over those rolls."""

    rolls: dict[str, Formula]
    # Whether it, or the check that opposes it, has any.
    names_rolls: bool
    dice: Formula
    bonus: Formula | None
    target: Formula | None
    # Whether low is good: the dice must be at most the target plus the bonus.
    under: bool
    succeeds: Formula | None
    fails: Formula | None
    # The difficulty that a character sets when this is rolled against them.
    against: Formula | None
    # Whether it cannot miss them.
    defenseless: Formula | None
    # False where the formulas place `modifier` themselves, as a dice pool does.
    adds_modifier: bool
    # The check that an opponent rolls, if not this one.
    opposed: str
    # What its other formulas need to know of the rolls, by the local that holds each.
    readings: dict[str, Formula] = {}
    # The built-in names, such as `margin`, that no name of the ruleset's own hides.
    offered: set[str] = set()
    # The lets that read the roll, and `fails` and `succeeds` if they do, under their verdict.
    late_lets: dict[str, Formula] = {}
    late_verdicts: dict[bool, Formula] = {}
    parts: dict[str, Formula] = {}
    grades: dict[str, Grade] = {}
    follow_ups: dict[str, FollowUp] = {}
    # What a player can type about its roll, when an action makes it.
    table_roll_params: dict[str, Input] = {}

    def nearest_grade(self, grade: str, success: int) -> str:
        """The grade of a roll that had this one, once a trigger has overruled it."""
        keys = list(self.grades)
        # Where a roll can have no grade, the grades are for the remarkable, such as a critical hit.
        if not (keys and type(self.grades[keys[-1]].when.node) is Constant):
            return ""
        place = keys.index(grade) if grade else 0
        agreeing = [key for key in keys if self.grades[key].success == bool(success)]
        return min(agreeing, key=lambda key: abs(keys.index(key) - place), default="")

    def params_for_follow_up(self, follow_up: FollowUp) -> dict[str, Input]:
        """The parameters that a follow-up reads and the first roll did not."""

        def read_by(*formulas: Formula | None) -> set[str]:
            return {name for each in formulas if each for name in each.locals_read}

        wanted = read_by(follow_up.bonus, *follow_up.rolls.values(), *follow_up.arguments.values())
        wanted -= read_by(self.dice, self.bonus, self.target, *self.rolls.values())
        wanted -= read_by(*dict(self.lets).values()) | {"roll", *self.rolls}
        return {key: param for key, param in self.params.items() if key in wanted}

    @property
    def graded_success(self) -> bool:
        return any(grade.success for grade in self.grades.values())


class Calculator(Procedure, kw_only=True):
    gives: dict[str, Formula]
