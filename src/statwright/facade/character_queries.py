"""What can be asked of a character: its values, checks, chances and formulas."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from statwright import dice
from statwright.character.build.inputs import typed_values
from statwright.character.build.legality import review
from statwright.character.dice_source import DiceSource, NoDice
from statwright.character.moved_trackers import resolve_tracker_name
from statwright.character.record import Record
from statwright.character.state import State
from statwright.errors import InputError
from statwright.language.specialize import bind
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Node, Value
from statwright.play.calculators import answer_chance, calculate
from statwright.play.check_run import CheckRun
from statwright.play.checks.attempt import PreparedCheck, Rung
from statwright.play.checks.result import CheckResult
from statwright.play.engine import Engine
from statwright.play.scene import Scene
from statwright.views.effects import own_effects
from statwright.views.sheet_model import EffectLine

if TYPE_CHECKING:
    from statwright.views.explanation.model import Explanation


class CharacterQueries:
    """The part of `Character` that changes nothing, and needs only its state."""

    __slots__ = ("state",)
    state: State

    @property
    def name(self) -> str:
        return self.state.record.name

    @property
    def record(self) -> Record:
        """Everything that is stored."""
        return self.state.record

    @property
    def values(self) -> dict[str, Value]:
        """Every value that a player can see, by key."""
        known = self.state.values
        definitions = self.state.program.definitions.items()
        return {key: known[key] for key, each in definitions if key in known and not each.hidden}

    @property
    def effects(self) -> list[EffectLine]:
        return own_effects(self.state)

    @property
    def notices(self) -> list[str]:
        """What is unusual, and any rule that was kept at creation but has changed since."""
        return review(self.state).remarks

    def __getitem__(self, name: str) -> Any:
        values, name = self.state.values, resolve_tracker_name(self.record, str(name))
        return values[name] if name in values else values[self.state.definition(name).key]

    def __contains__(self, name: str) -> bool:
        return self.state.program.names.find(name) in self.state.values

    def explain(self, name: str) -> "Explanation":
        """How a value, tracker or entry came to be what it is."""
        from statwright.views.explanation.explainer import explain

        return explain(self.state, str(name))

    def typed(self, *, play: bool = True) -> dict[str, Value]:
        """The `key=value` pairs that would enter this character again, or correct its creation."""
        return typed_values(self.state, play=play)

    def calc(self, calculator: str, /, **params: Any) -> dict[str, Any]:
        return calculate(self.state, calculator, params)

    def check(
        self,
        check: str,
        /,
        *,
        against: "CharacterQueries | None" = None,
        seed: int | None = None,
        **params: Any,
    ) -> CheckResult:
        run = self.check_run(check, params, DiceSource(seed), against)
        return run.roll(run.prepare(), pays=False)

    def chance(
        self, check: str, /, *, against: "CharacterQueries | None" = None, **params: Any
    ) -> Fraction:
        return self.attempt(check, params, NoDice(), against).chance()

    def ladder(self, check: str, /, **params: Any) -> list[Rung]:
        """The chance against every difficulty."""
        return self.attempt(check, params, NoDice()).ladder()

    def attempt(
        self,
        check: str,
        params: Mapping[str, Any],
        dice_source: DiceSource,
        against: "CharacterQueries | None" = None,
    ) -> PreparedCheck:
        """The check, ready to be asked for its chances."""
        return self.check_run(check, params, dice_source, against).for_odds()

    def check_run(
        self,
        check: str,
        params: Mapping[str, Any],
        dice_source: DiceSource,
        against: "CharacterQueries | None" = None,
    ) -> CheckRun:
        """The check in a scene where they have the id 0, and any opponent 1."""
        if not isinstance(against, CharacterQueries | None):
            raise InputError("An opponent must be a character. A campaign can find one by name.")
        scene = Scene({0: self.state} | ({1: against.state} if against else {}))
        return CheckRun(Engine(scene, dice_source), 0, check, params, 1 if against else None)

    def evaluate(self, formula: str) -> Any:
        """Any formula without dice, over this character's values."""
        return self.state.program.formula(formula)(self.state.frame, ask=self._ask)

    def roll(self, expression: str, seed: int | None = None) -> dice.Roll:
        return dice.roll(self.bound(expression), seed=seed)

    def odds(self, expression: str, depth: int = 10) -> "dice.Odds":
        return dice.odds(self.bound(expression), depth)

    def bound(self, expression: str) -> Node:
        """The expression with this character's values written in."""
        parse(expression, is_typed=True)
        formula = self.state.program.formula(expression, rolls=True)
        return bind(formula, self.state.frame, {}, self._ask)

    @property
    def _ask(self) -> Any:
        return partial(answer_chance, self.state, work=dice.OddsBudget())
