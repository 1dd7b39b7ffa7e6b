"""Read a text of phrases between semicolons, such as `cold; slashing from nonmagical weapons`."""

import re
from functools import lru_cache

from statwright.language.values import fold


@lru_cache(maxsize=1024)
def mentions(text: str, wanted: str, *unless: str) -> bool:
    """Each of `unless` may itself be several, with semicolons between them."""

    def has(phrase: str, words: str) -> bool:
        if not words or fold(words) not in phrase:
            return False
        return bool(re.search(rf"(?<!\w){re.escape(fold(words))}(?!\w)", phrase))

    barred = [words.strip() for each in unless for words in each.split(";")]
    return any(
        has(phrase, wanted) and not any(has(phrase, each) for each in barred)
        for phrase in fold(text).split(";")
    )


@lru_cache(maxsize=1024)
def unreadable(text: str, names: str, others: str) -> str:
    """The first phrase that has none of the `names`, or has words beyond those and `others`."""
    needed = {*map(_words, names.split(";"))} - {()}
    known = needed | {*map(_words, others.split(";"))} - {()}
    lengths = sorted({*map(len, known)}, reverse=True)

    def is_readable(words: tuple[str, ...]) -> bool:
        found = []
        while words:
            if not (term := next((words[:n] for n in lengths if words[:n] in known), None)):
                return False
            found.append(term)
            words = words[len(term) :]
        return not needed.isdisjoint(found)

    phrases = (each.strip() for each in text.split(";") if _words(each))
    return next((each for each in phrases if not is_readable(_words(each))), "")


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(text)))
