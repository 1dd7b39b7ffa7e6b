"""Pass the turn in a fight. The scene holds the order, and everyone who is in it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import chain
from typing import Any

from statwright import limits
from statwright.character.dice_source import DiceSource
from statwright.character.parameters import read_params
from statwright.character.record import Effect
from statwright.character.state import State
from statwright.play import durations
from statwright.play.context import PlayContext
from statwright.play.engine import Engine
from statwright.play.events import PassedOver, TurnBegan
from statwright.play.order import Member, Order, initial_order
from statwright.play.passing_time import pass_time
from statwright.play.procedure import ActionRun
from statwright.play.scene import PlayResult, Scene, is_out, prompts
from statwright.rules.model.reserved import END_ROUND, INITIATIVE
from statwright.rules.model.triggers import Edge


def begin(scene: Scene, entrants: Iterable[Member], dice_source: DiceSource) -> PlayResult:
    """The first turn. Effects from before the fight count from it."""
    return TurnRunner(scene, initial_order(entrants), dice_source).begin()


def next_turn(scene: Scene, dice_source: DiceSource) -> PlayResult:
    """The next turn of someone who can act, or who has something to roll."""
    assert scene.order
    fight = TurnRunner(scene, scene.order, dice_source)
    fight.end_turn()
    return fight.advance()


def join(scene: Scene, entrants: Collection[Member], dice_source: DiceSource) -> PlayResult:
    order = scene.order
    assert order
    newcomers = [each.id for each in entrants if not order.has(each.id)]
    engine = Engine(scene._replace(order=order.joined(entrants)), dice_source)
    for who in newcomers:
        engine.update(who, durations.count_from_place(engine.states[who], order.place))
    # What a side or the fight does once, it has done.
    taken = engine.once_for_all(each.id for each in order.fighters)
    for who in newcomers:
        pass_time(engine, who, "fight", "before", taken)
    return engine.result()


def delay(scene: Scene, dice_source: DiceSource) -> PlayResult:
    """One who is acting, and has moved down the order, lets those now ahead go first."""
    assert scene.order
    order = scene.order.delayed()
    return TurnRunner(scene, order, dice_source).advance() if order else PlayResult(scene, [])


def leave(scene: Scene, leaving: Collection[int], dice_source: DiceSource) -> PlayResult:
    """If it was one of their turns, it passes. The fight ends when nobody is left."""
    assert scene.order
    engine, order = Engine(scene, dice_source), scene.order.without(leaving)
    taken = engine.once_for_all(each.id for each in order.fighters)
    for who in (each for each in leaving if each in scene.states):
        engine.reset_budget()
        pass_time(engine, who, "fight", "after", taken)
    for who in (each for each in leaving if each in scene.states):
        state = durations.count_from_place(engine.states[who], 0)
        engine.update(who, state.with_counts(turn={}))
    engine.notice()
    events = engine.result().events
    if not order.fighters:
        return PlayResult(Scene(engine.states, None, engine.tallies.after_fight()), events)
    scene = engine.scene._replace(order=order)
    played = next_turn(scene, dice_source) if order.acting.gone else PlayResult(scene, [])
    return PlayResult(played.scene, [*events, *played.events])


def winning_side(scene: Scene) -> int | None:
    """In a fight with sides: the one that alone is still standing, or 0 if neither is.

    It is undecided while anyone who is on no side stands, since they may be on either.
    """
    assert scene.order
    if len({each.side for each in scene.order.members if each.side}) < 2:
        return None
    standing = {each.side for each in scene.order.fighters if not is_out(scene.states[each.id])}
    return None if len(standing) > 1 or 0 in standing else next(iter(standing), 0)


def start_or_end_turn(context: PlayContext, who: int, edge: str) -> None:
    """What the `start` or the `end` of their own turn sets off."""
    context.reset_budget()
    if edge == "start":
        context.update(who, context.states[who].with_counts(turn={}))
    pass_time(context, who, "turn", "before" if edge == "start" else "after")


def end_round(context: PlayContext, who: int) -> None:
    """What the end of a round sets off for one fighter. Their effects count down elsewhere."""
    context.reset_budget()
    state = context.states[who]
    if (action := state.rules.actions.get(END_ROUND)) and action.steps:
        with context.set_off(who, action.key, action.label):
            given = read_params(state, action, {}, context.dice_source) | {"rounds": 1}
            ActionRun(context, who, action, by=who).run_steps(given)


class TurnRunner(Engine):
    order: Order

    def __init__(self, scene: Scene, order: Order, dice_source: DiceSource) -> None:
        super().__init__(scene._replace(order=order), dice_source)
        self._present = dict.fromkeys(each.id for each in order.fighters)
        # Indexes of who may have an effect that counts down at a place, or that waits for a
        # fighter's turn. They keep skipping many fallen fighters linear in their number.
        self._counting: dict[int, set[int]] = defaultdict(set)
        self._waiting: dict[int, set[int]] = defaultdict(set)
        for who in self._present:
            self._index_effects(who)
        # The last fighter found able to act, who is checked first next time.
        self._able = next(iter(self._present))

    def begin(self) -> PlayResult:
        for who in self._present:
            # The first fighter's start-of-turn effects would act once too often if they counted
            # down at that fighter's own place.
            state = durations.count_from_place(self.states[who], 0)
            late = durations.start_of_turn_effects(state) if who == self.order.acting.id else ()
            self.states[who] = durations.count_from_place(state, 0, but=late)
            self._index_effects(who)
        self.pass_time_for_all("fight", "before")
        self.pass_time_for_all("round", "before")
        return self.advance(counting=False)

    def advance(self, *, counting: bool = True) -> PlayResult:
        start = 0
        while True:
            if (reached := self.order.next_place(start)) is None:
                self._end_pass()
                start = 0
                continue
            self.order, start = reached, reached.turn
            if counting and not reached.passes:
                self._reach_place()
            elif not (reached.passes and reached.acting.acted == reached.round):
                self._start_turn()
            counting = True
            if not reached.acting.gone:
                if self._stops_at_recorded(reached):
                    self.events.append(TurnBegan(reached.acting.id))
                    return self.result()
                self.events.append(PassedOver(reached.acting.id))
            self.end_turn()

    def end_turn(self) -> None:
        member = self.order.acting
        if not member.gone:
            start_or_end_turn(self, member.id, "end")
        if self._counts_as_their_turn(member):
            self._expire_waiting_effects(durations.expire_at_turn_end, member.id)

    def update(self, who: int, state: State) -> None:
        super().update(who, state)
        if who in self._present:
            self._index_effects(who)

    def pass_time_for_all(self, time: str, edge: Edge) -> None:
        taken: set[Any] = set()
        for who in self._present:
            self.reset_budget()
            pass_time(self, who, time, edge, taken)

    def _reach_place(self) -> None:
        """An effect that began in its holder's own turn acts in this one before it counts down."""
        member, place = self.order.acting, self.order.place
        late = [] if member.gone else durations.start_of_turn_effects(self.states[member.id])
        for who in sorted(self._counting.get(place, ())):
            self._count_down(who, place, but=late if who == member.id else ())
        if member.acted != self.order.round or member.gone:
            self._start_turn()
        if late:
            counted = [each for each in self.states[member.id].record.effects if each not in late]
            self._count_down(member.id, place, but=counted)

    def _count_down(self, who: int, place: int, but: Collection[Effect] = ()) -> None:
        self._age(who, durations.count_down_rounds(self.states[who], 1, [place], but))

    def _age(self, who: int, state: State) -> None:
        self.reset_budget()
        self.update(who, state)
        self.notice()

    def _start_turn(self) -> None:
        member = self.order.acting
        if self._counts_as_their_turn(member):
            self._expire_waiting_effects(durations.expire_at_turn_start, member.id)
        if not member.gone:
            start_or_end_turn(self, member.id, "start")

    def _counts_as_their_turn(self, member: Member) -> bool:
        """Whether this place counts as the fighter's turn: they are here, or left the fight."""
        return not member.gone or member.id not in self._present

    def _stops_at_recorded(self, at: Order) -> bool:
        """Whether the turn stops here. A replay gives the recorded answer."""
        stops, tape = partial(self.stops_at, at.acting.id), self.dice_source.tape
        name = f"turn {at.round} {at.acting.id}" + f" pass {at.passes}" * bool(at.passes)
        return tape.as_before(name, stops) if tape else stops()

    def stops_at(self, who: int) -> bool:
        """With nobody able to act, the turn still moves on by one, so that time can pass."""

        for each in chain([who, self._able], self._present):
            if not is_out(self.states[each]) or prompts(self.states[each]):
                self._able = each
                return each == who
        return True

    def _index_effects(self, who: int) -> None:
        for effect in self.states[who].record.effects:
            if effect.rounds:
                self._counting[effect.place].add(who)
            if effect.until:
                self._waiting[effect.until.fighter].add(who)

    def _expire_waiting_effects(self, change: Callable[[State, int], State], fighter: int) -> None:
        for who in sorted(self._waiting.get(fighter, ())):
            self._age(who, change(self.states[who], fighter))

    def _end_pass(self) -> None:
        """Those who have more turns in this round go again. After that, the next round begins."""
        if again := {m.id for m in self.order.fighters if self._turns(m) > self.order.passes + 1}:
            self.order = self.order.next_pass(again)
        else:
            self._end_round()
            self.pass_time_for_all("round", "before")

    def _turns(self, member: Member) -> int:
        state = self.states[member.id]
        if not (passes := state.rules.fight.passes) or is_out(state):
            return 1
        turns: int = passes(state.frame, {INITIATIVE: member.initiative or 0})
        return min(turns, limits.PASSES)

    def _end_round(self) -> None:
        self.pass_time_for_all("round", "after")
        for who in self._present:
            end_round(self, who)
        effects = [each for who in self._present for each in self.states[who].record.effects]
        needed = {each.place for each in effects if each.rounds}
        awaited = {each.until.fighter for each in effects if each.until} - self._present.keys()
        members = self.order.members
        # A place may be nobody's, as when an undo brings back an effect after it was given up.
        for lost in needed - {each.place for each in members}:
            for who in sorted(self._counting[lost]):
                self._count_down(who, lost)
        for stranger in awaited - {each.id for each in members}:
            self._expire_waiting_effects(durations.expire_after_turn, stranger)
        needed |= {each.place for each in members if each.id in awaited}
        # A side that has left the field is still remembered to have fought.
        sides = {each.side for each in self.order.fighters}
        needed |= {*{each.side: each.place for each in members if each.side not in sides}.values()}
        self.order = self.order.next_round(needed)
