"""Fighters who share their code, and which of their facts and values need a word of memory.

Every fact is taken to be constant until something is compiled that changes it. Whatever has read it
is then out of date, and is compiled again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from statwright.ir.builder import variable
from statwright.ir.expressions import Expr, Word, load
from statwright.ir.statements import Block, Store
from statwright.play.compiled.facts import ABSENT, TURN_FACTS, EffectShape, Fact, Facts, facts_of
from statwright.play.compiled.values import Domain, is_known
from statwright.play.moves import every_move
from statwright.rules.compile.definitions import Definition
from statwright.rules.model.procedures import PutEffect
from statwright.rules.model.program import TrackerShape
from statwright.rules.model.triggers import Held, TriggerIndex

if TYPE_CHECKING:
    from statwright.play.compiled.code import Code
    from statwright.play.compiled.program import Entrant, Program

# In the code that keeps a fighter's derived words up to date, their record.
OWN_RECORD = variable(0)
# A range that has grown so often, or is so wide, is given the whole word, so that it grows no more.
_MOST_WIDENINGS, _WIDEST_OF_USE = 4, 4_096


class Slot(Struct, frozen=True):
    """A word in a fighter's record."""

    offset: int
    domain: Domain

    def read(self, record: Word) -> Any:
        return self.domain.decode(load(record, self.offset))


class Derived(NamedTuple):
    """A word that is worked out from others. Its block ends by storing it."""

    offset: int
    block: Block
    variables: int
    # The offsets of those others.
    reads: frozenset[int]


