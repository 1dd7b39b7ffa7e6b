"""Everything that a kind of fighter could do with a turn, and what they use up."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

from msgspec import Struct

from statwright.character.state import State
from statwright.character.unhurt import fully_recovered
from statwright.errors import StatwrightError
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.values import show_value
from statwright.play.compiled.facts import Fact
from statwright.play.compiled.kinds import Kind
from statwright.play.moves import Move, every_move, needs_dice
from statwright.rules.compile.procedures.scope import first_own_check
from statwright.rules.model.contents import find_instances
from statwright.rules.model.inputs import Input, title
from statwright.rules.model.procedures import (
    Action,
    Check,
    FollowUp,
    PutEffect,
    dependent_lets,
    forwarded_name,
)
from statwright.rules.model.reserved import ATTACK, SCENE, SELF, THEN
from statwright.rules.rules import Rules

# The most ways to take one move that are tried.
MOST_CHOICES = 24
_LAST_BIT = 19
# So that one charge is valued at about as much as one of a few slots.
_USUAL_CHARGES = 3


class Option(Struct, eq=False, dict=True):
    """A move, with a value for each parameter that is the fighter's choice."""

    # From 1.
    number: int
    kind: Kind
    move: Move
    chosen: dict[str, Any]
    label: str
    # In a routine of several attacks, each leads to the next. Only the first is chosen.
    in_routine: bool = False
    next: "Option | None" = None
    is_offered: bool = True
    # Whether it must spend its own part of the turn. Otherwise each attack of a routine could be
    # taken in place of the others, as one of the repeats that they leave.
    starts_anew: bool = False

    @property
    def action(self) -> Action:
        return self.move.action

    @property
    def times(self) -> Formula | None:
        return self.action.routine if self.in_routine else self.action.per_turn

    @property
    def is_for_foes(self) -> bool:
        """Whether it hits or misses. Any other move is tried on both sides."""
        return bool(self.action.hit or any(step.hit for step in self.action.steps))

    @property
    def is_attack(self) -> bool:
        return self.action.key == ATTACK and bool(self.action.target)

    @property
    def is_plain_attack(self) -> bool:
        return self.is_attack and not self.chosen

    @property
    def is_area(self) -> bool:
        return bool(self.action.target and self.action.target.several)

    @property
    def chain(self) -> list["Option"]:
        return [self, *(self.next.chain if self.next else ())]

    @property
    def cost(self) -> Hashable:
        """Equal for options that a turn either has the parts for, or has not."""
        action = self.action
        has_repeats = action.per_turn or action.routine or action.repeats_as
        return action.takes, action.repeats_key if has_repeats and not self.starts_anew else ""

    @cached_property
    def leads_to_area(self) -> bool:
        return any(each.is_area for each in self.chain)

    @cached_property
    def is_off_turn(self) -> bool:
        parts = self.kind.rules.fight.parts
        return any(parts[key].off_turn for key in self.action.takes or ())

    @cached_property
    def effects(self) -> list[tuple[str, bool]]:
        """The name of each effect that it is for, and whether that goes on its taker."""
        state, found = self.kind.state, []
        known = _worked_out(state, self.move, self.chosen)
        for step in self.action.steps:
            put = step.instruction
            if type(put) is PutEffect and put.name.locals_read <= known.keys():
                when = step.when
                is_settled = when and when.locals_read <= known.keys() and not when.reads_sheet
                if not (when and is_settled) or needs_dice(when) or _try(when, state, known, True):
                    found.append((_try(put.name, state, known, ""), not (step.on or step.each)))
        return found

    def lets_for(self, formula: Formula) -> list[tuple[str, Formula]]:
        """Those of its action's lets that this formula depends on."""
        lets = self.action.lets
        return [each for each in lets if formula.locals_read & dependent_lets(each[0], lets)]


