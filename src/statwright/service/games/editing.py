"""What an editor needs: a text to start from, and what that text comes to as it is typed."""

from contextlib import suppress
from functools import lru_cache
from typing import Annotated

from msgspec import Struct

from statwright.authoring.examples import ExampleResult, Examples, read_examples
from statwright.authoring.lint import lint
from statwright.authoring.marks import Mark, mark_failures, mark_mistakes
from statwright.authoring.starters import Texts, example_texts, template_texts
from statwright.character.dice_source import DiceSource
from statwright.character.state import State
from statwright.errors import InputError, StatwrightError
from statwright.facade.character import Character, Game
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
