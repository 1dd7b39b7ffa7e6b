"""Fire one trigger: ask whether it applies, then take its action and change the moment."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from statwright.character.entry_arguments import EntryArgument
from statwright.character.parameters import evaluate_arguments
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.scalar.compiler import Params
from statwright.language.values import show_value
from statwright.play.context import PlayContext
from statwright.play.events import Said, Triggered
from statwright.play.moves import Move, refusal_reason
from statwright.play.occasion import Occasion
from statwright.play.procedure import ActionRun
from statwright.play.scene import CharacterArgument
from statwright.rules.model.inputs import Input
from statwright.rules.model.program import VALUE
from statwright.rules.model.reserved import ACTOR, RESULT, SELF, TARGET
from statwright.rules.model.triggers import Held, Trigger


def own_params(state: State, held: Held) -> dict[str, Any] | None:
    """What its entry or its effect gives it. None if that has gone, or is switched off."""
    trigger = held.trigger
    if trigger.condition and not state.values.get(trigger.condition):
        return None
    if not held.entry:
        return {} if held.value is None else {VALUE: held.value}
    for entry, owner, fields in state.entries():
        if entry.name == held.entry:
            if not trigger.recharges and owner.suspended and owner.suspended(state.frame, fields):
                return None
            return {trigger.entry_name: EntryArgument(owner.key, entry.name, fields, state.frame)}
    return None


def fails_first_test(context: PlayContext, who: int, trigger: Trigger, occasion: Occasion) -> bool:
    """Most who wait for a moment let it pass, so that is found out before anything is set up."""
    if not (test := trigger.first_test):
        return False
    try:
        return not test.value(context.states[who].frame, _same_for_all(context, occasion, trigger))
    except StatwrightError:
        # It is reported when all of `when` is worked out.
        return False


def _same_for_all(context: PlayContext, occasion: Occasion, trigger: Trigger) -> Params:
    """What the trigger can read of the moment, whoever holds it."""
    if (kept := occasion.known.get(id(trigger))) and kept[0] == context.version:
        return kept[1]
    actor, outer = occasion.roles_for(trigger)[0], occasion.outer
    known = {ACTOR: context.argument(actor)} if ACTOR in trigger.role_names else {}
    # An action passes on a modifier only if it was given one.
    inner = {"modifier": 0, **occasion.params, **occasion.changed}
    if occasion.edge == "after" and occasion.success is not None:
        inner[RESULT] = structs.replace(inner[RESULT], success=occasion.success)
    sources = [(trigger.inner_names, inner, occasion.actor)]
    sources += [(trigger.outer_names, outer.params, actor)] if outer else []
    for names, params, owner in sources:
        known |= {
            name: _up_to_date(context, params[name], owner) for name in names if name in params
        }
    occasion.known[id(trigger)] = context.version, known
    return known


def _up_to_date(context: PlayContext, value: Any, owner: int) -> Any:
    if type(value) is CharacterArgument:
        return context.argument(value.id)
    if type(value) is EntryArgument and value.holder is None:
        return value._replace(holder=owner)
    return value


class TriggerRun(ActionRun):
    def __init__(
        self, context: PlayContext, who: int, held: Held, own: Params, occasion: Occasion
    ) -> None:
        super().__init__(context, who, held.trigger.action, by=who)
        self.held, self._own, self._occasion = held, own, occasion
        # What it does to the moment, which counts once all of it has been done, and that in words.
        self._changes: dict[str, Any] = {}
        self._stops = False
        self._success: bool | None = None
        self._changed: list[str] = []
        self.params = {**self._of_the_moment(), **own}

    def _of_the_moment(self) -> dict[str, Any]:
        context, occasion, trigger = self.context, self._occasion, self.held.trigger
        known, targets = (
            dict(_same_for_all(context, occasion, trigger)),
            occasion.roles_for(trigger)[1],
        )
        if SELF in self.action.holders:
            known[SELF] = context.argument(self.who)
        if TARGET in trigger.role_names and (self.who in targets or len(targets) == 1):
            known[TARGET] = context.argument(self.who if self.who in targets else targets[0])
        return known

    def applies(self) -> bool:
        when, events = self.held.trigger.when, self.context.events
        before = len(events)
        applies = not when or bool(self.evaluate(when, self.params))
        if self.held.trigger.recharges and self.held.label and len(events) > before:
            # A bare roll at the start of a turn would not say what it is for.
            events.insert(before, Said(self.who, f"{self.held.label} may recharge."))
        return applies

    def seems_to_apply(self) -> bool:
        """Of a reaction: as far as its holder's player could tell."""
        entry = self._own.get(self.held.trigger.entry_name)
        tests = (self.evaluate(each, self.params) for each in self.held.trigger.known_when)
        return all(tests) and not refusal_reason(self.state, Move(self.action, entry))

    def fire(self, typed: Params, on: Sequence[int]) -> None:
        """It is named in the report, unless it turns out to change nothing."""
        context, held, occasion = self.context, self.held, self._occasion
        before = len(context.changes), context.tallies, len(context.events) + 1
        announced = Triggered(self.who, held.label, reaction=held.trigger.reaction)
        context.events.append(announced)
        self._on = tuple(on)
        self.run({**typed, **self._own})
        # A limit may yet refuse it, and the moment must then be as it was.
        context.enforce_limits_since(before[0])
        occasion.known.clear()
        occasion.changed |= self._changes
        occasion.stopped = self._stops
        if self._success is not None:
            occasion.success, occasion.decided_by = self._success, held.label
        place, after = before[2] - 1, (len(context.changes), context.tallies, len(context.events))
        if self._changed:
            context.events[place] = structs.replace(announced, changed=tuple(self._changed))
        elif before == after and not announced.reaction:
            del context.events[place]
            return
        elif before[1:] == after[1:] and not announced.reaction and self._only_noted(before[0]):
            del context.events[place]
            occasion.fired = True
            return
        occasion.fired = True
        if context.dice_source.tape:
            moved = tuple(self._moved_since(before[0]))
            context.events[place] = structs.replace(
                announced, changed=tuple(self._changed), moved=moved
            )

    def _only_noted(self, start: int) -> bool:
        """Whether it only set hidden flags, which is the rules' own bookkeeping."""
        for who, before in self.context.states_before(start).items():
            old, new, known = before.record, self.context.states[who].record, before.rules.inputs
            keys = (k for k in old.inputs | new.inputs if old.inputs.get(k) != new.inputs.get(k))
            if structs.replace(new, inputs=old.inputs) != old or not all(
                before.rules.definitions[k].hidden and known[k].type.kind == "flag" for k in keys
            ):
                return False
        return True

    def _moved_since(self, start: int) -> Iterator[tuple[int, str]]:
        occasion, states = self._occasion, self.context.states
        if self._changes and occasion.subject == "action" and occasion.actor in occasion.targets:
            yield occasion.actor, ""
        for who, before in self.context.states_before(start).items():
            old, new = ({**e.record.inputs, **e.record.trackers} for e in (before, states[who]))
            yield from ((who, key) for key in old | new if old.get(key) != new.get(key))

    @property
    def is_private(self) -> bool:
        """Whether what it does may hold another's numbers, such as one that a roll has to beat."""
        trigger, ready = self.held.trigger, self.state.rules.effects.values()
        if any(each != self.who for each in self._occasion.parties):
            return True
        return any(each.secret and any(trigger is own for own in each.triggers) for each in ready)

    @property
    def _takes_parts(self) -> bool:
        return bool(self.action.takes)

    def _announce(self) -> None:
        if self._on:
            super()._announce()

    def _start(self, target: int | None) -> None:
        """The moment is changed before any step, so its formulas see things as they were."""
        self.given = {**self._of_the_moment(), **self.given}
        super()._start(target)
        trigger, occasion, params = self.held.trigger, self._occasion, self.params
        for key, value in evaluate_arguments(trigger.changes, params, self.evaluate).items():
            if wanted := occasion.inputs.get(key):
                self._change(wanted, params.get(key), _within_bounds(wanted, value))
        if trigger.stop and self.evaluate(trigger.stop, params):
            self._stops = True
            self._changed.append("it does not happen")
        if trigger.success:
            success = bool(self.evaluate(trigger.success, params))
            if occasion.edge == "before" or success != bool(params[RESULT].success):
                self._success = success
                self._changed.append(f"the roll {'succeeds' if success else 'fails'}")

    def _change(self, wanted: Input, old: Any, new: Any) -> None:
        if new == old:
            return
        self._changes[wanted.key] = new
        name, shown = wanted.label.lower(), (wanted.choices.get(v, v) for v in (old, new))
        if wanted.type.kind == "flag":
            self._changed.append(name if new else f"no {name}")
        else:
            values = (show_value(each) for each in shown if each is not None)
            self._changed.append(f"{name} {' → '.join(values)}")


def _within_bounds(wanted: Input, value: Any) -> Any:
    """A blow that is reduced past nothing is nothing."""
    is_number = wanted.type.numeric and not isinstance(value, str)
    return wanted.read(wanted.clamped(value) if is_number else value)
