"""A scene: the characters that an action can reach, and the fight's order if there is one."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct

from statwright.character.state import State
from statwright.language.scalar.compiler import Frame
from statwright.play.events import Event
from statwright.play.order import Order
from statwright.play.tallies import NO_TALLIES, Tallies


class States(dict[int, State]):
    """Those who take part, by id. Anyone else is looked up only if a rule asks for them."""

    __slots__ = ("_look_up",)

    def __init__(self, taking_part: Mapping[int, State], look_up: Callable[[int], State]) -> None:
        """`look_up` raises KeyError for one who is not to be had."""
        self.update(taking_part)
        self._look_up = look_up

    def __missing__(self, who: int) -> State:
        return self._look_up(who)

    def find(self, who: int) -> State | None:
        try:
            return self[who]
        except KeyError:
            return None


class Scene(NamedTuple):
    # By id. It need hold only those who take part.
    states: Mapping[int, State]
    order: Order | None = None
    tallies: Tallies = NO_TALLIES

    def with_states(self, changed: Mapping[int, State]) -> "Scene":
        return self._replace(states=States({**self.states, **changed}, self.states.__getitem__))

    def place_for(self, who: int) -> int:
        """Where an effect that is put on them now counts down."""
        return self.order.place if self.order and self.order.has(who) else 0


class PlayResult(NamedTuple):
    scene: Scene
    events: list[Event]


class CharacterArgument(Struct, frozen=True, gc=False):
    """A character passed as an action's parameter, with a snapshot of their state."""

    id: int
    state: State

    @property
    def frame(self) -> Frame:
        return self.state.frame

    @property
    def name(self) -> str:
        return self.state.record.name

    @property
    def out(self) -> bool:
        return is_out(self.state)


def is_out(state: State) -> bool:
    """The answer is kept, since a rule may ask it of everyone at every action."""
    if not hasattr(state, "out"):
        out = state.rules.fight.out
        state.out = bool(out and out.value(state.frame)) or is_dead(state)
    return state.out


def is_dead(state: State) -> bool:
    dead = state.rules.fight.dead
    return bool(dead and dead.value(state.frame))


def prompts(state: State) -> list[str]:
    """The actions and checks that their turn calls for."""
    return [key for key, when in state.rules.fight.prompts.items() if when(state.frame)]


def points(state: State) -> int:
    """What they have left to lose, temporary points included."""
    pool, values = state.rules.fight.pool, state.values
    return int(values.get(pool, 0) + values.get(f"{pool}.temp", 0))
