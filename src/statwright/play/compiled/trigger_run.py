"""Compile one trigger: whether it fires, and what it does."""

from copy import copy
from functools import partial
from typing import Any

from statwright import limits
from statwright.character.parameters import evaluate_arguments
from statwright.ir.expressions import (
    Region,
    UnsupportedError,
    Word,
    all_of,
    any_of,
    assuming,
    equal,
    load,
    not_,
)
from statwright.ir.statements import is_harmless
from statwright.play.compiled import uses
from statwright.play.compiled.actions import ActionCompiler
from statwright.play.compiled.code import Code
from statwright.play.compiled.effects import condition
from statwright.play.compiled.facts import Fact
from statwright.play.compiled.fighters import Fighter, HeldEntry, is_among
from statwright.play.compiled.formulas import holds
from statwright.play.compiled.holdings import Holding, names_read
from statwright.play.compiled.occasions import DECIDED, STOPPED, SUCCESS, Occasion
from statwright.play.compiled.parameters import read_value
from statwright.play.compiled.values import extreme, select, truth
from statwright.rules.model.program import VALUE
from statwright.rules.model.reserved import ACTOR, QUANTITY, RESULT, SELF, TARGET
from statwright.rules.model.triggers import GONE

Changes = dict[str, Any]
_TERMS_TO_CONSIDER = 8


