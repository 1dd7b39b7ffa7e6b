"""Characters who have been removed, or whose making was undone. Any of them can come back."""

from msgspec import Struct, json, structs

from statwright.character.record import Record
from statwright.errors import ConflictError, StatwrightError, UnknownNameError
from statwright.language.values import fold
from statwright.play.durations import unlinked
from statwright.rules.load.layers import bundled_ids
from statwright.rules.model.inputs import read_name
from statwright.service.operation import change, query
from statwright.service.outcome import Outcome, outcome
from statwright.service.parameters import One, RowLimit
from statwright.service.roster import groups
from statwright.service.roster.free_names import FreeNames
from statwright.service.session import Session
from statwright.service.transaction import Transaction, decode, encode
from statwright.storage import changes, patch
from statwright.storage import history as journal
from statwright.storage.database import Thing, is_row_id
from statwright.storage.history import RemovedThing
from statwright.views.history.step_kind import StepKind
from statwright.views.report import Report

_MOST_SUGGESTED = 1_000


class Removed(Struct):
    id: int
    name: str
    # Empty if the character is damaged.
    ruleset: str
    # The step that took them out, and its time in UTC, as ISO 8601.
    step: int
    at: str


class Removals(Session):
    @query("GET /removed")
    def removed(self, limit: RowLimit = 50) -> list[Removed]:
        """Those who have been removed, or whose making was undone. The last to go comes first."""
        with self.reading() as tx:
            found = journal.removed_things(tx.db, "character", limit)
        return [
            Removed(each.id, each.name, record.ruleset if record else "", each.step, each.at)
            for each, record in zip(found, map(_record, found), strict=True)
        ]

    @change(StepKind("restore", did="was brought back", said_in_full=True), "POST /restore")
    def restore(self, one: One, name: str | None = None) -> Outcome:
        """Bring a character back as they last were, with their history, link, groups and game.

        Of several who had a name, it means the last to go. If the name has since been taken, and no
        other is given, they get a number after it.
        """
        tx = self.tx
        db = tx.db
        gone = _find(tx, db.tape.as_before("restored", lambda: _find(tx, one).id))
        if db.get(gone.id):
            raise ConflictError(f"{gone.name} is in the campaign already.")
        name = _free_name(tx, gone, name)
        record = _record(gone)
        body = encode(_brought_back(record, name)) if record else gone.body
        thing = db.insert("character", fold(name), body, name, "restored", id=gone.id)
        report = Report(name=name, id=gone.id, changed=True, said=["Restored."])
        if name != gone.name:
            report.said.append(f"{gone.name} is now {name}.")
        if record:
            _restore_game(tx, record.ruleset)
        for group in _groups_left(tx, gone):
            groups.add_members(tx, group, [gone.id])
            report.said.append(f"Back in {group}.")
        try:
            tx.open(thing)
        except StatwrightError as error:
            report.notices.append(str(error))
        return outcome(tx, [report])


def _find(tx: Transaction, one: One) -> RemovedThing:
    db = tx.db
    if isinstance(one, str):
        found = journal.removed_things(db, "character", 1, key=fold(one))
    else:
        found = journal.removed_things(db, "character", 1, id=one) if is_row_id(one) else []
    if found:
        return found[0]
    if isinstance(one, int):
        raise UnknownNameError("No character with that id has been removed.")
    if db.find("character", fold(one)):
        raise ConflictError(f"{tx.find(one).character.name} is in the campaign already.")
    known = (each.name for each in journal.removed_things(db, "character", _MOST_SUGGESTED))
    raise UnknownNameError.among("removed character", one, known)


def _free_name(tx: Transaction, gone: RemovedThing, wanted: str | None) -> str:
    if wanted is not None:
        tx.check_free(name := read_name(wanted, "A character's name"))
        return name
    return FreeNames(tx.db.keys("character")).like(gone.name)


def _record(gone: RemovedThing) -> Record | None:
    try:
        return decode(Thing(gone.id, "character", gone.key, gone.step, gone.body), Record)
    except StatwrightError:
        return None


def _restore_game(tx: Transaction, ruleset_id: str) -> None:
    """An undo may have taken the game away with its last character."""
    if ruleset_id not in bundled_ids() and tx.db.find("ruleset", ruleset_id) is None:
        for game in journal.removed_things(tx.db, "ruleset", 1, key=ruleset_id):
            tx.db.insert("ruleset", game.key, game.body, game.name, "restored", id=game.id)


def _groups_left(tx: Transaction, gone: RemovedThing) -> list[str]:
    """Those that they left in the step that took them out."""
    db, left = tx.db, []
    applied = changes.of_kind(db, "applied", gone.step, "group")
    for each in applied + changes.of_kind(db, "undone", gone.step, "group"):
        if each.patch:
            members = [edit.path[-1] for edit in patch.edits(each.patch)]
        else:
            members = json.decode(each.old_body or each.new_body or "")["members"]
        if str(gone.id) in map(str, members):
            left.append(each.name)
    return left


def _brought_back(record: Record, name: str) -> Record:
    """They have left any fight, so no effect waits for a turn or hangs on another's."""
    effects = unlinked([each for each in record.effects if not each.until], name)
    return structs.replace(record, name=name, effects=effects, turn={})
