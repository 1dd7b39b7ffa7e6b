"""Put names and what they did together: `Ada and Bo were healed, and Cy took 3 damage`."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from statwright.phrases import join_words

# A character's name by id, or None for one whom the reader may not know of.
NameLookup: TypeAlias = Callable[[int], str | None]
# A character's id, and what they did, without its subject.
Clause: TypeAlias = tuple[int, str]
# Text, and between it the ids of those who are to be named.
TextWithIds: TypeAlias = list[str | list[int]]

_MOST_NAMED, _MOST_CLAUSES = 4, 3


def list_names(ids: Iterable[int], name_of: NameLookup, more: int = 0) -> str:
    """Those whom the reader may not know of are `someone`, however many they are."""
    ids = list(dict.fromkeys(ids))
    shown = ids if len(ids) + more <= _MOST_NAMED else ids[: _MOST_NAMED - 1]
    names = list(filter(None, map(name_of, shown)))
    if len(names) < len(shown):
        return join_words([*names, "someone"])
    others = len(ids) + more - len(shown)
    return join_words([*names, *[f"{others:,} more"] * bool(others)])


def fill_in_names(words: TextWithIds, name_of: NameLookup, subject: int | None = None) -> str:
    return "".join(
        part
        if isinstance(part, str)
        else "themselves"
        if part == [subject]
        else list_names(part, name_of)
        for part in words
    )


def is_passive(did: str) -> bool:
    """A ruleset words its actions freely, so only the words can tell."""
    return did.startswith("was ")


def make_sentence(clauses: Iterable[Clause], name_of: NameLookup, more: int = 0) -> str:
    """Those who did the same share a clause. `more` is how many besides these had a part."""
    doers: dict[str, list[int]] = {}
    for who, did in clauses:
        doers.setdefault(did, []).append(who)
    said = []
    for did, ids in list(doers.items())[:_MOST_CLAUSES]:
        unseen = more if len(doers) == 1 else 0
        if len(set(ids)) + unseen > 1 and is_passive(did):
            did = f"were {did.removeprefix('was ')}"
        said.append(f"{list_names(ids, name_of, unseen)} {did}")
    text = "; ".join([*said, *["and more"] * (len(doers) > _MOST_CLAUSES)])
    return f"S{text[1:]}" if text.startswith("someone ") else text
