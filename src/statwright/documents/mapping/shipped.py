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
        files = included_files(ruleset.text, ruleset.file)
        yield from (MappingFile(*each, True) for each in files if each[0].endswith(_ENDING))
    for game_id in filter(bundled_ids().__contains__, ruleset.lineage):
        for path in sorted((GAMES / game_id).glob(f"*{_ENDING}")):
            yield MappingFile(path.name, read_text(path), True)


def included_files(text: str, name: str) -> Iterator[tuple[str, str]]:
    """The name and text of each file that a ruleset carries, then of those that they carry."""
    files = {k: v.get("text", "") for k, v in parse_toml(text, name).get("included", {}).items()}
    yield from files.items()
    for base, inside in files.items():
        if not base.endswith((_ENDING, ".json")):
            yield from included_files(inside, base)
