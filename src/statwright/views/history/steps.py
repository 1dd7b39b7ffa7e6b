"""One sentence for a step of the history."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from statwright.views.history.actions import StoredEvent, deeds, resistance, suffered
from statwright.views.history.clauses import Namer, named, sentence
from statwright.views.history.step_kind import StepKind, Touched


class Happening(NamedTuple):
    """A step, as it was stored."""

    kind: StepKind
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

    kind = step.kind
    if kind.headline:
        placed = [each["who"] for each in step.events if each["kind"] == "placed"]
        if placed and isinstance(kind.did, str) and kind.did and not reader:
            return sentence(((who, kind.did) for who in placed), known)
        return kind.headline.format(next((t.name for t in step.touched if not t.is_character), ""))
    if kind.exchange and step.actor:
        return _gift(step, step.actor, [who for who in names if who != step.actor], known)
    did = kind.did
    clauses = [(t.id, did if isinstance(did, str) else did(t, step.fields)) for t in characters]
    if worded := [(who, words) for who, words in clauses if words]:
        return sentence(worded, known, step.more)
    # After a follow-up, what was typed for the action is no longer what was rolled.
    followed = kind.name == "follow"
    if done := deeds(step.events, known, discreet=discreet or followed):
        own = [clause for clause in done if reader in (None, clause[0])]
        own += resistance(step.events) if reader is None else []
        told = sentence(own or [(reader or 0, suffered(step.events, reader or 0))], known)
        return f"{told}, on following up a roll" if followed else told
    # A player gets none of what was typed after the action's name.
    typed = takewhile(lambda word: not (discreet and "=" in word), step.summary.split())
    return ": ".join(filter(None, [named(names, known, step.more), " ".join(typed)]))


def cause(step: Happening, who: int) -> str:
    """A word or two for what moved one of a character's numbers, which names nobody else."""
    own = (each for each in step.events if each["kind"] == "acted" and each["who"] == who)
    return next((each["label"] for each in own), step.kind.cause)


def _gift(step: Happening, giver: int, receivers: list[int], known: Namer) -> str:
    gift = " ".join(str(step.fields[key]) for key in ("quantity", "name") if step.fields.get(key))
    if known(giver) is None:
        return sentence([(who, f"was given {gift}") for who in receivers], known)
    return sentence([(giver, f"gave {gift} to {named(receivers, known) or 'someone'}")], known)
