"""One step of a worked example: what it does, and how it differs from what it expects."""

# Ruff cannot tell that these are Structs, which copy their defaults.
# ruff: noqa: RUF012

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import field

from statwright.authoring.example_scene import Cast, action_chances, check_chances, mismatches
from statwright.character.dice_source import DiceSource, NoDice
from statwright.character.effects import EffectSettings, without_effect
from statwright.character.state import State
from statwright.character.tape import Choice, Tape
from statwright.dice.table_rolls import ROLLED
from statwright.errors import RefusedError, UnknownNameError
from statwright.facade.character import Character
from statwright.play import turns
from statwright.play.calculators import calculate
from statwright.play.check_run import CheckRun
from statwright.play.engine import Engine
from statwright.play.events import Checked, Event, Offered
from statwright.play.participants import ChooseAction, Participants, participants
from statwright.play.reactions import find_reactions
from statwright.play.scene import PlayResult
from statwright.play.steps.put_effect import NewEffect
from statwright.rules.compile.formulas.entry_reads import entry_key
from statwright.rules.compile.formulas.holders import RESULT_TYPES
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.reader import flatten
from statwright.rules.load.spec import PlainValue, Spec
from statwright.rules.model.procedures import Action
from statwright.views.action_odds import action_prospects
from statwright.views.play_reports import reports_of

_VERBS = (
    *("do", "effect", "remove", "calc", "check", "follow", "add", "drop", "track", "edit"),
    *("always", "fight", "turns", "end_fight"),
)
_TOLD = ("do", "effect", "remove", "check", "follow", "fight", "turns", "end_fight")
_GOES_WITH = {
    "gives": ("calc", "check", "follow"),
    "chance": ("check",),
    "against": ("check",),
    "odds": ("check", "do"),
    "on": ("do", "follow"),
    "says": _TOLD,
    "offers": _TOLD,
    "foes": ("fight",),
    "rounds": ("effect",),
    "lasting": ("effect",),
    "value": ("effect",),
    "entry": ("add",),
}
_MOST_TURNS = 100


class Taken(NamedTuple):
    """What the next step may have taken again."""

    step: "ExampleStep"
    # Everyone as they were before it.
    cast: Cast
    tape: Tape
    events: list[Event]


