"""One step of a worked example: what it does, and how it differs from what it expects."""

# Ruff cannot tell that these are Structs, which copy their defaults.
# ruff: noqa: RUF012

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec import field

from statwright.character.dice_source import DiceSource, NoDice
from statwright.errors import RefusedError, StatwrightError, UnknownNameError, did_you_mean
from statwright.facade.character import Character
from statwright.language.values import show_value
from statwright.play.calculators import calculate
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.result import CheckResult, Retake
from statwright.play.follow_ups import RecordingDiceSource, replay_for_follow_up
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import flatten
from statwright.rules.load.spec import PlainValue, Spec
from statwright.rules.model.inputs import find_key, read_number

# The example's own character is under the empty name.
Characters = dict[str, Character]

_VERBS = ("do", "effect", "remove", "calc", "check", "follow", "add", "drop", "track", "edit")
_GOES_WITH = {
    "gives": ("calc", "check", "follow"),
    "chance": ("check",),
    "against": ("check",),
    "odds": ("check", "do"),
    "on": ("do",),
    "says": ("do",),
    "rounds": ("effect",),
    "lasting": ("effect",),
    "value": ("effect",),
    "entry": ("add",),
}
_OF_A_RESULT = ("success", "automatic", "grade", "roll", "total", "margin")


class StepResult(NamedTuple):
    """Everyone after a step, and each way that its answers differ from those expected."""

    cast: Characters
    faults: Sequence[str] = ()
    # A roll that the next step may follow up, the step that made it, and everyone to do so from.
    roll: "tuple[CheckResult, ExampleStep, Characters] | None" = None


