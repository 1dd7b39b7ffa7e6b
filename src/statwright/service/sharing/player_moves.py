"""What a player may do in a fight: act on those whom they can see, and end their own turn."""

from collections.abc import Sequence
from typing import Any, NamedTuple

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
from statwright.service.campaign import Campaign
from statwright.service.ledger import Ledger, Saved, Session
from statwright.service.outcome import Outcome, outcome
from statwright.service.parameters import Typed
from statwright.service.play import actions, follow_ups
from statwright.service.scenes import read_order
from statwright.service.sharing import permissions, players
from statwright.storage.history import LoggedRoll, is_between
from statwright.storage.transaction import Intent
from statwright.views.feed import Witness, lines_of
from statwright.views.report import Report, compare

_ASK_THE_GM = "The GM can see why."


class Player(NamedTuple):
    """Each method stands in for the operation of its name, when a player asks for that."""

    campaign: Campaign
    own: int

    def edit(self, values: Typed, revision: int | None) -> Outcome:
        with self.campaign.locked() as ledger:
            before = ledger.find(self.own).character
            allowed = permissions.open_in_play(ledger, before.state)
            permissions.keep_within(before.state, before.edit(values).state, allowed)
            return self.campaign.edit(self.own, values, revision=revision)

    def log(self, limit: int) -> list[LoggedRoll]:
        return players.own_log(self.campaign, self.own, limit)

    def attack(self, target: Sequence[int], using: str | None, params: Typed) -> Outcome:
        with self.campaign.locked() as ledger:
            return self.do(*actions.attack_with(ledger, self.own, using, params), target)

    def do(self, action: str, params: Typed, on: Sequence[int] | None) -> Outcome:
        """Act on others. The one report is their own, and says what the table saw.

        A refusal that may turn on the target's numbers would be a free way to test them. So it is a
        step, which the table sees as it would a miss, and only the GM is told its cause.
        """
        campaign, own = self.campaign, self.own
        with campaign.locked() as ledger:
            saved, targets = ledger.find(own), list(on or ())
            if set(targets) <= {own}:
                return campaign.do(own, action, params, on=on)
            require_turn(ledger, own)
            move = _vetted(saved.character, action, params)
            require_able(
                saved.character.state, [ledger.find(each).character.state for each in targets]
            )
            ledger.tx.actor, advice = own, []
            try:
                # As the speaker, so that no typed formula reads anyone else.
                campaign.do(own, action, params, speaker=own, on=targets)
            except CampaignError:
                raise
            except StatwrightError as error:
                _record_failure(campaign, saved, move.label, targets, error)
                own_fault = _rehearse(saved.character, move, params)
                advice = [str(own_fault or _ASK_THE_GM)]
            return outcome(ledger, [_own_report(ledger, saved, advice)])

    def follow(self, follow_up: str, params: Typed) -> Outcome:
        """Follow up their last check. If it was part of an action on others, this is as `do` is."""
        campaign, own = self.campaign, self.own
        with campaign.locked() as ledger:
            saved, advice = ledger.find(own), []
            last, made, _ = follow_ups.prepared(ledger, saved, follow_up, params or {})
            retake = made.replay.retake if made.replay else None
            others = (each for each in (retake and retake.on) or () if each != own)
            targets = [players.fellow(ledger, own, each) for each in others]
            if targets:
                require_turn(ledger, own)
                # A cost that they cannot pay is refused plainly, since it tells of nobody else.
                paid_for(Scene({own: saved.character.state}), own, made.roll(Dealer()), Dealer())
            try:
                done = campaign.follow(own, follow_up, params)
            except StatwrightError as error:
                if isinstance(error, CampaignError) or not targets:
                    raise
                _record_failure(campaign, saved, made.label, targets, error)
                advice = [_ASK_THE_GM]
            else:
                if not is_between(ledger.tx, last.step):
                    return done
            return outcome(ledger, [_own_report(ledger, saved, advice)])

    def give(self, receiver: int, entry: str, quantity: Any) -> Outcome:
        """As with `do`, they are told nothing of the other's sheet, even by a refusal."""
        campaign, own = self.campaign, self.own
        with campaign.locked() as ledger:
            saved, other = ledger.find(own), receiver
            if other == own:
                return campaign.give(own, other, entry, quantity)
            require_turn(ledger, own)
            character, advice = saved.character, []
            handed_over(character.state, character.without_entry(entry).state, entry, quantity)
            try:
                campaign.give(own, other, entry, quantity)
            except CampaignError:
                raise
            except StatwrightError as error:
                _record_failure(campaign, saved, entry, [other], error)
                advice = [_ASK_THE_GM]
            return outcome(ledger, [_own_report(ledger, saved, advice)])

    def end_turn(self, round: int | None = None) -> Outcome:

        campaign, own = self.campaign, self.own
        with campaign.locked() as ledger:
            saved, order = ledger.find(own), read_order(ledger)
            if not (order and order.acting.id == own and round in (None, order.round)):
                raise ConflictError("It is not your turn.")
            try:
                campaign.next_turn()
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
    with session.locked(Intent("refusal", {}, "refusal")) as ledger:
        ledger.tx.actor = saved.id
        ledger.tx.touch(saved.thing, saved.character.name)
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
