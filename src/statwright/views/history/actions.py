"""What a step's actions come to in the history, for everyone or for one character."""

from collections.abc import Mapping, Sequence
from typing import Any

from statwright.play.events import Struck
from statwright.views.history.clauses import Clause, Namer, spelled
from statwright.views.stored_events import Told, read_events
from statwright.views.wording import action_words, target_words

StoredEvent = Mapping[str, Any]


def deeds(stored: Sequence[StoredEvent], name_of: Namer, *, discreet: bool) -> list[Clause]:
    """What each did of their own accord, as against what another action or a turn set off.

    If `discreet`, an action on another has none of its details, such as a typed difficulty.
    """
    events, clauses = read_events(stored), []
    strikes = [each for each in events if type(each) is Struck]
    for act in (each for each in events if type(each) is Told and each.by is None):
        words = spelled(action_words(act, strikes), name_of)
        details = "" if discreet and act.on else ", ".join(act.details)
        clauses.append((act.who, f"{words} ({details})" if details else words))
    return clauses


def resistance(stored: Sequence[StoredEvent]) -> list[Clause]:
    strikes = (each for each in read_events(stored) if type(each) is Struck)
    return [(each.on, target_words([each])) for each in strikes if each.resisted]


def suffered(stored: Sequence[StoredEvent], who: int) -> str:
    events = read_events(stored)
    return target_words(
        [e for e in events if type(e) is Struck and e.on == who],
        [e for e in events if type(e) is Told and e.who == who and e.by not in (None, who)],
    )
