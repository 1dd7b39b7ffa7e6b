"""The bits of English that every layer needs: counts, lists and capitals."""

from collections.abc import Iterable, Sequence


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def join_words(words: Iterable[str], joint: str = "and") -> str:
    """`a, b and c`."""
    *first, last = [*words] or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last


def abbreviate_names(names: Sequence[str], most: int = 12) -> str:
    """`a, b and 3 more`."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def lower_first(label: str) -> str:
    """A label with more capitals than one is a name, and keeps them."""
    return label[:1].lower() + label[1:] if label[1:].islower() else label
