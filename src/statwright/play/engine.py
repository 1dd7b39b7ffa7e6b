"""Play with its triggers: which of them fire, in what order, and what becomes of a reaction."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from statwright import limits
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.character.tape import Choice
from statwright.play import links, uses
from statwright.play.context import PlayContext, RoundsTaken
from statwright.play.events import Offered, Opposed, Said
from statwright.play.occasion import Occasion, OuterAction
from statwright.play.procedure import ActionRun
from statwright.play.scene import PlayResult, Scene, is_out
from statwright.play.trigger_run import TriggerRun, fails_first_test, own_params
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import OUT
from statwright.rules.model.triggers import GONE, Edge, Held, Moment, Subject, Trigger

# The work of passing over a trigger that waits, and of asking whether one applies.
_TERMS_TO_PASS, _TERMS_TO_ASK = 40, 500


def perform(
    scene: Scene,
    who: int,
    action: Action,
    typed: Mapping[str, Any],
    dice_source: DiceSource,
    on: Sequence[int] = (),
    rounds_taken: RoundsTaken | None = None,
) -> PlayResult:
    """The scene after `who` has taken the action. A refusal raises, and the scene is untouched.

    `rounds_taken` is shared by all who let the same rounds pass.
    """
    engine = Engine(scene, dice_source)
    if rounds_taken is not None:
        engine.rounds_taken = rounds_taken
    ActionRun(engine, who, action, on).run(typed)
    engine.enforce_limits(scene.states, engine.states)
    return engine.result()


class Engine(PlayContext):
    def start_from(self, scene: Scene) -> None:
        super().start_from(scene)
        self._bystanders: dict[frozenset[Moment], list[int]] | None = None

    def scratch(self, dice_source: DiceSource) -> "Engine":
        copy = Engine(self.scene, dice_source)
        copy.running, copy.odds_work, copy._work = set(self.running), self.odds_work, self._work
        return copy

    def update(self, who: int, state: State) -> None:
        before = self.states[who]
        super().update(who, state)
        if self._bystanders is not None and state.triggers.watched != before.triggers.watched:
            self._bystanders = None

    def run_action(self, who: int, action: str, params: Mapping[str, object]) -> None:
        ActionRun(self, who, self.states[who].rules.actions[action], by=who).run(params)

    # Who has a trigger

    @property
    def bystanders(self) -> Mapping[frozenset[Moment], list[int]]:
        """Those who wait on what others do, by the moments at which they do."""
        if self._bystanders is None:
            self._bystanders = {}
            for who in self.order.sides if self.order else ():
                if (state := self.states.find(who)) and (
                    watched := state.modifiers.triggers.watched
                ):
                    self._bystanders.setdefault(watched, []).append(who)
        return self._bystanders

    def _bystanders_at(self, occasion: Occasion) -> list[int]:
        if not self._is_in_fight(occasion.parties):
            return []
        moments = {(occasion.edge, occasion.subject, name) for name in occasion.names}
        groups = [
            ids for watched, ids in self.bystanders.items() if not watched.isdisjoint(moments)
        ]
        if not (self.order and groups[1:]):
            return groups[0] if groups else []
        found = set[int]().union(*groups)
        return [who for who in self.order.sides if who in found]

    def listens(self, edge: Edge, subject: Subject, *parties: int) -> bool:
        kind, states = (edge, subject), self.states
        for who in parties:
            index = (state := states[who]).modifiers.triggers
            if kind in index.waiting and index.may_fire(state.values):
                return True
        if not self._is_in_fight(parties):
            return False
        return any(each[:2] == kind for watched in self.bystanders for each in watched)

    def _is_in_fight(self, parties: Iterable[int]) -> bool:
        """What is done outside the fight has no bystanders, so no fighter is looked up for it."""
        return self.order is not None and not self.order.sides.keys().isdisjoint(parties)

    def results_read(self, check: str, outer: OuterAction | None, *parties: int) -> Set[str]:
        around = outer.action.known_as if outer else frozenset()
        # The action's targets may read its result, though nobody rolled against them.
        holders = {*self.states, *parties}.union(*self.bystanders.values())
        readers = [each for who in holders for each in self.states[who].triggers.result_readers]
        self._work.spend(_TERMS_TO_PASS * len(readers))
        return {
            part
            for trigger in readers
            if trigger.moment.name == check or {trigger.moment.name, trigger.during} & around
            for part in trigger.action.results_read
        }

    def once_for_all(self, fighters: Iterable[int]) -> set[tuple[str, int]]:
        """Whatever these would take once for their side or the fight, as if they had."""
        held = ((who, each.trigger) for who in fighters for each in self.states[who].triggers.held)
        return {self._once_key(who, trigger) for who, trigger in held if trigger.once}

    def _once_key(self, who: int, trigger: Trigger) -> tuple[str, int]:
        return trigger.key, self.order.side_of(who) if self.order and trigger.once == "side" else 0

    # Firing

    def fire(self, occasion: Occasion) -> None:
        kind = occasion.edge, occasion.subject
        for who in dict.fromkeys([*occasion.parties, *self._bystanders_at(occasion)]):
            index = self.states[who].modifiers.triggers
            waiting = index.waiting.get(kind, ())
            self._work.spend(_TERMS_TO_PASS * len(waiting))
            for held in waiting:
                trigger = held.trigger
                if trigger.condition and not self.states[who].values.get(trigger.condition):
                    continue
                if not occasion.concerns(trigger, who, self.order):
                    continue
                self._work.spend(_TERMS_TO_PASS + trigger.action.terms)
                if fails_first_test(self, who, trigger, occasion):
                    continue
                now = self.states[who].triggers
                self._work.spend(_TERMS_TO_ASK + len(waiting))
                # An earlier trigger may have ended the effect that had this one.
                if now is index or any(each.key == held.key for each in now.waiting.get(kind, ())):
                    self._consider(who, held, occasion)
                if occasion.stopped:
                    return

    def _consider(self, who: int, held: Held, occasion: Occasion) -> None:
        state, trigger = self.states[who], held.trigger
        if (own := own_params(state, held)) is None or not self._may_fire(who, held, own, occasion):
            return
        run = TriggerRun(self, who, held, own, occasion)
        if len(self.running) >= limits.SET_OFF_DEPTH:
            most = limits.SET_OFF_DEPTH
            self.say(
                who, f"{held.label} is left out: rules set one another off at most {most} deep."
            )
            return
        told = len(self.events)
        with self.set_off(who, held.key, held.label), self.dice_source.stored_amounts(who):
            if trigger.reaction:
                choice = self._reaction_chosen(run, occasion)
            else:
                choice = _AS_IT_IS if run.applies() else None
            if trigger.recharges:
                self._recharge(run, succeeds=bool(choice))
            elif choice:
                self._carry_out(run, choice)
                occasion.taken.add(self._once_key(who, trigger))
            elif not trigger.reaction and len(self.events) > told:
                self.events.append(Said(who, f"{held.label} has no effect."))
        if len(self.events) > told and run.is_private:
            self.events.append(Opposed(who))

    def _carry_out(self, run: TriggerRun, choice: Choice) -> None:
        if not (choice.place and (tape := self.dice_source.tape)):
            run.fire(choice.params, choice.on)
            return
        # It was chosen after the step's dice were typed, so none of those is its own.
        with self.dice_source.without_table_rolls():
            run.fire(choice.params, choice.on)
        tape.made.append(choice)

    def _recharge(self, run: TriggerRun, *, succeeds: bool) -> None:
        who, held = run.who, run.held
        if succeeds:
            self.update(who, uses.recharged(self.states[who], held.key))
        if held.trigger.when and run.comes_to_dice(held.trigger.when):
            self.say(who, f"{held.label} {'recharges' if succeeds else 'does not recharge'}.")

    def _may_fire(self, who: int, held: Held, own: Mapping[str, Any], occasion: Occasion) -> bool:
        state, trigger, action = self.states[who], held.trigger, held.trigger.action
        if trigger.recharges:
            return held.key in state.record.spent
        if (who, held.key) in self.running:
            return False
        if trigger.once and self._once_key(who, trigger) in occasion.taken:
            return False
        is_change = (occasion.edge, occasion.subject) == ("after", "condition")
        # An earlier trigger may have reversed it.
        if is_change and trigger.moment.name not in _conditions_of(self.states[occasion.actor]):
            return False
        # One who has just fallen can still react to that.
        is_chosen = trigger.reaction and not (is_change and who == occasion.actor)
        if (is_chosen or occasion.is_bystander(trigger, who)) and is_out(state):
            return False
        if action.charges and not uses.charges_left(state, action, own):
            return False
        return trigger.reaction or uses.has_parts_for(state, action)

    def _reaction_chosen(self, run: TriggerRun, occasion: Occasion) -> Choice | None:
        """One that is not taken now is offered, if the step is being recorded."""
        who, held, tape = run.who, run.held, self.dice_source.tape
        if not run.seems_to_apply():
            return None
        applies, affordable = run.applies(), uses.has_parts_for(run.state, run.action)
        if applies and affordable and (choice := self.takes_reaction(run, occasion)):
            return choice
        if tape:
            place, chosen = tape.choices_at(who, held.key, *occasion.parties)
            if chosen:
                return chosen[0] if applies else None
            order = self.order
            unseen = (k for k in occasion.parties if order and order.has(k) and not order.shows(k))
            secret = any(each != who for each in unseen)
            self.events.append(
                Offered(who, place, held.key, held.label, applies, affordable, secret)
            )
        return None

    def takes_reaction(self, run: TriggerRun, occasion: Occasion) -> Choice | None:
        """How its holder takes a reaction that is open to them, if they do without being asked."""
        return _AS_IT_IS if run.held.key in run.state.record.always else None

    # Changes

    def notice(self, outer: OuterAction | None = None) -> None:
        while self.noticed < len(self.changes):
            fresh: dict[int, tuple[State, State]] = {}
            for who, before in self.changes[self.noticed :]:
                fresh.setdefault(who, (before, self.states[who]))
            self.noticed = len(self.changes)
            for who, (before, after) in fresh.items():
                self.notice_change(who, before, after, outer)

    def notice_change(
        self, who: int, before: State, after: State, outer: OuterAction | None = None
    ) -> None:
        if before.values is after.values:
            return
        is_awaited = self.listens("after", "condition", who, outer.who if outer else who)
        if is_awaited and (names := _conditions_of(after) - _conditions_of(before)):
            self.fire(Occasion("after", "condition", names, who, [who], outer))
        if before.record.effects is not after.record.effects:
            links.end_hanging(self, before.record.effects, after.record.effects, who)


_AS_IT_IS = Choice("", "")


def _conditions_of(state: State) -> set[str]:
    """Each condition that holds, and each that does not as `not prone`."""
    holding = {OUT: is_out(state)} | {k: state.values.get(k) for k in state.rules.conditions}
    return {key if holds else GONE + key for key, holds in holding.items()}
