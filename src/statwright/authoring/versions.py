"""One ruleset against another: what differs, and the same text on a new base or under a new id."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from statwright.authoring import load
from statwright.errors import InputError
from statwright.facade.game import Game
from statwright.language.values import fold
from statwright.rules.load.layers import quoted
from statwright.rules.load.spec import Source
from statwright.rules.load.toml import Table, parse_toml
from statwright.rules.ruleset import Ruleset

# These say how a ruleset is put together, and nothing about how it plays.
_PACKAGING = ("id", "format", "extends", "renamed")
_ID_LINE = re.compile(r"""^[ \t]*["']?id["']?[ \t]*=.*$""", re.IGNORECASE | re.MULTILINE)


class RuleChange(Struct):
    # As the file has it, such as `checks.dare.dice`.
    key: str
    text: str


def differences(old: Ruleset, new: Ruleset) -> list[RuleChange]:
    """Every rule that differs, with all that each extends laid under it. Comments do not count."""
    before, after = (
        {key: part for key, part in each.table.items() if key not in _PACKAGING}
        for each in (old, new)
    )
    renames = {was: fold(now) for was, now in new.base.spec.renamed.items()}
    return list(_differences("", before, after, renames))


def _differences(path: str, old: Any, new: Any, renames: Mapping[str, str]) -> Iterator[RuleChange]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if (was := _written(old)) != (now := _written(new)):
            yield RuleChange(path, f"{path}: {was} → {now}")
        return
    # A table with a place holds the format's own keys. Any other holds the designer's names.
    named = "at" not in new or not isinstance(new["at"], Struct)
    prefix, kept = f"{path}." if path else "", []
    for key, part in old.items():
        if named and key not in new and renames.get(key) in new.keys() - old.keys():
            yield RuleChange(prefix + key, f"{prefix}{key} is now called {renames[key]}.")
            key = renames[key]
        if named and key not in new:
            yield RuleChange(prefix + key, f"{prefix}{key} is gone.")
        elif named or key != "at":
            kept.append(key)
            other = new.get(key, {} if isinstance(part, dict) else None)
            yield from _differences(prefix + key, part, other, renames)
    seen = set(kept)
    for key in (key for key in new if key not in seen):
        if named:
            yield RuleChange(prefix + key, f"{prefix}{key} is new.")
        elif key != "at":
            nothing: Table | None = {} if isinstance(new[key], dict) else None
            yield from _differences(prefix + key, nothing, new[key], renames)
    if named and kept != [key for key in new if key in seen]:
        yield RuleChange(path, f"{path} is in another order.")


def _written(part: Any) -> str:
    if isinstance(part, list):
        return ", ".join(map(_written, part)) or "none"
    if isinstance(part, dict):
        pairs = (f"{key} = {_written(each)}" for key, each in part.items() if key != "at")
        return f"{{{', '.join(pairs)}}}"
    if isinstance(part, bool):
        return str(part).lower()
    text = part.text if isinstance(part, Source) else part
    return "none" if text in (None, "") else str(text)


def rebased(text: str, base: Game) -> str:
    """A one-file ruleset, with this version in place of each copy of it that the file carries."""
    for name, item in parse_toml(text, base.id).get("included", {}).items():
        carried = item["text"]
        own_id = parse_toml(carried, name).get("id") or posixpath.basename(name)
        is_base = fold(own_id).removesuffix(".toml") == base.id
        newer = base.ruleset.text if is_base else rebased(carried, base)
        text = text.replace(f"text = {quoted(carried)}", f"text = {quoted(newer)}")
    return text


def under_id(game: Game, ruleset_id: str) -> Game:
    """The same rules as a game with another id."""
    if (wanted := fold(ruleset_id)) == game.id:
        return game
    line = f"id = {quoted(wanted)}"
    text, found = _ID_LINE.subn(lambda _: line, game.ruleset.text, count=1)
    moved = load.from_text(text if found else f"{line}\n{text}", game.ruleset.file)
    if moved.id != wanted:
        raise InputError(f"To store {game.name} as '{wanted}', make its first line: {line}")
    return moved
