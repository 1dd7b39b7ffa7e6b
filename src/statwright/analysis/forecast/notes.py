"""What a character's notes tell of, beyond the entries that have the same names."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from statwright.character.state import State
from statwright.language.scalar.compiler import Params
from statwright.rules.compile.formulas.entry_reads import entry_key

# `Fire Breath (recharge 5). It exhales…`, as a stat block starts a paragraph.
_TITLED = re.compile(r"(?P<title>(?P<name>[^\W\d_][^.:()]{0,50}?)(?: \([^()]*\))*)\. +(?P<text>.*)")
# `Speed: 30 ft.`, as a stat block starts. Dice in such a line are more than a plain fact.
_FACT = re.compile(r"\w+:(?!.*\dd\d).*")
_MOST_SMALL_LETTERS, _MOST_CLOSING_WORDS = 4, 3


class Note(NamedTuple):
    # Empty for text that has no title.
    name: str
    # Where an entry plays the start of it, the words that come after that.
    rest: str = ""


def unplayed_notes(state: State) -> Iterator[Note]:
    loose, paragraphs = _read(str(state.values.get("notes", "")))
    if any(not (paragraphs and _FACT.fullmatch(line)) for line in loose):
        yield Note("")
    entries = {entry_key(entry.name): fields for entry, _, fields in state.entries()}
    # A paragraph may be named for a field, such as the one that holds a routine of attacks.
    filled = {entry_key(key) for fields in entries.values() for key in fields if fields[key]}
    for (title, name), text in paragraphs.items():
        if fields := entries.get(entry_key(title)):
            if len((rest := _after_fields(text, fields)).split()) > _MOST_CLOSING_WORDS:
                yield Note(title, rest)
        elif entry_key(title) not in filled:
            yield Note(name)
        elif ". " in text:
            # A field holds one thing, and this says several.
            yield Note(name, text.strip())


def _read(notes: str) -> tuple[list[str], Mapping[tuple[str, str], str]]:
    """The lines that come before any title, and each paragraph by its title and its name."""
    loose, paragraphs, key = [], dict[tuple[str, str], str](), None
    for line in filter(None, map(str.strip, notes.splitlines())):
        if (match := _TITLED.fullmatch(line)) and _is_title(match["name"]):
            key, line = (match["title"], match["name"]), match["text"]
        if key:
            paragraphs[key] = f"{paragraphs.get(key, '')} {line}"
        else:
            loose.append(line)
    return loose, paragraphs


def _is_title(name: str) -> bool:
    first, *others = name.split()
    long = (word for word in others if len(word) > _MOST_SMALL_LETTERS)
    return not any(word[0].islower() for word in (first, *long, *others[-1:]))


def _after_fields(text: str, fields: Params) -> str:
    """What is left once each of the entry's dice and words has been mentioned."""
    words = (value for key, value in fields.items() if key != "name" and isinstance(value, str))
    patterns = (r"\s*".join(map(re.escape, word.replace(" ", ""))) for word in words if word)
    found = (re.search(rf"\b{each}\b", text, re.IGNORECASE) for each in patterns)
    rest = text[max((match.end() for match in found if match), default=0) :]
    return re.sub(r"^[^,.]{0,12}[,.]", "", rest).strip()
