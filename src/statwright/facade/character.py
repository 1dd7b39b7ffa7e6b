"""The character that the library hands out."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from statwright import dice
from statwright.character import effects, entries, trackers
from statwright.character.build.inputs import typed_values
from statwright.character.build.legality import review
from statwright.character.dice_source import DiceSource, NoDice
from statwright.character.moved_trackers import resolve_tracker_name
from statwright.character.record import Effect, Entry, Record
from statwright.character.state import State
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.language.specialize import bind
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Node, Value
from statwright.language.values import plain
from statwright.play.checks import prepare
from statwright.play.checks.attempt import PreparedCheck, Rung
from statwright.play.checks.result import CheckResult
from statwright.play.moves import Move, entry_action_names, find_entry_move, find_move
from statwright.play.participants import ChooseAction, Participants, participants
from statwright.play.procedure import perform
from statwright.play.scene import PlayResult, Scene
from statwright.rules.model.inputs import find_key, read_name
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import ATTACK
from statwright.views.effects import own_effects
from statwright.views.report import Report, reports_of
from statwright.views.sheet import make_sheet
from statwright.views.sheet_model import EffectLine, Sheet

if TYPE_CHECKING:
    from statwright.facade.game import Game
    from statwright.views.action_odds import Prospect
    from statwright.views.explanation.model import Explanation

Targets: TypeAlias = "Character | Iterable[Character]"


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
        values, name = self.state.values, resolve_tracker_name(self.record, str(name))
        return values[name] if name in values else values[self.state.definition(name).key]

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

    def explain(self, name: str) -> "Explanation":
        """How a value, tracker or entry came to be what it is."""
        from statwright.views.explanation.explainer import explain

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
            effects=plain(self.state.effects),
            entries=plain(record.entries),
            notices=self.notices,
        )

    # Changes

    def do(self, action: str, /, *, seed: int | None = None, **params: Any) -> "Character":
        move = self.move(action)
        played = perform(
            Scene({0: self.state}), 0, move.action, move.typed | params, DiceSource(seed)
        )
        return self._with_state(played.scene.states[0])

    def perform(
        self, action: str, params: Mapping[str, Any], dice_source: DiceSource
    ) -> tuple["Character", Report]:
        """Like `do`, with a report of what was rolled, said and changed."""
        done = self.exchange(action, (), params, dice_source)
        return done.actor, done.reports[0]

    def act(
        self, action: str, on: "Targets", /, *, seed: int | None = None, **params: Any
    ) -> "Exchange":
        """Do an action to others. `action` may be an entry's name, such as a spell's."""
        return self.exchange(action, on, params, DiceSource(seed))

    def exchange(
        self, action: str, on: "Targets", params: Mapping[str, Any], dice_source: DiceSource
    ) -> "Exchange":
        everyone, ids = self._number(on)
        scene, parties, choose = self._request(everyone, action, ids, params)
        if parties.speaker is not None:
            dice_source.speaker = self.state
        played = parties.perform(scene, choose, dice_source)
        actor, *targets = (everyone[k]._with_state(played.scene.states[k]) for k in (0, *ids))
        return Exchange(actor, targets, scene, played)

    def attack(
        self, on: "Targets", using: str | None = None, /, *, seed: int | None = None, **params: Any
    ) -> "Exchange":
        action, typed = self.attack_with(using)
        return self.exchange(action, on, typed | params, DiceSource(seed))

    def attack_with(self, using: str | None) -> tuple[str, dict[str, Any]]:
        """The name of the action that attacks with this weapon or spell, and what to give it."""
        if using is None:
            return self.action(ATTACK).key, {}
        if move := find_entry_move(self.state, using):
            if not move.action.target:
                raise InputError(f"{move.label} has no target.")
            # An item's own action goes by the item's name.
            is_own = move.action is not self.state.rules.actions.get(move.action.key)
            return (using, {}) if is_own else (move.action.key, move.typed)
        if (tool := self.action(ATTACK).tool) is None:
            raise InputError(f"In {self.game.name}, an attack is not made with anything.")
        # The action's own refusal says why it cannot be used.
        return ATTACK, {tool.key: using}

    def move(self, name: str) -> Move:
        """The action of that name, or else the one that their entry of that name is for."""
        return find_move(self.state, str(name)) or Move(self.action(name))

    def _number(self, on: "Targets") -> tuple[dict[int, "Character"], list[int]]:
        """Everyone by id, and the targets' ids. Their own is 0, and another's is its place."""
        targets = [on] if isinstance(on, Character | str) else list(on)
        if not all(isinstance(each, Character) for each in targets):
            raise InputError("A target must be a character. A campaign can find one by name.")
        ids = [0 if each is self else place for place, each in enumerate(targets, start=1)]
        return {0: self} | dict(zip(ids, targets, strict=True)), ids

    def _request(
        self, everyone: dict[int, "Character"], name: str, on: list[int], params: Mapping[str, Any]
    ) -> tuple[Scene, Participants, ChooseAction]:
        def choose(who: int, _: State) -> tuple[Action, dict[str, Any]]:
            move = everyone[who].move(name) if who else own
            return move.action, {**move.typed, **params}

        own, states = self.move(name), {k: each.state for k, each in everyone.items()}
        return Scene(states), participants(states, [0], own, on), choose

    def action(self, name: str) -> Action:
        actions, name = self.state.rules.actions, str(name)
        if key := find_key(name, actions):
            return actions[key]
        for option, patch in self.game.ruleset.options.items():
            if find_key(name, patch.actions):
                raise RefusedError(
                    f"{self.name} needs the option '{option}' to {name}.", who=self.name
                )
        raise UnknownNameError.among(
            f"action in {self.game.name}", name, [*actions, *entry_action_names(self.state)]
        )

    def with_effect(
        self,
        name: str,
        changes: Mapping[str, Any] | None = None,
        rounds: int | None = None,
        lasting: bool = False,
        *,
        value: int | None = None,
        type: str = "",
        each_turn: str = "",
    ) -> "Character":
        """Each change is a number, a formula or dice. The same name again replaces the effect."""
        settings = effects.EffectSettings(rounds, lasting, value, type, each_turn)
        return self._with_state(effects.apply_effect(self.state, name, changes or {}, settings)[0])

    def without_effect(self, name: str) -> "Character":
        return self._with_state(effects.without_effect(self.state, name))

    def with_entry(
        self, list_name: str, name: str, fields: Mapping[str, Any] | None = None, /, **more: Any
    ) -> "Character":
        """Add a skill, item or the like, or change the fields given. `effect.KEY` is an effect."""
        return self._with_state(
            entries.with_entry(self.state, list_name, name, {**(fields or {}), **more})
        )

    def with_item(
        self, list_name: str, item: str, name: str | None = None, /, **fields: Any
    ) -> "Character":
        """An item from the catalogue under any `name`. An entry of that name is linked to it."""
        return self._with_state(
            entries.with_entry(self.state, list_name, name or item, fields, item)
        )

    def without_entry(self, name: str) -> "Character":
        return self._with_state(entries.without_entry(self.state, name))

    def with_tracker(self, name: str, /, *, seed: int | None = None, **params: Any) -> "Character":
        """Takes `value`, `max`, `lose` and `gain`. With a `max` it is a pool."""
        return self.track(name, params, DiceSource(seed))

    def track(self, name: str, params: Mapping[str, Any], dice_source: DiceSource) -> "Character":
        return self._with_state(trackers.with_tracker(self.state, name, params, dice_source))

    def without_tracker(self, name: str) -> "Character":
        return self._with_state(trackers.without_tracker(self.state, name))

    def edit(
        self,
        values: Mapping[str, Any] | None = None,
        method: str | None = None,
        options: Iterable[str] | None = None,
    ) -> "Character":
        """Correct inputs, keeping gains and wounds. `options`, if given, replace the old ones."""
        from statwright.character.build.creation import revise

        revised = revise(self.game.ruleset, self.state, values or {}, method, options)
        return self._with_state(
            revised.legal_state(f"{self.name} cannot be changed like that:", self.name)
        )

    def moved_to(self, game: "Game") -> "Character":
        """The same character under an overlay of its game, or under the game that it overlays."""
        from statwright.character.build.creation import new_defaults

        if game.ruleset.lineage[0] != self.game.ruleset.lineage[0]:
            raise RefusedError(f"{game.name} is another game, not a variant of {self.game.name}.")
        moved = game.restore(self.record)
        defaults = new_defaults(self.state.rules, moved.state.rules)
        return moved.edit(defaults, options=moved.record.options)

    def renamed(self, name: str) -> "Character":
        return self._with_state(self.state.replace(name=read_name(name, "A character's name")))

    def _with_state(self, state: State) -> "Character":
        return self if state is self.state else Character(self.game, state)

    # Questions

    def calc(self, calculator: str, /, **params: Any) -> dict[str, Any]:
        return prepare.calculate(self.state, calculator, params)

    def check(
        self,
        check: str,
        /,
        *,
        against: "Character | None" = None,
        seed: int | None = None,
        **params: Any,
    ) -> CheckResult:
        dice_source = DiceSource(seed)
        return self.attempt(check, params, dice_source, against).roll(dice_source)

    def chance(
        self, check: str, /, *, against: "Character | None" = None, **params: Any
    ) -> Fraction:
        return self.attempt(check, params, NoDice(), against).chance()

    def prospects(self, action: str, on: "Targets" = (), /, **params: Any) -> "list[Prospect]":
        """The exact odds of an action: for each target, then for anyone else whom it affects."""
        from statwright.views.action_odds import action_prospects

        everyone, ids = self._number(on)
        scene, parties, choose = self._request(everyone, action, ids, params)
        speaker = None if parties.speaker is None else self.state
        plans = (parties.plan(scene, who, choose) for who in parties.takers)
        return [each for plan in plans for each in action_prospects(*plan, parties.on, speaker)]

    def ladder(self, check: str, /, **params: Any) -> list[Rung]:
        """The chance against every difficulty."""
        return self.attempt(check, params, NoDice()).ladder()

    def attempt(
        self,
        check: str,
        params: Mapping[str, Any],
        dice_source: DiceSource,
        against: "Character | None" = None,
    ) -> PreparedCheck:
        if not isinstance(against, Character | None):
            raise InputError("An opponent must be a character. A campaign can find one by name.")
        return prepare.attempt(
            self.state, check, params, dice_source, against.state if against else None
        )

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
        return partial(prepare.answer_chance, self.state, work=dice.OddsBudget())


class Exchange:
    """What came of an action on others: everyone as they now are, and what happened."""

    __slots__ = ("_before", "_played", "actor", "targets")

    def __init__(
        self, actor: Character, targets: list[Character], before: Scene, played: PlayResult
    ) -> None:
        self.actor, self.targets, self._before, self._played = actor, targets, before, played

    @property
    def target(self) -> Character:
        return self.targets[0]

    @property
    def reports(self) -> list[Report]:
        return list(reports_of(self._before, self._played).values())

    def plain(self) -> dict[str, Any]:
        return {name: plain(getattr(self, name)) for name in ("actor", "targets", "reports")}

    def __str__(self) -> str:
        return "\n".join(f"{each.name}: {each.paragraph()}" for each in self.reports)
