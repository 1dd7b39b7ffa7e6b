"""Play fights one at a time on the real engine, for when the tables have outgrown their limit."""

import random
from collections.abc import Callable
from contextlib import suppress
from math import floor

from statwright.analysis import limits
from statwright.analysis.forecast.fighter import MOST_ROUNDS, Fighter, Lineup
from statwright.analysis.forecast.rehearsal.known_states import Known
from statwright.analysis.forecast.rehearsal.tasks import take_prompts
from statwright.analysis.forecast.tactics import Choice, Rest, Tactics
from statwright.analysis.forecast.tally import DRAW, Tally
from statwright.character.dice_source import DiceSource
from statwright.errors import RefusedError
from statwright.play import turns
from statwright.play.checks.prepare import attempt
from statwright.play.engine import Engine, perform
from statwright.play.order import Member
from statwright.play.scene import Scene, is_out, points
from statwright.rules.model.reserved import INITIATIVE

# However long they take, so that there is an answer.
_FEWEST_FIGHTS = 10


def play_directly(
    lineup: Lineup, tactics: Tactics, fights: int, seed: int, report: Callable[[int], None]
) -> Tally:
    tally, rng, work = Tally(direct=True), random.Random(seed), 0
    rehearsal, rehearsed = tactics.rehearsal, tactics.rehearsal.work
    for done in range(1, fights + 1):
        work += _Fight(lineup, tactics, rng).play(tally)
        strain = max(
            work / limits.DIRECT_TURNS, (rehearsal.work - rehearsed) / limits.FORECAST_RUNS
        )
        report(done)
        if strain > 1 and done >= _FEWEST_FIGHTS:
            break
    return tally


class _Fight:
    def __init__(self, lineup: Lineup, tactics: Tactics, rng: random.Random) -> None:
        self._lineup, self._tactics, self._rng = lineup, tactics, rng
        self._fighters = {each.id: each for each in lineup.fighters}
        self._fallen: set[int] = set()
        scene = Scene({each.id: each.state for each in lineup.fighters})
        if order := lineup.order:
            absent = {each.id for each in order.fighters} - self._fighters.keys()
            self._enter(Scene(scene.states, order.without(absent)))
        else:
            entrants = rng.sample(lineup.fighters, len(lineup.fighters))
            self._enter(turns.begin(scene, map(self._member, entrants), self._dice_source()).scene)

    def play(self, tally: Tally) -> int:
        """Returns how many turns it took."""
        lineup, taken = self._lineup, 0
        first = last = lineup.order.round if lineup.order else 1
        while self._goes_on():
            assert self._scene.order
            actor = self._fighters.get(self._scene.order.acting.id)
            if actor and (taken or not lineup.spent):
                self._take_turn(actor)
            taken += 1
            if self._goes_on():
                after = turns.next_turn(self._scene, self._dice_source()).scene
                assert after.order
                if after.order.round >= first + MOST_ROUNDS:
                    break
                order, out = self._scene.order, self._out
                self._enter(after)
                # The turn passes over one who has just fallen, and may run on into the next round.
                later = {each.id for each in order.members[order.turn :]}
                if self._goes_on() or later.isdisjoint(self._out - out):
                    last = after.order.round
        self._count(tally, last - first + 1)
        return taken

    def _take_turn(self, actor: Fighter) -> None:
        context = Engine(self._scene, self._dice_source())
        take_prompts(context, actor.id)
        self._enter(context.result().scene)
        if not self._may_act(actor) or self._cure(actor):
            return
        rest: Rest = ()
        while self._may_act(actor):
            foes = self._standing(1 - actor.side)
            if self._lineup.focus:
                fewest = min(points(self._scene.states[each.id]) for each in foes)
                foes = [each for each in foes if points(self._scene.states[each.id]) == fewest]
            foe = self._rng.choice(foes)
            choice = self._tactics.attack(actor, self._known(actor), foe, self._known(foe), rest)
            self._make(choice, actor, foe)
            if not (rest := choice.rest):
                break

    def _cure(self, healer: Fighter) -> bool:
        allies = self._lineup.side(healer.side)
        fallen = (each for each in allies if is_out(self._scene.states[each.id]))
        cures = (
            (self._tactics.cure(healer, self._known(healer), ally, self._known(ally)), healer, ally)
            for ally in fallen
        )
        if possible := [each for each in cures if each[0].option]:
            self._make(*self._rng.choice(possible))
        return bool(possible)

    def _make(self, choice: Choice, actor: Fighter, target: Fighter) -> None:
        if option := choice.option:
            with suppress(RefusedError):
                move = (actor.id, option.action, option.typed, self._dice_source(), [target.id])
                self._enter(perform(self._scene, *move).scene)

    def _count(self, tally: Tally, rounds: int) -> None:
        first, second = (bool(self._standing(side)) for side in (0, 1))
        tally.results[DRAW if first == second else int(second)] += 1
        tally.undecided += first and second
        tally.rounds[rounds] += 1
        for column, each in enumerate(self._lineup.fighters):
            tally.ends[column, self._known(each), each.id in self._fallen] += 1

    def _enter(self, scene: Scene) -> None:
        self._scene = scene
        self._out = {who for who in self._fighters if is_out(scene.states[who])}
        self._fallen |= self._out

    def _standing(self, side: int) -> list[Fighter]:
        return [each for each in self._lineup.side(side) if each.id not in self._out]

    def _goes_on(self) -> bool:
        return bool(self._standing(0) and self._standing(1))

    def _may_act(self, actor: Fighter) -> bool:
        return actor.id not in self._out and self._goes_on()

    def _known(self, fighter: Fighter) -> Known:
        return self._tactics.rehearsal.atlas.of(self._scene.states[fighter.id])

    def _member(self, fighter: Fighter) -> Member:
        if INITIATIVE not in fighter.state.rules.checks:
            return Member(fighter.id, None)
        dice_source = self._dice_source()
        result = attempt(fighter.state, INITIATIVE, {}, dice_source).roll(dice_source)
        return Member(fighter.id, floor(result.total))

    def _dice_source(self) -> DiceSource:
        """Each has its own allowance of dice, as each command at the table does."""
        dice_source = DiceSource()
        dice_source.rng = self._rng
        return dice_source
