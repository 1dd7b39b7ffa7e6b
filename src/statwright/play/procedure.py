"""Carry out an action over a scene: its requirements, then each step on what the last one left."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from msgspec import structs

from statwright.character.dealer import Dealer
from statwright.character.held import Held
from statwright.character.parameters import admit, pass_along, read_params
from statwright.character.state import State
from statwright.character.trackers import refilled
from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, RefusedError, StatwrightError
from statwright.language.allowance import OutOfWorkError
from statwright.language.scalar.compiler import Params
from statwright.play import deeds, durations
from statwright.play.checks.result import Cost
from statwright.play.events import Acted, Opposed, Said, Struck
from statwright.play.scene import Played, Role, Scene, is_out
from statwright.play.stage import Stage, Turn
from statwright.rules.compile.procedures.actions import TABLE_ROLLS
from statwright.rules.model.procedures import Action, ActionCall, ActionStep, HitRule
from statwright.rules.model.reserved import END_ROUND, SELF

# One stretch of an action: what to call, with what, the target that it is about, and whether
# nothing after it is about them. The odds merge equal outcomes between one part and the next.
Part: TypeAlias = tuple[Callable[..., None], tuple[Any, ...], int | None, bool]


def perform(
    scene: Scene,
    who: int,
    action: Action,
    typed: Mapping[str, Any],
    dealer: Dealer,
    on: Sequence[int] = (),
) -> Played:
    """The scene after `who` has taken the action. A refusal raises, and the scene is untouched."""
    stage = Stage(scene, dealer)
    Performance(stage, who, action, on).run(typed)
    stage.keep_limits(scene.states, stage.states)
    return stage.played()


def require_able(actor: State, targets: Sequence[State]) -> None:
    """Acting on others takes someone who is in a state to, and others of the same game."""
    name = actor.record.name
    if is_out(actor):
        holding = (key for key in actor.rules.conditions if actor.values.get(key))
        causes = ", ".join(actor.rules.definitions[key].label for key in holding)
        raise RefusedError(f"{name} is out of the fight{causes and f' ({causes})'}.", who=name)
    for target in targets:
        if target.rules.family != actor.rules.family:
            raise RefusedError(f"{target.record.name} is from another game than {name}.", who=name)


class Calling(NamedTuple):
    """Another action, which a step has someone take."""

    action: str
    arguments: tuple[tuple[str, Any], ...]

    def run(self, stage: Stage, who: int, by: int) -> None:
        state = stage.states[who]
        if (action := state.rules.actions.get(self.action)) is None:
            name = state.record.name
            raise RefusedError(f"{name}'s rules have no action '{self.action}'.", who=name)
        try:
            Performance(stage, who, action, by=by).run(dict(self.arguments))
        except StatwrightError as error:
            if who == by or error.problem.who:
                raise
            raise error.with_prefix(state.record.name) from None


class Performance(Turn):
    """One action by one character. `given` is what was typed; `params` adds what is worked out."""

    def __init__(
        self, stage: Stage, who: int, action: Action, on: Sequence[int] = (), by: int | None = None
    ) -> None:
        super().__init__(stage, who, action)
        self._on, self._by = tuple(on), by
        self.given: Params = {}

    def run(self, typed: Mapping[str, Any]) -> None:
        for call, arguments, _, _ in self.parts(typed):
            call(*arguments)

    def parts(self, typed: Mapping[str, Any]) -> Iterator[Part]:
        """An action on one character is taken again for each of several."""
        action, target = self.action, self.action.target
        yield self._read, (typed,), None, False
        if action.key == END_ROUND:
            yield self._pass_rounds, (), None, False
        elif target and not target.several and self._on:
            for each in self._on:
                yield from self._once(each)
        else:
            yield from self._once(None)
        yield self._finish, (), None, False

    def once(self, given: Params) -> None:
        """Its steps alone, with parameters that have been read."""
        self.given = given
        for call, arguments, _, _ in self._once(None):
            call(*arguments)

    def _once(self, target: int | None) -> list[Part]:
        steps = self.action.steps
        parts: list[Part] = [(self._admit, (target,), target, not steps)]
        for step in steps:
            if step.each_target:
                last = step is [each for each in steps if each.each_target][-1]
                parts += [(self._step, (step, each), each, last) for each in self._on]
            else:
                parts.append((self._step, (step,), target, step is steps[-1]))
        return parts

    def _read(self, typed: Mapping[str, Any]) -> None:
        stage, action, target = self.stage, self.action, self.action.target
        if self._on and not target:
            raise InputError(f"{action.label} has no target.")
        if target and self._on:
            typed = {**typed, target.key: Role(self._on[0], stage.states[self._on[0]])}
        elif target and type(role := typed.get(target.key)) is Role:
            self._on = (role.id,)
        elif target and not target.optional:
            named = typed.get(action.tool.key) if action.tool else None
            message = f"{named if isinstance(named, str) else action.label} needs a target."
            raise InputError(message, kind="missing", key=target.key, missing=("target",))
        if self._on and self._by is None:
            require_able(self.state, [stage.states[each] for each in self._on])
        self.given = read_params(self.state, action, typed, stage.dealer)
        if self._has_table_rolls:
            stage.dealer.use_table_rolls(self.given[ROLLED])
        acted = Acted(self.who, action.key, _plain(self.given), self._on, self._by, action)
        stage.events.append(acted)
        if own := stage.dealer.own_values:
            if self._by is None:
                stage.events.append(Said(self.who, _whose(self.state, own)))
            own.clear()

    def _admit(self, target: int | None) -> None:
        stage, action = self.stage, self.action
        stage.spend(self.state)
        params = self.params = {**self.given}
        if SELF in action.holders:
            params.setdefault(SELF, Role(self.who, self.state))
        if action.target and target is not None:
            params[action.target.key] = Role(target, stage.states[target])
        self.refresh(params)
        admit(action, params, self.evaluate)
        if action.hit and target is not None:
            self._strike(target, action.hit, params)

    def _step(self, step: ActionStep, target: int | None = None) -> None:
        self.refresh(self.params)
        cases = self._cases(step, target)
        if step.when:
            passing = (case for case in cases if self.evaluate(step.when, case))
            cases = list(islice(passing, 1) if step.first else passing)
        for case in cases:
            for name, formula in step.lets:
                case[name] = self.evaluate(formula, case)
            if step.hit:
                self._strike(self.whom(step.on, case), step.hit, case)
            if step.says and not self.stage.quiet:
                self.stage.say(self.whom(step.on, case), self.evaluate(step.says, case))
        if step.told and cases:
            self._retell(step.told)
        if step.assignments and cases:
            deeds.assign(self, step.assignments, cases)
        if step.deed is None:
            return
        for case in cases:
            if step.assignments or step.each:
                self.refresh(case)
            if isinstance(step.deed, ActionCall):
                self._call(step.deed, self.whom(step.on, case), case)
            else:
                deeds.carry_out(self, step.deed, self.whom(step.on, case), case)

    def _retell(self, told: tuple[str, ...]) -> None:
        events = self.stage.events
        for place, event in reversed(list(enumerate(events))):
            if type(event) is Acted and (event.who, event.action) == (self.who, self.action.key):
                events[place] = structs.replace(
                    event, taken=structs.replace(self.action, told=told)
                )
                return

    def _cases(self, step: ActionStep, target: int | None) -> list[dict[str, Any]]:
        params = self.params
        if step.each is None:
            return [dict(params) if step.lets else params]
        name, source = step.each
        if target is not None:
            return [{**params, name: Role(target, self.stage.states[target])}]
        if isinstance(source, str):
            return [{**params, name: item} for item in params.get(source, ())]
        return [{**params, name: key} for key in source if key in self.state.values]

    def _call(self, call: ActionCall, who: int, params: Params) -> None:
        arguments = pass_along(call.arguments, params, self.evaluate)
        self.stage.hand(Calling(call.action, tuple(arguments.items())), who, self.who)

    def pay(self, who: int, cost: Cost) -> None:
        action = self.stage.states[who].rules.actions[cost.action]
        if cost.action in self.stage.setting_off:
            raise RefusedError(
                f"{action.label} follows up a roll, and so would do itself for ever."
            )
        with self.stage.running(action):
            Performance(self.stage, who, action, by=who).run(cost.params)

    def _strike(self, target: int, rule: HitRule, params: Params) -> None:
        hit, tool = bool(self.evaluate(rule.formula, params)), self.action.tool
        held = self.given.get(tool.key) if tool else None
        name = held.name if held else ""
        aimed = not (self.action.target and self.action.target.several)
        resisted = rule.by_save and not hit
        self.stage.events.append(Struck(self.who, target, hit, name, aimed, resisted))

    @property
    def _has_table_rolls(self) -> bool:
        return ROLLED in self.given and self.action.params[ROLLED] == TABLE_ROLLS

    def _finish(self) -> None:
        if self._has_table_rolls and (left := self.stage.dealer.table_rolls.left):
            self.stage.say(self.who, f"Typed, but not needed: {', '.join(left)}.")
            left.clear()
        if self.state.record.trackers:
            self.stage.states[self.who] = refilled(self.state, self.action, self.given)

    def _pass_rounds(self) -> None:
        """Outside the order of a fight, each round stands for one turn of theirs."""
        stage, given = self.stage, self.given
        left = given.get("rounds", 1)
        while left > 0:
            before, rolled = self.state, stage.rolled
            for edge in ("start", "end"):
                run_effects(stage, self.who, edge)
            self.once({**given, "rounds": 1})
            passed = 1
            if self.state is before and rolled == stage.rolled:
                # Every round is the same as this one until an effect ends.
                passed = min([left, *(each.rounds for each in before.effects if each.rounds)])
            stage.update(self.who, durations.aged(self.state, passed))
            left -= passed


def run_effects(stage: Stage, who: int, edge: str) -> None:
    """What their game, and then their effects, do at the start or the end of their turn."""
    fight = stage.states[who].rules.fight
    if everyones := fight.start_turn if edge == "start" else fight.end_turn:
        set_off(stage, who, everyones, {})
    for effect in stage.states[who].effects:
        rules = stage.states[who].rules
        ready = rules.effects.get(effect.source)
        if ready and (hook := ready.start_turn if edge == "start" else ready.end_turn):
            stage.events += [Opposed(who)] * ready.secret
            set_off(stage, who, hook, {"value": effect.value} if "value" in hook.params else {})
        if edge == "start" and (deed := effect.each_turn) and deed.action in rules.actions:
            set_off(stage, who, rules.actions[deed.action], deed.params, effect.name)
    if edge == "end":
        stage.update(who, durations.fallen(stage.states[who]))


def set_off(stage: Stage, who: int, action: Action, typed: Params, cause: str = "") -> None:
    """Take an action that nobody chose."""
    if action.key in stage.setting_off:
        return
    with stage.running(action), excused(stage, who, cause or action.label), stage.dealer.apart(who):
        if cause:
            stage.events.append(Said(who, f"{cause} takes effect."))
        Performance(stage, who, action, by=who).run(typed)
        stage.log_amounts(who)


@contextmanager
def excused(stage: Stage, who: int, cause: str) -> Iterator[None]:
    """Around what time does to one character. If it is refused, that is said, and time goes on."""
    before, told = stage.states[who], len(stage.events)
    try:
        yield
        stage.keep_limits({who: before}, {who: stage.states[who]})
    except OutOfWorkError:
        raise
    except StatwrightError as error:
        stage.states[who] = before
        stage.events[told:] = [Said(who, f"{cause} does nothing. {error}")]


def _plain(params: Params) -> dict[str, Any]:
    return {
        key: value.name if type(value) is Held else value
        for key, value in params.items()
        if type(value) is not Role
    }


def _whose(state: State, keys: list[str]) -> str:
    labels = dict.fromkeys(state.program.definitions[key].label for key in keys)
    return f"That uses {state.record.name}'s own {' and '.join(labels)}."
