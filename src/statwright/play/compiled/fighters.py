"""Read and change a fighter, of whom it may be known only that they are one of several kinds."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from statwright.errors import RefusedError
from statwright.ir.expressions import Word, any_of, equal, load, look_up
from statwright.ir.statements import Store
from statwright.play.compiled.code import Code, Compound
from statwright.play.compiled.facts import ABSENT, EffectShape, Fact, added_to
from statwright.play.compiled.kinds import OWN_RECORD, Kind, Slot
from statwright.play.compiled.memory import DEAD, ID, KIND, OUT, flag
from statwright.play.compiled.values import LARGEST, Domain, one_of

if TYPE_CHECKING:
    Formula = Callable[[Code, "Fighter"], Any]


class Fighter(Compound, frozen=True):
    # The address of their record.
    record: Word
    kinds: tuple[Kind, ...]

    @property
    def kind(self) -> Kind:
        """For one whose kind is known."""
        [kind] = self.kinds
        return kind

    @property
    def side(self) -> Word:
        side: Word = self.per_kind(lambda kind: kind.side)
        return side

    @property
    def id(self) -> Word:
        return load(self.record, ID, 0, LARGEST)

    @property
    def is_out(self) -> Word:
        return flag(self.record, OUT)

    @property
    def is_dead(self) -> Word:
        return flag(self.record, DEAD)

    def is_same(self, other: "Fighter") -> Word:
        return not set(self.kinds).isdisjoint(other.kinds) and equal(self.record, other.record)

    @property
    def _number(self) -> Word:
        return load(self.record, KIND, 0, max(each.number for each in self.kinds))

    def read(self, code: Code, key: Hashable, formula: "Formula | None" = None) -> Any:
        """A fact, or what `formula` derives from their facts. It is refused if they lack it."""
        if len(self.kinds) == 1:
            one = self.kinds[0].look_up(key, formula and partial(_of_own_record, formula))
            if one is not ABSENT:
                return one.read(self.record) if type(one) is Slot else one
        found = self._look_up(key, formula)
        if lacking := [kind for kind, each in found.items() if each is ABSENT]:
            if len(lacking) == len(found):
                raise RefusedError(f"'{key}' has no value.")
            code.refuse_if(self.per_kind(lambda kind: kind in lacking))
            found = {kind: each for kind, each in found.items() if each is not ABSENT}
        first, *others = found.values()
        if all(each == first for each in others):
            return first.read(self.record) if type(first) is Slot else first
        domains = [
            each.domain if type(each) is Slot else Domain.of(each) for each in found.values()
        ]
        if any(each.options or each.denominator > 1 for each in domains):
            if Slot not in map(type, found.values()):
                return self.per_kind(lambda kind: found.get(kind, first))
            them = Fighter(self.record, tuple(found))
            return them.by_kind(code, lambda one: one.read(code, key, formula))
        for kind in found:
            kind.published[key] = None
        return Slot(code.memory.offset(key), reduce(Domain.joined, domains)).read(self.record)

    def has(self, key: Hashable, formula: "Formula | None" = None) -> Word:
        found = self._look_up(key, formula)
        has: Word = self.per_kind(lambda kind: found[kind] is not ABSENT)
        return has

    def _look_up(self, key: Hashable, formula: "Formula | None") -> dict[Kind, Any]:
        derive = formula and partial(_of_own_record, formula)
        return {kind: kind.look_up(key, derive) for kind in self.kinds}

    def effects(self, subject: str = "") -> list[EffectShape]:
        shapes = {shape: None for kind in self.kinds for shape in kind.effects(subject)}
        return sorted(shapes, key=lambda shape: shape.name)

    def require_none_added(self, code: Code, *lists: str) -> None:
        """Only the entries that they started with are compiled."""
        for key in lists:
            code.stop_if(self.read(code, added_to(key)), f"Play adds to {key}, which rules read.")

    def per_kind(self, constant: Callable[[Kind], Any]) -> Any:
        found = {kind.number: constant(kind) for kind in self.kinds}
        usual = found[self.kinds[0].number]
        if len(found) == 1:
            return usual
        return one_of(self._number, [found.get(n, usual) for n in range(max(found) + 1)])

    def by_kind(self, code: Code, write: Callable[["Fighter"], Any]) -> Any:
        """Compile this for each kind that they may be."""
        cases = {k.number: partial(write, Fighter(self.record, (k,))) for k in self.kinds}
        return code.switch(self._number, cases)

    def by_group(
        self, code: Code, group_of: Callable[[Kind], Hashable], write: Callable[["Fighter"], Any]
    ) -> Any:
        """Compile this once for each group of kinds."""
        groups: dict[Hashable, list[Kind]] = {}
        for kind in self.kinds:
            groups.setdefault(group_of(kind), []).append(kind)
        numbers = {kind: n for n, kinds in enumerate(groups.values()) for kind in kinds}
        cases = [partial(write, Fighter(self.record, tuple(each))) for each in groups.values()]
        return code.switch(self.per_kind(numbers.__getitem__), dict(enumerate(cases)))

    def run(
        self,
        code: Code,
        name: Hashable,
        write: Callable[..., Any],
        *arguments: Any,
        at_once: bool = False,
    ) -> Word:
        """Like `Code.run`. `write` takes the fighter first, and their kind is then known."""

        def dispatch(code: Code, who: Fighter, *given: Any) -> Any:
            def call(one: Fighter) -> None:
                code.give(one.run(code, name, write, *given, at_once=at_once))

            who.by_kind(code, call)

        return code.run(
            name, dispatch if self.kinds[1:] else write, self, *arguments, at_once=at_once
        )

    def write(self, code: Code, facts: Mapping[Fact, Any], *, settling: bool = True) -> None:
        """Store these, and bring all that follows from them up to date."""
        if len(self.kinds) > 1:
            write = partial(_write, tuple(facts), settling)
            self.run(code, ("write", settling, *facts), write, *facts.values(), at_once=True)
            code.has_written = True
            return
        kind, stores = self.kind, []
        for fact, value in facts.items():
            kind.allow(fact, value)
            if type(slot := kind.look_up(fact)) is Slot:
                stores.append(Store(self.record, slot.offset, code.let(slot.domain.encode(value))))
        code.block += stores
        code.has_written |= bool(stores)
        if stores and not all(fact.sort in ("spent", "noticed") for fact in facts):
            changed = frozenset(each.offset for each in stores)
            code.call(code.program.refresher(kind, changed, settling), self.record)


def _write(facts: Sequence[Fact], settling: bool, code: Code, who: Fighter, *values: Any) -> None:
    who.write(code, dict(zip(facts, values, strict=True)), settling=settling)


def _of_own_record(formula: "Formula", code: Code, kind: Kind) -> Any:
    return formula(code, Fighter(OWN_RECORD, (kind,)))


def fold_fighters(
    code: Code, kinds: Sequence[Kind], first: Any, step: Callable[[Any, Fighter], Any]
) -> Any:
    """Like `Code.fold`, over those of these kinds who are in the fight, in its order."""

    def if_of_those_kinds(so_far: Any, record: Word) -> Any:
        every = range(len(code.program.kinds) + 1)
        is_one = look_up(tuple(n in numbers for n in every), load(record, KIND, 0, every[-1]))
        return code.branch(
            is_one, lambda: step(so_far, Fighter(record, tuple(kinds))), lambda: so_far
        )

    if not (numbers := {each.number for each in kinds}):
        return first
    return code.fold(code.memory.order, code.memory.places, first, if_of_those_kinds)


def for_each_fighter(code: Code, kinds: Sequence[Kind], write: Callable[[Fighter], object]) -> None:
    def step(nothing: tuple[()], who: Fighter) -> tuple[()]:
        write(who)
        return nothing

    fold_fighters(code, kinds, (), step)


class HeldEntry(Compound, frozen=True):
    """An entry or a tracker, as a parameter."""

    holder: Fighter
    list: str
    name: str

    @property
    def fields(self) -> Mapping[str, Any]:
        return EntryFields(self.holder, self.name)


class EntryFields(Mapping[str, Any]):
    """Each is read when it is asked for, so that only those that are count as read."""

    def __init__(self, holder: Fighter, name: str) -> None:
        self._holder, self._name = holder, name

    def __getitem__(self, key: str) -> Any:
        found = self._holder.kind.look_up(Fact("field", self._name, key))
        if found is ABSENT:
            raise KeyError(key)
        return found.read(self._holder.record) if type(found) is Slot else found

    def __iter__(self) -> Iterator[str]:
        entries = self._holder.kind.state.entries()
        return iter(next(fields for entry, _, fields in entries if entry.name == self._name))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Group(Compound, frozen=True):
    """Those in `Memory.targets`, as the parameter of an action that takes several."""

    kinds: tuple[Kind, ...]


def fold_targets(code: Code, group: Group, first: Any, step: Callable[[Any, Fighter], Any]) -> Any:
    def for_record(so_far: Any, record: Word) -> Any:
        return step(so_far, Fighter(record, group.kinds))

    return code.fold(code.memory.targets, code.memory.target_count, first, for_record)


def is_among(code: Code, who: Fighter, others: Fighter | Group | None) -> Word:
    if type(others) is not Group:
        return type(others) is Fighter and who.is_same(others)
    found: Word = fold_targets(
        code, others, False, lambda was, each: any_of(was, who.is_same(each))
    )
    return found
