"""One sentence for a step of the history."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from statwright.views.history.actions import StoredEvent, deeds, resistance, suffered
from statwright.views.history.changes import PASSAGES, Edit, change_words
from statwright.views.history.clauses import Namer, named, sentence

# Steps that are about the table, whichever characters they touch. Each takes the thing's name.
_OF_THE_TABLE = {
    "fight start": "The fight began",
    "fight next": "The turn passed",
    "fight move": "The order of the fight changed",
    "fight allow": "Who may act out of turn was changed",
    "fight end": "The fight ended",
    "group": "The group {} was set",
    "ungroup": "The group {} was broken up",
    "rules add": "The rules of {} were stored",
    "settings": "The table's settings were changed",
}
_OF_FIGHTERS = {
    "fight join": "joined the fight",
    "fight leave": "left the fight",
    "fight hide": "was hidden from the players",
    "fight reveal": "was shown to the players",
}
_CAUSES = {"edit": "edited", "import": "imported", "fight next": "a turn passed"}


class Touched(NamedTuple):
    id: int
    name: str
    is_character: bool
    edits: Sequence[Edit]


class Happening(NamedTuple):
    """A step, as it was stored."""

    kind: str
    fields: Mapping[str, Any]
    events: Sequence[StoredEvent]
    # The first few of the things that it changed, and how many more characters it did.
    touched: Sequence[Touched]
    more: int
    actor: int | None
    # As it was typed. It is all that there is of an action from a format 1 campaign.
    summary: str


def tell(step: Happening, name_of: Namer, reader: int | None, *, discreet: bool) -> str:
    """With a `reader`, it is that character's own part. If `discreet`, it names nobody else."""
    characters = [each for each in step.touched if each.is_character]
    names = {each.id: each.name for each in characters}

    def known(who: int) -> str | None:
        return (names.get(who) or name_of(who)) if reader == who or not discreet else None

    if step.kind in _OF_THE_TABLE:
        things = (each.name for each in step.touched if not each.is_character)
        return _OF_THE_TABLE[step.kind].format(next(things, ""))
    if step.kind in _OF_FIGHTERS:
        fighters = [each["who"] for each in step.events if each["kind"] == "placed"]
        if reader or not fighters:
            return _OF_THE_TABLE["fight move"]
        return sentence(((who, _OF_FIGHTERS[step.kind]) for who in fighters), known)
    if step.kind == "give" and step.actor:
        return _gift(step, step.actor, [who for who in names if who != step.actor], known)
    # After a follow-up, what was typed for the action is no longer what was rolled.
    brief = discreet or step.kind == "follow"
    if step.kind not in PASSAGES and (done := deeds(step.events, known, discreet=brief)):
        own = [clause for clause in done if reader in (None, clause[0])]
        own += resistance(step.events) if reader is None else []
        told = sentence(own or [(reader or 0, suffered(step.events, reader or 0))], known)
        return f"{told}, on following up a roll" if step.kind == "follow" else told
    clauses = [(each.id, change_words(step.kind, step.fields, each.edits)) for each in characters]
    if worded := [(who, words) for who, words in clauses if words]:
        return sentence(worded, known, step.more)
    return ": ".join(filter(None, [named(names, known, step.more), step.summary]))


def cause(step: Happening, who: int) -> str:
    """A word or two for what moved one of a character's numbers, which names nobody else."""
    own = (each for each in step.events if each["kind"] == "acted" and each["who"] == who)
    return next((each["label"] for each in own), _CAUSES.get(step.kind, ""))


def _gift(step: Happening, giver: int, receivers: list[int], known: Namer) -> str:
    gift = " ".join(str(step.fields[key]) for key in ("quantity", "name") if step.fields.get(key))
    if known(giver) is None:
        return sentence([(who, f"was given {gift}") for who in receivers], known)
    return sentence([(giver, f"gave {gift} to {named(receivers, known) or 'someone'}")], known)
