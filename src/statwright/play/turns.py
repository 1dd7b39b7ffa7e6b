"""Pass the turn in a fight. The scene holds the order, and everyone who is in it."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

from statwright.character.dealer import Dealer
from statwright.character.parameters import read_params
from statwright.character.state import State
from statwright.play import durations
from statwright.play.events import PassedOver
from statwright.play.order import Member, Order, opening
from statwright.play.procedure import END_ROUND, Performance, run_effects, set_off
from statwright.play.scene import Played, Scene, is_dead, is_out, prompts
from statwright.play.stage import Stage

INITIATIVE = "initiative"


def begin(scene: Scene, entrants: Iterable[Member], dealer: Dealer) -> Played:
    """The first turn. Effects from before the fight count from it."""
    fight = _Fight(scene, opening(entrants), dealer)
    fight.everyone(lambda state: durations.placed(state, 0))
    return fight.advance(counting=False)


def next_turn(scene: Scene, dealer: Dealer) -> Played:
    """The next turn of someone who can act, or who has something to roll."""
    assert scene.order
    fight = _Fight(scene, scene.order, dealer)
    fight.end_turn()
    return fight.advance()


def join(scene: Scene, entrants: Collection[Member]) -> Scene:
    order = scene.order
    assert order
    present = {each.id for each in order.fighters}
    newcomers = (each.id for each in entrants if each.id not in present)
    states = {who: durations.placed(scene.states[who], order.place) for who in newcomers}
    return Scene({**scene.states, **states}, order.joined(entrants))


def delay(scene: Scene, dealer: Dealer) -> Played:
    """One who is acting, and has moved down the order, lets those now ahead go first."""
    assert scene.order
    order = scene.order.delayed()
    return _Fight(scene, order, dealer).advance() if order else Played(scene, [])


def leave(scene: Scene, leaving: Collection[int], dealer: Dealer) -> Played:
    """If it was one of their turns, it passes. The fight ends when nobody is left."""
    assert scene.order
    order = scene.order.without(leaving)
    states = {
        who: durations.placed(state, 0) if who in leaving else state
        for who, state in scene.states.items()
    }
    if order.fighters and order.acting.gone:
        return next_turn(Scene(states, order), dealer)
    return Played(Scene(states, order if order.fighters else None), [])


def side_left(scene: Scene) -> int | None:
    """In a fight with sides: the one that alone is still standing, or 0 if neither is."""
    assert scene.order
    sided = [each for each in scene.order.members if each.side]
    if len({each.side for each in sided}) < 2:
        return None
    standing = {each.side for each in sided if not each.gone and not is_out(scene.states[each.id])}
    return None if len(standing) > 1 else next(iter(standing), 0)


def turn_edge(stage: Stage, who: int, edge: str) -> None:
    """What the `start` or the `end` of their own turn sets off."""
    stage.rest()
    if is_dead(stage.states[who]):
        if edge == "end":
            stage.states[who] = durations.fallen(stage.states[who])
        return
    rules = stage.states[who].rules.fight
    if hook := rules.start_turn if edge == "start" else rules.end_turn:
        set_off(stage, who, hook, {})
    run_effects(stage, who, edge)


def end_round(stage: Stage, who: int) -> None:
    """What the end of a round sets off for one fighter. Their effects count down elsewhere."""
    stage.rest()
    state = stage.states[who]
    if (action := state.rules.actions.get(END_ROUND)) and action.steps:
        given = read_params(state, action, {}, stage.dealer) | {"rounds": 1}
        Performance(stage, who, action, by=who).once(given)


class _Fight(Stage):
    order: Order

    def __init__(self, scene: Scene, order: Order, dealer: Dealer) -> None:
        super().__init__(Scene(scene.states, order), dealer)
        self._present = dict.fromkeys(each.id for each in order.fighters)

    def everyone(self, change: Callable[[State], State]) -> None:
        for who in self._present:
            if self.states[who].record.effects:
                self.states[who] = change(self.states[who])

    def advance(self, *, counting: bool = True) -> Played:
        while True:
            if (reached := self.order.next_place()) is None:
                self._end_round()
                continue
            self.order = reached
            if counting:
                self._count_down([reached.place])
            counting = True
            if reached.acting.acted != reached.round or reached.acting.gone:
                self._start_turn()
            if not reached.acting.gone:
                if self._stops_at(reached.acting.id):
                    return self.played()
                self.events.append(PassedOver(reached.acting.id))
            self.end_turn()

    def end_turn(self) -> None:
        member = self.order.acting
        if not member.gone:
            turn_edge(self, member.id, "end")
        if self._stands_for_them(member):
            self.everyone(lambda state: durations.at_end_of(state, member.id))

    def _start_turn(self) -> None:
        member = self.order.acting
        if self._stands_for_them(member):
            self.everyone(lambda state: durations.at_start_of(state, member.id))
        if not member.gone:
            turn_edge(self, member.id, "start")

    def _stands_for_them(self, member: Member) -> bool:
        """One who has moved has a turn elsewhere. For one who has left, the place stands in."""
        return not member.gone or member.id not in self._present

    def _stops_at(self, who: int) -> bool:
        """With nobody able to act, the turn still moves on by one, so that time can pass."""

        def has_a_turn(state: State) -> bool:
            return not is_out(state) or bool(prompts(state))

        others = (self.states[each] for each in self._present)
        return has_a_turn(self.states[who]) or not any(map(has_a_turn, others))

    def _count_down(self, places: Collection[int]) -> None:
        self.everyone(lambda state: durations.aged(state, 1, places))

    def _end_round(self) -> None:
        for who in self._present:
            end_round(self, who)
        effects = [each for who in self._present for each in self.states[who].record.effects]
        needed = {each.place for each in effects if each.rounds}
        awaited = {each.until.fighter for each in effects if each.until} - self._present.keys()
        members = self.order.members
        # An undo can bring back an effect whose place has since been given up.
        if lost := needed - {each.place for each in members}:
            self._count_down(lost)
        if strangers := awaited - {each.id for each in members}:
            for who in strangers:
                self.everyone(partial(durations.after_turn_of, fighter=who))
        needed |= {each.place for each in members if each.id in awaited}
        # A side that has left the field is still remembered to have fought.
        sides = {each.side for each in self.order.fighters}
        needed |= {*{each.side: each.place for each in members if each.side not in sides}.values()}
        self.order = self.order.next_round(needed)
