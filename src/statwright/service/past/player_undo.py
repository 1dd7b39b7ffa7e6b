"""Which steps a player may take back: their own character's, where nobody else is affected."""

from statwright.errors import ConflictError, RefusedError
from statwright.service.sharing import permissions
from statwright.service.transaction import Transaction
from statwright.storage import changes
from statwright.storage import history as journal
from statwright.storage.narration import sentence
from statwright.storage.reversal import Rewrite


def is_for_the_gm(tx: Transaction, number: int) -> bool:
    """Whether it was between characters, moved the fight, or made, removed or named anyone."""
    return journal.is_between_characters(tx.db, number) or changes.changes_fight_or_names(
        tx.db, number
    )


def check_permitted(
    tx: Transaction, before: Transaction, rewrite: Rewrite, own: int, number: int
) -> None:
    """Refuse a reversal that has done what only the GM can."""
    db, mine, verb = tx.db, rewrite.differences.get(own), rewrite.verb
    refusal = RefusedError(f"Only the GM can {verb} that step.")
    if any(is_for_the_gm(tx, each) for each in rewrite.wanted) or not (
        mine and mine.source and mine.target
    ):
        raise refusal
    # Whether an attack would have gone another way depends on numbers that they may not know.
    later = [
        *rewrite.blocked,
        *(each for each in rewrite.retold if journal.is_between_characters(db, each)),
    ]
    if later or any(each.id != own for each in rewrite.moved):
        seen = [n for n in later if journal.took_part(db, n, own)]
        cause = f"“{sentence(db, seen[0], own)}”" if seen else "Something that has happened since"
        raise ConflictError(f"{cause} depends on that step. Ask the GM to {verb} it.")
    old, new = before.open(mine.source).character.state, tx.open(mine.target).character.state
    parts = ("ruleset", "method", "options")
    if any(getattr(old.record, part) != getattr(new.record, part) for part in parts):
        raise refusal
    step = journal.step(db, number)
    if step.by.character != own:
        permissions.require_restraints_kept(old, new)
    by_hand = db.kind_of(step.kind).sets_inputs
    if by_hand and permissions.changed_inputs(old, new) - permissions.inputs_editable_in_play(
        tx, old
    ):
        raise refusal
