"""Set a scene from saved characters, and save what comes of playing it."""

from collections.abc import Iterable

from msgspec import structs

from statwright.library.character import Character
from statwright.play.events import Acted, Checked, Event, Rolled
from statwright.play.order import Order
from statwright.play.scene import Played, Scene
from statwright.service.ledger import Ledger, Saved, decode
from statwright.views.history.actions import worded
from statwright.views.report import Report, reports_of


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
            report.id, saved = who, self.saved[who]
            after = Character(saved.character.game, states[who])
            self.saved[who] = ledger.save(saved, after, report.brief())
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
