"""Compile the firing of triggers. Each is written in place, at every moment that it waits for."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from statwright import limits
from statwright.character.parameters import evaluate_arguments
from statwright.ir.expressions import (
    Region,
    UnsupportedError,
    Word,
    all_of,
    any_of,
    equal,
    load,
    not_,
)
from statwright.ir.statements import is_harmless
from statwright.play.compiled import uses
from statwright.play.compiled.actions import ActionCompiler
from statwright.play.compiled.code import Code
from statwright.play.compiled.effects import condition
from statwright.play.compiled.facts import EffectShape, Fact
from statwright.play.compiled.fighters import (
    Fighter,
    Group,
    HeldEntry,
    fold_fighters,
    fold_targets,
    is_among,
)
from statwright.play.compiled.formulas import holds
from statwright.play.compiled.kinds import OWN_RECORD, Kind
from statwright.play.compiled.occasions import DECIDED, STOPPED, SUCCESS, Occasion, Outer
from statwright.play.compiled.parameters import read_value
from statwright.play.compiled.values import extreme, select, truth
from statwright.rules.model.program import VALUE
from statwright.rules.model.reserved import ACTOR, QUANTITY, RESULT, SELF, TARGET
from statwright.rules.model.triggers import BYSTANDERS, GONE, Held, Trigger

if TYPE_CHECKING:
    from statwright.play.compiled.program import Program

Changes = dict[str, Any]


class Holding(NamedTuple):
    """A trigger, and the kinds of fighter that can have it."""

    held: Held
    kinds: tuple[Kind, ...]
    effect: EffectShape | None = None


def fire(code: Code, occasion: Occasion) -> Changes:
    """What triggers make of it: its changed parameters, and whether it is stopped or decided."""
    changes: Changes = {STOPPED: False, DECIDED: False, SUCCESS: False}
    program = code.program
    if not (everyone := _holdings(program.kinds, occasion)):
        return changes
    triggers = [each.held.trigger for each in everyone]
    for trigger in triggers:
        changes |= {key: occasion.params[key] for key in trigger.changes if key in occasion.params}
    # Each moment has its own count of `once`, and this one may come in the middle of another.
    once = {each.key: None for each in triggers if each.once and not occasion.is_shared}
    marks = [program.taken_once[key][side] for key in once for side in (0, 1)]
    outer_marks = [code.keep(mark) for mark in marks]
    for mark in marks:
        code.set(mark, 0)
    outer, target = occasion.outer, occasion.target
    listed = (outer.who if outer else None, occasion.actor, target)
    parties: list[Any] = [each for each in dict.fromkeys(listed) if each is not None]

    def fire_for(due: Sequence[Holding], place: int, so_far: Changes, who: Fighter) -> Any:
        is_new = not_(any_of(*(is_among(code, who, each) for each in parties[:place])))
        firing = partial(_fire_for, code, occasion, who, due, so_far)
        return code.keep(code.branch(is_new, firing, so_far.copy))

    watching = (each for each in everyone if each.held.trigger.roles & BYSTANDERS)
    watchers = tuple({k: None for each in watching if _may_hold(code, each) for k in each.kinds})
    for place, party in enumerate([*parties, None]):
        holdings = _holdings(party.kinds if party else watchers, occasion)
        concerned = (each for each in holdings if _may_concern(each, occasion, parties[place:]))
        if not (due := [each for each in concerned if _may_hold(code, each)]):
            continue
        step = partial(fire_for, due, place)
        if type(party) is Fighter:
            changes = step(changes, party)
        elif party:
            changes = fold_targets(code, party, changes, step)
        else:
            changes = fold_fighters(code, watchers, changes, step)
    for mark, was in zip(marks, outer_marks, strict=True):
        code.set(mark, was)
    return changes


def outer_for(code: Code, outer: Outer, occasions: list[Occasion]) -> Outer | None:
    """As little of it as triggers at these moments could need, so that callers share one callee."""
    names: set[str] | None = None
    for occasion in occasions:
        for held, kinds, _ in _holdings(tuple(code.program.kinds), occasion._replace(outer=outer)):
            trigger = held.trigger
            is_theirs = not set(outer.who.kinds).isdisjoint(kinds)
            if trigger.during and (is_theirs or trigger.roles != {"actor"}):
                names = (names or set()) | _locals_read(code, trigger).intersection(
                    trigger.outer_names
                )
            elif is_theirs and trigger.roles & BYSTANDERS:
                # Their triggers come before the actor's own.
                names = names or set()
    if names is None:
        return None
    return Outer(
        outer.who, outer.known_as, tuple(each for each in outer.params if each[0] in names)
    )


def _locals_read(code: Code, trigger: Trigger) -> set[str]:
    steps = trigger.action.steps
    roles = {each.on for each in steps} | {a.role for each in steps for a in each.assignments}
    formulas = code.program.formulas_in(trigger)
    return roles | {name for each in formulas for name in each.locals_read}


def _awaited(program: "Program", occasion: Occasion) -> list[Any]:
    moments = ((occasion.edge, occasion.subject, name) for name in occasion.names)
    return [each for each in moments if each in program.awaited]


def _holdings(kinds: tuple[Kind, ...], occasion: Occasion) -> list[Holding]:
    if not kinds:
        return []
    moments = _awaited(kinds[0].program, occasion)
    effects = tuple([kind.effects(moment) for kind in kinds for moment in moments])
    key = kinds, effects, *moments, occasion.outer and occasion.outer.known_as
    known: dict[Any, list[Holding]] = kinds[0].program.holdings
    if key not in known:
        known[key] = list(_find_holdings(kinds, occasion))
    return known[key]


def _find_holdings(kinds: tuple[Kind, ...], occasion: Occasion) -> Iterator[Holding]:
    """Those that wait for it, in order: the game's and its conditions', entries', and effects'."""

    def waits(trigger: Trigger) -> bool:
        edge, subject, name = trigger.moment
        if name not in occasion.names:
            return False
        is_inside = not trigger.during or (
            occasion.outer and trigger.during in occasion.outer.known_as
        )
        return bool(is_inside) and (edge, subject) == occasion[:2]

    common: dict[tuple[int, Any], Holding] = {}
    for kind in kinds:
        for held in kind.own_triggers.waiting.get(occasion[:2], ()):
            if waits(held.trigger):
                key: Any = id(held.trigger), held.entry and (kind, held.entry)
                common[key] = Holding(held, (*(common[key].kinds if key in common else ()), kind))
        moments = _awaited(kind.program, occasion)
        for shape in {shape: None for each in moments for shape in kind.effects(each)}:
            for trigger in filter(waits, kind.rules.effects[shape.source].triggers):
                key = id(trigger), shape
                others = common[key].kinds if key in common else ()
                common[key] = Holding(Held(trigger), (*others, kind), shape)
    yield from sorted(
        common.values(),
        key=lambda each: (each.effect.name if each.effect else "", bool(each.held.entry)),
    )


def _fire_for(
    code: Code, occasion: Occasion, who: Fighter, holdings: Sequence[Holding], changes: Changes
) -> Changes:
    # An effect that one of these puts on is too late for this moment.
    had = [
        code.keep(who.read(code, each.effect.fact("on"))) if each.effect else True
        for each in holdings
    ]
    for holding, was_on in zip(holdings, had, strict=True):
        run = TriggerCompiler(code, Fighter(who.record, holding.kinds), holding, occasion, changes)
        is_due = all_of(
            who.per_kind(holding.kinds.__contains__),
            was_on,
            occasion.names[holding.held.trigger.moment.name],
            not_(changes[STOPPED]),
        )
        changes = code.keep(code.branch(is_due, run.consider, changes.copy))
    return changes


def _may_concern(holding: Holding, occasion: Occasion, parties: Sequence[Fighter | Group]) -> bool:
    """Whether they may have one of its roles, given which parties they may be."""
    trigger, actors, targets = holding.held.trigger, [occasion.actor], [occasion.target]
    if trigger.during and occasion.outer:
        actors, targets = [occasion.outer.who], [occasion.actor, occasion.target]
    concerned = [*actors * ("actor" in trigger.roles), *targets * ("target" in trigger.roles)]
    possible = {kind for each in concerned if each and each in parties for kind in each.kinds}
    return bool(trigger.roles & BYSTANDERS) or not possible.isdisjoint(holding.kinds)


def _may_hold(code: Code, holding: Holding) -> bool:
    """Most conditions never come about in a given fight, and most charges are never spent."""
    trigger, anyone = holding.held.trigger, Fighter(OWN_RECORD, holding.kinds)
    with code.aside():
        if trigger.recharges:
            return bool(anyone.read(code, Fact("spent", holding.held.key)) != 0)
        return not trigger.condition or condition(code, anyone, trigger.condition) != 0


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
        found: Changes = self.code.branch(
            applies, partial(self._take_effect, own), partial(dict, self._changes)
        )
        return found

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
            elif TARGET in _locals_read(self.code, trigger):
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
        if trigger.reaction and (wanted := self.action.target):
            # It is aimed at whoever else the moment concerns.
            other = self._target if type(self._target) is Fighter else self._actor
            own[wanted.key] = _either(self.who.is_same(self._actor), other, self._actor)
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
