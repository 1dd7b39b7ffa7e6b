"""Undo and redo for a visitor: within a player's rights, and asking a browser where it matters."""

from functools import partial
from typing import Literal, NamedTuple

from statwright.service.ledger import Ledger, One
from statwright.service.past.undo import Reversal
from statwright.service.request import ask
from statwright.service.sharing import permissions
from statwright.storage import history as journal
from statwright.storage.history import Step
from statwright.web.visit import Visit


class Doubt(NamedTuple):
    """A reversal that the person may not mean."""

    verb: str
    step: Step
    # Who took the step, if it was someone else.
    taken_by: str
    # The characters whom it takes out of the campaign.
    removes: list[str]
    # The summaries of earlier steps that must go with it.
    also: list[str]


def reverse(
    visit: Visit, verb: Literal["undo", "redo"], one: One | None, step: int | None
) -> Reversal:
    """It is carried out before it is asked about, since a question takes it back again."""
    campaign = visit.campaign
    with campaign.locked() as ledger:
        if visit.wants_html and verb == "undo" and one is None:
            # A button always names its step. The newest goes as a plain undo, which never jams.
            newest = campaign.prospects().undo
            step = None if newest and newest.step.step == step else step
        work = partial(campaign.undo if verb == "undo" else campaign.redo, one, step)
        own = visit.character
        done = permissions.reverse_as_player(campaign, own, verb, work) if own else work()
        if visit.wants_html and (doubt := _doubt(visit, ledger, verb, done)):
            ask("reverse", doubt)
        return done


def _doubt(visit: Visit, ledger: Ledger, verb: str, done: Reversal) -> Doubt | None:
    step = journal.step(ledger.tx, done.step, visit.character)
    removes = [each.name for each in done.reports if each.id and not ledger.tx.get(each.id)]
    taken_by = _someone_else(visit, ledger, step) if verb == "undo" else ""
    if not (taken_by or removes or done.also):
        return None
    # Nothing has been undone as far as the person knows.
    step.undone = False
    for touch in step.touched:
        touch.undone = False
    return Doubt(verb, step, taken_by, removes, list(done.also.values()))


def _someone_else(visit: Visit, ledger: Ledger, step: Step) -> str:
    if step.by.same_person(visit.author):
        return ""
    if step.by.role == "gm":
        return "The GM"
    if visit.is_gm and step.by.character and ledger.tx.get(step.by.character):
        return f"{ledger.find(step.by.character).character.name}'s player"
    return "A player"
