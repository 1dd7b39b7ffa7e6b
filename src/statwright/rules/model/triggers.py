"""Rules that react: an action that is written in place, and the moment that sets it off."""

from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct, structs

from statwright.language.scalar.compiler import NO_FRAME, Formula, Params
from statwright.rules.load.spec import Role, TriggerSpec
from statwright.rules.model.procedures import Action

Edge: TypeAlias = Literal["before", "after"]
# `time` is a turn, a round or a fight.
Subject: TypeAlias = Literal["action", "check", "condition", "time"]

BYSTANDERS = frozenset(["ally", "foe", "other"])
TIMES = ("turn", "round", "fight")
# The start of the name of a condition's going, as in `not prone`.
GONE = "not "


class Moment(NamedTuple):
    edge: Edge
    subject: Subject
    # A key. An action also answers to `shared.KEY`, for each shared part that it uses.
    name: str


class Trigger(Struct, kw_only=True):
    # Names it among all that a character can hold, such as `effects.held.escape`.
    key: str
    # Empty where it goes by the name of the entry that holds it.
    label: str
    moment: Moment
    # The action, or shared part, that the moment must be directly inside.
    during: str = ""
    roles: frozenset[Role] = frozenset(["actor"])
    # Its parameters, steps and costs.
    action: Action
    when: Formula | None = None
    # The start of `when`, if that rolls nothing and reads only the sheet and the moment.
    first_test: Formula | None = None
    written: TriggerSpec
    # What its formulas can read of the moment, and of the action that it is `during`.
    inner_names: tuple[str, ...] = ()
    outer_names: tuple[str, ...] = ()
    # Which of `actor` and `target` they can read, and their name for the entry that holds it.
    role_names: tuple[str, ...] = ()
    entry_name: str = ""
    changes: dict[str, Formula] = {}
    success: Formula | None = None
    stop: Formula | None = None
    reaction: bool = False
    # The parts of a reaction's `when` that its holder's player could work out.
    known_when: list[Formula] = []
    once: Literal["", "side", "fight"] = ""
    # The condition that carries it, and without which it does nothing.
    condition: str = ""
    # Whether all that it does is give back the uses that are counted under its key.
    recharges: bool = False
    # The first tests of its `when`, where they read only optional fields of its entry.
    entry_tests: list[Formula] = []

    def is_for(self, owner: str, fields: Params) -> bool:
        """A list's trigger may be for only some of its entries."""
        if not self.entry_tests:
            return True
        entry = {self.entry_name: SimpleNamespace(list=owner, fields=fields, frame=NO_FRAME)}
        return all(test(NO_FRAME, entry) for test in self.entry_tests)

    def for_entry(self, fields: Params) -> "Trigger":
        """An entry decides whether its triggers have charges, but not what they take."""
        action = self.action.for_entry(fields, ())
        return self if action is self.action else structs.replace(self, action=action)


class Held(NamedTuple):
    """A trigger as one character holds it: by the game's rules, an entry or an effect."""

    trigger: Trigger
    entry: str = ""
    # The value of the effect.
    value: int | None = None

    @property
    def label(self) -> str:
        return self.trigger.label or self.entry

    @property
    def key(self) -> str:
        return key_with_entry(self.trigger.key, self.entry)


def key_with_entry(key: str, entry: str) -> str:
    """Each entry's uses are counted apart."""
    return f"{key}/{entry}" if entry else key


class TriggerIndex:
    """Triggers in the order in which they fire, by the kind of moment that they wait for."""

    def __init__(self, held: Iterable[Held] = (), gainable: Iterable[Trigger] = ()) -> None:
        """`gainable` are those that an action could give their holder as it goes on."""
        self.held = list(held)
        self._gainable = [each for each in gainable if each.action.results_read]
        self.waiting: dict[tuple[Edge, Subject], list[Held]] = {}
        for each in self.held:
            self.waiting.setdefault(each.trigger.moment[:2], []).append(each)
        own = [each.trigger for each in self.held]
        # The conditions of which one must hold for any of them to fire. None if some need none.
        conditions = {each.condition for each in own}
        self._conditions = None if "" in conditions else tuple(conditions)
        # The moments at which they wait on what others do.
        self.watched = frozenset(each.moment for each in own if each.roles & BYSTANDERS)
        self.result_readers = [each for each in own + self._gainable if each.action.results_read]

    def may_fire(self, values: Mapping[str, Any]) -> bool:
        """Whether any of them could, for a holder with this sheet."""
        return self._conditions is None or any(map(values.get, self._conditions))

    def plus(self, more: Sequence[Held]) -> "TriggerIndex":
        return TriggerIndex([*self.held, *more], self._gainable) if more else self
