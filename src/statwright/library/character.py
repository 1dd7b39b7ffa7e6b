"""The character that the library hands out."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from statwright import dice
from statwright.character import effects, entries, trackers
from statwright.character.build.creation import new_defaults, revise
from statwright.character.build.inputs import typed_values
from statwright.character.build.legality import review
from statwright.character.dealer import Dealer, NoDice, bind
from statwright.character.record import Effect, Entry, Record
from statwright.character.state import State
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.language.syntax.tree import Node, Value
from statwright.language.values import plain
from statwright.play import checks
from statwright.play.attempt import Attempt, CheckResult, Rung
from statwright.play.procedure import Performance
from statwright.rules.model.inputs import find_key, read_name
from statwright.rules.model.procedures import Action
from statwright.views.explanation import explain
from statwright.views.explanation_model import Explanation
from statwright.views.report import Report, compare
from statwright.views.sheet import make_sheet, own_effects
from statwright.views.sheet_model import EffectLine, Sheet

if TYPE_CHECKING:
    from statwright.library.game import Game


class CharacterData(TypedDict):
    name: str
    ruleset: str
    method: str
    values: dict[str, int | bool | str | list[int | str]]
    options: list[str]
    effects: list[Effect]
    entries: list[Entry]
    notices: list[str]


class Character:
    """Immutable: every change returns a new character, and a refused one raises."""

    __slots__ = ("game", "state")

    def __init__(self, game: "Game", state: State) -> None:
        self.game, self.state = game, state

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
        values = self.state.values
        return values[name] if name in values else values[self.state.definition(str(name)).key]

    def __contains__(self, name: str) -> bool:
        return self.state.program.names.find(name) in self.state.values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Character) and self.record == other.record

    def __hash__(self) -> int:
        return hash((self.name, self.record.ruleset))

    def __repr__(self) -> str:
        return f"<Character {self.name!r} of {self.game.id}>"

    def sheet(self) -> Sheet:
        return make_sheet(self.game.ruleset, self.state)

    def explain(self, name: str) -> Explanation:
        """How a value, tracker or entry came to be what it is."""
        return explain(self.state, str(name))

    def typed(self, *, play: bool = True) -> dict[str, Value]:
        """The `key=value` pairs that would enter this character again, or correct its creation."""
        return typed_values(self.state, play=play)

    def plain(self) -> CharacterData:
        record = self.record
        return CharacterData(
            name=record.name,
            ruleset=self.game.id,
            method=record.method,
            values=plain(self.values),
            options=list(record.options),
            effects=plain(record.effects),
            entries=plain(record.entries),
            notices=self.notices,
        )

    # Changes

    def do(self, action: str, /, *, seed: int | None = None, **params: Any) -> "Character":
        performance = Performance(self.state, Dealer(seed)).perform(self.action(action), params)
        return self._becomes(performance.state)

    def perform(
        self, action: str, params: Mapping[str, Any], dealer: Dealer
    ) -> tuple["Character", Report]:
        """Like `do`, with a report of what was rolled, said and changed."""
        done = Performance(self.state, dealer).perform(self.action(action), params)
        report = compare(self.state, done.state)
        report.said, report.checks, report.rolls = done.said, done.checks, done.rolls
        return self._becomes(done.state), report

    def action(self, name: str) -> Action:
        actions, name = self.state.rules.actions, str(name)
        if key := find_key(name, actions):
            return actions[key]
        for option, patch in self.game.ruleset.options.items():
            if find_key(name, patch.actions):
                raise RefusedError(
                    f"{self.name} needs the option '{option}' to {name}.", who=self.name
                )
        raise UnknownNameError.among(f"action in {self.game.name}", name, actions)

    def with_effect(
        self,
        name: str,
        changes: Mapping[str, Any] | None = None,
        rounds: int | None = None,
        lasting: bool = False,
    ) -> "Character":
        """Each change is a number or a formula. The same name again replaces the effect."""
        return self._becomes(
            effects.with_effect(self.state, name, dict(changes or {}), rounds, lasting)
        )

    def without_effect(self, name: str) -> "Character":
        return self._becomes(effects.without_effect(self.state, name))

    def with_entry(
        self, list_name: str, name: str, fields: Mapping[str, Any] | None = None, /, **more: Any
    ) -> "Character":
        """Add a skill, item or the like, or change the fields given. `effect.KEY` is an effect."""
        return self._becomes(
            entries.with_entry(self.state, list_name, name, {**(fields or {}), **more})
        )

    def without_entry(self, name: str) -> "Character":
        return self._becomes(entries.without_entry(self.state, name))

    def with_tracker(self, name: str, /, *, seed: int | None = None, **params: Any) -> "Character":
        """Takes `value`, `max`, `lose` and `gain`. With a `max` it is a pool."""
        return self.track(name, params, Dealer(seed))

    def track(self, name: str, params: Mapping[str, Any], dealer: Dealer) -> "Character":
        return self._becomes(trackers.with_tracker(self.state, name, params, dealer))

    def without_tracker(self, name: str) -> "Character":
        return self._becomes(trackers.without_tracker(self.state, name))

    def edit(
        self,
        values: Mapping[str, Any] | None = None,
        method: str | None = None,
        options: Iterable[str] | None = None,
    ) -> "Character":
        """Correct inputs, keeping gains and wounds. `options`, if given, replace the old ones."""
        revised = revise(self.game.ruleset, self.state, values or {}, method, options)
        return self._becomes(
            revised.accepted(f"{self.name} cannot be changed like that:", self.name)
        )

    def moved_to(self, game: "Game") -> "Character":
        """The same character under an overlay of its game, or under the game that it overlays."""
        if game.ruleset.lineage[0] != self.game.ruleset.lineage[0]:
            raise RefusedError(f"{game.name} is another game, not a variant of {self.game.name}.")
        moved = game.restore(self.record)
        defaults = new_defaults(self.state.rules, moved.state.rules)
        return moved.edit(defaults, options=moved.record.options)

    def renamed(self, name: str) -> "Character":
        return self._becomes(self.state.replace(name=read_name(name, "A character's name")))

    def _becomes(self, state: State) -> "Character":
        return self if state is self.state else Character(self.game, state)

    # Questions

    def calc(self, calculator: str, /, **params: Any) -> dict[str, Any]:
        return checks.calculate(self.state, calculator, params)

    def check(
        self,
        check: str,
        /,
        *,
        against: "Character | None" = None,
        seed: int | None = None,
        **params: Any,
    ) -> CheckResult:
        dealer = Dealer(seed)
        return self.attempt(check, params, dealer, against).roll(dealer)

    def chance(
        self, check: str, /, *, against: "Character | None" = None, **params: Any
    ) -> Fraction:
        return self.attempt(check, params, NoDice(), against).chance()

    def ladder(self, check: str, /, **params: Any) -> list[Rung]:
        """The chance against every difficulty."""
        return self.attempt(check, params, NoDice()).ladder()

    def attempt(
        self,
        check: str,
        params: Mapping[str, Any],
        dealer: Dealer,
        against: "Character | None" = None,
    ) -> Attempt:
        if not isinstance(against, Character | None):
            raise InputError("An opponent must be a character. A campaign can find one by name.")
        return checks.attempt(self.state, check, params, dealer, against.state if against else None)

    def evaluate(self, formula: str) -> Any:
        """Any formula without dice, over this character's values."""
        return self.state.program.formula(formula)(self.state.frame, ask=self._ask)

    def roll(self, expression: str, seed: int | None = None) -> dice.Roll:
        return dice.roll(self.bound(expression), seed=seed)

    def odds(self, expression: str, depth: int = 10) -> "dice.Odds":
        return dice.odds(self.bound(expression), depth)

    def bound(self, expression: str) -> Node:
        """The expression with this character's values written in."""
        formula = self.state.program.formula(expression, rolls=True)
        return bind(formula, self.state, {}, self._ask)

    @property
    def _ask(self) -> Any:
        return partial(checks.answer_chance, self.state, work=dice.Work())
