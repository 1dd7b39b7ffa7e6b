"""The library's `Character` and `Game`. Each makes the other, so they share a module."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from statwright import dice
from statwright.character import effects, entries, trackers
from statwright.character.dice_source import DiceSource
from statwright.character.record import FORMAT, Effect, Entry, Record
from statwright.character.restore import restore
from statwright.character.state import State
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.facade.character_queries import CharacterQueries
from statwright.language.scalar.compiler import NO_FRAME
from statwright.language.specialize import bind
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Node
from statwright.language.values import plain
from statwright.play.engine import Engine, perform
from statwright.play.events import Event
from statwright.play.moves import Move, entry_action_names, find_entry_move, find_move
from statwright.play.participants import ChooseAction, Participants, participants
from statwright.play.reactions import with_always
from statwright.play.scene import PlayResult, Scene
from statwright.play.steps.put_effect import NewEffect
from statwright.rules.model.inputs import find_key, read_name
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import ATTACK
from statwright.rules.ruleset import Ruleset
from statwright.views.charges import with_charges_left
from statwright.views.play_reports import reports_of
from statwright.views.report import Report
from statwright.views.sheet import make_sheet
from statwright.views.sheet_model import Sheet

if TYPE_CHECKING:
    from statwright.character.build.creation import BuildResult
    from statwright.views.action_odds import Prospect
    from statwright.views.overview import Overview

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


class Character(CharacterQueries):
    """Immutable: every change returns a new character, and a refused one raises."""

    __slots__ = ("game",)

    def __init__(self, game: "Game", state: State) -> None:
        self.game, self.state = game, state

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Character) and self.record == other.record

    def __hash__(self) -> int:
        return hash((self.name, self.record.ruleset))

    def __repr__(self) -> str:
        return f"<Character {self.name!r} of {self.game.id}>"

    def sheet(self) -> Sheet:
        return make_sheet(self.game.ruleset, self.state)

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
        everyone, ids = self._assign_ids(on)
        scene, parties, choose = self._prepare_action(everyone, action, ids, params)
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
            return (using, {}) if move.action.is_of_an_item else (move.action.key, move.typed)
        if (tool := self.action(ATTACK).tool) is None:
            raise InputError(f"In {self.game.name}, an attack is not made with anything.")
        # The action's own refusal says why it cannot be used.
        return ATTACK, {tool.key: using}

    def move(self, name: str) -> Move:
        """The action of that name, or else the one that their entry of that name is for."""
        return find_move(self.state, str(name)) or Move(self.action(name))

    def _assign_ids(self, on: "Targets") -> tuple[dict[int, "Character"], list[int]]:
        """Everyone by id, and the targets' ids. Their own is 0, and another's is its place."""
        if isinstance(on, Character):
            return ({0: self}, [0]) if on is self else ({0: self, 1: on}, [1])
        targets = [on] if isinstance(on, str) else list(on)
        if not all(isinstance(each, Character) for each in targets):
            raise InputError("A target must be a character. A campaign can find one by name.")
        ids = [0 if each is self else place for place, each in enumerate(targets, start=1)]
        return {0: self} | dict(zip(ids, targets, strict=True)), ids

    def _prepare_action(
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
        engine = Engine(Scene({0: self.state}), DiceSource())
        NewEffect(name, tuple((changes or {}).items()), settings).put_on(engine, 0)
        engine.notice()
        return self._with_state(engine.states[0])

    def without_effect(self, name: str) -> "Character":
        engine = Engine(Scene({0: self.state}), DiceSource())
        engine.update(0, effects.without_effect(self.state, name))
        engine.notice()
        return self._with_state(engine.states[0])

    def always(self, reaction: str, always: bool = True) -> "Character":
        """They take that reaction whenever they can. Only a campaign can offer one afterwards."""
        return self._with_state(with_always(self.state, reaction, always))

    def recharged(self, move: str | None = None, left: int | None = None) -> "Character":
        """With all the charges of that move or trigger, or of each; or with that many `left`."""
        return self._with_state(with_charges_left(self.state, move, left))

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

    def prospects(self, action: str, on: "Targets" = (), /, **params: Any) -> "list[Prospect]":
        """The exact odds of an action: for each target, then for anyone else whom it affects."""
        from statwright.views.action_odds import action_prospects

        everyone, ids = self._assign_ids(on)
        scene, parties, choose = self._prepare_action(everyone, action, ids, params)
        speaker = None if parties.speaker is None else self.state
        plans = (parties.plan(scene, who, choose) for who in parties.takers)
        return [each for plan in plans for each in action_prospects(*plan, parties.on, speaker)]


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
    def events(self) -> list[Event]:
        return self._played.events

    @property
    def reports(self) -> list[Report]:
        return list(reports_of(self._before, self._played).values())

    def plain(self) -> dict[str, Any]:
        return {name: plain(getattr(self, name)) for name in ("actor", "targets", "reports")}

    def __str__(self) -> str:
        return "\n".join(f"{each.name}: {each.paragraph()}" for each in self.reports)


class Game:
    """What `statwright.ruleset()` returns."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.id, self.name = ruleset, ruleset.id, ruleset.name

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    def new(
        self,
        name: str,
        values: Mapping[str, Any] | None = None,
        method: str | None = None,
        options: Iterable[str] = (),
        seed: int | None = None,
    ) -> Character:
        """A legal character, or a `BuildError` that lists every problem."""
        return self.accept(
            self.draft(name, [values or {}], method, options, DiceSource(seed)), name
        )

    def draft(
        self,
        name: str,
        layers: Iterable[Mapping[str, Any]],
        method: str | None,
        options: Iterable[str],
        dice_source: DiceSource,
    ) -> "BuildResult":
        """A character in the making, with its problems. Later layers of values win."""
        from statwright.character.build.creation import build

        return build(self.ruleset, name, layers, method, options, dice_source)

    def accept(self, draft: "BuildResult", name: str) -> Character:
        return Character(
            self, draft.legal_state(f"{str(name)[:40].strip() or 'This character'} cannot be made:")
        )

    def overview(self, options: Iterable[str] = ()) -> "Overview":
        """The rules in words, for someone who wants to play or look something up."""
        from statwright.views.overview import make_overview

        return make_overview(self.ruleset, self.ruleset.choose(options))

    def roll(
        self, expression: str, seed: int | None = None, options: Iterable[str] = ()
    ) -> dice.Roll:
        """Dice that may roll on the game's tables, with no character."""
        return dice.roll(self._bound(expression, options), seed=seed)

    def odds(self, expression: str, depth: int = 10, options: Iterable[str] = ()) -> dice.Odds:
        return dice.odds(self._bound(expression, options), depth)

    def _bound(self, expression: str, options: Iterable[str]) -> Node:
        rules = self.ruleset.rules(self.ruleset.choose(options))
        parse(expression, is_typed=True)
        formula = rules.program.formula(expression, rolls=True, asks=False)
        if formula.reads_sheet:
            what = next((rules.names.labels[key] for key in formula.keys_read), "a sheet")
            message = f"This reads {what}, so it needs a character."
            raise InputError(message, kind="missing", missing=("character",))
        return bind(formula, NO_FRAME, {})

    def restore(self, record: Record) -> Character:
        """A stored character, under the rules as they are now."""
        if record.format < FORMAT:
            from statwright.facade.upgrade import upgraded

            return Character(self, upgraded(self.ruleset, record))
        return Character(self, restore(self.ruleset, record))
