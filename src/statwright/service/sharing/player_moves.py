"""What a player may do in a fight: act on those whom they can see, and end their own turn."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

from msgspec import structs

from statwright.character.dice_source import DiceSource
from statwright.character.entries import transfer_entry
from statwright.character.entry_arguments import find_usable_entry
from statwright.errors import (
    CampaignError,
    ConflictError,
    ForbiddenError,
    RefusedError,
    StatwrightError,
)
from statwright.facade.character import Character
from statwright.play.checks.result import CheckResult
from statwright.play.disabling_effects import disabling_effects, passes_time
from statwright.play.dry_run import check_actor_requirements, dry_run_error
from statwright.play.engine import perform
from statwright.play.events import Offered, Opposed
from statwright.play.moves import Move
from statwright.play.procedure import require_can_act
from statwright.play.reactions import is_off_turn
from statwright.play.uses import as_taken
from statwright.service.campaign import Campaign
from statwright.service.operation import Operation
from statwright.service.outcome import Outcome, outcome
from statwright.service.parameters import Typed
from statwright.service.play import actions, follow_ups
from statwright.service.play.retake import TooLateError
from statwright.service.scenes import SceneCharacters, read_order
from statwright.service.sharing import permissions, players
from statwright.service.transaction import Saved, Transaction
from statwright.storage.database import StepRequest
from statwright.storage.history import LoggedRoll, events_of
from statwright.views.feed import FeedWriter, feed_lines
from statwright.views.report import Report, compare
from statwright.views.seen_fight import without_secret_values
from statwright.views.stored_events import Told, read_events

_ASK_THE_GM = "The GM can see why."


class _OwnReport(Report):
    """One that has only what its player may know."""


class Player(NamedTuple):
    """Each method stands in for the operation of its name, when a player asks for that."""

    campaign: Campaign
    own: int

    def take(self, operation: Operation, given: Mapping[str, Any]) -> Any:
        def call() -> Any:
            if variant := getattr(self, operation.name, None):
                wanted = signature(variant).parameters
                return variant(**{key: each for key, each in given.items() if key in wanted})
            return getattr(self.campaign, operation.name)(**given)

        # What is not replayed only reads, ends their turn, or is an undo with a check of its own.
        if not operation.replays:
            return call()
        with self._still_restrained() as (tx, before):
            try:
                done = call()
            except StatwrightError as error:
                if not error.secretly_refused:
                    raise
                return _refusal(tx, before, error, error.secretly_refused, [])
            if isinstance(done, Outcome) and self._tells_of_others(tx, done.reports):
                done.reports = [_own_report(tx, before, [])]
            # What play reports is what would work, which may turn on what they cannot see.
            for report in done.reports if isinstance(done, Outcome) else ():
                report.offers = _own_offers(tx, self.own)
            return done

    def _tells_of_others(self, tx: Transaction, reports: list[Report]) -> bool:
        """Whether these are the reports of play in which a rule reached beyond their character."""
        if any(type(each) is _OwnReport for each in reports):
            return False
        return _is_opposed(tx) or any(each.id not in (None, self.own) for each in reports)

    @contextmanager
    def _still_restrained(self) -> Iterator[tuple[Transaction, Saved]]:
        """An action may free them, if the rules have it do so. Waiting may not."""
        with self.campaign.locked() as tx:
            saved = tx.find(self.own)
            before = saved.character.state
            yield tx, saved
            taken = {each.action for each in read_events(tx.db.events) if type(each) is Told}
            waited = (passes_time(a) for key, a in before.rules.actions.items() if key in taken)
            if before.record.effects and (any(waited) or not taken):
                permissions.require_restraints_kept(before, tx.find(self.own).character.state)

    def edit(self, values: Typed, revision: int | None) -> Outcome:
        with self.campaign.locked() as tx:
            before = tx.find(self.own).character
            allowed = permissions.inputs_editable_in_play(tx, before.state)
            permissions.require_only_allowed_changes(
                before.state, before.edit(values).state, allowed
            )
            return self.campaign.edit(self.own, values, revision=revision)

    def check(self, name: str, params: Typed, against: int | None = None) -> list[CheckResult]:
        with self.campaign.locked() as tx:
            (result,) = self.campaign.check(self.own, name, params, against)
            if _is_opposed(tx):
                made = (each for each in players.own_checks(tx, self.own))
                result = next(each for each in made if each.check == result.check)
            result.reactions = _own_offers(tx, self.own)
            return [result]

    def log(self, limit: int) -> list[LoggedRoll]:
        return players.own_log(self.campaign, self.own, limit)

    def attack(self, target: Sequence[int], using: str | None, params: Typed) -> Outcome:
        with self.campaign.locked() as tx:
            return self.do(*actions.resolve_attack(tx, self.own, using, params), target)

    def do(self, action: str, params: Typed, on: Sequence[int] | None) -> Outcome:
        """Act on others. The one report is their own, and says what the table saw."""
        campaign, own = self.campaign, self.own
        with campaign.locked() as tx:
            saved, targets = tx.find(own), list(on or ())
            if set(targets) <= {own}:
                return campaign.do(own, action, params, on=on)
            state, move = saved.character.state, _validate_move(saved.character, action, params)
            taken = as_taken(state, move.action, move.params)
            require_turn(tx, own, off_turn=is_off_turn(state, taken))
            require_can_act(
                saved.character.state, [tx.find(each).character.state for each in targets]
            )
            # As the speaker, so that no typed formula reads anyone else.
            acting = partial(campaign.do, own, action, params, speaker=own, on=targets)
            tx.db.actor, typed = own, actions.action_arguments(move, params)
            own_fault = partial(dry_run_error, saved.character.state, move, typed)
            return self._on_others(tx, acting, move.label, targets, own_fault)

    def follow(
        self,
        follow_up: str,
        params: Typed,
        on: Sequence[int] | None = None,
        step: int | None = None,
    ) -> Outcome:
        """A reaction, or a follow-up to an action on others, is refused as `do` is."""
        campaign, own = self.campaign, self.own
        with campaign.locked() as tx:
            saved = tx.find(own)
            answer = follow_ups.prepare_answer(tx, saved, follow_up, params or {}, on, step)
            following = partial(campaign.follow, own, follow_up, params, on=on, step=step)
            if answer.check is None:
                return self._on_others(tx, following, answer.label, list(on or ()))
            acts = (each for each in events_of(tx.db, answer.step) if type(each) is Told)
            others = {k for each in acts if (each.who, each.by) == (own, None) for k in each.on}
            if not (targets := [players.visible_id(tx, own, each) for each in others - {own}]):
                return following()
            require_turn(tx, own)
            # A cost that they cannot pay is refused plainly, since it tells of nobody else.
            if cost := answer.check.roll(DiceSource()).cost:
                scene = SceneCharacters(tx, [saved]).scene_for_odds()
                perform(scene, own, saved.character.action(cost.action), cost.params, DiceSource())
            return self._on_others(tx, following, answer.label, targets)

    def give(self, receiver: int, entry: str, quantity: Any) -> Outcome:
        """As with `do`, they are told nothing of the other's sheet, even by a refusal."""
        campaign, own = self.campaign, self.own
        with campaign.locked() as tx:
            giving = partial(campaign.give, own, receiver, entry, quantity)
            if receiver == own:
                return giving()
            require_turn(tx, own)
            character = tx.find(own).character
            transfer_entry(character.state, character.without_entry(entry).state, entry, quantity)
            return self._on_others(tx, giving, entry, [receiver])

    def _on_others(
        self,
        tx: Transaction,
        take: Callable[[], Outcome],
        label: str,
        targets: list[int],
        own_fault: Callable[[], StatwrightError | None] = lambda: None,
    ) -> Outcome:
        saved = tx.find(self.own)
        try:
            take()
        except (CampaignError, TooLateError):
            raise
        except StatwrightError as error:
            return _refusal(tx, saved, error, label, targets, own_fault())
        return outcome(tx, [_own_report(tx, saved, [])])

    def end_turn(self, round: int | None = None) -> Outcome:
        campaign, own = self.campaign, self.own
        with campaign.locked() as tx:
            saved, order = tx.find(own), read_order(tx)
            if not (order and order.acting.id == own and round in (None, order.round)):
                raise ConflictError("It is not your turn.")
            try:
                campaign.next_turn()
            except CampaignError:
                raise
            except StatwrightError:
                raise RefusedError("The turn cannot be passed. Tell the GM.") from None
            report = _own_report(tx, saved, [])
            return outcome(tx, [report] if report.is_news else [])


