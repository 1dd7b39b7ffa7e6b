"""The texts that a new game starts from: the two templates, and the examples."""

from functools import cache
from pathlib import Path
from string import Template

from msgspec import Struct

from statwright.authoring import load
from statwright.authoring.examples import examples_beside
from statwright.errors import UnknownNameError
from statwright.rules.load.layers import GAMES, toml_string
from statwright.rules.load.toml import parse_toml, read_text
from statwright.rules.model.inputs import title

# A link to the repository's folder, which a wheel holds a copy of.
EXAMPLES = GAMES.parent / "examples"


class Texts(Struct):
    """A ruleset and its worked examples, as TOML."""

    rules: str
    examples: str = ""


class ExampleGame(Struct):
    # Its path among the examples, without `.toml`.
    key: str
    name: str
    # `games`, `overlays` or `rulings`.
    kind: str


def fill_template(template: str, **texts: str) -> str:
    text = (GAMES / "templates" / template).read_text(encoding="utf-8")
    return Template(text).substitute({key: toml_string(value) for key, value in texts.items()})


def template_texts(game_id: str, extends: str | None = None) -> Texts:
    kind = "overlay" if extends else "game"
    rules = fill_template(f"{kind}.toml", extends=extends or "")
    examples = fill_template(f"{kind}.examples.toml", ruleset=f"{game_id}.toml")
    return Texts(f"id = {toml_string(game_id)}\n{rules}", examples)


@cache
def example_games() -> list[ExampleGame]:
    found = []
    for path in sorted(EXAMPLES.rglob("*.toml")):
        if not path.name.endswith(".examples.toml"):
            table, key = parse_toml(read_text(path), path.name), _key(path)
            kind = "overlays" if "extends" in table else "games"
            name = table.get("name") or title(path.stem.replace("-", " "))
            found.append(ExampleGame(key, name, "rulings" if "rulings/" in key else kind))
    return found


def example_texts(key: str) -> Texts:
    """As one file, with any others that it extends inside it."""
    if key not in (known := [each.key for each in example_games()]):
        raise UnknownNameError.among("example", key, known)
    path = EXAMPLES / f"{key}.toml"
    return Texts(load.ruleset(path).ruleset.text, read_text(examples_beside(path)))


def _key(path: Path) -> str:
    return path.relative_to(EXAMPLES).with_suffix("").as_posix()
