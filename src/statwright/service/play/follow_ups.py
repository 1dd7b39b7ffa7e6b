"""Answer what has just happened: take a reaction, or follow up a roll."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import msgspec

from statwright.character.parameters import resolve_param_names
from statwright.character.state import State
from statwright.character.tape import Choice
from statwright.errors import InputError, RefusedError, UnknownNameError
from statwright.language import types
from statwright.language.values import plain
from statwright.play.check_run import CheckRun
from statwright.play.checks.attempt import PreparedCheck
from statwright.play.checks.result import Replay, Retake
from statwright.play.engine import Engine
from statwright.play.events import Opposed
from statwright.play.follow_ups import replay_for_follow_up
from statwright.play.reactions import asked_params, find_reactions, held_reaction, reactions_of
from statwright.rules.model.triggers import Held
from statwright.service.operation import PLAYERS, change, query
from statwright.service.outcome import Outcome, change_each, outcome
from statwright.service.parameters import IN_SIGHT, One, Param, Seed, Typed, Who
from statwright.service.play.offers import open_offers, open_reactions
from statwright.service.play.retake import StepToRetake, TooLateError
from statwright.service.play.typed_dice import check_typed_dice
from statwright.service.scenes import SceneCharacters, read_order
from statwright.service.session import Session
from statwright.service.transaction import Saved, Transaction
from statwright.storage.author import current_author
from statwright.storage.history import LoggedRoll, events_of, is_between_characters, rolls
from statwright.views.fight import OpenReaction
from statwright.views.history.changes import always_words
from statwright.views.history.step_kind import StepKind

# How far back a roll is looked for.
_MOST_ROLLS_SINCE = 200


class Answer(NamedTuple):
    """A reaction or a follow-up that is open to someone."""

    step: int
    label: str
    choice: Choice
    # None for a bare roll that changed nothing, which is simply rolled on.
    retake: StepToRetake | None
    # For a follow-up: the roll as it fell, ready for it.
    check: PreparedCheck | None = None
    secret: bool = False


class FollowUps(Session):
    @query("GET /reactions", admits=PLAYERS)
    def reactions(self, one: One | None = None) -> list[OpenReaction]:
        """Those that are on offer, newest first. `follow` takes one."""
        with self.reading() as tx:
            return open_reactions(tx, None if one is None else tx.thing(one).id)

    @change(
        StepKind("follow", "follow {follow_up} {params}"), "POST /follow", admits=PLAYERS, guards=()
    )
    def follow(
        self,
        one: One,
        follow_up: str,
        params: Typed = None,
        seed: Seed = None,
        on: Annotated[Who | None, IN_SIGHT] = None,
        step: Annotated[int | None, Param(about="Only a reaction that this step offered.")] = None,
    ) -> Outcome:
        """Take a reaction that was offered, or follow up their last check, and pay what that costs.

        The step is taken again with the same dice, and what it did gives way to what it does now.
        `on` is for a reaction that has a target.
        """
        tx = self.tx
        saved = tx.find(one)
        answer = prepare_answer(tx, saved, follow_up, params or {}, on, step)
        if is_between_characters(tx.db, answer.step):
            told = events_of(tx.db, answer.step)
            tx.tell(Opposed(saved.id, any(type(each) is Opposed and each.hidden for each in told)))
        if answer.retake:
            return outcome(tx, answer.retake.take(self, saved, answer.choice, seed))
        assert answer.check
        characters = SceneCharacters(tx, [saved], secret=answer.secret)
        engine = Engine(characters.scene(read_order(tx)), tx.dice_source(seed))
        opposing = answer.check.replay and answer.check.replay.opponent
        run = CheckRun(engine, saved.id, answer.label, {}, opposing[0] if opposing else None)
        run.roll(run.with_payer(answer.check))
        return outcome(tx, characters.save(engine.result()))

    @change(
        StepKind("always", "always {reaction}", ("always",), did=always_words),
        "POST /always",
        admits=PLAYERS,
        guards=(),
    )
    def always(self, who: Who, reaction: str, always: bool = True) -> Outcome:
        """Have them take a reaction whenever they can, or with `always` false be asked again."""

        chosen = self.tx.several(who)
        reports = change_each(self.tx, chosen, lambda c: c.always(reaction, always), remarks=True)
        return outcome(self.tx, reports)


def prepare_answer(
    tx: Transaction,
    saved: Saved,
    name: str,
    params: Mapping[str, Any],
    on: Who | None,
    step: int | None,
) -> Answer:
    typed, state = plain(dict(params)), saved.character.state
    offers = [e for e in open_offers(tx) if e.offered.who == saved.id and step in (None, e.step)]
    for number, offered in offers:
        if find_reactions(name, {offered.key: offered.label}):
            targets = [each.id for each in tx.things(on)] if on else []
            if reaction := held_reaction(state, offered.key):
                _require_fitting(reaction, typed, targets)
            choice = Choice(offered.place, offered.key, typed, targets)
            return Answer(number, offered.label, choice, StepToRetake(tx, number))
    if held := find_reactions(name, known := reactions_of(state)):
        label = known[held[0]]
        raise RefusedError(f"There is nothing that {state.record.name} can answer with {label}.")
    if not (last := _last_check(tx, saved)):
        if offers:
            raise UnknownNameError.among("reaction on offer", name, (e.label for _, e in offers))
        who = state.record.name
        raise RefusedError(f"{who}'s last roll is not one that can be followed up.", who=who)
    if on:
        raise InputError("A follow-up has no target.", key="on")
    return _prepare_follow_up(tx, saved, last, name, typed)


def _require_fitting(held: Held, typed: dict[str, Any], targets: list[int]) -> None:
    """A slip is refused here, where it costs a player nothing, and not in the course of play."""
    target, asked = held.trigger.action.target, asked_params(held)
    if targets and not target:
        raise InputError(f"{held.label} has no target.", key="on")
    if target and target.required and not targets:
        raise InputError(f"{held.label} needs a target.", key="on")
    check_typed_dice(asked, typed)
    given = resolve_param_names(typed, asked, held.label)
    for key, each in asked.items():
        if each.type == types.CHARACTER and key in given:
            raise InputError(f"Give {each.label.lower()} as the reaction's target.", key=key)
        if each.required and each is not target and key not in given:
            raise InputError(f"{held.label} needs its {each.label.lower()}.", key=key)


def _prepare_follow_up(
    tx: Transaction, saved: Saved, last: LoggedRoll, name: str, typed: dict[str, Any]
) -> Answer:
    replay = msgspec.convert(last.detail["replay"], Replay)
    place = replay.retake
    retake = _step_to_retake(tx, last.step, place) if place else None

    def state_of(who: int) -> State:
        return retake.state_before(who) if retake else tx.find(who).character.state

    opponent = None
    if replay.opponent:
        opponent = state_of(replay.opponent[0]), _opponents_roll(tx, *replay.opponent)
    replay.retake = place if retake else None
    made = replay_for_follow_up(state_of(saved.id), replay, name, typed, opponent)
    choice = Choice(place.place if place else "", name, typed)
    return Answer(last.step, made.label, choice, retake, made, last.secret)


def _step_to_retake(tx: Transaction, number: int, place: Retake) -> StepToRetake | None:
    """None for a roll that nothing came of, which can be followed up however late.

    Whether it is too late for new dice must not turn on how they fall.
    """
    if not place.place:
        raise TooLateError
    if (step := StepToRetake(tx, number)).is_fresh:
        return step
    if place.is_acted_on:
        raise TooLateError
    return None


def _last_check(tx: Transaction, saved: Saved) -> LoggedRoll | None:
    """Among their newest step's rolls, since damage is rolled after the check that hit."""
    recent = rolls(tx.db, saved.id, _MOST_ROLLS_SINCE, secrets=current_author().is_gm)
    newest = (each for each in recent if each.step == recent[0].step)
    return next((each for each in newest if each.detail.get("follow_ups")), None)


def _opponents_roll(tx: Transaction, who: int, step: int) -> Replay:
    for each in rolls(tx.db, who, _MOST_ROLLS_SINCE, secrets=True):
        if each.step == step and each.detail.get("replay"):
            return msgspec.convert(each.detail["replay"], Replay)
    raise InputError("That roll was made too long ago to follow up.")
