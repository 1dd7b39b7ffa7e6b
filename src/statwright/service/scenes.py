"""Set a scene from saved characters, and save what comes of playing it."""

from collections.abc import Iterable, Mapping

from msgspec import structs

from statwright.character.state import State
from statwright.facade.character import Character
from statwright.play.checks.result import CheckResult
from statwright.play.durations import naming
from statwright.play.events import Acted, Checked, Event, Rolled, TurnBegan
from statwright.play.order import Order
from statwright.play.scene import Played, Scene
from statwright.service.ledger import Ledger, Saved, decode
from statwright.storage import history as journal
from statwright.views.feed import Witness
from statwright.views.report import Report, compare, reports_of
from statwright.views.stored_events import Told, read_events, worded

_MOST_ROLLS_IN_A_TURN = 50


def read_order(ledger: Ledger) -> Order | None:
    thing = ledger.tx.find("fight", "")
    return decode(thing, Order).numbered() if thing else None


def done_this_turn(ledger: Ledger, order: Order) -> set[str]:
    """The keys of the actions and checks that the one who is acting has taken in this turn."""
    tx, who = ledger.tx, order.acting.id
    fight = tx.find("fight", "")
    # A turn that this very step begins is not in the journal yet.
    new = any(type(each) is TurnBegan for each in read_events(tx.events))
    if new or not (began := fight and journal.turn_began(tx, fight.id)):
        return set()
    events = read_events(journal.events_after(tx, began))
    rolls = journal.rolls(tx, who, _MOST_ROLLS_IN_A_TURN, secrets=True)
    checks = {each.detail.get("check", "") for each in rolls if each.step > began}
    return checks | {each.action for each in events if type(each) is Told and each.who == who}


class Cast:
    """The saved characters who take part in one step."""

    def __init__(self, ledger: Ledger, members: Iterable[Saved], *, secret: bool = False) -> None:
        """With `secret`, their rolls are kept from the players."""
        self._ledger, self._secret = ledger, secret
        self.saved = {each.id: each for each in members}

    def scene(self, order: Order | None) -> Scene:
        return Scene({who: each.character.state for who, each in self.saved.items()}, order)

    def save(self, played: Played) -> list[Report]:
        """Store and log it all. There is a report for each whom anything happened to."""
        ledger, states = self._ledger, played.scene.states
        reports = reports_of(self.scene(None), played)
        for event in played.events:
            self._log(event)
        unsaid = (Rolled, Checked) if self._secret else (Rolled,)
        kept = [each for each in played.events if type(each) not in unsaid]
        ledger.tell(*(worded(each) if type(each) is Acted else each for each in kept))
        for who, report in reports.items():
            report.id = who
        order = played.scene.order
        if (order or ledger.tx.actor) and not self._secret:
            ledger.tell(*Witness(order).account(played.events, reports.values(), ledger.tx.actor))
        names = {who: state.record.name for who, state in states.items()}
        for who, saved in self.saved.items():
            state = discreet(states[who], who, order, names) if who in states else None
            if state and (who in reports or state is not states[who]):
                note = _note(saved.character.state, state, reports.get(who))
                self.saved[who] = ledger.save(saved, Character(saved.character.game, state), note)
        return list(reports.values())

    def _log(self, event: Event) -> None:
        ledger, secret = self._ledger, self._secret
        if type(event) is Rolled:
            ledger.log(self.saved[event.who], event.roll, secret=secret)
        elif type(event) is Checked:
            name = event.result.opponent and event.result.opponent.character
            opponent = next((s for s in self.saved.values() if s.character.name == name), None)
            log_check(ledger, self.saved[event.who], event.result, opponent, secret=secret)


def log_check(
    ledger: Ledger, saved: Saved, result: CheckResult, opponent: Saved | None, *, secret: bool
) -> None:
    """The opponent's roll has a row of its own, which is theirs to see. It is logged only once."""
    if opponent and result.opponent and not (result.replay and result.replay.opponent):
        ledger.log(opponent, result.opponent, secret=secret)
        if result.replay:
            result.replay.opponent = (opponent.id, ledger.tx.step)
    ledger.log(saved, structs.replace(result, opponent=None), secret=secret)


def discreet(state: State, who: int, order: Order | None, names: Mapping[int, str]) -> State:
    """A player can read all that their character holds, so no effect names one out of sight."""
    if not (order and any(each.until for each in state.record.effects)):
        return state
    return naming(state, lambda k: names.get(k) if k == who or order.shows(k) else "someone")


def _note(before: State, after: State, report: Report | None) -> str:
    """For their own history. What is said between characters may tell of the other."""
    if report and report.with_others:
        return report.brief(remarks=False) or compare(before, after).brief()
    return report.brief() if report else ""
