"""Set a scene from saved characters, and save what comes of playing it."""

from collections.abc import Callable, Container, Iterable, Mapping

from msgspec import structs

from statwright.character.record import Effect
from statwright.character.state import State
from statwright.facade.character import Character
from statwright.play import links
from statwright.play.checks.result import CheckResult
from statwright.play.durations import rename_awaited_fighters
from statwright.play.engine import Engine
from statwright.play.events import (
    Acted,
    Checked,
    Event,
    Offered,
    Opposed,
    Rolled,
    Struck,
    Tallied,
    TurnBegan,
)
from statwright.play.order import Order
from statwright.play.scene import PlayResult, Scene, States
from statwright.play.tallies import NO_TALLIES, Tallies
from statwright.service.transaction import Saved, Transaction, decode
from statwright.storage.author import current_author
from statwright.storage.database import Thing
from statwright.views.feed import FeedWriter
from statwright.views.play_reports import reports_of
from statwright.views.report import Report, compare
from statwright.views.stored_events import Told, read_events, store_action
from statwright.views.wording import tally_words

_MOST_ROLLS_IN_A_TURN = 50


def read_order(tx: Transaction) -> Order | None:
    thing = tx.db.find("fight", "")
    return decode(thing, Order).numbered() if thing else None


def read_tallies(tx: Transaction) -> Tallies:
    thing = tx.db.find("tallies", "")
    return decode(thing, Tallies) if thing else NO_TALLIES


def save_tallies(
    tx: Transaction, tallies: Tallies, name: str = "the table", note: str = ""
) -> None:
    tx.put("tallies", "", None if tallies == NO_TALLIES else tallies, name, note)


def done_this_turn(tx: Transaction, order: Order) -> set[str]:
    """The keys of the actions and checks that the one who is acting has taken in this turn."""
    # Imported here, with all of its wording, since few commands ask.
    from statwright.storage import history as journal

    db, who = tx.db, order.acting.id
    fight = db.find("fight", "")
    # A turn that this very step begins is not in the journal yet.
    new = any(type(each) is TurnBegan for each in read_events(db.events))
    if new or not (began := fight and journal.turn_began(db, fight.id)):
        return set()
    events = read_events(journal.events_after(db, began))
    rolls = journal.rolls(db, who, _MOST_ROLLS_IN_A_TURN, secrets=True)
    checks = {each.detail.get("check", "") for each in rolls if each.step > began}
    return checks | {each.action for each in events if type(each) is Told and each.who == who}


