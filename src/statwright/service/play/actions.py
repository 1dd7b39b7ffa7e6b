"""Take an action, on oneself or on others, or ask for its odds."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from statwright.character.dice_source import DiceSource
from statwright.character.entry_arguments import usable_entries
from statwright.character.parameters import resolve_param_names
from statwright.character.state import State
from statwright.errors import ConflictError, ForbiddenError, InputError, did_you_mean
from statwright.facade.character import Character
from statwright.language import types
from statwright.play.moves import Move, find_move
from statwright.play.participants import Participants, participants
from statwright.play.scene import CharacterArgument, is_dead
from statwright.rules.model.inputs import find_key
from statwright.rules.model.procedures import Action
from statwright.rules.model.reserved import ATTACK, REST
from statwright.service.operation import PLAYERS, change, query
from statwright.service.outcome import Outcome, able_characters, log_rolled_amounts, outcome
from statwright.service.parameters import IN_SIGHT, One, Param, Seed, Typed, Who
from statwright.service.play.typed_dice import check_typed_dice
from statwright.service.request import current_request
from statwright.service.scenes import SceneCharacters, done_this_turn, read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction
from statwright.storage.author import current_author
from statwright.views.history.step_kind import StepKind

if TYPE_CHECKING:
    from statwright.views.action_odds import Prospect


class _ActionRequest(NamedTuple):
    """An action as it was asked for, with the saved characters who take part."""

    tx: Transaction
    action: str
    params: Typed
    characters: SceneCharacters
    parties: Participants
    speaker: Saved | None
    passed_over: list[str]

    def choose(self, who: int, state: State) -> tuple[Action, dict[str, Any]]:
        """Anyone whom a parameter names joins the characters."""
        move = Character(self.characters.saved[who].character.game, state).move(self.action)
        typed = action_arguments(move, self.params)
        for key, param in move.action.params.items():
            if param.type == types.CHARACTER and key in typed:
                named = self.tx.find(typed[key])
                self.characters.saved.setdefault(named.id, named)
                typed[key] = CharacterArgument(named.id, named.character.state)
        return move.action, typed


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
        request = _read_request(self.tx, who, action, params, speaker, on)
        _refuse_repeated_prompt(request)
        return _take_action(request, seed)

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
            request = _read_request(tx, who, action, params, speaker, on)
            parties, source = request.parties, request.speaker
            if parties.on and parties.takers[1:]:
                raise InputError("The odds are of one character's action. Name one.")
            scene = request.characters.scene_for_odds()
            plans = [parties.plan(scene, taker, request.choose) for taker in parties.takers]
        speaking = source.character.state if source else None
        odds = partial(action_prospects, secrets=current_author().is_gm)
        return [each for plan in plans for each in odds(*plan, parties.on, speaking)]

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


def sole_required_key(session: Session, who: Who, action: str) -> str | None:
    """The one value that the action needs, apart from characters, if all their games agree."""
    moves = (find_move(saved.character.state, action) for saved in session.snapshot(who))
    needed = {
        tuple(
            key
            for key, each in move.action.params.items()
            if each.required and each.type != types.CHARACTER and key not in move.typed
        )
        for move in moves
        if move
    }
    match list(needed):
        case [(key,)]:
            return key
    return None


def _refuse_repeated_prompt(request: _ActionRequest) -> None:
    """The GM and the player are both asked for what a turn calls for, and both may answer."""
    tx, seen = request.tx, current_request().seen
    if (
        seen is None
        or not (order := read_order(tx))
        or order.acting.id not in request.parties.takers
    ):
        return
    saved = request.characters.saved[order.acting.id]
    key = find_key(request.action, saved.character.state.rules.fight.prompts)
    if key and saved.thing.revision > seen and key in done_this_turn(tx, order):
        raise ConflictError(f"That has already been rolled for {saved.character.name} this turn.")


def _take_action(request: _ActionRequest, seed: int | None) -> Outcome:
    tx, action, _, characters, parties, source, passed = request
    takers, targets = [characters.saved[who] for who in parties.takers], list(parties.on)
    if targets and not takers[1:]:
        tx.db.actor = takers[0].id
    dice_source = DiceSource(seed, source.character.state if source else None, tx.db.tape)
    played = parties.perform(characters.scene(read_order(tx)), request.choose, dice_source)
    reports = characters.save(played)
    amounts = log_rolled_amounts(tx, dice_source, [source] if source else takers, action)
    moved = any(each.kind == "character" for each in tx.db.pending.values())
    if not moved and (targets or tx.db.is_step):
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
    action, typed = tx.open(tx.things(who)[0]).character.attack_with(using)
    return action, {**typed, **(params or {})}


def _read_request(
    tx: Transaction, who: Who, action: str, params: Typed, speaker: One | None, on: Who | None
) -> _ActionRequest:
    takers, passed = able_characters(
        tx,
        who,
        lambda c: bool(find_move(c.state, action)),
        f"the action '{action}'",
        lambda games: did_you_mean(action, (key for each in games for key in each.actions)),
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
    states, move = characters.scene(None).states, takers[0].character.move(action)
    actors, ids = [each.id for each in takers], [each.id for each in targets]
    parties = participants(states, actors, move, ids, source.id if source else None)
    if parties.speaker is not None:
        source = source or characters.saved[parties.speaker]
    return _ActionRequest(tx, action, params, characters, parties, source, passed)


def action_arguments(move: Move, params: Typed) -> dict[str, Any]:
    """All that the action is given, by key. A player names characters as targets alone."""
    known = move.action.params
    check_typed_dice(known, params)
    typed = move.typed | resolve_param_names(params or {}, known, move.action.key)
    if not current_author().is_gm:
        for key in (key for key in typed if known[key].type == types.CHARACTER):
            raise ForbiddenError(f"Only the GM can name a character as {known[key].label}.")
    return typed
