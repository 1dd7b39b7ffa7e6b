"""One step of a worked example: what it does, and how it differs from what it expects."""

# Ruff cannot tell that these are Structs, which copy their defaults.
# ruff: noqa: RUF012

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec import field

from statwright.character.dice_source import DiceSource, NoDice
from statwright.character.tape import Choice, Tape
from statwright.errors import RefusedError, StatwrightError, UnknownNameError, did_you_mean
from statwright.facade.character import Character
from statwright.language.values import show_value
from statwright.play.calculators import calculate
from statwright.play.events import Checked, Event, Offered
from statwright.play.reactions import find_reactions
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


class Taken(NamedTuple):
    """An action or a check that the next step may have taken again."""

    step: "ExampleStep"
    # Everyone as they were before it.
    cast: Characters
    tape: Tape
    events: list[Event]


class StepResult(NamedTuple):
    """Everyone after a step, and each way that its answers differ from those expected."""

    cast: Characters
    faults: Sequence[str] = ()
    taken: Taken | None = None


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
            return (
                self._check_action_odds(cast, by, given) if self.odds else self._act(cast, Tape())
            )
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

    def _act(self, cast: Characters, tape: Tape) -> StepResult:
        by, names = _character_key(cast, self.by), [_character_key(cast, name) for name in self.on]
        given, dice_source = dict(flatten(self.with_)), DiceSource(0, tape=tape)
        done = cast[by].exchange(self.do, [cast[name] for name in names], given, dice_source)
        said = str(done)
        return StepResult(
            cast | {by: done.actor} | dict(zip(names, done.targets, strict=True)),
            [f"it does not say '{each}', but: {said}" for each in self.says if each not in said],
            Taken(self, cast, tape, done.events),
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
        done = self._roll(cast, Tape())
        return done._replace(faults=found + self._result_mismatches(done))

    def _roll(self, cast: Characters, tape: Tape) -> StepResult:
        names = [_character_key(cast, name) for name in (self.by, *filter(None, [self.against]))]
        actor, *other = (cast[name] for name in names)
        run = actor.check_run(
            self.check, dict(flatten(self.with_)), DiceSource(0, tape=tape), *other
        )
        run.roll(run.prepare(), (self.check,))
        states = run.context.states
        after = {name: Character(cast[name].game, states[k]) for k, name in enumerate(names)}
        return StepResult(cast | after, (), Taken(self, cast, tape, run.context.events))

    def _follow(self, last: StepResult, given: dict[str, Any]) -> StepResult:
        """The step before is taken again, as it is in a campaign."""
        events = last.taken.events if last.taken else []
        offers = (e for e in events if type(e) is Offered and e.applies)
        places = [(e.place, e.key) for e in offers if find_reactions(self.follow, {e.key: e.label})]
        replays = (e.result.replay for e in events[::-1] if type(e) is Checked)
        places += [(each.retake.place, self.follow) for each in replays if each and each.retake]
        if not (last.taken and places):
            raise RefusedError("The step before left nothing to follow up or react to.")
        step, cast, tape, _ = last.taken
        tape = Tape().again(tape.noted, [*tape.made, Choice(*places[0], given)])
        done = step._act(cast, tape) if step.do else step._roll(cast, tape)
        return done._replace(faults=self._result_mismatches(done) if self.gives else [])

    def _result_mismatches(self, done: StepResult) -> list[str]:
        assert done.taken
        results = [each.result for each in done.taken.events if type(each) is Checked]
        result = next((each for each in results if each.follow_up or each.decided_by), results[0])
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
