"""Compile the fights of some lineups once, to find their tactics and solve or sample them."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import cached_property, partial, reduce
from math import factorial, prod
from threading import Event
from typing import TypeVar

from statwright import threads
from statwright.analysis import limits
from statwright.analysis.forecast import probes, search
from statwright.analysis.forecast.fights.arena import Arena, Played
from statwright.analysis.forecast.fights.engine_referee import Blow, EngineReferee
from statwright.analysis.forecast.fights.loop import MOST_AT_ONCE, Loop
from statwright.analysis.forecast.fights.referee import compiled_referee
from statwright.analysis.forecast.fights.roster import Roster, entrant, record_count
from statwright.analysis.forecast.fights.solver import Solver
from statwright.analysis.forecast.lineup import Assumptions, Fighter, Later, Lineup
from statwright.analysis.forecast.options import Option, options_of
from statwright.analysis.forecast.plans import plan_of
from statwright.analysis.forecast.tactics import Plan, Tactics
from statwright.analysis.forecast.tally import Tally
from statwright.character.unhurt import fully_recovered
from statwright.errors import LimitError
from statwright.ir.expressions import UnsupportedError
from statwright.ir.memory import Layout
from statwright.ir.python import PythonMachine
from statwright.ir.wasm import Module
from statwright.play.compiled.facts import likeness
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.program import Program, TooLargeError
from statwright.play.scene import points
from statwright.rules.model.reserved import INITIATIVE

_T = TypeVar("_T")
# Each core plays about so many steps between reports. The engine plays far fewer.
_STEPS_TO_A_REPORT, _ENGINE_STEPS_TO_A_REPORT = 3_000_000, 200
_FIRST_FIGHTS, _FEWEST_FIGHTS, _FIGHTS_FOR_USES = 500, 10, 2_000


class Simulator:
    def __init__(self, lineups: Sequence[Lineup], pulse: Callable[[], None] = lambda: None) -> None:
        """They must all have the same rests. `pulse` is called often, and may raise to stop."""
        self._pulse, self._rests = pulse, [each.rests for each in lineups[0].later]
        self._rested = {id(each): _rested(each) for each in lineups}
        self._lineups = [*lineups, *self._rested.values()]
        self._fighters = {id(each): each.renumbered() for each in self._lineups}
        self.records = max(map(record_count, lineups))
        entrants = [entrant(each) for fighters in self._fighters.values() for each in fighters]
        self.program = program = Program(entrants, self.records, pulse)
        self.options = options_of(program.kinds)
        self.referee = compiled_referee(program, self.options, self._rests)
        # Why the engine has to play a lineup, by its id.
        self._slow: dict[int, str] = {}
        try:
            self._compiled(lineups, program.finish)
        except TooLargeError:
            raise LimitError(
                "These fighters have too many rules to forecast. Try fewer kinds of fighter."
            ) from None
        self.loop = Loop(program, self.options, 1 + len(self._rests))
        self._arenas: list[Arena] = []
        self._uses: dict[int, dict[Kind, dict[str, float]]] = {}
        self._reacted: dict[int, set[tuple[Kind, str]]] = {}

    def _compiled(self, lineups: Sequence[Lineup], work: Callable[[], _T]) -> _T | None:
        """None if it turns out that the engine has to play these."""
        try:
            return work()
        except (UnsupportedError, RecursionError) as error:
            why = str(error) if type(error) is UnsupportedError else "A rule is nested too deeply."
            for each in lineups:
                self._slow[id(each)] = self._slow[id(self._rested[id(each)])] = why
            return None

    # What is asked of it

    def slow_because(self, lineup: Lineup) -> str:
        """Why the engine has to play it, if it does."""
        return self._slow.get(id(lineup), "")

    def find_tactics(self, lineups: Sequence[Lineup], assumptions: Assumptions) -> list[Tactics]:
        """Each lineup's are searched for on a core of its own."""
        stopped = Event()

        def stop_if_told() -> None:
            if stopped.is_set():
                raise CancelledError

        def compiled(core: int, pulse: Callable[[], None] = stop_if_told) -> Tactics | None:
            search = partial(self._search, lineup := lineups[core], assumptions, core, pulse)
            return None if self.slow_because(lineup) else self._compiled([lineup], search)

        if lineups[1:]:
            # The threads share the module, so it is made before them.
            if not all(map(self.slow_because, lineups)):
                self._compiled(lineups, partial(self._arena_of, len(lineups) - 1))
            tasks = [partial(compiled, core) for core in range(len(lineups))]
            found = threads.side_by_side(tasks, stopped.set)
        else:
            found = [compiled(0, self._pulse)]
        return [
            tactics or self._search(each, assumptions, 0, self._pulse)
            for each, tactics in zip(lineups, found, strict=True)
        ]

    def _search(
        self, lineup: Lineup, assumptions: Assumptions, core: int, pulse: Callable[[], None]
    ) -> Tactics:
        rested, is_slow = self.roster(self._rested[id(lineup)]), self.slow_because(lineup)
        kinds = dict.fromkeys(rested.kinds.values())
        options = {k: [o for o in self.options if o.kind is k and o.is_offered] for k in kinds}
        arena, turns = self._arena(rested, assumptions, core=core), 4 if is_slow else 200
        harm: dict[Option, probes.Probe] = {}
        for own in filter(None, options.values()):
            harm |= probes.probe_options(arena, rested, own, turns, pulse)
        arena = self._arena(self.roster(lineup), assumptions, core=core)
        effort = search.BY_THE_ENGINE if is_slow else search.COMPILED
        first = probes.first_tactics(options, harm)
        return search.Search(arena, options, harm, effort, pulse).improved(first)

    def solve(
        self, lineup: Lineup, tactics: Tactics, assumptions: Assumptions
    ) -> list[Tally] | None:
        """None if it is too large."""

        def solve() -> list[Tally] | None:
            if self.slow_because(lineup) or not (most_runs := self._runs_allowed(lineup, tactics)):
                return None
            roster, (solver, module) = self.roster(lineup), self._solver
            arena = Arena(self.loop, module.start())
            arena.enter(roster, assumptions)
            arena.follow(tactics)
            if (sums := solver.solve(arena, roster, tactics, most_runs, self._pulse)) is None:
                return None
            # How often each move is taken is no part of a state, so that alone is sampled.
            played = self._arena(roster, assumptions, tactics).play(0, _FIGHTS_FOR_USES, 0)
            uses = self._note_uses(tactics, played, 1 / _FIGHTS_FOR_USES)
            return self.loop.totals.read(roster, sums, uses, exact=True)

        return self._compiled([lineup], solve)

    def sample(
        self,
        lineup: Lineup,
        tactics: Tactics,
        assumptions: Assumptions,
        fights: int | None,
        seed: int,
        progress: Callable[[list[Tally]], None] = lambda _: None,
    ) -> list[Tally]:
        """Each fight has random numbers of its own, so it does not matter which core plays it."""
        roster, (start, stream) = self.roster(lineup), _numbers(seed)

        def play(arena: Arena, numbers: range) -> Played:
            batches = (numbers[n : n + MOST_AT_ONCE] for n in range(0, len(numbers), MOST_AT_ONCE))
            return reduce(Played.plus, (arena.play(start + b[0], len(b), stream) for b in batches))

        def sample() -> list[Tally]:
            is_slow = bool(self.slow_because(lineup))
            done = _FEWEST_FIGHTS if is_slow else _FIRST_FIGHTS
            arenas = [self._arena(roster, assumptions, tactics)]
            played = play(arenas[0], range(done := min(done, fights or done)))
            length = played.steps / done + 1
            wanted = fights or limits.USUAL_FIGHTS
            if is_slow or not fights:
                wanted = min(
                    wanted, int((limits.ENGINE_STEPS if is_slow else limits.USUAL_STEPS) / length)
                )
            share = 1 + int((_ENGINE_STEPS_TO_A_REPORT if is_slow else _STEPS_TO_A_REPORT) / length)
            cores = 1 if is_slow else min(threads.cores(), 1 + (wanted - done) // MOST_AT_ONCE)
            arenas += [self._arena(roster, assumptions, tactics, core) for core in range(1, cores)]
            while True:
                uses = self._note_uses(tactics, played, 1)
                progress(tallies := self.loop.totals.read(roster, played.sums, uses, exact=False))
                if done >= wanted:
                    return tallies
                size = min(share, -((done - wanted) // len(arenas)))
                shares = [
                    range(n, min(wanted, n + size))
                    for n in range(done, wanted, size)[: len(arenas)]
                ]
                tasks = [
                    partial(play, arena, each) for arena, each in zip(arenas, shares, strict=False)
                ]
                played, done = (
                    reduce(Played.plus, threads.side_by_side(tasks), played),
                    shares[-1].stop,
                )

        return self._compiled([lineup], sample) or sample()

    def example(
        self, lineup: Lineup, tactics: Tactics, assumptions: Assumptions, seed: int
    ) -> list[Blow]:
        """One day, played by the table's engine."""
        engine, arena = self._engine
        engine.take_up(self.roster(lineup))
        engine.blows = []
        arena.enter(engine.roster, assumptions)
        arena.follow(tactics)
        start, stream = _numbers(seed)
        arena.play(start, 1, stream)
        blows, engine.blows = engine.blows, None
        return blows

    def kind_of(self, lineup: Lineup, fighter: Fighter) -> Kind:
        return self.program.kind_of[
            entrant(next(f for f in self._fighters[id(lineup)] if f.id == fighter.id))
        ]

    def plan(self, tactics: Tactics, fighter: Fighter) -> Plan:
        """What they did when these tactics were last solved or sampled."""
        lineup = next(each for each in self._lineups if any(f is fighter for f in each.everyone))
        kind = self.kind_of(lineup, fighter)
        options = [each for each in self.options if each.kind is kind]
        uses = self._uses.get(id(tactics), {}).get(kind, {})
        return plan_of(kind, options, tactics, uses, self._reacted.get(id(tactics), ()))

    # Machines

    @cached_property
    def _layout(self) -> Layout:
        layout = self.program.memory.layout(self.records)
        self.loop.start.size = self.program.memory.size
        return layout

    @cached_property
    def _module(self) -> Module:
        return Module(self.loop.exports(self.referee), self._layout)

    @cached_property
    def _solver(self) -> tuple[Solver, Module]:
        layout = self.program.memory.layout(self.records)
        prepare, solver = (
            self.loop.exports(self.referee)["prepare"],
            Solver(self.loop, self.referee),
        )
        return solver, Module(solver.exports() | {"prepare": prepare}, layout, solver.dice)

    @cached_property
    def _engine(self) -> tuple[EngineReferee, Arena]:
        engine = EngineReferee(self.program, self.options, self._rests, self._pulse)
        engine.machine = PythonMachine(
            self.loop.exports(engine.referee, engine.reset), self._layout
        )
        return engine, Arena(self.loop, engine.machine)

    def roster(self, lineup: Lineup) -> Roster:
        start = self._layout.address(self.program.memory.records)
        return Roster(self.program, lineup, self._fighters[id(lineup)], start)

    def _arena(
        self,
        roster: Roster,
        assumptions: Assumptions,
        tactics: Tactics | None = None,
        core: int = 0,
    ) -> Arena:
        if self.slow_because(roster.lineup):
            engine, arena = self._engine
            engine.take_up(roster)
        else:
            arena = self._arena_of(core)
        arena.enter(roster, assumptions)
        if tactics:
            arena.follow(tactics)
        return arena

    def _arena_of(self, core: int) -> Arena:
        while core >= len(self._arenas):
            self._arenas.append(Arena(self.loop, self._module.start()))
        return self._arenas[core]

    def _runs_allowed(self, lineup: Lineup, tactics: Tactics) -> int:
        """How hard to try to solve it, which is not at all where that is hopeless."""
        fighters, program = lineup.fighters, self.program
        rules = [each.state.rules.fight for each in fighters]
        is_order_plain = not any(each.passes or each.side_initiative for each in rules) and not any(
            moment[1:] == ("check", INITIATIVE) and moment.edge == "after"
            for moment in program.awaited
        )
        if lineup.later or len(fighters) > limits.SOLVED_FIGHTERS or not is_order_plain:
            return 0
        # Roughly how many states it has, where every number of points can come about.
        ways = prod(max(1, points(each.state)) for each in fighters)
        ways *= 1 if lineup.order else factorial(len(fighters))
        if not tactics.has_conditions:
            return limits.SOLVED_RUNS * (ways <= limits.SOLVED_WAYS)
        return limits.SOLVED_RUNS // 15 * (ways <= limits.SOLVED_WAYS // 500)

    def _note_uses(
        self, tactics: Tactics, played: Played, scale: float
    ) -> dict[Kind, dict[str, float]]:
        counts = [
            (each.kind, each.label, played.uses[each.number])
            for each in self.options
            if each.is_offered
        ]
        reactions = list(zip(self.program.reactions.items(), played.reactions, strict=True))
        self._reacted[id(tactics)] = {key for (key, _), count in reactions if count}
        counts += [(kind, held.label, count) for ((kind, _), held), count in reactions]
        uses = self._uses[id(tactics)] = {}
        for kind, label, count in counts:
            if count:
                own = uses.setdefault(kind, {})
                own[label] = own.get(label, 0) + count * scale
        return uses


def _numbers(seed: int) -> tuple[int, int]:
    """The number of the first fight, and the stream that all of them draw on."""
    source = random.Random(seed)
    return source.getrandbits(30), source.getrandbits(31)


def _rested(lineup: Lineup) -> Lineup:
    """The same fighters with nothing wrong with them, for whom no move is held back."""
    states = {
        each.state: fully_recovered(each.state)
        for each in dict.fromkeys(f._replace(name="", id=0) for f in lineup.everyone)
    }
    states = {old: new if likeness(new) == likeness(old) else old for old, new in states.items()}

    def rested(fighters: Sequence[Fighter]) -> list[Fighter]:
        return [each._replace(state=states[each.state]) for each in fighters]

    return Lineup(
        rested(lineup.fighters),
        later=[Later(rested(f), rests) for f, rests in lineup.later],
        tallies=lineup.tallies,
    )
