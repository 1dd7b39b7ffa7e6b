"""Carry out an action over a scene: its requirements, then each step on what the last one left."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from msgspec import structs

from statwright.character.dice_source import DiceSource
from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import check_requirements, evaluate_arguments, read_params
from statwright.character.state import State
from statwright.character.trackers import refill_trackers
from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, RefusedError, StatwrightError
from statwright.language.budget import BudgetSpentError
from statwright.language.scalar.compiler import Params
from statwright.play import durations, steps
from statwright.play.checks.result import Cost
from statwright.play.context import PlayContext
from statwright.play.evaluator import ActionEvaluator
from statwright.play.events import Acted, Opposed, Said, Struck
from statwright.play.scene import CharacterArgument, PlayResult, Scene, is_out
from statwright.rules.compile.procedures.actions import TABLE_ROLLS
from statwright.rules.model.procedures import Action, ActionCall, ActionStep, HitRule
from statwright.rules.model.reserved import END_ROUND, SELF

# A phase of an action: a function, its arguments, the target that it is about, and whether it is
# the last about them. The odds merge equal outcomes between phases.
ActionPhase: TypeAlias = tuple[Callable[..., None], tuple[Any, ...], int | None, bool]


def perform(
    scene: Scene,
    who: int,
    action: Action,
    typed: Mapping[str, Any],
    dice_source: DiceSource,
    on: Sequence[int] = (),
) -> PlayResult:
    """The scene after `who` has taken the action. A refusal raises, and the scene is untouched."""
    context = PlayContext(scene, dice_source)
    ActionRun(context, who, action, on).run(typed)
    context.enforce_limits(scene.states, context.states)
    return context.result()


def require_can_act(actor: State, targets: Sequence[State]) -> None:
    """Refuse if the actor is out of the fight, or a target is from another game."""
    name = actor.record.name
    if is_out(actor):
        holding = (key for key in actor.rules.conditions if actor.values.get(key))
        causes = ", ".join(actor.rules.definitions[key].label for key in holding)
        raise RefusedError(f"{name} is out of the fight{causes and f' ({causes})'}.", who=name)
    for target in targets:
        if target.rules.family != actor.rules.family:
            raise RefusedError(f"{target.record.name} is from another game than {name}.", who=name)


class CallStep(NamedTuple):
    """Another action, which a step has someone take."""

    action: str
    arguments: tuple[tuple[str, Any], ...]

    def run(self, context: PlayContext, who: int, by: int) -> None:
        state = context.states[who]
        if (action := state.rules.actions.get(self.action)) is None:
            name = state.record.name
            raise RefusedError(f"{name}'s rules have no action '{self.action}'.", who=name)
        try:
            ActionRun(context, who, action, by=by).run(dict(self.arguments))
        except StatwrightError as error:
            if who == by or error.problem.who:
                raise
            raise error.with_prefix(state.record.name) from None


class ActionRun(ActionEvaluator):
    """One action by one character. `given` is what was typed; `params` adds what is worked out."""

    def __init__(
        self,
        context: PlayContext,
        who: int,
        action: Action,
        on: Sequence[int] = (),
        by: int | None = None,
    ) -> None:
        super().__init__(context, who, action)
        self._on, self._by = tuple(on), by
        self.given: Params = {}

    def run(self, typed: Mapping[str, Any]) -> None:
        for call, arguments, _, _ in self.phases(typed):
            call(*arguments)

    def phases(self, typed: Mapping[str, Any]) -> Iterator[ActionPhase]:
        """An action on one character is taken again for each of several."""
        action, target = self.action, self.action.target
        yield self._read_params, (typed,), None, False
        if action.key == END_ROUND:
            yield self._pass_rounds, (), None, False
        elif target and not target.several and self._on:
            for each in self._on:
                yield from self._step_phases(each)
        else:
            yield from self._step_phases(None)
        yield self._finish, (), None, False

    def run_steps(self, given: Params) -> None:
        """Its steps alone, with parameters that have been read."""
        self.given = given
        for call, arguments, _, _ in self._step_phases(None):
            call(*arguments)

    def _step_phases(self, target: int | None) -> list[ActionPhase]:
        every = self.action.steps
        phases: list[ActionPhase] = [(self._start, (target,), target, not every)]
        for step in every:
            if step.each_target:
                last = step is [each for each in every if each.each_target][-1]
                phases += [(self._step, (step, each), each, last) for each in self._on]
            else:
                phases.append((self._step, (step,), target, step is every[-1]))
        return phases

    def _read_params(self, typed: Mapping[str, Any]) -> None:
        context, action, target = self.context, self.action, self.action.target
        if self._on and not target:
            raise InputError(f"{action.label} has no target.")
        if target and self._on:
            typed = {**typed, target.key: context.argument(self._on[0])}
        elif target and type(role := typed.get(target.key)) is CharacterArgument:
            self._on = (role.id,)
        elif target and not target.optional:
            named = typed.get(action.tool.key) if action.tool else None
            message = f"{named if isinstance(named, str) else action.label} needs a target."
            raise InputError(message, kind="missing", key=target.key, missing=("target",))
        if self._on and self._by is None:
            require_can_act(self.state, [context.states[each] for each in self._on])
        self.given = read_params(self.state, action, typed, context.dice_source)
        if self._has_table_rolls:
            context.dice_source.use_table_rolls(self.given[ROLLED])
        acted = Acted(
            self.who, action.key, _params_for_event(self.given), self._on, self._by, action
        )
        context.events.append(acted)
        if own := context.dice_source.target_keys_read:
            if self._by is None:
                context.events.append(Said(self.who, _own_values_notice(self.state, own)))
            own.clear()

    def _start(self, target: int | None) -> None:
        context, action = self.context, self.action
        context.spend(self.state)
        params = self.params = {**self.given}
        if SELF in action.holders:
            params.setdefault(SELF, context.argument(self.who))
        if action.target and target is not None:
            params[action.target.key] = context.argument(target)
        self.refresh(params)
        check_requirements(action, params, self.evaluate)
        if action.hit and target is not None:
            self._record_hit(target, action.hit, params)

    def _step(self, step: ActionStep, target: int | None = None) -> None:
        self.refresh(self.params)
        cases = self._loop_cases(step, target)
        if step.when:
            passing = (case for case in cases if self.evaluate(step.when, case))
            cases = list(islice(passing, 1) if step.first else passing)
        for case in cases:
            for name, formula in step.lets:
                case[name] = self.evaluate(formula, case)
            if step.hit:
                self._record_hit(self.id_of_role(step.on, case), step.hit, case)
            if step.says and not self.context.quiet:
                self.context.say(self.id_of_role(step.on, case), self.evaluate(step.says, case))
        if step.told and cases:
            self._set_history_sentence(step.told)
        if step.assignments and cases:
            steps.assign(self, step.assignments, cases)
        if step.instruction is None:
            return
        for case in cases:
            if step.assignments or step.each:
                self.refresh(case)
            who = self.id_of_role(step.on, case)
            if isinstance(step.instruction, ActionCall):
                arguments = evaluate_arguments(step.instruction.arguments, case, self.evaluate)
                call = CallStep(step.instruction.action, tuple(arguments.items()))
                self.context.apply_step(call, who, self.who)
            else:
                steps.run_instruction(self, step.instruction, who, case)

    def _set_history_sentence(self, told: tuple[str, ...]) -> None:
        events = self.context.events
        for place, event in reversed(list(enumerate(events))):
            if type(event) is Acted and (event.who, event.action) == (self.who, self.action.key):
                events[place] = structs.replace(
                    event, taken=structs.replace(self.action, told=told)
                )
                return

    def _loop_cases(self, step: ActionStep, target: int | None) -> list[dict[str, Any]]:
        params = self.params
        if step.each is None:
            return [dict(params) if step.lets else params]
        name, source = step.each
        if target is not None:
            return [{**params, name: self.context.argument(target)}]
        if isinstance(source, str):
            return [{**params, name: item} for item in params.get(source, ())]
        return [{**params, name: key} for key in source if key in self.state.values]

    def pay_follow_up(self, who: int, cost: Cost) -> None:
        action = self.context.states[who].rules.actions[cost.action]
        if cost.action in self.context.triggered_actions:
            raise RefusedError(
                f"{action.label} follows up a roll, and so would do itself for ever."
            )
        with self.context.running_triggered(action):
            ActionRun(self.context, who, action, by=who).run(cost.params)

    def _record_hit(self, target: int, rule: HitRule, params: Params) -> None:
        hit, tool = bool(self.evaluate(rule.formula, params)), self.action.tool
        entry_used = self.given.get(tool.key) if tool else None
        name = entry_used.name if entry_used else ""
        aimed = not (self.action.target and self.action.target.several)
        resisted = rule.by_save and not hit
        self.context.events.append(Struck(self.who, target, hit, name, aimed, resisted))

    @property
    def _has_table_rolls(self) -> bool:
        return ROLLED in self.given and self.action.params[ROLLED] == TABLE_ROLLS

    def _finish(self) -> None:
        if self._has_table_rolls and (left := self.context.dice_source.table_rolls.left):
            self.context.say(self.who, f"Typed, but not needed: {', '.join(left)}.")
            left.clear()
        if self.state.record.trackers:
            self.context.states[self.who] = refill_trackers(self.state, self.action, self.given)

    def _pass_rounds(self) -> None:
        """Outside the order of a fight, each round stands for one turn of theirs."""
        context, given = self.context, self.given
        left = given.get("rounds", 1)
        while left > 0:
            before, rolled = self.state, context.rolled
            for edge in ("start", "end"):
                run_turn_hooks(context, self.who, edge)
            self.run_steps({**given, "rounds": 1})
            passed = 1
            if self.state is before and rolled == context.rolled:
                # Every round is the same as this one until an effect ends.
                passed = min([left, *(each.rounds for each in before.effects if each.rounds)])
            context.update(self.who, durations.count_down_rounds(self.state, passed))
            left -= passed


def run_turn_hooks(context: PlayContext, who: int, edge: str) -> None:
    """Run the game's hook for the start or end of their turn, then each effect's."""
    fight = context.states[who].rules.fight
    if everyones := fight.start_turn if edge == "start" else fight.end_turn:
        trigger_action(context, who, everyones, {})
    for effect in context.states[who].effects:
        rules = context.states[who].rules
        ready = rules.effects.get(effect.source)
        if ready and (hook := ready.start_turn if edge == "start" else ready.end_turn):
            context.events += [Opposed(who)] * ready.secret
            typed = {"value": effect.value} if "value" in hook.params else {}
            trigger_action(context, who, hook, typed)
        if edge == "start" and (stored := effect.each_turn) and stored.action in rules.actions:
            trigger_action(context, who, rules.actions[stored.action], stored.params, effect.name)
    if edge == "end":
        context.update(who, durations.count_down_values(context.states[who]))


def trigger_action(
    context: PlayContext, who: int, action: Action, typed: Params, cause: str = ""
) -> None:
    """Run an action that the rules trigger, unless it is already running."""
    if action.key in context.triggered_actions:
        return
    with (
        context.running_triggered(action),
        skip_if_refused(context, who, cause or action.label),
        context.dice_source.stored_amounts(who),
    ):
        if cause:
            context.events.append(Said(who, f"{cause} takes effect."))
        ActionRun(context, who, action, by=who).run(typed)
        context.log_amounts(who)


@contextmanager
def skip_if_refused(context: PlayContext, who: int, cause: str) -> Iterator[None]:
    """If the block is refused, undo it for this character, say why, and carry on."""
    before, told = context.states[who], len(context.events)
    try:
        yield
        context.enforce_limits({who: before}, {who: context.states[who]})
    except BudgetSpentError:
        raise
    except StatwrightError as error:
        context.states[who] = before
        context.events[told:] = [Said(who, f"{cause} does nothing. {error}")]


def _params_for_event(params: Params) -> dict[str, Any]:
    return {
        key: value.name if type(value) is EntryArgument else value
        for key, value in params.items()
        if type(value) is not CharacterArgument
    }


def _own_values_notice(state: State, keys: list[str]) -> str:
    labels = dict.fromkeys(state.program.definitions[key].label for key in keys)
    return f"That uses {state.record.name}'s own {' and '.join(labels)}."