def options_of(kinds: Sequence[Kind]) -> list[Option]:
    options: list[Option] = []

    def add(kind: Kind, move: Move, chosen: dict[str, Any], label: str) -> Option:
        options.append(Option(len(options) + 1, kind, move, chosen, label))
        options[-1].starts_anew = bool(routine[1:]) and move in routine
        return options[-1]

    for kind in kinds:
        moves = [each for each in fight_moves(kind.state) if not unfilled(each.action)]
        rested = fully_recovered(kind.state)
        if (routine := [each for each in moves if each.in_routine(kind.state)])[1:]:
            *firsts, last = (each.label for each in routine)
            label, before = f"{', '.join(firsts)} and {last}", None
            for move in routine:
                option = add(kind, move, {}, move.label if before else label)
                option.in_routine, option.is_offered = True, before is None
                if before:
                    before.next = option
                before = option
        for move in moves:
            for chosen in islice(_distinct_choices(move, rested), MOST_CHOICES):
                add(kind, move, chosen, _label(move, chosen))
    return options


def fight_moves(state: State) -> Iterator[Move]:
    for move in every_move(state):
        action = move.action
        is_called_for = action.key in state.rules.fight.prompts and not move.entry_used
        if action.is_move and not is_called_for if action.in_fight is None else action.in_fight:
            yield move


def unfilled(action: Action) -> list[str]:
    """The parameters that someone would have to type."""
    given = (action.target, action.tool)
    return [
        k
        for k, p in action.params.items()
        if p.required and p not in given and k not in action.chosen
    ]


def _distinct_choices(move: Move, rested: State) -> Iterator[dict[str, Any]]:
    """Not those that are refused even to one who is rested, or that change nothing."""
    action, seen = move.action, set()
    acting = action.steps, action.catches, action.most_targets, action.per_turn
    steps_read = {name for each in find_instances(acting, Formula) for name in each.locals_read}
    for chosen in islice(_choices(move, rested.rules), MOST_CHOICES**2):
        known = _worked_out(rested, move, chosen) if action.chosen else {}
        tests = (each.that for each in action.requirements if each.that.locals_read <= known.keys())
        is_refused = any(not (needs_dice(t) or _try(t, rested, known, instead=True)) for t in tests)
        # A choice acts through the lets that read it, if those are known, and else by itself.
        readers = [name for name, let in action.lets if let.locals_read.intersection(action.chosen)]
        is_seen_whole = known.keys() >= set(readers) and steps_read.isdisjoint(action.chosen)
        outcome = (
            (chosen.get(THEN), *(known[name] for name in readers))
            if is_seen_whole
            else tuple(chosen.items())
        )
        if outcome not in seen and not (is_refused and chosen):
            seen.add(outcome)
            yield chosen


def _worked_out(state: State, move: Move, chosen: Params) -> dict[str, Any]:
    """The parameters and lets that need no dice and no target."""
    action = move.action
    known = {key: each.default for key, each in action.params.items() if each.default is not None}
    known |= {**move.params, **chosen}
    unknown = {SCENE, SELF, *([action.target.key] if action.target else ())}
    for name, let in action.lets:
        value = None if needs_dice(let) or let.locals_read & unknown else _try(let, state, known)
        if value is None:
            unknown.add(name)
            known.pop(name, None)
        else:
            known[name] = value
    return known


def _try(formula: Formula, state: State, params: Params, instead: Any = None) -> Any:
    try:
        return formula(state.frame, params)
    except StatwrightError:
        return instead


def _choices(move: Move, rules: Rules) -> Iterator[dict[str, Any]]:
    action = move.action
    chosen = {
        key: values for key, param in action.params.items() if (values := _values(action, param))
    }
    if THEN in action.params and (let := first_own_check(action.lets)):
        check = rules.checks[dict(action.lets)[let].asks[0].check]
        chosen[THEN] = [
            None,
            *(k for k, f in check.follow_ups.items() if _can_pay(move, check, f, rules)),
        ]
    for picks in product(*chosen.values()):
        yield {key: value for key, value in zip(chosen, picks, strict=True) if value is not None}


