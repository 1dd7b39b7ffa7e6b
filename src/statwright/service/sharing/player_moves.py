"""What a player may do in a fight: act on those whom they can see, and end their own turn."""

from collections.abc import Mapping, Sequence
from typing import Any

from statwright.character.dealer import Dealer
from statwright.character.entries import handed_over
from statwright.character.parameters import read_params
from statwright.errors import (
    CampaignError,
    ConflictError,
    ForbiddenError,
    InputError,
    RefusedError,
    StatwrightError,
)
from statwright.facade.character import Character
from statwright.play.follow import paid_for
from statwright.play.moves import Move, may_be_taken
from statwright.play.procedure import perform, require_able
from statwright.play.scene import Role, Scene
from statwright.service.ledger import Ledger, One, Saved, Session
from statwright.service.outcome import Outcome, outcome
from statwright.service.play import actions, belongings, fights, follow_ups
from statwright.service.scenes import read_order
from statwright.service.sharing import players
from statwright.storage.history import is_between
from statwright.views.feed import Witness, lines_of
from statwright.views.report import Report, compare

Typed = Mapping[str, Any]
_ASK_THE_GM = "The GM can see why."


def act(session: Session, own: int, action: str, params: Typed, on: Sequence[One]) -> Outcome:
    """Act on others. The one report is their own, and says what the table saw.

    A refusal that may turn on the target's numbers would be a free way to test them. So it is a
    step, which the table sees as it would a miss, and only the GM is told its cause.
    """
    with session.locked() as ledger:
        saved, targets = ledger.find(own), [players.fellow(ledger, own, each) for each in on]
        if set(targets) <= {own}:
            return actions.do(session, own, action, params, on=targets or None)
        require_turn(ledger, own)
        move = _vetted(saved.character, action, params)
        require_able(saved.character.state, [ledger.find(each).character.state for each in targets])
        ledger.tx.actor, advice = own, []
        try:
            # As the speaker, so that no typed formula reads anyone else.
            actions.do(session, own, action, params, speaker=own, on=targets)
        except CampaignError:
            raise
        except StatwrightError as error:
            _record_failure(session, saved, move.label, targets, error)
            own_fault = _rehearse(saved.character, move, params)
            advice = [str(own_fault or _ASK_THE_GM)]
        return outcome(ledger, [_own_report(ledger, saved, advice)])


def follow(session: Session, own: int, follow_up: str, params: Typed) -> Outcome:
    """Follow up their last check. If it was part of an action on others, this is as `act` is."""
    with session.locked() as ledger:
        saved, advice = ledger.find(own), []
        last, made, _ = follow_ups.prepared(ledger, saved, follow_up, params)
        retake = made.replay.retake if made.replay else None
        others = (each for each in (retake and retake.on) or () if each != own)
        targets = [players.fellow(ledger, own, each) for each in others]
        if targets:
            require_turn(ledger, own)
            # A cost that they cannot pay is refused in plain words, since it tells of nobody else.
            paid_for(Scene({own: saved.character.state}), own, made.roll(Dealer()), Dealer())
        try:
            done = follow_ups.follow(session, own, follow_up, params)
        except StatwrightError as error:
            if isinstance(error, CampaignError) or not targets:
                raise
            _record_failure(session, saved, made.label, targets, error)
            advice = [_ASK_THE_GM]
        else:
            if not is_between(ledger.tx, last.step):
                return done
        return outcome(ledger, [_own_report(ledger, saved, advice)])


def give(session: Session, own: int, receiver: One, entry: str, quantity: Any) -> Outcome:
    """As with `act`, they are told nothing of the other's sheet, even by a refusal."""
    with session.locked() as ledger:
        saved, other = ledger.find(own), players.fellow(ledger, own, receiver)
        if other == own:
            return belongings.give(session, own, other, entry, quantity)
        require_turn(ledger, own)
        character, advice = saved.character, []
        handed_over(character.state, character.without_entry(entry).state, entry, quantity)
        try:
            belongings.give(session, own, other, entry, quantity)
        except CampaignError:
            raise
        except StatwrightError as error:
            _record_failure(session, saved, entry, [other], error)
            advice = [_ASK_THE_GM]
        return outcome(ledger, [_own_report(ledger, saved, advice)])


def end_turn(session: Session, own: int, round: int | None = None) -> Outcome:
    """With a `round`, a request that is late cannot end their next turn."""
    with session.locked() as ledger:
        saved, order = ledger.find(own), read_order(ledger)
        if not (order and order.acting.id == own and round in (None, order.round)):
            raise ConflictError("It is not your turn.")
        try:
            fights.next_turn(session)
        except CampaignError:
            raise
        except StatwrightError:
            raise RefusedError("The turn cannot be passed. Tell the GM.") from None
        report = _own_report(ledger, saved, [])
        return outcome(ledger, [report] if report.is_news else [])


def require_turn(ledger: Ledger, own: int) -> None:
    order = read_order(ledger)
    if not (order and order.has(own) and (order.acting.id == own or order.out_of_turn)):
        raise ForbiddenError("Wait for your turn, or ask the GM to let you act out of turn.")


def _vetted(character: Character, action: str, params: Typed) -> Move:
    """Raises whatever is wrong that has nothing to do with a target."""
    move = character.move(action)
    if not (move.action.target or move.action.quick) or (move.held and not move.action.target):
        raise ForbiddenError(f"Only the GM can do that to someone else: {move.label}.")
    typed = actions.typed_for(move, params)
    if target := move.action.target:
        typed[target.key] = Role(0, character.state)
    given = read_params(character.state, move.action, typed, Dealer())
    if not target:
        return move
    move = move._replace(held=given.get(move.action.tool.key) if move.action.tool else None)
    if not may_be_taken(character.state, move):
        raise _rehearse(character, move, params) or InputError(f"{move.label} cannot be used now.")
    return move


def _rehearse(character: Character, move: Move, params: Typed) -> StatwrightError | None:
    """How it is refused against their own double, which can tell of nobody else."""
    scene, on = Scene({0: character.state, 1: character.state}), [1] if move.action.target else []
    try:
        perform(scene, 0, move.action, actions.typed_for(move, params), Dealer(), on)
    except StatwrightError as error:
        return error
    return None


def _record_failure(
    session: Session, saved: Saved, label: str, targets: list[int], error: StatwrightError
) -> None:
    with session.changing("refusal") as ledger:
        ledger.tx.actor = saved.id
        order, name = read_order(ledger), saved.character.name
        assert order
        ledger.tell(*Witness(order).failure(saved.id, label, targets))
        ledger.tx.log_roll(saved.id, name, f"{label} was refused: {error}", "{}", secret=True)


def _own_report(ledger: Ledger, before: Saved, advice: list[str]) -> Report:
    """From their own sheet before and after, and from what the table saw."""
    own = before.id
    report = compare(before.character.state, ledger.find(own).character.state)
    seen = lines_of(players.seen_in(ledger.tx.events), players.fellows(ledger, own), own)
    report.id, report.with_others = own, True
    report.checks, report.said = players.own_checks(ledger, own), [*seen, *advice, *report.said]
    return report