class SceneCharacters:
    """The saved characters who take part in one step."""

    def __init__(self, tx: Transaction, members: Iterable[Saved], *, secret: bool = False) -> None:
        """With `secret`, their rolls are kept from the players."""
        self._tx, self._secret = tx, secret
        self.saved = {each.id: each for each in members}
        # Those who are being removed, whom no rule may ask for.
        self.leaving: Container[int] = ()
        self._tallies = read_tallies(tx)
        self._fetch: Callable[[int], Thing | None] = tx.db.get

    def scene(self, order: Order | None) -> Scene:
        return self.scene_of(self.saved, order)

    def scene_of(self, ids: Iterable[int], order: Order | None) -> Scene:
        states = {who: self.saved[who].character.state for who in ids}
        return Scene(States(states, self._state_of), order, self._tallies)

    def scene_for_odds(self) -> Scene:
        """One that can be played after the file is let go. A player's has nothing hidden in it."""
        tx, order = self._tx, read_order(self._tx)
        records = [each.character.record for each in self.saved.values()]
        ids = [who for r in records for e in r.effects if e.holds for who in e.holds.holders]
        ids += [each.id for each in order.fighters] if order else []
        if not current_author().is_gm:
            games = {each.character.state.rules for each in self.saved.values()}
            ids, self._tallies = [], self._tallies.without_hidden(games)
        self._fetch = {who: tx.db.get(who) for who in ids if who not in self.saved}.get
        self._tx = tx.with_games_fixed() if ids else tx
        return self.scene(order)

    def _state_of(self, who: int) -> State:
        """Of one whom a rule asks for, who then takes part."""
        if who not in self.saved:
            thing = None if who in self.leaving else self._fetch(who)
            if not thing or thing.kind != "character":
                raise KeyError(who)
            self.saved[who] = self._tx.open(thing)
        return self.saved[who].character.state

    def save(self, played: PlayResult) -> list[Report]:
        """Store and log it all. There is a report for each whom anything happened to."""
        tx, states = self._tx, played.scene.states
        reports = known = reports_of(self.scene_of((), None), played)
        # A player reads their character's history, so its notes say nothing of a hidden value.
        shown = [each for each in played.events if not (type(each) is Tallied and each.hidden)]
        has_secret = len(shown) < len(played.events)
        if any(type(each) is Opposed for each in shown):
            shown = [each for each in shown if type(each) in (Acted, Struck, Offered)]
        if len(shown) < len(played.events):
            known = reports_of(self.scene_of((), None), played._replace(events=shown))
            reports = reports if current_author().is_gm else known
        self._record(played.events, has_secret=has_secret)
        for who, report in reports.items():
            report.id = who
        order = played.scene.order
        if (order or tx.db.actor) and not self._secret:
            tx.tell(*FeedWriter(order).account(played.events, reports.values(), tx.db.actor))
        names = {who: state.record.name for who, state in states.items()}
        for who in states:
            saved, state = self.saved[who], without_hidden_names(states[who], who, order, names)
            if state is not saved.character.state:
                note = _history_note(saved.character.state, state, known.get(who))
                self.saved[who] = tx.save(saved, Character(saved.character.game, state), note)
        if played.scene.tallies != self._tallies:
            self._tallies = played.scene.tallies
            moved = (each for each in played.events if type(each) is Tallied)
            save_tallies(tx, self._tallies, note=", ".join(map(tally_words, moved)))
        # Only a step with a part for someone is recorded, and so can be taken again.
        if not tx.db.pending and (answers := _who_may_answer(played.events)) is not None:
            tx.db.touch(self.saved[answers].thing, self.saved[answers].character.name)
        return list(reports.values())

    def _record(self, events: list[Event], *, has_secret: bool) -> None:
        """Log the rolls, and add the rest to the step's account."""
        tx = self._tx
        for event in events:
            self._log(event)
        unsaid = (Rolled, Checked) if self._secret else (Rolled,)
        kept = [each for each in events if type(each) not in unsaid]
        if has_secret:
            kept.append(Opposed(next(iter(self.saved))))
        if self._secret:
            kept = [structs.replace(e, secret=True) if type(e) is Offered else e for e in kept]
        tx.tell(*(store_action(each) if type(each) is Acted else each for each in kept))

    def _log(self, event: Event) -> None:
        tx, secret = self._tx, self._secret
        if type(event) is Rolled:
            tx.log(self.saved[event.who], event.roll, secret=secret)
        elif type(event) is Checked:
            name = event.result.opponent and event.result.opponent.character
            opponent = next((s for s in self.saved.values() if s.character.name == name), None)
            log_check(tx, self.saved[event.who], event.result, opponent, secret=secret)


def end_hanging(
    tx: Transaction, gone: list[Effect], kept: Iterable[Effect] = (), leaving: Container[int] = ()
) -> list[Report]:
    """End all that hung on effects which go other than in play, as their holder is removed."""
    if not any(each.holds for each in gone):
        return []
    characters = SceneCharacters(tx, [])
    characters.leaving = leaving
    engine = Engine(characters.scene(read_order(tx)), tx.dice_source())
    links.end_hanging(engine, gone, kept)
    engine.notice()
    return characters.save(engine.result())


def _who_may_answer(events: list[Event]) -> int | None:
    """One who may have the step taken again. A roll that nothing acts on is simply rolled on."""
    for each in events:
        replay = each.result.replay if type(each) is Checked and each.result.follow_ups else None
        if type(each) is Offered or (replay and replay.retake and replay.retake.is_acted_on):
            return each.who
    return None


def log_check(
    tx: Transaction, saved: Saved, result: CheckResult, opponent: Saved | None, *, secret: bool
) -> None:
    """The opponent's roll has a row of its own, which is theirs to see. It is logged only once."""
    if opponent and result.opponent and not (result.replay and result.replay.opponent):
        tx.log(opponent, result.opponent, secret=secret)
        if result.replay:
            result.replay.opponent = (opponent.id, tx.db.step)
    tx.log(saved, structs.replace(result, opponent=None), secret=secret)


def without_hidden_names(
    state: State, who: int, order: Order | None, names: Mapping[int, str]
) -> State:
    """A player can read all that their character holds, so no effect names one out of sight."""
    if not (order and any(each.until for each in state.record.effects)):
        return state
    return rename_awaited_fighters(
        state, lambda k: names.get(k) if k == who or order.shows(k) else "someone"
    )


def _history_note(before: State, after: State, report: Report | None) -> str:
    """For their own history. What is said between characters may tell of the other."""
    if report and report.with_others:
        return report.brief(remarks=False) or compare(before, after).brief()
    return report.brief() if report else ""