class Kind:
    def __init__(self, program: "Program", number: int, entrants: Sequence["Entrant"]) -> None:
        self.program, self.number = program, number
        self.name, self.side, states = *entrants[0][:2], [each.state for each in entrants]
        self.state, self.rules = states[0], states[0].rules
        self.starts = {each: facts_of(each) for each in states}
        self._constants: Facts = dict(self.starts[self.state])
        self.slots: dict[Fact, Slot] = {}
        self._widenings = Counter[Fact]()
        # Each after those that it reads.
        self.derived: dict[Hashable, Derived] = {}
        # Those that are read of one whose kind is not known, and so are stored even if constant.
        self.published: dict[Hashable, None] = {}
        self._found: dict[Hashable, Any] = {}
        self._formulas: dict[Hashable, Callable[[Code, Kind], Any]] = {}
        self._readers: dict[Hashable, set[Hashable]] = defaultdict(set)
        every = {fact: None for facts in self.starts.values() for fact in facts}
        for fact in every if states[1:] else (f for f in every if f.sort in ("effect", "turn")):
            for facts in self.starts.values():
                self.allow(fact, facts.get(fact, fact.default))

    def look_up(self, key: Hashable, formula: "Callable[[Code, Kind], Any] | None" = None) -> Any:
        """The constant or the `Slot` of a fact, or of what `formula` derives from the facts."""
        if type(key) is Fact:
            found = self.slots.get(key) or self._constants.get(key, key.default)
        else:
            if key not in self._found:
                self._derive(key, self._formulas.setdefault(key, formula))  # type: ignore[arg-type]
            found = self._found[key]
        # If it has changed since an earlier read, that is the read which is out of date.
        self.program.reads.setdefault((self, key), found)
        return found

    def _derive(self, key: Hashable, formula: "Callable[[Code, Kind], Any]") -> None:
        code = self.program.new_code(1, can_refuse=False)
        with self.program.noting_reads() as reads:
            value = code.guarded(lambda: formula(code, self), instead=ABSENT)
        for _, each in reads:
            self._readers[each].add(key)
        alias = (s for s in reads.values() if type(s) is Slot and s.read(OWN_RECORD) == value)
        if is_known(value):
            self._found[key] = value
        elif not code.block and (slot := next(alias, None)):
            self._found[key] = slot
        else:
            domain = Domain.of(value).storable
            self._found[key] = slot = Slot(self.program.memory.offset(key), domain)
            block = [*code.block, Store(OWN_RECORD, slot.offset, domain.encode(value))]
            read = frozenset(each.offset for each in reads.values() if type(each) is Slot)
            self.derived[key] = Derived(slot.offset, block, code.variables, read)

    def allow(self, fact: Fact, value: Any) -> Slot | None:
        """Let the fact take this value. Gives its slot, unless it still has no need of one."""
        if fact.part == "on" and type(fact.owner) is EffectShape and value != 0:
            shape = fact.owner
            ready = self.rules.effects.get(shape.source)
            for subject in ("", shape.name, shape.source, *dict(shape.changes)):
                self._list(Fact("effects", subject), shape)
            for trigger in ready.triggers if ready else ():
                self.program.waiting_effects[trigger.moment][self, shape] = None
        elif fact.sort == "turn":
            self._list(TURN_FACTS, fact)
        if slot := self.slots.get(fact):
            domain = slot.domain
        elif (constant := self._constants.get(fact, fact.default)) == value:
            return None
        else:
            domain = Domain.of(constant)
        wider = domain.joined(Domain.of(value)).storable
        if not slot or wider != domain:
            self._widenings[fact] += 1
            is_growing = self._widenings[fact] > _MOST_WIDENINGS + len(self.starts)
            if is_growing or wider.high - wider.low > _WIDEST_OF_USE:
                wider = wider.widest
            slot = self.slots[fact] = Slot(self.program.memory.offset(fact), wider)
            self._forget(fact)
        return slot

    @property
    def values_read(self) -> list[str]:
        """The keys on their sheet that the fight reads."""
        return [key for key in self._formulas if type(key) is str]

    def effects(self, subject: str = "") -> tuple[EffectShape, ...]:
        """Those that they can have: all, or those that change this key or go by this name."""
        found: tuple[EffectShape, ...] = self.look_up(Fact("effects", subject))
        return found

    def _list(self, listing: Fact, item: object) -> None:
        if item not in (items := self._constants.get(listing, ())):
            self._constants[listing] = (*items, item)
            self._forget(listing)

    def _forget(self, key: Hashable) -> None:
        self._found.pop(key, None)
        self.derived.pop(key, None)
        for reader in self._readers.pop(key, ()):
            self._forget(reader)

    def words_to_keep(self, loaded: Set[int]) -> list[Derived]:
        """Those of its derived and published words that are loaded, or lead to one that is."""
        words = list(self.derived.values())
        for key in self.published:
            offset, found = self.program.memory.offset(key), self.look_up(key)
            if found is not ABSENT and not (type(found) is Slot and found.offset == offset):
                value = found.read(OWN_RECORD) if type(found) is Slot else found
                reads = frozenset([found.offset] if type(found) is Slot else ())
                if isinstance(value, int | Expr):
                    words.append(Derived(offset, [Store(OWN_RECORD, offset, value)], 1, reads))
        needed, kept = set(loaded), []
        for each in reversed(words):
            if each.offset in needed:
                needed |= each.reads
                kept.append(each)
        return kept[::-1]

    @cached_property
    def own_triggers(self) -> TriggerIndex:
        """The game's and their entries', which they have whatever their effects."""
        return (self.state.replace(effects=()) if self.state.effects else self.state).triggers

    @property
    def possible_triggers(self) -> list[Held]:
        of_effects = (
            Held(each) for ready in self.rules.effects.values() for each in ready.triggers
        )
        return [*self.own_triggers.held, *of_effects]

    @property
    def can_link(self) -> bool:
        """Whether they have, or could put on, an effect that hangs on another."""
        actions = [each.action for each in every_move(self.state)]
        actions += [each.trigger.action for each in self.possible_triggers]
        steps = [step.instruction for action in actions for step in action.steps]
        had = (effect.hangs_on for state in self.starts for effect in state.effects)
        return any(had) or any(type(each) is PutEffect and each.hangs_on for each in steps)

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """The game's and their trackers'. No effect is written into the formulas."""
        trackers = self.state.trackers.items()
        shapes = tuple(TrackerShape(key, each.name, each.max is not None) for key, each in trackers)
        own = self.rules.variation(shapes).definitions if shapes else None
        return own | self.rules.definitions if own else self.rules.definitions


def affected(words: Sequence[Derived], offsets: Set[int]) -> list[Derived]:
    changed, found = set(offsets), []
    for each in words:
        if not changed.isdisjoint(each.reads):
            changed.add(each.offset)
            found.append(each)
    return found