def require_turn(tx: Transaction, own: int, *, off_turn: bool = False) -> None:
    """A move that is made `off_turn` has no need of one."""
    order = read_order(tx)
    if order and not (order.has(own) and (order.acting.id == own or order.out_of_turn or off_turn)):
        raise ForbiddenError("Wait for your turn, or ask the GM to let you act out of turn.")
    for effect in disabling_effects(tx.find(own).character.state):
        raise RefusedError(f"{effect.name} keeps you from acting on others.")


def _validate_move(character: Character, action: str, params: Typed) -> Move:
    """Raises whatever is wrong that has nothing to do with a target."""
    move = character.move(action)
    if not (move.action.target or move.action.quick) or (
        move.entry_used and not move.action.target
    ):
        raise ForbiddenError(f"Only the GM can do that to someone else: {move.label}.")
    check_actor_requirements(character.state, move, typed := actions.action_arguments(move, params))
    tool = move.action.tool
    if tool and tool.key in typed:
        return move._replace(
            entry_used=find_usable_entry(character.state, tool, str(typed[tool.key]))
        )
    return move


def _refusal(
    tx: Transaction,
    saved: Saved,
    error: StatwrightError,
    label: str,
    targets: list[int],
    own_fault: StatwrightError | None = None,
) -> Outcome:
    """A refusal that may turn on what they cannot see would be a free way to test it.

    So it is a step, which the table sees as it would a miss, and only the GM is told its cause.
    """
    tx.db.intent, tx.db.actor = StepRequest("refusal", {}, "refusal"), saved.id
    tx.db.touch(saved.thing, name := saved.character.name)
    tx.tell(*FeedWriter(read_order(tx)).failure(saved.id, label, targets))
    tx.db.log_roll(saved.id, name, f"{label} was refused: {error}", "{}", secret=True)
    advice = own_fault if own_fault and not own_fault.secretly_refused else _ASK_THE_GM
    return outcome(tx, [_own_report(tx, saved, [str(advice)])])


def _is_opposed(tx: Transaction) -> bool:
    return any(type(each) is Opposed for each in read_events(tx.db.events))


def _own_report(tx: Transaction, before: Saved, advice: list[str]) -> Report:
    """From their own sheet before and after, and from what the table saw."""
    own = before.id
    report = compare(
        without_secret_values(before.character.state),
        without_secret_values(tx.find(own).character.state),
    )
    seen = feed_lines(players.seen_events(tx.db.events), players.visible_names(tx, own), own)
    report.id, report.with_others, report.offers = own, True, _own_offers(tx, own)
    report.checks, report.said = players.own_checks(tx, own), [*seen, *advice, *report.said]
    return _OwnReport(**structs.asdict(report))


def _own_offers(tx: Transaction, own: int) -> list[str]:
    """The reactions that the step under way offers them, as far as they may know."""
    offers = (each for each in read_events(tx.db.events) if type(each) is Offered)
    known = (each for each in offers if each.who == own and each.affordable and not each.secret)
    return list(dict.fromkeys(each.label for each in known))
