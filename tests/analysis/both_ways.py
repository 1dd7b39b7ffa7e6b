"""Every way that a move or a turn can go, by its compiled code and by the engine, in fractions."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import prod

from statwright.analysis.forecast.fights.arena import Arena
from statwright.analysis.forecast.fights.engine_referee import RefereedTurns
from statwright.analysis.forecast.lineup import Assumptions, Fighter, Lineup
from statwright.analysis.forecast.simulator import Simulator
from statwright.analysis.forecast.tactics import Tactics
from statwright.character.dice_source import DiceSource
from statwright.errors import RefusedError
from statwright.ir.builder import define
from statwright.ir.expressions import Expr, Region, all_of, equal, load
from statwright.ir.statements import Copy
from statwright.ir.wasm import Module
from statwright.play import turns, uses
from statwright.play.compiled.facts import facts_of
from statwright.play.compiled.memory import DEAD, OUT, POINTS
from statwright.play.compiled.program import ALWAYS
from statwright.play.enumerator import DiceEnumerator
from statwright.play.order import Member
from statwright.play.procedure import ActionRun
from statwright.play.scene import Scene, is_dead, is_out, points

MOST_ROLLS, AT_ONCE = 24, 2_000


class Enumeration:
    """Runs `take`, or with option 0 passes the turn, once for each way that its rolls can fall."""

    def __init__(self, simulator):
        self.simulator, self.memory, self.tables = simulator, simulator.program.memory, []
        layout = self.memory.layout(simulator.records)
        # For each roll of the present run: which value it takes, how many it has, and its table.
        self.trail, self.depth, self.length = Region(3 * MOST_ROLLS), Region()[0], Region()[0]
        self.row = 2 + self.trail.size + self.memory.size
        self.rows, self.choose = Region(AT_ONCE * self.row), define(self.write_choice, 2)
        simulator.loop.start.size = self.memory.size
        exports = {"prepare": simulator.loop.exports(simulator.referee)["prepare"]}
        exports["run"] = define(self.write_runs, 3)
        self.arena = Arena(simulator.loop, Module(exports, layout, self.dice).start())

    def dice(self, roll):
        self.tables.append(odds := roll.args[0])
        index = Expr("call", (self.choose, len(self.tables) - 1, len(odds.values)))
        return Expr("look_up", (odds.values, index))

    def write_choice(self, code, table, count):
        choice = code.let(self.trail.start + self.depth * 3)
        with code.when(equal(self.depth, self.length)):
            for offset, word in enumerate((0, count, table)):
                code.set(load(choice, offset), word)
            code.increase(self.length)
        code.increase(self.depth)
        return load(choice)

    def write_runs(self, code, option, taker, target):
        memory, referee, done = self.memory, self.simulator.referee, code.mutable(0)
        with code.repeat_while(all_of(done < AT_ONCE, self.length >= 0)):
            self.simulator.loop.write_restart(code)
            code.set(self.depth, 0)
            row = code.let(self.rows.start + done * self.row)
            code.set(load(row), 1)
            with code.when(option):
                code.set(load(row), code.call(referee.take, option, taker, target) > 0)
            with code.when(equal(option, 0)):
                code.call(referee.end_turn)
                code.call(referee.next_turn, False)
            code.set(load(row, 1), self.length)
            code.emit(Copy(row + 2, self.trail.start, self.trail.size))
            code.emit(Copy(row + 2 + self.trail.size, memory.state[0].start, memory.size))
            last = self.trail.start + (self.length - 1) * 3
            with code.repeat_while(all_of(self.length > 0, equal(load(last) + 1, load(last, 1)))):
                code.increase(self.length, -1)
            with code.when(self.length):
                code.increase(load(last))
            with code.when(equal(self.length, 0)):
                code.set(self.length, -1)
            code.increase(done)
        return done

    def outcomes(self, roster, option, taker, targets):
        arena, found = self.arena, Counter()
        arena.enter(roster, Assumptions())
        arena.follow(Tactics({}, dict.fromkeys(self.simulator.program.reactions, ALWAYS)))
        arena.machine.write(self.memory.targets, targets)
        arena.set(self.memory.target_count, len(targets))
        arena.set(self.length, 0)
        while arena.get(self.length) >= 0:
            start = partial(self.go_back, arena.get(self.length), arena.machine.read(self.trail))
            count = arena.call("run", option, taker, [*targets, 0][0], before=start)
            words = arena.machine.read(self.rows, count * self.row)
            for row in (words[n * self.row : (n + 1) * self.row] for n in range(count)):
                rolls = [
                    (self.tables[row[4 + 3 * n]].weights, row[2 + 3 * n]) for n in range(row[1])
                ]
                ways = prod(weights[index] for weights, index in rolls)
                key = row[0], row[2 + self.trail.size :].tobytes(), prod(sum(w) for w, _ in rolls)
                found[key] += ways
        chances = Counter()
        for (is_taken, state, out_of), ways in found.items():
            chances[is_taken, self.read(roster, memoryview(state).cast("i"))] += Fraction(
                ways, out_of
            )
        return chances

    def go_back(self, length, trail):
        self.arena.set(self.length, length)
        self.arena.machine.write(self.trail, trail)

    def read(self, roster, words):
        def start(region):
            return sum(each.size for each in self.memory.state[: self.memory.state.index(region)])

        fighters = []
        for n, each in enumerate(roster.fighters):
            record, kind = (
                words[start(self.memory.records) + n * self.memory.record_size :],
                roster.kinds[each.id],
            )
            slots = {fact: s.domain.decode(record[s.offset]) for fact, s in kind.slots.items()}
            fighters.append(
                summary(kind.starts[each.state], slots, record[OUT], record[DEAD], record[POINTS])
            )
        tallies = self.simulator.program.tallies
        values = (
            words[start(self.memory.tallies[k]) + side]
            for k in tallies
            for side in sides_of(tallies[k])
        )
        return tuple(fighters), tuple(values)


def sides_of(tally):
    return (0, 1) if tally.owner == "side" else (0,)


def summary(before, after, *header):
    """What has changed. What triggers have noticed is kept only by the compiled code."""
    changed = ((fact, n) for fact, n in after.items() if n != before.get(fact, fact.default))
    return frozenset(each for each in changed if each[0].sort != "noticed"), *map(int, header)


def play(scene, dice_source, option, taker, targets):
    """The scene afterwards, or None if the move is refused. With no option, the turn passes."""
    table = RefereedTurns(scene, scene.order, dice_source)
    table.wants = lambda *_: True
    if option is None:
        table.end_turn()
        table.advance()
        return table.scene
    state = scene.states[taker]
    held = {key: each.refreshed(state, taker) for key, each in option.move.params.items()}
    if uses.has_parts_for(state, option.action) and not (
        option.times and option.times(state.frame, held) < 1
    ):
        with suppress(RefusedError):
            ActionRun(table, taker, option.action, targets).run(option.move.typed | option.chosen)
            table.enforce_limits(scene.states, table.states)
            return table.scene
    return None


def lineup_of(scene):
    members = sorted(scene.order.members, key=lambda each: each.id)
    fighters = [
        Fighter(scene.states[m.id].record.name, m.side - 1, scene.states[m.id], m.id)
        for m in members
    ]
    return Lineup(fighters, scene.order, tallies=scene.tallies)


def by_the_engine(scene, roster, program, *move):
    enumerator, chances = DiceEnumerator(), Counter()
    rules = roster.fighters[0].state.rules
    for chance, played in enumerator.each(lambda: play(scene, enumerator, *move)):
        after, fighters = played or scene, []
        for each, now in zip(roster.fighters, lineup_of(after).renumbered(), strict=True):
            before, facts = roster.kinds[each.id].starts[each.state], facts_of(now.state)
            facts = {fact: fact.default for fact in before} | facts
            fighters.append(
                summary(before, facts, is_out(now.state), is_dead(now.state), points(now.state))
            )
        tallies = program.tallies
        values = (
            after.tallies.value(rules, k, side + 1)
            for k in tallies
            for side in sides_of(tallies[k])
        )
        chances[played is not None, (tuple(fighters), tuple(values))] += chance
    return chances


def moves_in(simulator, lineup, rng):
    """Each option of each who stands, with targets drawn from those that it may have."""
    roster = simulator.roster(lineup)
    for option in simulator.options:
        takers = [
            f for f in roster.fighters if roster.kinds[f.id] is option.kind and not is_out(f.state)
        ]
        others = [
            f.id for f in roster.fighters if f.side != option.kind.side or not option.is_for_foes
        ]
        count = min(len(others), 1 + option.is_area) if option.action.target else 0
        for taker in takers[:1]:
            yield option, taker.id, rng.sample(others, count)


def scenes_of_a_fight(sides, count, rng):
    """The start of a fight, and how it stands after every few moves made at random."""
    everyone = [(side, each) for side in (1, 2) for each in sides[side - 1]]
    states = {who: each.state for who, (_, each) in enumerate(everyone, start=1)}
    members = [
        Member(who, rng.randrange(20), side=side) for who, (side, _) in enumerate(everyone, start=1)
    ]
    scene = turns.begin(Scene(states), members, DiceSource(rng.getrandbits(30))).scene
    simulator = Simulator([start := lineup_of(scene)]) if count > 1 else None
    for _ in range(count - 1):
        yield scene
        for _ in range(6):
            move = rng.choice(
                [(None, 0, []), *moves_in(simulator, start, rng)][
                    :: 1 if rng.random() < 0.7 else 1000
                ]
            )
            if not (move[0] and is_out(scene.states[move[1]])):
                scene = play(scene, DiceSource(rng.getrandbits(30)), *move) or scene
                scene = scene._replace(states=dict(scene.states))
    yield scene


def assert_compiled_as_played(sides, scenes=3, seed=0, skip=()):
    """In each of so many scenes, for all but the moves to `skip`. Gives how many were compared."""
    rng, compared = random.Random(seed), 0
    every = list(scenes_of_a_fight(sides, scenes, rng))
    simulator = Simulator(lineups := [lineup_of(each) for each in every])
    assert not simulator.slow_because(lineups[0])
    enumeration = Enumeration(simulator)
    for scene, lineup in zip(every, lineups, strict=True):
        roster = simulator.roster(lineup)
        for option, taker, targets in [(None, 0, []), *moves_in(simulator, lineup, rng)]:
            if option and option.label in skip:
                continue
            addresses = [roster.addresses.get(each, 0) for each in (taker, *targets)]
            ours = enumeration.outcomes(
                roster, option.number if option else 0, addresses[0], addresses[1:]
            )
            theirs = by_the_engine(scene, roster, simulator.program, option, taker, targets)
            move = f"{option.label} by {taker} on {targets}" if option else "The next turn"
            assert ours == theirs, f"{move}:\n{difference(ours, theirs)}"
            compared += 1
    return compared


def difference(ours, theirs):
    def told(chances):
        for (is_taken, (fighters, tallies)), chance in [*chances.items()][:3]:
            facts = [
                sorted(f"{getattr(f[1], 'name', f[1])}.{f[2]}={n}" for f, n in e[0])
                for e in fighters
            ]
            yield f"{chance} {is_taken} {facts} {[each[1:] for each in fighters]} {tallies}"

    return "\n".join(["compiled", *told(ours - theirs), "played", *told(theirs - ours)])
