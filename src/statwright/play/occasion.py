"""A moment as it comes in play, and which triggers wait for it."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, Protocol

from msgspec import Struct

from statwright.play.order import Order
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Action
from statwright.rules.model.triggers import Edge, Subject, Trigger


class OuterAction(Protocol):
    """An action in progress, inside which something else happens."""

    who: int
    action: Action
    params: dict[str, Any]


class Occasion(Struct):
    edge: Edge
    subject: Subject
    # Every name by which a trigger may know it.
    names: Set[str]
    actor: int
    targets: Sequence[int] = ()
    outer: OuterAction | None = None
    # What is known of the action or check, and which of that are its parameters.
    params: Mapping[str, Any] = {}
    inputs: Mapping[str, Input] = {}

    # What its triggers have done to it so far.
    fired: bool = False
    changed: dict[str, Any] = {}
    stopped: bool = False
    success: bool | None = None
    decided_by: str = ""
    # Each trigger that is for a side or the fight and has been taken, with that side.
    taken: set[tuple[str, int]] = set()
    # By a trigger's identity: what it can read, and the version of the scene that this is of.
    known: dict[int, tuple[int, dict[str, Any]]] = {}

    @property
    def parties(self) -> list[int]:
        """In the order in which their triggers fire."""
        return [self.outer.who if self.outer else self.actor, self.actor, *self.targets]

    def roles_for(self, trigger: Trigger) -> tuple[int, Sequence[int]]:
        """Whom that trigger calls the actor, and the targets."""
        if trigger.during and self.outer and self.outer.who != self.actor:
            return self.outer.who, [self.actor]
        return self.actor, self.targets

    def concerns(self, trigger: Trigger, holder: int, order: Order | None) -> bool:
        """Whether it is the trigger's moment, with the holder in one of its roles."""
        if trigger.moment.name not in self.names:
            return False
        if trigger.during and not (self.outer and trigger.during in self.outer.action.known_as):
            return False
        (actor, targets), roles = self.roles_for(trigger), trigger.roles
        if ("actor" in roles and holder == actor) or ("target" in roles and holder in targets):
            return True
        if holder == actor or order is None:
            return False
        sides = order.sides
        mine, theirs = sides.get(holder), sides.get(actor)
        if mine is None or theirs is None:
            return False
        return "other" in roles or bool(
            mine and theirs and ("ally" if mine == theirs else "foe") in roles
        )

    def is_bystander(self, trigger: Trigger, holder: int) -> bool:
        actor, targets = self.roles_for(trigger)
        return holder != actor and not ("target" in trigger.roles and holder in targets)
