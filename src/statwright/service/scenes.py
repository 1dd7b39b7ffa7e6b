"""Set a scene from saved characters, and save what comes of playing it."""

from collections.abc import Iterable, Mapping

from msgspec import structs

from statwright.character.state import State
from statwright.library.character import Character
from statwright.play.durations import naming
from statwright.play.events import Acted, Checked, Event, Rolled
from statwright.play.order import Order
from statwright.play.scene import Played, Scene
from statwright.service.ledger import Ledger, Saved, decode
from statwright.views.feed import Witness
from statwright.views.history.actions import worded
from statwright.views.report import Report, compare, reports_of


def read_order(ledger: Ledger) -> Order | None:
    thing = ledger.tx.find("fight", "")
    return decode(thing, Order).numbered() if thing else None


class Cast:
    """The saved characters who take part in one step."""

    def __init__(self, ledger: Ledger, members: Iterable[Saved]) -> None:
        self._ledger = ledger
        self.saved = {each.id: each for each in members}

    def scene(self, order: Order | None) -> Scene:
        return Scene({who: each.character.state for who, each in self.saved.items()}, order)

    def save(self, played: Played) -> list[Report]:
        """Store and log it all. There is a report for each whom anything happened to."""
        ledger, states = self._ledger, played.scene.states
        reports = reports_of(self.scene(None), played)
        for event in played.events:
            self._log(event)
        kept = (each for each in played.events if type(each) is not Rolled)
        ledger.tell(*(worded(each) if type(each) is Acted else each for each in kept))
        for who, report in reports.items():
            report.id = who
        order = played.scene.order
        if order:
            ledger.tell(*Witness(order).account(played.events, reports.values(), ledger.tx.actor))
        names = {who: state.record.name for who, state in states.items()}
        for who, saved in self.saved.items():
            state = discreet(states[who], who, order, names) if who in states else None
            if state and (who in reports or state is not states[who]):
                note = _note(saved.character.state, state, reports.get(who))
                self.saved[who] = ledger.save(saved, Character(saved.character.game, state), note)
        return list(reports.values())

    def _log(self, event: Event) -> None:
        if type(event) is Rolled:
            self._ledger.log(self.saved[event.who], event.roll)
        elif type(event) is Checked:
            # The opponent's roll has a row of its own, which is theirs to see.
            if opposing := event.result.opponent:
                named = (s for s in self.saved.values() if s.character.name == opposing.character)
                self._ledger.log(next(named), opposing)
            self._ledger.log(
                self.saved[event.who], structs.replace(event.result, opponent=None, replay=None)
            )


def discreet(state: State, who: int, order: Order | None, names: Mapping[int, str]) -> State:
    """A player can read all that their character holds, so no effect names one out of sight."""
    if not (order and any(each.until for each in state.record.effects)):
        return state
    in_sight = {each.id for each in order.fighters if not each.hidden} | {who}
    return naming(state, lambda other: names.get(other) if other in in_sight else "someone")


def _note(before: State, after: State, report: Report | None) -> str:
    """For their own history. What is said between characters may tell of the other."""
    if report and report.with_others:
        return report.brief(remarks=False) or compare(before, after).brief()
    return report.brief() if report else ""
