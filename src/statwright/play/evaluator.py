"""Evaluate an action's formulas during play, rolling the dice and checks in them."""

from typing import Any, NamedTuple
from zlib import crc32

from statwright.character.entry_arguments import EntryArgument
from statwright.character.state import State
from statwright.dice.simplify import simplify_roll
from statwright.errors import RefusedError
from statwright.language.scalar.compiler import Formula, Params
from statwright.language.specialize import bind
from statwright.language.syntax.tree import Constant, Dice, walk
from statwright.play.check_run import CheckRun
from statwright.play.checks.prepare import STEPS_TO_ASK
from statwright.play.context import PlayContext
from statwright.play.events import Opposed, Rolled
from statwright.play.scene import CharacterArgument
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import SCENE


class SceneView(NamedTuple):
    """What one character's formulas can read of the fight and the table."""

    context: PlayContext
    who: int
    # False for a formula whose numbers appear nowhere, such as a plain test.
    is_shown: bool = False

    @property
    def round(self) -> int:
        return self.context.order.round if self.context.order else 0

    def group(self, name: str) -> list[CharacterArgument]:
        members = self.context.group(name, self.who)
        if self.is_shown and any(each.id != self.who for each in members):
            self.context.opposed.add(Opposed(self.who))
        return members

    def note_hidden_read(self) -> None:
        self.context.has_read_hidden = True
        if self.is_shown:
            self.context.opposed.add(Opposed(self.who, hidden=True))

    def tally(self, name: str) -> int:
        context = self.context
        side = context.order.side_of(self.who) if context.order else 0
        return context.tallies.value(context.states[self.who].rules, name, side)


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
                    params[key] = self.context.argument(value.id)
            elif type(value) is EntryArgument:
                holder = self.who if value.holder is None else value.holder
                if value.holder is None or value.frame is not states[holder].frame:
                    params[key] = value.refreshed(states[holder], holder)

    def evaluate(self, formula: Formula, params: Params, *, is_shown: bool = True) -> Any:
        frame = self.context.states[self.who].frame
        if SCENE in formula.locals_read:
            is_shown = is_shown and not (formula.type and formula.type.kind == "flag")
            is_shown = bool(is_shown or formula.random or formula.asks)
            params = {**params, SCENE: SceneView(self.context, self.who, is_shown)}
        if not formula.random:
            return formula.value(frame, params, self._answer_check_call if formula.asks else None)
        tree = simplify_roll(bind(formula, frame, params, self._answer_check_call))
        dice_source = self.context.dice_source
        typed = len(dice_source.table_rolls.left)
        dice_source.set_purpose(*self._purpose(self.who, crc32(formula.text.encode()), params))
        roll = dice_source.roll(tree)
        # Counted by the formula, since the odds' rolls show no dice.
        self.context.rolled += type(tree) is not Constant
        if roll.entries or len(dice_source.table_rolls.left) < typed:
            self.context.events.append(Rolled(self.who, roll))
        return bool(roll.total) if formula.type and formula.type.kind == "flag" else roll.total

    def comes_to_dice(self, formula: Formula) -> bool:
        """Whether it rolls, once all that is known has been put in."""
        if formula.asks or not formula.random:
            return any(each.question != "chance" for each in formula.asks)
        params = {**self.params, SCENE: SceneView(self.context, self.who)}
        tree = simplify_roll(bind(formula, self.state.frame, params, self._answer_check_call))
        return any(type(node) is Dice for node in walk(tree))

    def _purpose(self, who: int, rolled: object, params: Params) -> tuple[object, ...]:
        """Dice are kept on the tape by their roller, their formula and whom they are about."""
        if not self.context.dice_source.tape:
            return ()
        others = (each.id for each in params.values() if type(each) is CharacterArgument)
        return who, self.action.key, rolled, *others

    def _answer_check_call(
        self, question: str, check: str, names: tuple[str, ...], *given: Any
    ) -> Any:
        context, typed = self.context, dict(zip(names, given, strict=True))
        context.spend(self.state)
        by, against = (_pop_character(typed, key) for key in ("by", "against"))
        who = by.id if by else self.who
        run = CheckRun(context, who, check, typed, against.id if against else None, self)
        if question == "chance":
            context.odds_work.spend(STEPS_TO_ASK)
            return run.for_odds().chance(context.odds_work)
        purpose = self._purpose(who, check, self.params | {"against": against})
        result = run.roll(run.prepare(), purpose, self.action.results_read)
        return result if question == "check" else bool(result.success)


def _pop_character(typed: dict[str, Any], key: str) -> CharacterArgument | None:
    """Takes out `by` or `against`, unless it is a parameter of the check's own."""
    is_character = key in typed and type(typed[key]) in (CharacterArgument, type(None))
    return typed.pop(key) if is_character else None
