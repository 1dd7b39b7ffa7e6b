"""A rulebook as data, which is drawn as HTML or as PDF."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from msgspec import Struct, to_builtins

from statwright.phrases import join_words, upper_first

# No text of a ruleset can hold a control character, so these can mark a run within one.
_EMPHASIS, _STRONG = "\x01", "\x02"
_RUN = re.compile(f"([{_EMPHASIS}{_STRONG}])")


class Item(Struct, frozen=True, tag=True):
    """A paragraph, and the list that it introduces."""

    text: str
    children: tuple["Item", ...] = ()
    # Whether the children are steps to take in order.
    ordered: bool = False


class Table(Struct, frozen=True, tag=True):
    caption: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


Block: TypeAlias = Item | Table


class Section(Struct, frozen=True):
    # Empty for what opens a chapter.
    title: str
    blocks: list[Block]


class Chapter(Struct, frozen=True):
    title: str
    sections: list[Section]


class Rulebook(Struct, frozen=True):
    name: str
    about: str
    credit: str
    chapters: list[Chapter]

    def in_runs(self) -> dict[str, Any]:
        """As plain data, with each paragraph's `text` cut into `runs`."""

        def cut(data: Any) -> Any:
            if isinstance(data, dict):
                return {k: runs(v) if k == "text" else cut(v) for k, v in data.items()}
            return list(map(cut, data)) if isinstance(data, list | tuple) else data

        return dict(cut(to_builtins(self)))


def emphasis(text: str) -> str:
    return f"{_EMPHASIS}{text}{_EMPHASIS}"


def strong(text: str) -> str:
    return f"{_STRONG}{text}{_STRONG}"


def runs(text: str) -> list[tuple[str, bool, bool]]:
    """Each piece of the text, with whether it is emphasized and whether it is strong."""
    found, marks = [], set[str]()
    for piece in _RUN.split(text):
        if piece in (_EMPHASIS, _STRONG):
            marks ^= {piece}
        elif piece:
            found.append((piece, _EMPHASIS in marks, _STRONG in marks))
    return found


def without_marks(text: str) -> str:
    return _RUN.sub("", text)


def sentences(*parts: object) -> str:
    """Those that are not empty, each with a capital and a full stop."""
    return " ".join(_sentence(each.strip()) for each in parts if each and isinstance(each, str))


def _sentence(text: str) -> str:
    start = len(text) - len(text.lstrip(_EMPHASIS + _STRONG))
    ended = text.rstrip(_EMPHASIS + _STRONG + "”").endswith((".", ":", "!", "?"))
    return text[:start] + upper_first(text[start:]) + "." * (not ended)


def named(label: str, *parts: object, children: Iterable[Item] = (), ordered: bool = False) -> Item:
    return Item(sentences(strong(f"{label}."), *parts), tuple(children), ordered)


def qualified(item: Item, note: str) -> Item:
    """An item that is `named`, with a note after its name."""
    return Item(item.text.replace(f".{_STRONG}", f"{_STRONG} ({note}).", 1), item.children)


def merged(items: Iterable[Item]) -> list[Item]:
    """Items that are `named`, with those that say the same made into one."""
    alike: dict[Item, list[str]] = {}
    for each in items:
        _, label, text = each.text.split(_STRONG, 2)
        alike.setdefault(Item(text, each.children), []).append(label)
    return [
        Item(strong(_each_of(labels)) + rest.text, rest.children) for rest, labels in alike.items()
    ]


def _each_of(labels: list[str]) -> str:
    if len(labels) == 1:
        return labels[0]
    return f"Each of {listed(each.removesuffix('.') for each in labels)}."


def listed(words: Iterable[str], joint: str = "and") -> str:
    return join_words([*words] or ["nothing"], joint)
