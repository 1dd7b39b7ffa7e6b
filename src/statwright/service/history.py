"""Look back, undo and redo."""

from msgspec import Struct

from statwright.character.record import Record
from statwright.errors import ConflictError, StatwrightError
from statwright.language.values import fold
from statwright.library.character import Character
from statwright.service import fights
from statwright.service.ledger import Ledger, One, Session, decode
from statwright.storage import history as journal
from statwright.storage import reversal
from statwright.storage.history import LoggedRoll, Step
from statwright.storage.reversal import Move, blocked
from statwright.storage.transaction import is_row_id
from statwright.views.report import Report, compare


class Reversal(Struct):
    # The step that was undone or redone.
    step: int
    summary: str
    reports: list[Report]
    # What it touched besides characters, such as a group or the fight.
    others: list[str]


def sequence(session: Session) -> int:
    """A number that every commit advances, by whatever process."""
    with session.reading() as ledger:
        return ledger.tx.sequence()


def history(
    session: Session, one: One | None = None, limit: int = 50, before: int | None = None
) -> list[Step]:
    """Changes, newest first; with a character, only their part of each."""
    with session.reading() as ledger:
        return journal.steps(ledger.tx, _id(ledger, one), limit, before)


def log(session: Session, one: One | None = None, limit: int = 50) -> list[LoggedRoll]:
    """Checks and rolls, newest first."""
    with session.reading() as ledger:
        return journal.rolls(ledger.tx, _id(ledger, one), limit)


def undo(session: Session, one: One | None = None, step: int | None = None) -> Reversal:
    """Reverse the newest step, or an earlier one that no later step depends on."""
    with session.changing("undo") as ledger:
        return _reversed(ledger, reversal.undo(ledger.tx, _id(ledger, one), step), "undone")


def redo(session: Session, one: One | None = None) -> Reversal:
    with session.changing("redo") as ledger:
        return _reversed(ledger, reversal.redo(ledger.tx, _id(ledger, one)), "redone")


def _id(ledger: Ledger, one: One | None) -> int | None:
    """A character who has been removed still has a history."""
    if one is None:
        return None
    if isinstance(one, int):
        known = one if is_row_id(one) else None
    elif thing := ledger.tx.find("character", fold(one)):
        known = thing.id
    else:
        known = journal.last_known_as(ledger.tx, "character", fold(one))
    # With no such character, past or present, looking it up raises the usual error.
    return known or ledger.thing(one).id


def _reversed(ledger: Ledger, moves: list[Move], verb: str) -> Reversal:
    _check_members(ledger, moves, verb)
    for move in moves:
        if move.kind == "ruleset":
            _check_ruleset(ledger, move, verb)
    kept = reversal.left_in_force(ledger.tx, moves[0].step) if verb == "undone" else []
    reports = [_report(ledger, move, verb, kept) for move in moves if move.kind == "character"]
    others = [move.name for move in moves if move.kind != "character"]
    return Reversal(moves[0].step, moves[0].summary, reports, others)


def _check_members(ledger: Ledger, moves: list[Move], verb: str) -> None:
    """No group, nor the fight, may be left with a member who does not exist."""
    if all(move.kind == "character" and move.target for move in moves):
        return
    holders = {ledger.group(group.name)[0].id: group.members for group in ledger.groups()}
    if (fight := fights.read(ledger)) and (thing := ledger.tx.find("fight", "")):
        holders[thing.id] = tuple(member.id for member in fight.members)
    present = set(ledger.tx.keys("character").values())
    moved = {move.id: move for move in moves}
    for holder, members in holders.items():
        for member in set(members) - present:
            if member in moved:
                raise blocked(moved[member], verb, ledger.tx, holder, f"needs {moved[member].name}")
            raise blocked(moves[0], verb, ledger.tx, member, "has removed one of its members")


def _check_ruleset(ledger: Ledger, move: Move, verb: str) -> None:
    version = move.source or move.target
    assert version
    for each in ledger.tx.listings():
        if each.ruleset == version.key:
            if move.target is None or journal.last_step(ledger.tx, each.id)[0] > move.step:
                raise blocked(move, verb, ledger.tx, each.id, f"has {each.name} using those rules")
            ledger.find(each.id)


def _report(ledger: Ledger, move: Move, verb: str, kept: list[str]) -> Report:
    """`kept` names the groups, or the fight, that an undo has left as the step made them."""
    if move.target is None:
        return Report(name=move.name, id=move.id, changed=True, said=["Removed."])
    try:
        after = ledger.open(move.target).character
    except StatwrightError as error:
        raise ConflictError(f"Step {move.step} cannot be {verb}. {error}") from None
    if move.source is None:
        said = ["Restored."]
        if kept:
            said.append(f"Not put back, as others are involved: {', '.join(kept)}.")
        return Report(name=after.name, id=move.id, changed=True, said=said)
    before = _as_it_was(ledger, decode(move.source, Record), after)
    report = compare(before.state, after.state)
    report.id, report.changed = move.id, True
    return report


def _as_it_was(ledger: Ledger, record: Record, otherwise: Character) -> Character:
    """The state being left may need rules that this same step takes away."""
    try:
        return ledger.game(record.ruleset).restore(record)
    except StatwrightError:
        return otherwise
