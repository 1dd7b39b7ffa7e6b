"""Start a ruleset file, and write a game out as one."""

import os
from pathlib import Path

from msgspec import Struct

from statwright.authoring import load
from statwright.authoring.examples import examples_beside
from statwright.authoring.starters import fill_template
from statwright.documents.files import FileName, atomic_write, write_bytes
from statwright.errors import InputError
from statwright.service.games.rulesets import Games
from statwright.service.operation import query


class WrittenRuleset(Struct):
    id: str
    name: str
    # The ruleset's file, then that of its examples if one was written.
    files: list[str]


class RulesetFiles(Games):
    @query()
    def start_game(
        self, file: FileName, extends: str | None = None, force: bool = False
    ) -> WrittenRuleset:
        """Write a small game, or an overlay of `extends`, with its examples beside it."""
        path = _ruleset_path(file)
        if extends:
            kind, base = "overlay", self.load_game(extends)
            name = _path_from(path, extends) if load.is_file_name(extends) else base.id
            text = fill_template("overlay.toml", extends=name)
            game = load.from_text(text, path.name, {name: base.ruleset.text}.get)
        else:
            kind, text = "game", fill_template("game.toml")
            game = load.from_text(text, path.name)
        examples, campaign = examples_beside(path), self.store.path
        with (
            atomic_write(path, campaign=campaign, force=force) as rules_draft,
            atomic_write(examples, campaign=campaign, force=force) as examples_draft,
        ):
            rules_draft.write_bytes(text.encode())
            examples_draft.write_bytes(
                fill_template(f"{kind}.examples.toml", ruleset=path.name).encode()
            )
        return WrittenRuleset(game.id, game.name, [str(path), str(examples)])

    @query()
    def export_game(self, source: FileName, file: FileName, force: bool = False) -> WrittenRuleset:
        """Write a game as one file, with every unbundled file that it extends inside it."""
        path, game = _ruleset_path(file), self.load_game(source)
        game.ruleset.vet_options()
        # It must open for a friend who has no other file, under the name that it is given.
        load.from_text(game.ruleset.text, path.name)
        write_bytes(path, game.ruleset.text.encode(), campaign=self.store.path, force=force)
        return WrittenRuleset(game.id, game.name, [str(path)])


def _ruleset_path(file: FileName) -> Path:
    path = Path(os.path.expanduser(file))  # noqa: PTH111
    if path.suffix.lower() != ".toml":
        raise InputError(f"A ruleset's file ends in .toml, as in {path.stem or 'my-game'}.toml.")
    return path


def _path_from(overlay: Path, base: str) -> str:
    folder, found = Path(os.path.realpath(overlay.parent)), Path(os.path.realpath(base))
    if not found.is_relative_to(folder):
        raise InputError(f"{base} must be in the same folder as {overlay}, or below it.")
    return found.relative_to(folder).as_posix()