def _can_pay(move: Move, check: Check, follow_up: FollowUp, rules: Rules) -> bool:
    """Not if its cost needs something, such as an entry, that this way of taking the move lacks."""
    wanted = rules.actions[follow_up.action].params if follow_up.action else {}
    needed = (
        forwarded_name(each) for key, each in follow_up.arguments.items() if wanted[key].required
    )
    lacking = (key for key in needed if key in check.params and check.params[key].optional)
    return all(key in move.params for key in lacking)


def _values(action: Action, param: Input) -> list[Any]:
    """What a fighter may choose for it, where None leaves it out."""
    if param.key not in action.chosen:
        return []
    values: Any = param.choices or (False, True)
    if param.type.numeric:
        values = range(param.min or 0, (param.max or 0) + 1)[:MOST_CHOICES]
    return [None] * (not param.required) + [each for each in values if each != param.default]


def _label(move: Move, chosen: dict[str, Any]) -> str:
    params = move.action.params

    def shown(key: str, value: Any) -> str:
        name = params[key].label.lower()
        return (
            name if value is True else f"{name} {params[key].choices.get(value, show_value(value))}"
        )

    return move.label + (f" ({', '.join(map(shown, chosen, chosen.values()))})" if chosen else "")


class Supply(NamedTuple):
    """A fact that tells how much of something is left, or with a `sign` of -1 how much is used."""

    label: str
    fact: Fact
    sign: int
    # About how much of it they have when it is full.
    whole: int


def supplies_of(kind: Kind) -> list[Supply]:
    """Of all that the fight can change, what counts as being used up."""
    whole = (f for f, s in kind.slots.items() if not s.domain.options and s.domain.denominator == 1)
    return [
        Supply(found[0], fact, found[1], max(1, int(found[2])))
        for fact in whole
        if (found := _supply(kind, fact))
    ]


def _supply(kind: Kind, fact: Fact) -> tuple[str, int, Any] | None:
    key, fight = str(fact.owner), kind.rules.fight
    if fact.sort == "field":
        return key, 1, kind.starts[kind.state][fact]
    if fact.sort == "spent":
        held = [each for each in kind.own_triggers.held if each.key == key]
        if any(e.trigger.recharges and e.trigger.moment.subject == "time" for e in held):
            return None
        labels = [each.trigger.label for each in held if not each.trigger.recharges]
        labels += [key.partition("/")[2], title(key.rpartition(".")[2])]
        return next(filter(None, labels)), -1, _USUAL_CHARGES
    if fact.sort != "input":
        return None
    if tracker := kind.state.trackers.get(key.removesuffix(".lost")):
        return tracker.name, 1 if tracker.max is None else -1, tracker.max or tracker.value
    pools = (each for each in kind.definitions.values() if each.adjusts and each.adjusts[0] == key)
    value = next(pools, kind.definitions[key])
    if value.key in (fight.pool, *(keys_read(fight.out.node) if fight.out else ())):
        return None
    if value.adjusts:
        values = kind.state.values
        return value.label, value.adjusts[1], values.get(f"{value.key}.max", values[value.key])
    # A plain number counts if they start with some, as of chips and unlike wounds.
    is_plain = value.listed and value.type.numeric and not value.stat
    had = kind.state.values[key]
    return (value.label, 1, had) if is_plain and had > 0 else None


def cost_bits(options: Sequence[Option]) -> dict[Option, int]:
    """A bit for each, which those of one kind and `cost` share. Past what a word holds, all do."""
    costs: dict[Kind, list[Hashable]] = {}
    for each in options:
        if each.cost not in (own := costs.setdefault(each.kind, [])):
            own.append(each.cost)
    return {each: 2 ** min(costs[each.kind].index(each.cost), _LAST_BIT) for each in options}