class TriggerCompiler(ActionCompiler):
    def __init__(
        self, code: Code, who: Fighter, holding: Holding, occasion: Occasion, changes: Changes
    ) -> None:
        super().__init__(code, who, holding.held.trigger.action)
        self._held, self._effect, self._trigger = holding.held, holding.effect, holding.held.trigger
        self._occasion, self._changes = occasion, changes
        self._actor, self._target = occasion.actor, occasion.target
        if self._trigger.during and (outer := occasion.outer):
            is_own = outer.who.is_same(occasion.actor)
            self._actor = outer.who
            self._target = _either(is_own, occasion.target, occasion.actor)

    def consider(self) -> Changes:
        code, unchanged = self.code, self._changes.copy
        code.program.spend(_TERMS_TO_CONSIDER)
        tests = [self._has_role, self._is_held, self._may_fire]

        def if_all(place: int = 0) -> Changes:
            if place == len(tests):
                return self._running()
            found: Changes = code.branch(tests[place](), partial(if_all, place + 1), unchanged)
            return found

        return if_all()

    def _has_role(self) -> Word:
        roles, is_actor = self._trigger.roles, self.who.is_same(self._actor)
        is_target = "target" in roles and is_among(self.code, self.who, self._target)
        is_ally = equal(self.who.side, self._actor.side)
        watches = any_of(
            "other" in roles,
            all_of("ally" in roles, is_ally),
            all_of("foe" in roles, not_(is_ally)),
        )
        stands_by = all_of(
            watches, not_(is_actor), self._trigger.recharges or not_(self.who.is_out)
        )
        return any_of(all_of("actor" in roles, is_actor), is_target, stands_by)

    def _is_held(self) -> Word:
        """Also gives it what its entry or its effect does."""
        code, who, trigger = self.code, self.who, self._trigger
        if trigger.condition:
            return condition(code, who, trigger.condition)
        if shape := self._effect:
            if shape.valued:
                self.params[VALUE] = code.keep(who.read(code, shape.fact("value")))
            is_on: Word = who.read(code, shape.fact("on"))
            return is_on
        if not self._held.entry:
            return True
        owner = next(
            owner for e, owner, _ in who.kind.state.entries() if e.name == self._held.entry
        )
        entry = self.params[trigger.entry_name] = HeldEntry(who, owner.key, self._held.entry)
        is_off = any_of(
            holds(code, who, owner.suspended, entry.fields),
            not_(truth(entry.fields.get(QUANTITY, 1))),
        )
        return trigger.recharges or not_(is_off)

    def _may_fire(self) -> Word:
        code, who, trigger, occasion = self.code, self.who, self._trigger, self._occasion
        if trigger.recharges:
            return truth(who.read(code, Fact("spent", self._held.key)))
        tests = [not_(self._is_running), code.memory.depth < limits.SET_OFF_DEPTH]
        tests = tests if self._can_set_off_others else []
        if trigger.once:
            tests.append(not_(self._is_taken))
        if occasion[:2] == ("after", "condition"):
            name = trigger.moment.name
            still = condition(code, occasion.actor, name.removeprefix(GONE))
            tests.append(not_(still) if name.startswith(GONE) else still)
        if trigger.reaction:
            is_falling = occasion.subject == "condition" and who.is_same(occasion.actor)
            tests += [
                any_of(is_falling, not_(who.is_out)),
                code.program.wants(code, who, self._held),
            ]
        if self.action.charges:
            tests.append(uses.charges_left(code, who, self.action, self.params) > 0)
        return all_of(*tests, uses.has_parts_for(code, who, self.action))

    @property
    def _can_set_off_others(self) -> bool:
        has_steps = any(each.assignments or each.instruction for each in self.action.steps)
        return has_steps or any(each.asks for each in self.code.program.formulas_in(self._trigger))

    @property
    def _is_running(self) -> Any:
        return load(self.who.record, self.code.memory.offset(("running", self._held.key)), 0, 1)

    @property
    def _is_taken(self) -> Any:
        words: Region = self.code.program.taken_once[self._trigger.key]
        return load(words.start + (self.who.side if self._trigger.once == "side" else 0), 0, 0, 1)

    def _running(self) -> Changes:
        code = self.code
        if code.firing.count(self._held.key) > 1:
            raise UnsupportedError(f"{self._held.label} sets itself off through others.")
        code.firing.append(self._held.key)
        with code.aside() as block:
            changes: Changes = code.attempt(self._if_it_applies, self._changes)
        code.firing.pop()
        if is_counted := self._can_set_off_others and not all(map(is_harmless, block)):
            code.set(self._is_running, 1)
            code.increase(code.memory.depth)
        code.block += block
        if is_counted:
            code.set(self._is_running, 0)
            code.increase(code.memory.depth, -1)
        return changes

    def _if_it_applies(self) -> Changes:
        own, when = dict(self.params), self._trigger.when
        self.params = self._of_the_moment() | own
        applies = not when or truth(self.evaluate(when, self.params))
        if self._trigger.reaction and (wanted := self.action.target):
            # It is aimed at whoever else the moment concerns.
            other = self._target if type(self._target) is Fighter else self._actor
            own[wanted.key] = _either(self.who.is_same(self._actor), other, self._actor)
        is_apart = self._can_set_off_others and not (self._trigger.changes or self._trigger.success)
        take = partial(self._call if is_apart else self._take_effect, own)
        found: Changes = self.code.branch(applies, take, self._changes.copy)
        return found

    def _call(self, own: dict[str, Any]) -> Changes:
        """As a function, which serves every moment that is alike in what the trigger reads."""
        code, trigger, firing = self.code, self._trigger, tuple(self.code.firing)
        needed = names_read(code, trigger) | self.action.params.keys()
        moment = tuple(each for each in self.params.items() if each[0] in needed)

        def write(code: Code, who: Fighter, moment: Any, own: Any) -> None:
            run, code.firing = copy(self), list(firing)
            run.code, run.who, run.params = code, who, dict(moment)
            run._changes = unchanged = {STOPPED: False}
            changes = code.attempt(partial(run._take_effect, dict(own)), unchanged)
            code.count_work()
            code.give(changes[STOPPED])

        name = "trigger", id(trigger), firing
        is_stopped = code.run(name, write, self.who, moment, tuple(own.items()))
        code.has_written = True
        return self._changes | {STOPPED: bool(trigger.stop) and assuming(is_stopped, 0, 1)}

    @property
    def _result(self) -> Any:
        """That of the check, as the triggers before this one have left it."""
        result, changes = self._occasion.params[RESULT], self._changes
        success = select(changes[DECIDED], changes[SUCCESS], result.part("success"))
        return result.but(success=success)

    def _of_the_moment(self) -> dict[str, Any]:
        trigger, occasion = self._trigger, self._occasion
        known: dict[str, Any] = {SELF: self.who}
        if ACTOR in trigger.role_names:
            known[ACTOR] = self._actor
        if TARGET in trigger.role_names and self._target is not None:
            if type(self._target) is Fighter:
                known[TARGET] = self._target
            elif TARGET in names_read(self.code, trigger):
                if trigger.roles != {"target"}:
                    raise UnsupportedError(f"{self._held.label} reads one of several targets.")
                known[TARGET] = self.who
        outer = dict(occasion.outer.params) if occasion.outer else {}
        inner = {"modifier": 0, **occasion.params, **self._changes}
        if occasion.subject == "check" and occasion.edge == "after":
            inner[RESULT] = self._result
        known |= {name: outer[name] for name in trigger.outer_names if name in outer}
        return known | {name: inner[name] for name in trigger.inner_names if name in inner}

    def _take_effect(self, own: dict[str, Any]) -> Changes:
        code, trigger, changes = self.code, self._trigger, dict(self._changes)
        if trigger.recharges:
            self.who.write(code, {Fact("spent", self._held.key): 0})
            return changes
        moment = self.params
        self.read_params(own, takes_parts=bool(self.action.takes))
        self.params = moment | self.params
        self.start()
        for key, value in evaluate_arguments(trigger.changes, self.params, self.evaluate).items():
            if key not in changes:
                raise UnsupportedError(f"{self._held.label} gives '{key}', which was left out.")
            changes[key] = code.keep(_within_bounds(self._occasion.inputs[key], value))
        if trigger.stop:
            changes[STOPPED] = code.keep(truth(self.evaluate(trigger.stop, self.params)))
        if trigger.success:
            success = code.keep(truth(self.evaluate(trigger.success, self.params)))
            decides = self._occasion.edge == "before" or not_(
                equal(success, self._result.part("success"))
            )
            changes[SUCCESS] = select(decides, success, changes[SUCCESS])
            changes[DECIDED] = any_of(decides, changes[DECIDED])
        self.take_steps()
        self.finish()
        if trigger.once:
            code.set(self._is_taken, 1)
        if trigger.reaction:
            code.program.count_reaction(code, self.who, self._held)
        return changes


def _either(test: Word, one: Any, other: Fighter) -> Any:
    if isinstance(test, int):
        return one if test else other
    if type(one) is not Fighter:
        return other
    return Fighter(
        select(test, one.record, other.record), tuple(dict.fromkeys(one.kinds + other.kinds))
    )


def _within_bounds(wanted: Any, value: Any) -> Any:
    if wanted.type.numeric and not isinstance(value, str):
        value = value if wanted.min is None else extreme("max", value, wanted.min)
        value = value if wanted.max is None else extreme("min", value, wanted.max)
    return read_value(wanted, value)
