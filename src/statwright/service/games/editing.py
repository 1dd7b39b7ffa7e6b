"""Write a ruleset: a text to start from, what it comes to as it is typed, and its file."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from statwright.authoring import load
from statwright.authoring.examples import ExampleResult, Examples, examples_beside, read_examples
from statwright.authoring.lint import lint
from statwright.authoring.marks import Mark, mark_failures, mark_mistakes
from statwright.authoring.starters import Texts, example_texts, fill_template, template_texts
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.documents.files import FileName, atomic_write, write_bytes
from statwright.errors import InputError, StatwrightError
from statwright.facade.character import Character, Game
from statwright.service.folder_index import expand_home
from statwright.service.games.rulesets import Games
from statwright.service.operation import query
from statwright.service.parameters import Param
from statwright.views.chance_table import ChanceTable
from statwright.views.sheet_model import Sheet

RULES_FILE, _EXAMPLES_FILE = "untitled.toml", "untitled.examples.toml"


class Trial(Struct, kw_only=True):
    """While the rules have a mistake, there are only `mistakes`."""

    mistakes: list[Mark] = []
    id: str = ""
    name: str = ""
    # None if they were not run.
    examples: list[ExampleResult] | None = None
    failures: list[Mark] = []
    # The number of the example whose character this is, or 0 for one with every default.
    shown: int = 0
    sheet: Sheet | None = None
    chances: list[ChanceTable] = []
    # Why there is no sheet, or no chances.
    notice: str = ""


class WrittenRuleset(Struct):
    id: str
    name: str
    # The ruleset's file, then that of its examples if one was written.
    files: list[str]


class Editing(Games):
    @query("GET /drafts/texts")
    def starting_texts(
        self, example: str | None = None, extends: str | None = None, game: str | None = None
    ) -> Texts:
        """An example, house rules that extend a game, or a stored game. Else a small new one."""
        if sum(map(bool, (example, extends, game))) > 1:
            raise InputError("Start from one of 'example', 'extends' and 'game'.")
        if example:
            return example_texts(example)
        if game and not (found := self.game(game)).ruleset.bundled:
            return Texts(found.ruleset.text)
        if name := extends or game:
            base = self.game(name).id
            return template_texts(f"{base}-house-rules", base)
        return template_texts("my-game")

    @query("POST /drafts/rules")
    def try_rules(
        self,
        rules: str,
        examples: str = "",
        show: Annotated[int, Param(least=0, about="The example whose sheet to show.")] = 1,
        quick: Annotated[bool, Param(about="Give only the mistakes and the sheet.")] = False,
    ) -> Trial:
        """Mark a ruleset's mistakes, run its examples, and work out a sheet and its chances.

        Nothing is stored, and no file is read.
        """
        try:
            game = self.upload_game(rules.encode(errors="replace"), RULES_FILE)
            lint(game)
        except StatwrightError as error:
            return Trial(mistakes=mark_mistakes(error, "rules", rules, RULES_FILE))
        cases, mistakes = _read_cases(examples)
        trial = Trial(id=game.id, name=game.name, mistakes=list(mistakes))
        if not quick:
            trial.examples = cases.run(game)
            trial.failures = list(mark_failures(trial.examples, examples))
        try:
            trial.shown, state = _character_to_show(game, cases, show)
            trial.sheet = Character(game, state).sheet()
            if not quick:
                from statwright.analysis.chance_tables import own_chances

                trial.chances = own_chances(state)
        except StatwrightError as error:
            trial.notice = str(error)
        return trial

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
        examples = examples_beside(path)
        worked = fill_template(f"{kind}.examples.toml", ruleset=path.name)
        with (
            atomic_write(path, campaign=self.path, force=force) as rules_draft,
            atomic_write(examples, campaign=self.path, force=force) as examples_draft,
        ):
            rules_draft.write_bytes(text.encode())
            examples_draft.write_bytes(worked.encode())
        return WrittenRuleset(game.id, game.name, [str(path), str(examples)])

    def export_game(self, source: FileName, file: FileName, force: bool = False) -> WrittenRuleset:
        """Write a game as one file, with every unbundled file that it extends inside it."""
        path, game = _ruleset_path(file), self.load_game(source)
        game.ruleset.vet_options()
        # It must open for a friend who has no other file, under the name that it is given.
        load.from_text(game.ruleset.text, path.name)
        write_bytes(path, game.ruleset.text.encode(), campaign=self.path, force=force)
        return WrittenRuleset(game.id, game.name, [str(path)])


@lru_cache(maxsize=1)
def _read_cases(text: str) -> tuple[Examples, list[Mark]]:
    """They stay the same while the rules are typed, and are often the longer text."""
    try:
        return read_examples(text, _EXAMPLES_FILE) if text.strip() else Examples(), []
    except StatwrightError as error:
        return Examples(), mark_mistakes(error, "examples", text, _EXAMPLES_FILE)


def _character_to_show(game: Game, cases: Examples, number: int) -> tuple[int, State]:
    if 0 < number <= len(cases.example):
        with suppress(StatwrightError):
            return number, cases.example[number - 1].create(game, "Example", cases.method).state
    draft = game.draft("Example", [], None, (), DiceSource(0))
    return 0, draft.state or draft.legal_state("A new character cannot be made:")


def _ruleset_path(file: FileName) -> Path:
    path = expand_home(file)
    if path.suffix.lower() != ".toml":
        raise InputError(f"A ruleset's file ends in .toml, as in {path.stem or 'my-game'}.toml.")
    return path


def _path_from(overlay: Path, base: str) -> str:
    folder, found = Path(os.path.realpath(overlay.parent)), Path(os.path.realpath(base))
    if not found.is_relative_to(folder):
        raise InputError(f"{base} must be in the same folder as {overlay}, or below it.")
    return found.relative_to(folder).as_posix()