class ExampleStep(Spec, forbid_unknown_fields=True, kw_only=True):
    # One of the example's `others` who takes the step in place of its own character.
    by: str = ""
    do: str = ""
    on: list[str] = []
    effect: str = ""
    remove: str = ""
    calc: str = ""
    check: str = ""
    against: str = ""
    follow: str = ""
    # `add` names a list, and `entry` the entry.
    add: str = ""
    entry: str = ""
    drop: str = ""
    track: str = ""
    edit: bool = False
    with_: dict[str, Any] = field(default={}, name="with")
    rounds: int | None = None
    lasting: bool = False
    value: int | None = None
    expect: dict[str, Any] = {}
    gives: dict[str, Any] = {}
    chance: PlainValue = None
    odds: dict[str, Any] = {}
    says: list[str] = []
    refused: bool = False

    def validate(self, report: MistakeLog) -> None:
        if sum(bool(getattr(self, verb)) for verb in _VERBS) != 1:
            report.add_missing(self.at, f"A step has exactly one of {', '.join(_VERBS)}.")
        for key, verbs in _GOES_WITH.items():
            written = getattr(self, key) != getattr(ExampleStep(), key)
            if written and not any(getattr(self, verb) for verb in verbs):
                report.add_missing(self.at, f"'{key}' goes with {' or '.join(map(repr, verbs))}.")
        if self.refused and (self.gives or self.chance is not None or self.odds or self.says):
            report.add_missing(
                self.at, "A step that is refused has no 'gives', 'chance', 'odds' or 'says'."
            )
        if self.do and self.odds and self.says:
            report.add_missing(
                self.at, "With 'odds' the action is not taken, so it 'says' nothing."
            )

    def take(self, last: StepResult) -> StepResult:
        """Take this step after the last, with seeded dice."""
        cast = last.cast
        by, given = _character_key(cast, self.by), dict(flatten(self.with_))
        actor = cast[by]
        if self.do:
            return self._check_action_odds(cast, by, given) if self.odds else self._act(cast)
        if self.check:
            return self._check(cast, by, given)
        if self.follow:
            return self._follow(last, given)
        if self.calc:
            return StepResult(
                cast, mismatches(self.gives, calculate(actor.state, self.calc, given))
            )
        return StepResult(cast | {by: self._change_character(actor, given)})

    def _change_character(self, actor: Character, given: dict[str, Any]) -> Character:
        if self.effect:
            return actor.with_effect(
                self.effect, given, self.rounds, self.lasting, value=self.value
            )
        if self.remove:
            return actor.without_effect(self.remove)
        if self.add:
            return actor.with_entry(self.add, self.entry, given)
        if self.drop:
            return actor.without_entry(self.drop)
        return actor.track(self.track, given, DiceSource(0)) if self.track else actor.edit(given)

    def _check_action_odds(self, cast: Characters, by: str, given: dict[str, Any]) -> StepResult:
        first = cast[by].prospects(
            self.do, [cast[_character_key(cast, n)] for n in self.on], **given
        )[0]
        known = {"hit": first.hit, "down": first.down, "mean": first.mean}
        known |= {f"loses.{lost}": chance for lost, chance in first.loses.items()}
        known |= {f"gains.{name.casefold()}": chance for name, chance in first.gains.items()}
        return StepResult(cast, mismatches(self.odds, known))

    def _act(self, cast: Characters, again: PreparedCheck | None = None) -> StepResult:
        by, names = _character_key(cast, self.by), [_character_key(cast, name) for name in self.on]
        given, dice_source = dict(flatten(self.with_)), RecordingDiceSource(0, again=again)
        done = cast[by].exchange(self.do, [cast[name] for name in names], given, dice_source)
        result, said = (
            dice_source.offer_follow_ups(done.actor.name, Retake(self.do, given)),
            str(done),
        )
        return StepResult(
            cast | {by: done.actor} | dict(zip(names, done.targets, strict=True)),
            [f"it does not say '{each}', but: {said}" for each in self.says if each not in said],
            (result, self, cast) if result else None,
        )

    def _check(self, cast: Characters, by: str, given: dict[str, Any]) -> StepResult:
        actor, other = cast[by], cast[_character_key(cast, self.against)] if self.against else None
        found = []
        if self.chance is not None or self.odds:
            made = actor.attempt(self.check, given, NoDice(), other)
            if self.chance is not None:
                found += mismatches({"chance": self.chance}, {"chance": made.chance()})
            if self.odds:
                grades = made.grades()
                known = {key: grades.get(each.label, 0) for key, each in made.check.grades.items()}
                for part, chances in made.parts().items():
                    known |= {f"{part}.{_literal(value)}": p for value, p in chances.items()}
                found += mismatches(self.odds, known)
            if not self.gives:
                return StepResult(cast, found)
        dice_source = DiceSource(0)
        done = self._roll(cast, actor.attempt(self.check, given, dice_source, other), dice_source)
        return done._replace(faults=found + self._result_mismatches(done))

    def _roll(self, cast: Characters, made: PreparedCheck, dice_source: DiceSource) -> StepResult:
        by, result = _character_key(cast, self.by), made.roll(dice_source)
        if cost := result.cost:
            cast = cast | {by: cast[by].perform(cost.action, cost.params, dice_source)[0]}
        return StepResult(cast, (), (result, self, cast))

    def _follow(self, last: StepResult, given: dict[str, Any]) -> StepResult:
        if not (last.roll and (replay := last.roll[0].replay)):
            raise RefusedError("The step before made no roll that can be followed up.")
        result, step, cast = last.roll
        states, theirs = {each.name: each.state for each in cast.values()}, result.opponent
        opponent = (states[theirs.character], theirs.replay) if theirs and theirs.replay else None
        made = replay_for_follow_up(states[result.character], replay, self.follow, given, opponent)
        done = step._act(cast, made) if step.do else step._roll(cast, made, DiceSource(0))
        return done._replace(faults=self._result_mismatches(done))

    def _result_mismatches(self, done: StepResult) -> list[str]:
        assert done.roll
        result = done.roll[0]
        parts = {name: result.part(name) for name in (*_OF_A_RESULT, *result.parts)}
        return mismatches(self.gives, parts)


def _character_key(cast: Characters, name: str) -> str:
    if (key := "" if name in ("", "self") else find_key(name, cast)) is None:
        raise UnknownNameError.among("one of the example's others", name, filter(None, cast))
    return key


def sheet_mismatches(expected: Mapping[str, Any], cast: Characters) -> list[str]:
    """`foe.hp` is a value of the other who is called `foe`."""
    found = []
    for key, wanted in expected.items():
        name, _, rest = key.partition(".")
        character, value = (cast[name], rest) if name and name in cast else (cast[""], key)
        # A key such as `gear.arrows.quantity` is an entry's field.
        of_entry = value not in character and value.partition(".")[0] in character.state.rules.lists
        try:
            found += _differences(
                key, character.evaluate(value) if of_entry else character[value], wanted
            )
        except StatwrightError as error:
            found.append(str(error))
    return found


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
