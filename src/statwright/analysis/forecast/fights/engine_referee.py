"""The rules as the table's own engine plays them: for an example, and for what is not compiled."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from math import floor
from typing import NamedTuple

from statwright.analysis import limits
from statwright.analysis.forecast.fights.referee import AFFORDABLE, Referee
from statwright.analysis.forecast.fights.roster import Roster
from statwright.analysis.forecast.options import Option, cost_bits, supplies_of
from statwright.character.dice_source import DiceSource
from statwright.character.effects import find_effect
from statwright.character.parameters import read_params
from statwright.character.record import StoredAction
from statwright.character.state import State
from statwright.character.tape import Choice
from statwright.errors import InputError, RefusedError
from statwright.ir.python import PythonMachine
from statwright.ir.statements import Function
from statwright.language.budget import WorkBudget
from statwright.language.scalar.compiler import Formula
from statwright.play import turns, uses
from statwright.play.check_run import CheckRun
from statwright.play.compiled.facts import facts_of
from statwright.play.compiled.kinds import Kind
from statwright.play.compiled.memory import DEAD, FULL, OUT, POINTS
from statwright.play.compiled.program import EIGHTHS, Program
from statwright.play.engine import Engine
from statwright.play.occasion import Occasion
from statwright.play.order import Member, initial_order
from statwright.play.procedure import ActionRun
from statwright.play.scene import PlayResult, Scene, is_dead, is_out, points, prompts
from statwright.play.trigger_run import TriggerRun
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import INITIATIVE

# So that a step of the loop stands for about a millisecond, at most.
_TERMS_TO_WORK = 6_000


class Blow(NamedTuple):
    """One thing that happened in a fight: a move, or the passing of a turn."""

    round: int
    before: Scene
    played: PlayResult
    # For a move, the id of its taker and its name.
    move: tuple[int, str] | None = None


class RefereedTurns(turns.TurnRunner):
    """It stops at every place, and takes reactions as the tactics say."""

    wants: Callable[[int, str], bool]
    # The terms that it has worked through before its budget was last reset.
    worked: float = 0

    def reset_budget(self) -> None:
        self.worked += self.work_spent
        super().reset_budget()

    def stops_at(self, who: int) -> bool:
        return True

    def takes_reaction(self, run: TriggerRun, occasion: Occasion) -> Choice | None:
        if not self.wants(run.who, run.held.key):
            return None
        actor, targets = occasion.roles_for(run.held.trigger)
        other = next(iter(targets), actor) if actor == run.who else actor
        return Choice("", "", on=[other] if run.action.target else [])


class EngineReferee:
    """It keeps the scene, and copies into the machine's memory what the loop reads."""

    machine: PythonMachine
    roster: Roster
    _budget: WorkBudget

    def __init__(
        self,
        program: Program,
        options: Sequence[Option],
        rests: Sequence[Sequence[StoredAction]],
        pulse: Callable[[], None],
    ) -> None:
        self._program, self._memory, self._pulse = program, program.memory, pulse
        self._options = {each.number: each for each in options}
        self._bits = cost_bits(options)
        self._scene = Scene({})
        self._entrants: list[Member] = []
        # Set to a list, to be told of all that happens.
        self.blows: list[Blow] | None = None
        self.reset = Function(host=self._reset)
        self.referee = Referee(
            roll_order=Function(host=self._roll_order),
            begin=Function(host=self._begin),
            take_prompts=Function(host=self._take_prompts),
            end_turn=Function(host=lambda: self._pass(RefereedTurns.end_turn)),
            next_turn=Function(1, lambda _: self._pass(RefereedTurns.advance)),
            leave=Function(host=self._leave),
            take=Function(3, self._take),
            is_fresh=Function(3, self._is_fresh),
            catches=Function(3, lambda n, who, _: self._count(n, who, lambda a: a.catches)),
            most_targets=Function(
                3, lambda n, who, _: self._count(n, who, lambda a: a.most_targets)
            ),
            rests=[Function(1, lambda who, these=each: self._rest(these, who)) for each in rests],
        )

    def take_up(self, roster: Roster) -> None:
        self.roster = roster
        self._budget = WorkBudget(limits.ENGINE_TERMS, "These rules are too much work to forecast.")

    def _reset(self) -> None:
        lineup, order = self.roster.lineup, self.roster.lineup.order
        absent = (
            {each.id for each in order.fighters} - self.roster.addresses.keys() if order else ()
        )
        # Effects are linked by their holders' names.
        states = {
            each.id: each.state.replace(name=each.name) if self._program.has_links else each.state
            for each in lineup.everyone
        }
        self._scene = Scene({})
        self._enter(Scene(states, order and order.without(absent), lineup.tallies))

    def _enter(self, scene: Scene) -> None:
        machine, memory, before, self._scene = self.machine, self._memory, self._scene.states, scene
        for who, address in self.roster.addresses.items():
            if (state := scene.states[who]) is not before.get(who):
                words = {OUT: is_out(state), DEAD: is_dead(state), POINTS: points(state)}
                kind = self.roster.kinds[who]
                words[memory.offset(AFFORDABLE)] = self._affordable(kind, state)
                facts = facts_of(state) if (supplies := supplies_of(kind)) else {}
                words |= {
                    kind.slots[each.fact].offset: facts.get(each.fact, 0) for each in supplies
                }
                machine.memory |= {address + offset: int(word) for offset, word in words.items()}
                machine.set(memory.changed, 1)
        if order := scene.order:
            machine.set(memory.round, order.round)
            machine.set(
                memory.actor,
                self.roster.nobody if order.acting.gone else self.roster.addresses[order.acting.id],
            )

    def _affordable(self, kind: Kind, state: State) -> int:
        own = {(bit, o.cost): o for o, bit in self._bits.items() if o.kind is kind}.items()
        return sum(
            {bit for (bit, _), o in own if uses.has_parts_for(state, o.action, anew=o.starts_anew)}
        )

    @contextmanager
    def _playing(self, move: tuple[int, str] | None = None) -> Iterator[RefereedTurns]:
        """The scene changes only if the block is not refused."""
        self._pulse()
        before = self._scene
        table = RefereedTurns(before, before.order or initial_order(self._entrants), self._dice())
        table.wants = self._wants
        try:
            yield table
        finally:
            self._budget.spend(terms := table.worked + table.work_spent)
            work = self._memory.work
            self.machine.set(work, self.machine.get(work) + int(terms) // _TERMS_TO_WORK)
        table.enforce_limits(before.states, table.states)
        if self.blows is not None and table.events:
            self.blows.append(Blow(table.order.round, before, table.result(), move))
        self._enter(table.scene._replace(states=dict(table.states)))

    def _dice(self) -> DiceSource:
        """Each has its own allowance of dice, as each command at the table does."""
        dice_source = DiceSource()
        dice_source.rng = self.machine.random
        return dice_source

    def _wants(self, who: int, key: str) -> bool:
        program, machine = self._program, self.machine
        if (reaction := (self.roster.kinds[who], key)) not in program.reactions:
            return False
        number = program.reaction_numbers[reaction]
        level, full = (
            machine.get(program.reaction_levels[number]),
            machine.memory[self.roster.addresses[who] + FULL],
        )
        if wanted := level > 0 and points(self._scene.states[who]) * EIGHTHS <= full * level:
            machine.set(
                program.reactions_taken[number], machine.get(program.reactions_taken[number]) + 1
            )
        return wanted

    def _roll_order(self) -> None:
        addresses = self.machine.read(self._memory.order, self.machine.get(self._memory.places))
        fighters = [self.roster.at[each] for each in addresses]
        as_one = fighters[0].state.rules.fight.side_initiative
        rolls: dict[int, tuple[int | None, float]] = {}
        ranked = []
        for each in fighters:
            if (roller := each.side if as_one else each.id) not in rolls:
                rolls[roller] = self._initiative(each.id), self.machine.random.random()
            ranked.append((rolls[roller][1], Member(each.id, rolls[roller][0], side=each.side + 1)))
        self._entrants = [member for _, member in sorted(ranked, key=lambda each: each[0])]

    def _initiative(self, who: int) -> int | None:
        if INITIATIVE not in self._scene.states[who].rules.checks:
            return None
        run = CheckRun(engine := Engine(self._scene, self._dice()), who, INITIATIVE, {})
        result = run.roll(run.prepare(), ())
        self._enter(engine.scene)
        return floor(result.total)

    def _begin(self) -> None:
        self._pass(RefereedTurns.begin)
        assert self._scene.order
        self.machine.write(
            self._memory.order, (self.roster.addresses[m.id] for m in self._scene.order.members)
        )

    def _pass(self, step: Callable[[RefereedTurns], object]) -> None:
        with self._playing() as table:
            step(table)

    def _leave(self) -> None:
        assert self._scene.order
        everyone = [each.id for each in self._scene.order.fighters]
        self._enter(turns.leave(self._scene, everyone, self._dice()).scene)

    def _take_prompts(self) -> None:
        if (who := self.roster.at.get(self.machine.get(self._memory.actor))) is None:
            return
        for key in prompts(self._scene.states[who.id]):
            action = who.state.rules.actions.get(key)
            if action and not any(each.required for each in action.params.values()):
                with suppress(RefusedError), self._playing() as table:
                    ActionRun(table, who.id, action, by=who.id).run({})

    def _rest(self, rests: Sequence[StoredAction], address: int) -> None:
        who = self.roster.at[address]
        for each in rests:
            with suppress(RefusedError):
                engine = Engine(self._scene, self._dice())
                ActionRun(engine, who.id, who.state.rules.actions[each.action]).run(each.params)
                self._enter(engine.scene)

    def _take(self, number: int, taker: int, target: int) -> int:
        option, who, memory = self._options[number], self.roster.at[taker], self._memory
        action, state = option.action, self._scene.states[who.id]
        on = [target] if action.target else []
        if option.is_area:
            on = list(self.machine.read(memory.targets, self.machine.get(memory.target_count)))
        held = {key: each.refreshed(state, who.id) for key, each in option.move.params.items()}
        times = option.times(state.frame, held) if option.times else 1
        if times < 1 or not uses.has_parts_for(state, action):
            return 0
        try:
            with self._playing((who.id, option.move.label)) as table:
                ids = [self.roster.at[each].id for each in on]
                ActionRun(table, who.id, action, ids).run(option.move.typed | option.chosen)
        except RefusedError:
            return 0
        except InputError as error:
            raise error.with_prefix(f"{who.name}'s {option.label}") from None
        return min(times, limits.ATTACKS_A_TURN)

    def _is_fresh(self, number: int, taker: int, target: int) -> int:
        option, states, at = self._options[number], self._scene.states, self.roster.at
        holders = (
            (taker if own or not option.action.target else target, name)
            for name, own in option.effects
        )
        return not any(find_effect(states[at[holder].id], name) for holder, name in holders)

    def _count(self, number: int, taker: int, of: Callable[[Action], Formula | None]) -> int:
        option, state = self._options[number], self._scene.states[self.roster.at[taker].id]
        if not (formula := of(option.action)) or not option.action.target:
            return 0
        given = option.move.typed | option.chosen | {option.action.target.key: ()}
        with suppress(RefusedError):
            params = read_params(state, option.action, given, self._dice())
            for name, let in option.lets_for(formula):
                params[name] = let(state.frame, params)
            return max(1, int(formula(state.frame, params)))
        return 0
