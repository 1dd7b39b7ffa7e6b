"""One sentence for a step of the history."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from statwright.play.events import Placed, Struck, Triggered
from statwright.views.history.clauses import (
    Clause,
    NameLookup,
    fill_in_names,
    list_names,
    make_sentence,
)
from statwright.views.history.step_kind import ChangedRecord, StepKind
from statwright.views.stored_events import StoredEvent, Told
from statwright.views.wording import action_words, target_words


class StoredStep(NamedTuple):
    """A step, as it was stored."""

    kind: StepKind
    fields: Mapping[str, Any]
    events: Sequence[StoredEvent]
    # The first few of the things that it changed, and how many more characters it did.
    touched: Sequence[ChangedRecord]
    more: int
    actor: int | None
    # As it was typed. It is all that there is of an action from a format 1 campaign.
    summary: str


def describe_step(
    step: StoredStep, name_of: NameLookup, reader: int | None, *, for_player: bool
) -> str:
    """With a `reader`, it is that character's own part. If `for_player`, it names nobody else."""
    characters = [each for each in step.touched if each.is_character]
    names = {each.id: each.name for each in characters}

    def known(who: int) -> str | None:
        return (names.get(who) or name_of(who)) if reader == who or not for_player else None

    kind = step.kind
    placed = [each.who for each in step.events if type(each) is Placed]
    if kind.headline:
        if placed and isinstance(kind.did, str) and kind.did and not reader:
            return make_sentence(((who, kind.did) for who in placed), known)
        return kind.headline.format(next((t.name for t in step.touched if not t.is_character), ""))
    if kind.exchange and step.actor:
        return _describe_gift(step, step.actor, [who for who in names if who != step.actor], known)
    did = kind.did
    if placed and reader and reader not in placed:
        return make_sentence([(reader, "was affected")], known)
    if placed and isinstance(did, str) and not reader:
        return make_sentence(((who, did) for who in placed), known)
    characters = [each for each in characters if not placed or each.id in placed]
    clauses = [(t.id, did if isinstance(did, str) else did(t, step.fields)) for t in characters]
    if worded := [(who, words) for who, words in clauses if words]:
        return make_sentence(worded, known, 0 if placed else step.more)
    # After a follow-up, what was typed for the action is no longer what was rolled.
    followed = kind.name == "follow"
    done = _action_clauses(step.events, known, reader, brief=for_player or followed)
    reactions = (each for each in step.events if type(each) is Triggered and each.reaction)
    reacted = [(e.who, f"reacted with {e.label}") for e in reactions if reader in (None, e.who)]
    if followed and reacted:
        return make_sentence([*reacted, *done], known)
    if done:
        told = make_sentence(done, known)
        return f"{told}, on following up a roll" if followed else told
    # A player gets none of what was typed after the action's name.
    typed = takewhile(lambda word: not (for_player and "=" in word), step.summary.split())
    return ": ".join(filter(None, [list_names(names, known, step.more), " ".join(typed)]))


def cause(step: StoredStep, who: int, key: str, *, for_player: bool) -> str:
    """A word or two for what moved that input or tracker of theirs, which names nobody else.

    It has each trigger that had a part in that or, if `for_player`, each of their own.
    """
    fired = (e for e in step.events if type(e) is Triggered and not (for_player and e.who != who))
    triggers = [each.label for each in fired if {(who, key), (who, "")}.intersection(each.moved)]
    acts = [each for each in step.events if type(each) is Told and each.who == who]
    if not triggers:
        return acts[0].label if acts else step.kind.cause
    suffered = [each.label for each in acts if not each.on]
    return ", ".join(dict.fromkeys([*suffered[:1], *triggers]))


def _action_clauses(
    events: Sequence[StoredEvent], known: NameLookup, reader: int | None, *, brief: bool
) -> list[Clause]:
    """Each one's own actions or, for a reader who took none, what was done to them.

    If `brief`, an action on another has none of its details, such as a typed difficulty.
    """
    strikes = [each for each in events if type(each) is Struck]
    acts = [each for each in events if type(each) is Told]
    clauses = []
    for act in (each for each in acts if each.by is None and reader in (None, each.who)):
        words = fill_in_names(action_words(act, strikes), known)
        details = "" if brief and act.on else ", ".join(act.details)
        clauses.append((act.who, f"{words} ({details})" if details else words))
    if reader is None:
        return clauses and clauses + [(s.on, target_words([s])) for s in strikes if s.resisted]
    if clauses or all(each.by is not None for each in acts):
        return clauses
    undergone = (each for each in acts if each.who == reader and each.by != reader)
    return [(reader, target_words([s for s in strikes if s.on == reader], undergone))]


def _describe_gift(step: StoredStep, giver: int, receivers: list[int], known: NameLookup) -> str:
    gift = " ".join(str(step.fields[key]) for key in ("quantity", "name") if step.fields.get(key))
    if known(giver) is None:
        return make_sentence([(who, f"was given {gift}") for who in receivers], known)
    receiver = list_names(receivers, known) or "someone"
    return make_sentence([(giver, f"gave {gift} to {receiver}")], known)
