"""A scene while it is being played, and how a procedure's formulas are worked out there."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol
from zlib import crc32

from msgspec import msgpack

from statwright import dice, limits
from statwright.character.build.legality import enforce_limits
from statwright.character.dice_source import DiceSource
from statwright.character.entry_arguments import EntryArgument
from statwright.character.state import State
from statwright.dice.simplify import simplify_roll
from statwright.errors import RefusedError
from statwright.language.budget import BudgetSpentError, WorkBudget
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.specialize import bind
from statwright.play.checks.prepare import STEPS_TO_ASK, attempt
from statwright.play.checks.result import Cost
from statwright.play.events import Checked, Event, Rolled, Said
from statwright.play.scene import CharacterArgument, PlayResult, Scene
from statwright.rules.model.procedures import Action

# Work is counted in terms of formula. These are the costs of what is not a formula.
_LEAST_STEP, _TERMS_PER_PART, _STEPS_TO_COMPILE = 4_000, 50, 100
_TOO_MUCH = "That is too much work for one action. Do it in smaller parts."
# A line that was just said is not said again.
_MOST_REPEATS = 20

encode_sorted = msgpack.Encoder(order="sorted").encode


class ResolvedStep(Protocol):
    """What a step does to one character, with every formula of the step worked out."""

    def run(self, context: "PlayContext", who: int, by: int) -> None: ...


class PlayContext:
    """The working copy of a scene. Nothing outside sees it until it is `result`."""

    # Whether nobody is listening, so that a step's words need not be worked out.
    quiet = False

    def __init__(self, scene: Scene, dice_source: DiceSource) -> None:
        self.states, self.order, self.dice_source = dict(scene.states), scene.order, dice_source
        self.events: list[Event] = []
        # How many rolls and checks there have been.
        self.rolled = 0
        # The actions that a turn has set off and that are still running.
        self.triggered_actions: set[str] = set()
        self.odds_work = dice.OddsBudget()
        self._work = WorkBudget(limits.ACTION_TERMS, _TOO_MUCH)

    def result(self) -> PlayResult:
        return PlayResult(Scene(self.states, self.order), self.events)

    def update(self, who: int, state: State) -> None:
        if state.program is not self.states[who].program:
            # A formula effect has come or gone, so the sheet may have been compiled again.
            self.spend(state, _STEPS_TO_COMPILE)
        self.states[who] = state

    def apply_step(self, resolved: ResolvedStep, who: int, by: int) -> None:
        resolved.run(self, who, by)

    @contextmanager
    def running_triggered(self, action: Action) -> Iterator[None]:
        """Around an action that nobody chose."""
        if len(self.triggered_actions) >= limits.SET_OFF_DEPTH:
            most = limits.SET_OFF_DEPTH
            raise BudgetSpentError(f"Actions may set one another off at most {most} deep.")
        self.triggered_actions.add(action.key)
        try:
            yield
        finally:
            self.triggered_actions.discard(action.key)

    def enforce_limits(self, before: Mapping[int, State], after: Mapping[int, State]) -> None:
        for who, state in after.items():
            if state is not before[who] and state.rules.has_limits_in_play:
                enforce_limits(before[who], state)

    def identity(self, state: State) -> Hashable:
        """Equal for states that are stored alike."""
        return encode_sorted(state.record)

    def say(self, who: int, text: str) -> None:
        if (said := Said(who, text)) not in self.events[-_MOST_REPEATS:]:
            self.events.append(said)

    def log_amounts(self, who: int) -> None:
        for _, roll in self.dice_source.amounts:
            self.rolled += 1
            self.events.append(Rolled(who, roll))

    def spend(self, state: State, steps: int = 1) -> None:
        record = state.record
        parts = len(record.effects) + len(record.entries) + len(record.trackers)
        self._work.spend(steps * max(state.rules.terms + _TERMS_PER_PART * parts, _LEAST_STEP))

    @property
    def work_spent(self) -> float:
        """The terms spent since the last `reset_budget`."""
        return limits.ACTION_TERMS - self._work.left

    def reset_budget(self) -> None:
        """What follows is another action, with an allowance of its own."""
        self._work.left = limits.ACTION_TERMS


class ActionEvaluator:
    """One character's action in progress. Its formulas read their sheet, and they roll its dice."""

    def __init__(self, context: PlayContext, who: int, action: Action) -> None:
        self.context, self.who, self.action = context, who, action
        # What was typed, with all that has been worked out so far.
        self.params: dict[str, Any] = {}

    @property
    def state(self) -> State:
        return self.context.states[self.who]

    def id_of_role(self, role: str, params: Params) -> int:
        if not role:
            return self.who
        if role not in params:
            raise RefusedError(f"{self.action.label} needs its '{role}' for that.")
        found: int = params[role].id
        return found

    def refresh(self, params: dict[str, Any]) -> None:
        """Bring the characters and entries among the parameters up to date."""
        states = self.context.states
        for key in self.action.holders if params is self.params else params:
            if type(value := params.get(key)) is CharacterArgument:
                if value.state is not states[value.id]:
                    params[key] = CharacterArgument(value.id, states[value.id])
            elif type(value) is EntryArgument:
                holder = self.who if value.holder is None else value.holder
                if value.holder is None or value.frame is not states[holder].frame:
                    params[key] = value.refreshed(states[holder], holder)

    def evaluate(self, formula: Formula, params: Params) -> Any:
        frame = self.context.states[self.who].frame
        if not formula.random:
            return formula(frame, params, self._answer)
        tree, dice_source = (
            simplify_roll(bind(formula, frame, params, self._answer)),
            self.context.dice_source,
        )
        typed = len(dice_source.table_rolls.left)
        self._set_dice_purpose(self.who, crc32(formula.text.encode()))
        roll = dice_source.roll(tree)
        if roll.entries or len(dice_source.table_rolls.left) < typed:
            self.context.rolled += 1
            self.context.events.append(Rolled(self.who, roll))
        return bool(roll.total) if formula.type and formula.type.kind == "flag" else roll.total

    def _set_dice_purpose(self, who: int, rolled: object) -> None:
        """Dice belong to their roller, to what is rolled, and to those whom the action is on."""
        if tape := self.context.dice_source.tape:
            others = (each.id for each in self.params.values() if type(each) is CharacterArgument)
            tape.set_purpose(who, self.action.key, rolled, *others)

    def pay(self, who: int, cost: Cost) -> None:
        """Have them take the action that following up a roll costs."""
        raise NotImplementedError

    def _answer(self, question: str, check: str, names: tuple[str, ...], *given: Any) -> Any:
        context, typed = self.context, dict(zip(names, given, strict=True))
        context.spend(self.state)
        by, against = (_pop_character(typed, key) for key in ("by", "against"))
        who = by.id if by else self.who
        opponent = context.states[against.id] if against else None
        prepared = attempt(context.states[who], check, typed, context.dice_source, opponent)
        if question == "chance":
            context.odds_work.spend(STEPS_TO_ASK)
            return prepared.chance(context.odds_work)
        self._set_dice_purpose(who, check)
        result = context.dice_source.check(prepared, self.action.results_read)
        context.rolled += 1
        context.events.append(Checked(who, result))
        if result.replay:
            # The action goes on from this result, so only one who can take it again may reopen it.
            result.follow_ups, result.replay = {}, None
        for cost in result.costs:
            self.pay(who, cost)
        return result if question == "check" else bool(result.success)


def _pop_character(typed: dict[str, Any], key: str) -> CharacterArgument | None:
    """Takes out `by` or `against`, unless it is a parameter of the check's own."""
    return (
        typed.pop(key)
        if key in typed and type(typed[key]) in (CharacterArgument, type(None))
        else None
    )
