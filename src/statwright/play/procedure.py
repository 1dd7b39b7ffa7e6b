"""Carry out an action over a scene: its requirements, then each step on what the last one left."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeAlias

from msgspec import structs

from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import check_requirements, evaluate_arguments, read_params
from statwright.character.state import State
from statwright.character.trackers import refill_trackers
from statwright.dice.table_rolls import ROLLED
from statwright.errors import InputError, RefusedError, StatwrightError
from statwright.language.budget import BudgetSpentError
from statwright.language.scalar.compiler import Params
from statwright.play import steps, uses
from statwright.play.context import PlayContext
from statwright.play.evaluator import ActionEvaluator, SceneView
from statwright.play.events import Acted, Said, Struck
from statwright.play.occasion import Occasion, OuterAction
from statwright.play.passing_time import pass_rounds
from statwright.play.scene import CharacterArgument, is_dead, is_out
from statwright.rules.compile.procedures.actions import TABLE_ROLLS
from statwright.rules.model.procedures import Action, ActionCall, ActionStep, HitRule
from statwright.rules.model.reserved import END_ROUND, SELF
from statwright.rules.model.triggers import Edge

# A phase of an action: a function, its arguments, the target that it is about, and whether it is
# the last about them. The odds merge equal outcomes between phases.
ActionPhase: TypeAlias = tuple[Callable[..., None], tuple[Any, ...], int | None, bool]
# Among an action's working values, so that the odds keep such outcomes apart.
_STOPPED = ":stopped"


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


class ActionRun(ActionEvaluator):
    """One action by one character. `given` is what was typed; `params` adds what is worked out."""

    def __init__(
        self,
        context: PlayContext,
        who: int,
        action: Action,
        on: Sequence[int] = (),
        by: int | None = None,
        outer: OuterAction | None = None,
    ) -> None:
        """`by` is whoever set it off, and `outer` the action that it is a step of."""
        super().__init__(context, who, action)
        self._on, self._by, self._outer = tuple(on), by, outer
        self.given: Params = {}
        self._refreshed_at = -1

    def run(self, typed: Mapping[str, Any]) -> None:
        try:
            for call, arguments, _, _ in self.phases(typed):
                call(*arguments)
        except StatwrightError as error:
            if self.context.may_refuse_in_secret(self.who):
                error.secretly_refused = self.action.label
            raise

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
        phases: list[ActionPhase] = [(self._start, (target,), target, False)]
        for step in every:
            if step.each_target:
                last = step is [each for each in every if each.each_target][-1]
                phases += [(self._step, (step, each), each, last) for each in self._on]
            else:
                phases.append((self._step, (step,), target, False))
        return [*phases, (self._end, (target,), target, True)]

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
        if action.charges or context.order:
            self._spend_uses()
        self._announce()
        if own := context.dice_source.target_keys_read:
            if self._by is None:
                context.events.append(Said(self.who, _own_values_notice(self.state, own)))
            own.clear()

    def _spend_uses(self) -> None:
        """Only what a character is asked to do takes a part of their turn."""
        action = uses.as_taken(self.state, self.action, self.given)
        if action.charges:
            self.context.update(self.who, uses.with_charge_spent(self.state, action, self.given))
        if self._takes_parts and self.context.order and self.context.order.has(self.who):
            at_once = action.target and action.target.several
            repeated = (action.per_turn or action.routine) and not at_once
            for _ in self._on if repeated and self._on else [None]:
                spent = uses.with_parts_spent(self.state, action, self.given)
                self.context.update(self.who, spent)

    @property
    def _takes_parts(self) -> bool:
        return self._by is None and self.action.is_move

    def _announce(self) -> None:
        params = _params_for_event(self.given)
        acted = Acted(self.who, self.action.key, params, self._on, self._by, self.action)
        self.context.events.append(acted)

    def _start(self, target: int | None) -> None:
        context, action = self.context, self.action
        context.spend(self.state, terms=action.terms)
        params = self.params = {**self.given}
        if SELF in action.holders:
            params.setdefault(SELF, context.argument(self.who))
        if action.target and target is not None:
            params[action.target.key] = context.argument(target)
        self.refresh(params)
        self._refreshed_at = context.version
        occasion = self._fire("before", target)
        if occasion and not self._goes_ahead(occasion):
            return
        check_requirements(action, params, self.evaluate)
        if action.hit and target is not None:
            self._record_hit(target, action.hit, params)

    def _end(self, target: int | None) -> None:
        if _STOPPED not in self.params:
            self._fire("after", target)

    def _fire(self, edge: Edge, target: int | None) -> Occasion | None:
        """One who takes an action that has no target, such as `damage`, also suffers it."""
        context, outer = self.context, self._outer
        targets = self._on if target is None else (target,)
        others = (outer.who, *targets) if outer else targets
        if not (self.action.known_as and context.listens(edge, "action", self.who, *others)):
            return None
        names, suffering = self.action.known_as, targets if self.action.target else (self.who,)
        occasion = Occasion(edge, "action", names, self.who, suffering, outer, self.params)
        occasion.inputs = self.action.params
        context.fire(occasion)
        return occasion

    def _goes_ahead(self, occasion: Occasion) -> bool:
        """Take on what the triggers before it changed."""
        self.params |= occasion.changed
        self.refresh(self.params)
        if occasion.stopped:
            self.params[_STOPPED] = True
            if self._by is not None:
                self._reword(None)
            elif not self._on[1:]:
                self._set_history_sentence((f"had {self.action.label} stopped",))
        elif occasion.changed and not self._on[1:]:
            self._reword(
                lambda acted: structs.replace(acted, params=acted.params | occasion.changed)
            )
        return not occasion.stopped

    def _step(self, step: ActionStep, target: int | None = None) -> None:
        if _STOPPED in self.params:
            return
        if self._refreshed_at != self.context.version:
            self.refresh(self.params)
            self._refreshed_at = self.context.version
        if step.when and not step.each and not self.evaluate(step.when, self.params):
            return
        cases = self._loop_cases(step, target)
        if step.when and step.each:
            passing = (case for case in cases if self.evaluate(step.when, case))
            cases = list(islice(passing, 1) if step.first else passing)
        for case in cases:
            for name, formula in step.lets:
                case[name] = self.evaluate(formula, case)
            if step.hit:
                self._record_hit(self.id_of_role(step.on, case), step.hit, case)
            if step.says:
                self.context.say(self.id_of_role(step.on, case), self.evaluate(step.says, case))
        if step.told and cases:
            self._set_history_sentence(step.told)
        if (step.assignments or step.tallies) and cases:
            steps.assign(self, step, cases)
            self.context.notice(self)
        if step.instruction is None:
            return
        for case in cases:
            if step.assignments or step.each:
                self.refresh(case)
            who = self.id_of_role(step.on, case)
            if isinstance(step.instruction, ActionCall):
                arguments = evaluate_arguments(step.instruction.arguments, case, self.evaluate)
                self._have_taken(who, step.instruction.action, arguments)
            else:
                steps.run_instruction(self, step.instruction, who, case)
                self.context.notice(self)

    def _have_taken(self, who: int, key: str, arguments: Mapping[str, Any]) -> None:
        state = self.context.states[who]
        name = state.record.name
        if (action := state.rules.actions.get(key)) is None:
            raise RefusedError(f"{name}'s rules have no action '{key}'.", who=name)
        try:
            ActionRun(self.context, who, action, by=self.who, outer=self).run(arguments)
        except StatwrightError as error:
            if who == self.who or error.problem.who or isinstance(error, BudgetSpentError):
                raise
            raise error.with_prefix(name) from None

    def _set_history_sentence(self, told: tuple[str, ...]) -> None:
        taken = structs.replace(self.action, told=told)
        self._reword(lambda acted: structs.replace(acted, taken=taken))

    def _reword(self, change: Callable[[Acted], Acted] | None) -> None:
        """Change the event that told of this action or, with None, take it out."""
        events = self.context.events
        for place in reversed(range(len(events))):
            event = events[place]
            if type(event) is Acted and (event.who, event.action) == (self.who, self.action.key):
                events[place : place + 1] = [change(event)] if change else []
                return

    def _loop_cases(self, step: ActionStep, target: int | None) -> list[dict[str, Any]]:
        params = self.params
        if step.each is None:
            return [dict(params) if step.lets else params]
        name, source = step.each
        if target is not None:
            return [{**params, name: self.context.argument(target)}]
        if isinstance(source, str) and step.each_fighter:
            group = SceneView(self.context, self.who, is_shown=True).group(source)
            return [{**params, name: each} for each in group if not is_dead(each.state)]
        if isinstance(source, str):
            return [{**params, name: item} for item in params.get(source, ())]
        return [{**params, name: key} for key in source if key in self.state.values]

    def _record_hit(self, target: int, rule: HitRule, params: Params) -> None:
        hit = bool(self.evaluate(rule.formula, params))
        name = entry.name if (entry := uses.entry_used(self.action, self.given)) else ""
        aimed = not (self.action.target and self.action.target.several)
        resisted = rule.by_save and not hit
        self.context.events.append(Struck(self.who, target, hit, name, aimed, resisted))

    @property
    def _has_table_rolls(self) -> bool:
        return ROLLED in self.given and self.action.params[ROLLED] == TABLE_ROLLS

    def _finish(self) -> None:
        if self._has_table_rolls and (left := self.context.dice_source.table_rolls.left):
            self.context.say(self.who, f"Typed, but not needed: {', '.join(left.values())}.")
            left.clear()
        if self.state.record.trackers:
            self.context.update(self.who, refill_trackers(self.state, self.action, self.given))
            self.context.notice(self)

    def _pass_rounds(self) -> None:
        one_round = partial(self.run_steps, {**self.given, "rounds": 1})
        pass_rounds(self.context, self.who, self.given.get("rounds", 1), one_round)


def _params_for_event(params: Params) -> dict[str, Any]:
    return {
        key: value.name if type(value) is EntryArgument else value
        for key, value in params.items()
        if type(value) is not CharacterArgument
    }


def _own_values_notice(state: State, keys: list[str]) -> str:
    labels = dict.fromkeys(state.program.definitions[key].label for key in keys)
    return f"That uses {state.record.name}'s own {' and '.join(labels)}."