class StepResult(NamedTuple):
    """Everyone after a step, and each way that its answers differ from those expected."""

    cast: Cast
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
    always: str = ""
    # Who starts a fight, and who makes its second side.
    fight: list[str] = []
    foes: list[str] = []
    turns: int = 0
    end_fight: bool = False
    with_: dict[str, Any] = field(default={}, name="with")
    rounds: int | None = None
    lasting: bool = False
    value: int | None = None
    expect: dict[str, Any] = {}
    gives: dict[str, Any] = {}
    chance: PlainValue = None
    odds: dict[str, Any] = {}
    says: list[str] = []
    offers: list[str] | None = None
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
        is_asked = (self.odds or self.chance is not None) and not self.gives
        if is_asked and (self.says or self.offers is not None):
            advice = "With 'odds' the action is not taken, so it 'says' nothing."
            report.add_missing(self.at, advice)
        if not 0 <= self.turns <= _MOST_TURNS:
            report.add(self.at.child("turns"), f"A step passes from 1 to {_MOST_TURNS} turns.")

    def take(self, last: StepResult) -> StepResult:
        """Take this step after the last, with seeded dice."""
        cast, given = last.cast, dict(flatten(self.with_))
        who = cast.id_of(self.by)
        if self.calc:
            found = calculate(cast.character(who).state, self.calc, given)
            return StepResult(cast, mismatches(self.gives, found))
        if self.do and self.odds:
            return StepResult(cast, self._action_odds(cast, who, given))
        faults = self._check_odds(cast, given) if self.check else []
        if (self.chance is not None or self.odds) and not self.gives:
            return StepResult(cast, faults)
        step, before, tape = self._follow(last, given) if self.follow else (self, cast, Tape())
        played = step._play(before, DiceSource(0, tape=tape))
        faults += self._report_mismatches(before, played)
        return StepResult(
            before.after(played.scene), faults, Taken(step, before, tape, played.events)
        )

    def _play(self, cast: Cast, dice: DiceSource) -> PlayResult:
        scene, who, given = cast.scene, cast.id_of(self.by), dict(flatten(self.with_))
        if self.do:
            parties, choose = self._parties(cast, who, given)
            dice.speaker = None if parties.speaker is None else scene.states[who]
            return parties.perform(scene, choose, dice)
        if self.fight or self.turns or self.end_fight:
            return self._play_turns(cast, dice, given)
        engine = Engine(scene, dice)
        if self.check:
            run = self._check_run(cast, engine, given)
            run.roll(run.prepare(), (self.check,))
        elif self.effect:
            settings = EffectSettings(self.rounds, self.lasting, self.value)
            NewEffect(self.effect, tuple(given.items()), settings).put_on(engine, who)
        elif self.remove:
            engine.update(who, without_effect(scene.states[who], self.remove))
        else:
            engine.update(who, self._change_character(cast.character(who), given).state)
        engine.notice()
        return engine.result()

    def _play_turns(self, cast: Cast, dice: DiceSource, given: dict[str, Any]) -> PlayResult:
        scene, events = cast.scene, list[Event]()
        if bool(self.fight) == bool(cast.order):
            raise RefusedError(f"There is {'a' if cast.order else 'no'} fight under way.")
        if rolled := given.pop(ROLLED, None):
            dice.use_table_rolls(str(rolled))
        if self.fight:
            return turns.begin(scene, cast.entrants(self.fight, self.foes, given), dice)
        for key in given:
            raise UnknownNameError.among("parameter of a turn", key, [ROLLED])
        if cast.order and self.end_fight:
            return turns.leave(scene, [each.id for each in cast.order.fighters], dice)
        for _ in range(self.turns):
            scene, more = turns.next_turn(scene, dice)
            events += more
        return PlayResult(scene, events)

    def _change_character(self, actor: Character, given: dict[str, Any]) -> Character:
        if self.always:
            return actor.always(self.always)
        if self.add:
            return actor.with_entry(self.add, self.entry, given)
        if self.drop:
            return actor.without_entry(self.drop)
        return actor.track(self.track, given, DiceSource(0)) if self.track else actor.edit(given)

    def _parties(
        self, cast: Cast, who: int, given: dict[str, Any]
    ) -> tuple[Participants, ChooseAction]:
        def choose(taker: int, _: State) -> tuple[Action, dict[str, Any]]:
            move = cast.character(taker).move(self.do)
            return move.action, move.typed | given

        move, targets = cast.character(who).move(self.do), list(map(cast.id_of, self.on))
        return participants(cast.scene.states, [who], move, targets), choose

    def _check_run(self, cast: Cast, engine: Engine, given: dict[str, Any]) -> CheckRun:
        opponent = cast.id_of(self.against) if self.against else None
        return CheckRun(engine, cast.id_of(self.by), self.check, given, opponent)

    def _action_odds(self, cast: Cast, who: int, given: dict[str, Any]) -> list[str]:
        parties, choose = self._parties(cast, who, given)
        speaker = None if parties.speaker is None else cast.character(who).state
        plan = parties.plan(cast.scene, parties.takers[0], choose)
        first = action_prospects(*plan, parties.on, speaker)[0]
        return mismatches(self.odds, action_chances(first))

    def _check_odds(self, cast: Cast, given: dict[str, Any]) -> list[str]:
        if self.chance is None and not self.odds:
            return []
        made, found = self._check_run(cast, Engine(cast.scene, NoDice()), given).for_odds(), []
        if self.chance is not None:
            found += mismatches({"chance": self.chance}, {"chance": made.chance()})
        if self.odds:
            found += mismatches(self.odds, check_chances(made))
        return found

    def _follow(self, last: StepResult, given: dict[str, Any]) -> tuple["ExampleStep", Cast, Tape]:
        """The step before, which is taken again with this choice, as it is in a campaign."""
        events, id_of = last.taken.events if last.taken else [], last.cast.id_of
        offers = (e for e in events if type(e) is Offered and e.applies)
        own = (each for each in offers if not self.by or each.who == id_of(self.by))
        places = [(e.place, e.key) for e in own if find_reactions(self.follow, {e.key: e.label})]
        replays = (e.result.replay for e in events[::-1] if type(e) is Checked)
        places += [(each.retake.place, self.follow) for each in replays if each and each.retake]
        if not (last.taken and places):
            raise RefusedError("The step before left nothing to follow up or react to.")
        step, cast, tape, _ = last.taken
        choice = Choice(*places[0], given, list(map(id_of, self.on)))
        return step, cast, Tape().again(tape.noted, [*tape.made, choice])

    def _report_mismatches(self, before: Cast, played: PlayResult) -> list[str]:
        reports = reports_of(before.scene, played).values() if self.says else ()
        said = "\n".join(f"{each.name}: {each.paragraph()}" for each in reports)
        found = [f"it does not say '{each}', but: {said}" for each in self.says if each not in said]
        offers = [e for e in played.events if type(e) is Offered and e.applies and e.affordable]
        offered = sorted({each.label for each in offers})
        if self.offers is not None and [*map(entry_key, offered)] != sorted(
            map(entry_key, self.offers)
        ):
            found.append(f"it offers {', '.join(offered) or 'no reaction'}")
        if self.gives:
            results = [each.result for each in played.events if type(each) is Checked]
            decided = [each for each in results if each.follow_up or each.decided_by]
            first = (decided or results)[:1]
            parts = {k: each.part(k) for each in first for k in (*RESULT_TYPES, *each.parts)}
            found += mismatches(self.gives, parts)
        return found
