"""Take an action, on oneself or on others, or ask for its odds."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from statwright.character.entry_arguments import usable_entries
from statwright.character.parameters import resolve_param_names
from statwright.character.state import State
from statwright.errors import ForbiddenError, InputError, StatwrightError, did_you_mean
from statwright.facade.character import Character
from statwright.language import types
from statwright.language.values import plain
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.result import Retake
from statwright.play.follow_ups import RecordingDiceSource
from statwright.play.moves import Move, with_entry
from statwright.play.procedure import perform, require_can_act
from statwright.play.scene import CharacterArgument, PlayResult, Scene, is_dead
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import ATTACK, REST
from statwright.service.operation import PLAYERS, change, query
from statwright.service.outcome import Outcome, able_characters, log_rolled_amounts, outcome
from statwright.service.parameters import IN_SIGHT, One, Param, Seed, Typed, Who
from statwright.service.play.typed_dice import check_typed_dice
from statwright.service.scenes import SceneCharacters, read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction
from statwright.storage.author import current_author
from statwright.views.history.step_kind import StepKind

if TYPE_CHECKING:
    from statwright.views.action_odds import Prospect


class _Participants(NamedTuple):
    """Who takes which action. One with no target of its own, done to others, is theirs to take."""

    characters: SceneCharacters
    takers: list[Saved]
    on: list[int]
    speaker: Saved | None
    passed_over: list[str]


class _Retaking(NamedTuple):
    follow_up: PreparedCheck
    before: Mapping[int, State]
    # Those in which the action has been taken so far.
    steps: list[int]


Speaker = Annotated[One | None, Param(about="Whose values a typed amount reads.")]


class Actions(Session):
    @change(StepKind("do", "{action} {params}"), "POST /do", admits=PLAYERS, guards=())
    def do(
        self,
        who: Who,
        action: str,
        params: Typed = None,
        speaker: Speaker = None,
        seed: Seed = None,
        on: Annotated[Who | None, IN_SIGHT] = None,
    ) -> Outcome:
        """An amount may be dice, rolled once for everyone, and may read the `speaker`'s values.

        `action` may be the name of an entry, such as a spell. `on` is whom it is done to.
        """
        tx = self.tx
        return _take_action(tx, _participants(tx, who, action, speaker, on), action, params, seed)

    @change(None, "POST /attack", admits=PLAYERS, guards=())
    def attack(
        self,
        attacker: Annotated[Who, Param("who")],
        target: Annotated[Who, Param("on", in_sight=True)],
        using: str | None = None,
        params: Typed = None,
        seed: Seed = None,
    ) -> Outcome:
        """The game's `attack`, `using` a weapon, power or spell if one is named."""
        tx = self.tx
        action, typed = resolve_attack(tx, attacker, using, params)
        notices = {each.id: _unarmed_notices(each, using, typed) for each in tx.several(attacker)}
        done = self.do(attacker, action, typed, seed=seed, on=target)
        for report in done.reports:
            report.notices += notices.get(report.id or 0, [])
        return done

    @change(None, "POST /rest", admits=PLAYERS, guards=())
    def rest(self, who: Who, params: Typed = None, seed: Seed = None) -> Outcome:
        """Each takes their own game's `rest`. Among the living, the dead are passed over."""
        return self.do(who, REST, params, seed=seed)

    @query("POST /do/odds", admits=PLAYERS)
    def action_odds(
        self,
        who: Who,
        action: str,
        params: Typed = None,
        speaker: Speaker = None,
        on: Who | None = None,
    ) -> "list[Prospect]":
        """The exact odds of what `do` would do. Nothing is rolled or changed."""
        from statwright.views.action_odds import action_prospects

        with self.reading() as tx:
            characters, takers, targets, source, _ = _participants(tx, who, action, speaker, on)
            if targets and takers[1:]:
                raise InputError("The odds are of one character's action. Name one.")
            order, states = read_order(tx), dict(characters.scene(None).states)
            plans = [
                (t.id, *_resolve_action(tx, characters, states, t, action, params)) for t in takers
            ]
        voice, found = source.character.state if source else None, []
        for taker, chosen, typed, others in plans:
            scene = Scene({k: states[k] for k in (taker, *targets, *others)}, order)
            found += action_prospects(scene, taker, chosen, typed, targets, voice)
        return found

    @query("POST /attack/odds")
    def attack_odds(
        self,
        attacker: Annotated[Who, Param("who")],
        target: Annotated[Who, Param("on")],
        using: str | None = None,
        params: Typed = None,
    ) -> "list[Prospect]":
        """For each target: the chances to `hit` and to be `down`, and what it `loses`.

        The attacker comes last, if they may come to harm.
        """
        with self.reading() as tx:
            action, typed = resolve_attack(tx, attacker, using, params)
            targets = {thing.id for thing in tx.things(target)}
            notices = _unarmed_notices(tx.several(attacker)[0], using, typed)
        found = self.action_odds(attacker, action, typed, on=target)
        found = [each for each in found if each.id in targets or each.is_at_stake]
        found[-1].notices += notices
        return found


def take_again(
    tx: Transaction, who: int, again: PreparedCheck, before: Mapping[int, State], seed: int | None
) -> Outcome:
    """The action that a check was part of, from how things stood `before` it."""
    assert again.replay and again.replay.retake
    retake = again.replay.retake
    targets = retake.on or []
    characters = SceneCharacters(tx, map(tx.find, dict.fromkeys([*targets, who, *before])))
    now = characters.saved[who]
    taker = Saved(now.thing, Character(now.character.game, before.get(who, now.character.state)))
    source = None if retake.speaker is None else tx.find(retake.speaker)
    intent = _Participants(characters, [taker], targets, source, [])
    return _take_action(
        tx, intent, retake.action, retake.params, seed, _Retaking(again, before, retake.steps)
    )


