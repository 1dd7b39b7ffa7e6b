"""The mappings that come with a ruleset. None is opened until a file of records is imported."""

from collections.abc import Iterator
from typing import NamedTuple

from statwright.rules.load.layers import GAMES, bundled_ids
from statwright.rules.load.toml import parse_toml, read_text
from statwright.rules.ruleset import Ruleset

_ENDING = ".mapping.toml"


class MappingFile(NamedTuple):
    name: str
    text: str
    shipped: bool = False


def shipped_mappings(ruleset: Ruleset) -> Iterator[MappingFile]:
    """Those that its own file includes, then those beside the bundled game that it extends."""
    if not ruleset.bundled:
        yield from _included_mappings(ruleset.text, ruleset.file)
    for game_id in filter(bundled_ids().__contains__, ruleset.lineage):
        for path in sorted((GAMES / game_id).glob(f"*{_ENDING}")):
            yield MappingFile(path.name, read_text(path), True)


def _included_mappings(text: str, name: str) -> Iterator[MappingFile]:
    files = {k: v.get("text", "") for k, v in parse_toml(text, name).get("included", {}).items()}
    yield from (MappingFile(*each, True) for each in files.items() if each[0].endswith(_ENDING))
    for base, inside in files.items():
        if not base.endswith(_ENDING):
            yield from _included_mappings(inside, base)
