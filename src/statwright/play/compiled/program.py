"""All that is compiled for some fighters: their kinds, their memory and their functions."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from statwright import limits
from statwright.character.state import State
from statwright.character.unhurt import unhurt
from statwright.ir.builder import Builder, variable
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
from statwright.ir.statements import Function
from statwright.language.scalar.compiler import Formula
from statwright.play.compiled import actions, effects, triggers
from statwright.play.compiled.code import Code
from statwright.play.compiled.facts import ABSENT, EffectShape, likeness
from statwright.play.compiled.fighters import Fighter
from statwright.play.compiled.formulas import ROUNDINGS, Evaluator, holds
from statwright.play.compiled.kinds import OWN_RECORD, Kind, Slot, affected
from statwright.play.compiled.memory import (
    DEAD,
    FULL,
    GOES_AGAIN,
    ID,
    KIND,
    OUT,
    POINTS,
    ROLLED,
    SIDE,
    Memory,
)
from statwright.play.compiled.values import LARGEST, total
from statwright.play.scene import points
from statwright.rules.model.contents import MESSAGE_FIELDS, find_instances
from statwright.rules.model.triggers import GONE, Edge, Held, Moment

_TERMS_TO_A_FUNCTION, _TERMS_TO_A_PULSE = 20, 5_000
_UNSETTLED = ("unsettled",)
# A reaction is taken by one who has at most so many eighths of their points, or always, or never.
EIGHTHS, ALWAYS = 8, 1_000
# All that was looked up of a kind or of the program, with what was found.
Reads: TypeAlias = "dict[tuple[Kind | Program, Any], Any]"


class TooLargeError(Exception):
    """Unlike other errors in compiling, it is not put off until its code is reached."""


class Entrant(NamedTuple):
    # Those of one name and side share their code, if they differ only in their facts.
    name: str
    side: int
    state: State


class _Compiled(NamedTuple):
    write: Callable[[Code], Any]
    reads: Reads
    # Its variables, the offsets that it loads, and the functions that it calls.
    uses: Set[Any]


class Program:
    # Triggers take actions, and actions set off triggers, so each reaches the other through here.
    fire, outer_for = staticmethod(triggers.fire), staticmethod(triggers.outer_for)
    call_action = staticmethod(actions.call_action)

    def __init__(
        self, entrants: Sequence[Entrant], most_places: int, pulse: Callable[[], None]
    ) -> None:
        """`pulse` is called often, and may raise to stop."""
        self._pulse, self._terms, self._next_pulse = pulse, 0, 0
        self.memory = Memory(most_places)
        self.reads: Reads = {}
        # The effects whose triggers wait for each moment, with each kind that can have them.
        self.waiting_effects: dict[Moment, dict[tuple[Kind, EffectShape], None]] = defaultdict(dict)
        alike: dict[Hashable, list[Entrant]] = {}
        for each in dict.fromkeys(entrants):
            alike.setdefault((each.name, each.side, likeness(each.state)), []).append(each)
        self.kinds = tuple(Kind(self, n, group) for n, group in enumerate(alike.values()))
        self.kind_of = {
            e: kind for kind, group in zip(self.kinds, alike.values(), strict=True) for e in group
        }
        self.tallies = {k: v for kind in self.kinds for k, v in kind.rules.fight.tallies.items()}
        self.memory.tallies = {name: self.memory.words(2) for name in self.tallies}
        held = [(kind, each) for kind in self.kinds for each in kind.possible_triggers]
        self.awaited = {each.trigger.moment for _, each in held}
        self.taken_once: dict[str, Region] = defaultdict(partial(Region, 2))
        self.reactions = {(k, each.key): each for k, each in held if each.trigger.reaction}
        self.reaction_numbers = {key: number for number, key in enumerate(self.reactions)}
        self.reaction_levels, self.reactions_taken = (Region(len(self.reactions)) for _ in "12")
        self.has_links = any(kind.can_link for kind in self.kinds)
        self.has_passes = any(kind.rules.fight.passes for kind in self.kinds)
        for key in (ROLLED, GOES_AGAIN) * self.has_passes:
            self.memory.offset(key)
        self.reads_round = False
        self.kept_words: dict[Hashable, Any] = {DEAD: _is_dead, OUT: _is_out, POINTS: _points}
        self._functions: dict[Hashable, Function] = {}
        self._entries: list[Function] = []
        self._pending: list[Function] = []
        # The triggers that wait for each occasion, given the effects that have been met so far.
        self.holdings: dict[Hashable, Any] = {}
        self._compiled: dict[Function, _Compiled] = {}
        self._refreshers: dict[tuple[Kind, frozenset[int], bool], Function] = {}
        self._formulas: dict[int, tuple[object, list[Formula]]] = {}

    # Functions

    def entry(self, write: Callable[..., Any], parameters: int = 0) -> Function:
        """A function to be called from outside. It has no body until `finish`."""
        arguments = tuple(map(variable, range(parameters)))
        self._entries.append(function := self.function(object(), parameters, write, arguments))
        return function

    def function(
        self,
        key: Hashable,
        parameters: int,
        write: Callable[..., Any],
        arguments: Any,
        *,
        at_once: bool = False,
    ) -> Function:
        if (function := self._functions.get(key)) is None:
            function = self._functions[key] = Function(parameters)
            self._compiled[function] = _Compiled(lambda code: write(code, *arguments), {}, set())
            (self._compile if at_once else self._pending.append)(function)
        return function

    def keep_up_to_date(self, key: Hashable, formula: Callable[[Code, Fighter], Any]) -> None:
        """Have a whole number in every record, at this key's offset, for outside code to read."""
        self.kept_words[key] = formula
        self.memory.offset(key)

    def refresher(self, kind: Kind, changed: frozenset[int], settling: bool) -> Function:
        """Brings up to date the derived words of a record in which these have changed."""
        return self._refreshers.setdefault((kind, changed, settling), Function(1))

    def new_code(self, parameters: int, *, can_refuse: bool) -> Code:
        return Code(self, parameters, can_refuse)

    @contextmanager
    def noting_reads(self, *, also_outside: bool = False) -> Iterator[dict[Any, Any]]:
        outer, self.reads = self.reads, {}
        try:
            yield self.reads
        finally:
            if also_outside:
                outer |= self.reads | outer
            self.reads = outer

    def spend(self, terms: int) -> None:
        """Count the work of compiling, in terms of a formula."""
        self._terms += terms
        if self._terms > self._next_pulse:
            self._next_pulse = self._terms + _TERMS_TO_A_PULSE
            self._pulse()
        if self._terms > limits.COMPILED_TERMS:
            raise TooLargeError

    def finish(self) -> None:
        """Compile each function, and again if what it took to be constant turns out not to be."""
        settlers = {kind: self.entry(partial(_settle, kind), 1) for kind in self.kinds}
        self._pending.reverse()
        while self._pending:
            while self._pending:
                self._compile(self._pending.pop())
            # The small go first. If they find more that can change, the large then know of it.
            stale = filter(self._is_stale, self._in_use())
            self._pending = sorted(stale, key=lambda each: -len(self._compiled[each].reads))
        self._write_refreshers(settlers)

    def _compile(self, function: Function) -> None:
        code, write = (
            self.new_code(function.parameters, can_refuse=True),
            self._compiled[function].write,
        )
        with self.noting_reads() as reads:
            code.guarded(partial(write, code))
        self.spend(_TERMS_TO_A_FUNCTION + len(reads))
        self._compiled[function] = _Compiled(write, reads, uses := code.finish(function))
        self.reads_round |= not uses.isdisjoint(code.round_variables)

    def _in_use(self) -> list[Function]:
        """In the order in which they were first asked for, so that compiling is repeatable."""
        found, pending = set(self._entries), list(self._entries)
        while pending:
            callees = (self._compiled.keys() & self._compiled[pending.pop()].uses) - found
            found |= callees
            pending += callees
        return [each for each in reversed(self._compiled) if each in found]

    def _is_stale(self, function: Function) -> bool:
        reads = self._compiled[function].reads.items()
        return any(owner.look_up(key) != found for (owner, key), found in reads)

    def _write_refreshers(self, settlers: Mapping[Kind, Function]) -> None:
        in_use = set().union(*(self._compiled[each].uses for each in self._in_use()))
        loaded = {each[1] for each in in_use if type(each) is tuple}
        loaded |= set(map(self.memory.offset, [*self.kept_words, _UNSETTLED]))
        words = {kind: kind.words_to_keep(loaded) for kind in self.kinds}
        for kind in self.kinds:
            if ABSENT in map(kind.look_up, [*self.kept_words, _UNSETTLED]):
                raise UnsupportedError(f"How {kind.name} stands cannot be worked out.")
            self.refresher(kind, frozenset(), False)
        for (kind, changed, settling), function in self._refreshers.items():
            code = Builder(1)
            code.variables = max((each.variables for each in words[kind]), default=1)
            was_out = code.let(load(OWN_RECORD, OUT, 0, 1))
            stale = affected(words[kind], changed) if changed else words[kind]
            code.block += [statement for each in stale for statement in each.block]
            if any(each.offset == OUT for each in stale):
                has_changed = not_(equal(was_out, load(OWN_RECORD, OUT, 0, 1)))
                code.set(self.memory.changed, any_of(self.memory.changed, has_changed))
            if settling and type(unsettled := kind.look_up(_UNSETTLED)) is Slot:
                with code.when(unsettled.read(OWN_RECORD)):
                    code.call(settlers[kind], OWN_RECORD)
            code.finish(function)

    # Memory

    def record(self, entrant: Entrant, number: int) -> list[int]:
        """Its derived words are still to be worked out, by `refresher` with nothing changed."""
        kind, words = self.kind_of[entrant], [0] * self.memory.record_size
        facts = kind.starts[entrant.state]
        for fact, slot in kind.slots.items():
            word = slot.domain.encode(facts.get(fact, fact.default))
            assert isinstance(word, int)
            words[slot.offset] = word
        words[KIND], words[ID], words[SIDE] = kind.number, number, kind.side
        words[FULL] = _full_points(entrant.state)
        return words

    # What the code of actions and triggers asks

    def look_up(self, moment: Moment) -> int:
        """How many `waiting_effects` it has. They only grow, so this tells when they change."""
        count = len(self.waiting_effects[moment])
        self.reads.setdefault((self, moment), count)
        return count

    def conditions_awaited(self, edge: Edge) -> list[str]:
        moments = (each for each in self.awaited if each[:2] == (edge, "condition"))
        return sorted({each.name.removeprefix(GONE) for each in moments})

    def formulas_in(self, rule: object) -> list[Formula]:
        """Those of an action, a step or a trigger, apart from its messages."""
        if id(rule) not in self._formulas:
            # Holding the rule keeps its id from being another's.
            self._formulas[id(rule)] = rule, [*find_instances(rule, Formula, MESSAGE_FIELDS)]
        return self._formulas[id(rule)][1]

    def wants(self, code: Code, who: Fighter, reaction: Held) -> Word:
        level = self.reaction_levels[self._reaction_number(who, reaction)]
        return all_of(
            level > 0, load(who.record, POINTS) * EIGHTHS <= load(who.record, FULL) * level
        )

    def count_reaction(self, code: Code, who: Fighter, reaction: Held) -> None:
        code.increase(self.reactions_taken[self._reaction_number(who, reaction)])

    def _reaction_number(self, who: Fighter, reaction: Held) -> Any:
        return who.per_kind(lambda kind: self.reaction_numbers[kind, reaction.key])


def _full_points(state: State) -> int:
    return min(LARGEST, max(1, points(unhurt(state)), points(state)))


def _settle(kind: Kind, code: Code, record: Word) -> None:
    """It also asks for the words that a fight's loop reads, so that they are kept up to date."""
    who = Fighter(record, (kind,))
    for key, formula in code.program.kept_words.items():
        who.has(key, formula)
        kind.published[key] = None
    who.has(_UNSETTLED, effects.is_unsettled)
    effects.settle(code, who)


def _is_dead(code: Code, who: Fighter) -> Word:
    return holds(code, who, who.kind.rules.fight.dead)


def _is_out(code: Code, who: Fighter) -> Word:
    return any_of(holds(code, who, who.kind.rules.fight.out), _is_dead(code, who))


def _points(code: Code, who: Fighter) -> Any:
    pool = who.kind.rules.fight.pool
    parts = (key for key in (pool, f"{pool}.temp") if key in who.kind.state.values)
    return ROUNDINGS["trunc"](total([Evaluator(code, who).value(key) for key in parts]))