def _take_action(
    tx: Transaction,
    intent: _Participants,
    action: str,
    params: Typed,
    seed: int | None,
    again: _Retaking | None = None,
) -> Outcome:
    characters, takers, targets, source, passed = intent
    if targets and not takers[1:]:
        tx.db.actor = takers[0].id
    follow_up, before, steps = again or (None, {}, [])
    dice_source = RecordingDiceSource(
        seed, source.character.state if source else None, follow_up, tx.db.tape
    )
    order, events = read_order(tx), []
    states = {**characters.scene(None).states, **before}
    for taker in takers:
        try:
            chosen, typed, others = _resolve_action(tx, characters, states, taker, action, params)
            scene = Scene({k: states[k] for k in (taker.id, *targets, *others)}, order)
            played = perform(scene, taker.id, chosen, typed, dice_source, targets)
        except StatwrightError as error:
            name = taker.character.name
            raise (
                error.with_prefix(name) if takers[1:] and error.problem.who != name else error
            ) from None
        states |= played.scene.states
        events += played.events
    if not takers[1:] and dice_source.has_follow_ups:
        speaker, typed = source.id if source else None, plain(dict(params or {}))
        retake = Retake(action, typed, targets or None, speaker, [*steps, tx.db.step])
        dice_source.offer_follow_ups(takers[0].character.name, retake)
    reports = characters.save(PlayResult(Scene(states, order), events))
    amounts = log_rolled_amounts(tx, dice_source, [source] if source else takers, action)
    if not tx.db.pending and (targets or tx.db.is_step):
        for taker in takers:
            tx.db.touch(taker.thing, taker.character.name)
    return outcome(tx, reports, amounts=amounts, passed_over=passed)


def _unarmed_notices(attacker: Saved, using: str | None, typed: Typed) -> list[str]:
    """A notice for one who has a weapon, and may only have forgotten to name it."""
    state = attacker.character.state
    action = state.rules.actions.get(ATTACK)
    tool = action.tool if action and using is None else None
    if not (tool and tool.otherwise) or any(find_key(key, [tool.key]) for key in typed or ()):
        return []
    names = ", ".join(each.name for each in usable_entries(state, tool))
    return [f"Nothing was named, so this is {tool.otherwise}. They have: {names}."] * bool(names)


def resolve_attack(
    tx: Transaction, who: Who, using: str | None, params: Typed
) -> tuple[str, Typed]:
    """The attack as an action for `do`, with what to give it."""
    attacker = tx.open(tx.things(who)[0]).character
    action, typed = attacker.attack_with(using)
    if using and action is not attacker.state.rules.actions.get(action.key):
        # An item's own action goes by the item's name.
        return using, params
    return action.key, {**typed, **(params or {})}


def _participants(
    tx: Transaction, who: Who, action: str, speaker: One | None, on: Who | None
) -> _Participants:
    def keys(everyone: list[Character]) -> Iterator[str]:
        return (key for each in everyone for key in each.state.rules.actions)

    takers, passed = able_characters(
        tx,
        who,
        lambda c: bool(find_key(action, c.state.rules.actions) or with_entry(c.state, action)),
        f"the action '{action}'",
        lambda everyone: did_you_mean(action, keys(everyone)),
    )
    if find_key(action, [REST]):
        dead = {each.id: each.character.name for each in takers if is_dead(each.character.state)}
        if len(dead) < len(takers):
            takers, passed = [t for t in takers if t.id not in dead], [*passed, *dead.values()]
    source = None if speaker is None else tx.find(speaker)
    if on in ([], ()):
        raise InputError("Choose a target.", key="on")
    targets = [] if on is None else tx.several(on)
    characters = SceneCharacters(tx, [*targets, *takers])
    if not targets or takers[0].character.move(action).action.target:
        return _Participants(characters, takers, [each.id for each in targets], source, passed)
    if takers[1:] or takers[0].character.move(action).entry_used:
        raise InputError(f"{takers[0].character.move(action).label} has no target.")
    require_can_act(takers[0].character.state, [each.character.state for each in targets])
    return _Participants(characters, targets, [], source or takers[0], passed)


def _resolve_action(
    tx: Transaction,
    characters: SceneCharacters,
    states: dict[int, State],
    taker: Saved,
    name: str,
    params: Typed,
) -> tuple[Action, dict[str, Any], list[int]]:
    """The action, what to give it, and anyone whom a parameter names, who joins the `states`."""
    move, others = taker.character.move(name), []
    typed = action_arguments(move, params)
    for key, param in move.action.params.items():
        if param.type == types.CHARACTER and key in typed:
            named = tx.find(typed[key])
            characters.saved.setdefault(named.id, named)
            typed[key] = CharacterArgument(
                named.id, states.setdefault(named.id, named.character.state)
            )
            others.append(named.id)
    return move.action, typed, others


def action_arguments(move: Move, params: Typed) -> dict[str, Any]:
    """All that the action is given, by key. A player names characters as targets alone."""
    known = move.action.params
    check_typed_dice(known, params)
    typed = move.typed | resolve_param_names(params or {}, known, move.action.key)
    if current_author().role != "gm":
        for key in (key for key in typed if known[key].type == types.CHARACTER):
            raise ForbiddenError(f"Only the GM can name a character as {known[key].label}.")
    return typed
