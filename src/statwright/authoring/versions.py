"""One ruleset against another: what differs, and the same text on a new base or under a new id."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from statwright.authoring import load
from statwright.errors import InputError
from statwright.facade.character import Game
from statwright.language.values import fold
from statwright.rules.load.items import read_item
from statwright.rules.load.layers import toml_string
from statwright.rules.load.mistakes import MistakeLog
from statwright.rules.load.spec import Place, RawItem, SourceText
from statwright.rules.load.toml import Table, parse_toml
from statwright.rules.ruleset import Ruleset

# These say how a ruleset is put together, and nothing about how it plays.
_PACKAGING = ("id", "format", "extends", "remove", "renamed")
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
    old, new = _read_if_raw_item(old), _read_if_raw_item(new)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if (exactly := [_show_setting(each, exact=True) for each in (old, new)])[0] != exactly[1]:
            was, now = (
                exactly
                if _show_setting(old) == _show_setting(new)
                else map(_show_setting, (old, new))
            )
            yield RuleChange(path, f"{path}: {was} → {now}")
        return
    # A table with a place holds the format's own keys. Any other holds the designer's names.
    if any(isinstance(each.get("at"), Place) for each in (old, new)):
        for key in (key for key in old | new if key != "at"):
            nothing: Table | None = {} if isinstance((old | new)[key], dict) else None
            inner = f"{path}.{key}" if path else key
            yield from _differences(inner, old.get(key, nothing), new.get(key, nothing), renames)
        return
    kept = {}
    for key, part in old.items():
        if key not in new and renames.get(key) in new.keys() - old.keys():
            yield RuleChange(f"{path}.{key}", f"{path}.{key} is now called {renames[key]}.")
            key = renames[key]
        if key in new:
            kept[key] = part
            yield from _differences(f"{path}.{key}", part, new[key], renames)
        else:
            yield RuleChange(f"{path}.{key}", f"{path}.{key} is gone.")
    for key in (key for key in new if key not in kept):
        yield RuleChange(f"{path}.{key}", f"{path}.{key} is new.")
    if list(kept) != [key for key in new if key in kept]:
        yield RuleChange(path, f"{path} is in another order.")


def _read_if_raw_item(part: Any) -> Any:
    """An item of a catalogue as its files add up, whatever they are called."""
    if isinstance(part, dict) and isinstance(next(iter(part.values()), None), RawItem):
        return read_item(part.values(), MistakeLog(""))
    return part


def _show_setting(part: Any, *, exact: bool = False) -> str:
    """With `exact`, a text is in quotes, which tells "1" from 1."""
    if isinstance(part, list):
        return ", ".join(_show_setting(each, exact=exact) for each in part) or "none"
    if isinstance(part, dict):
        pairs = (
            f"{k} = {_show_setting(each, exact=exact)}" for k, each in part.items() if k != "at"
        )
        return f"{{{', '.join(pairs)}}}"
    if isinstance(part, bool):
        return str(part).lower()
    text = part.text if isinstance(part, SourceText) else part
    if text in (None, ""):
        return "none"
    return toml_string(text) if exact and isinstance(text, str) else str(text)


def with_new_base(text: str, base: Game) -> str:
    """A one-file ruleset, with this version in place of each copy of it that the file carries."""
    for name, item in parse_toml(text, base.id).get("included", {}).items():
        carried = item["text"]
        own_id = parse_toml(carried, name).get("id") or posixpath.basename(name)
        is_base = fold(own_id).removesuffix(".toml") == base.id
        newer = base.ruleset.text if is_base else with_new_base(carried, base)
        text = text.replace(f"text = {toml_string(carried)}", f"text = {toml_string(newer)}")
    return text


def with_id(game: Game, ruleset_id: str) -> Game:
    """The same rules as a game with another id."""
    if (wanted := fold(ruleset_id)) == game.id:
        return game
    line = f"id = {toml_string(wanted)}"
    text, found = _ID_LINE.subn(lambda _: line, game.ruleset.text, count=1)
    moved = load.from_text(text if found else f"{line}\n{text}", game.ruleset.file)
    if moved.id != wanted:
        raise InputError(f"To store {game.name} as '{wanted}', make its first line: {line}")
    return moved
