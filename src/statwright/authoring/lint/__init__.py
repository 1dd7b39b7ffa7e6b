"""Find what compiles, but would fail in play or do nothing.

This is for checking a ruleset and for storing one. What is stored already opens without it.
"""

from statwright.authoring.lint.procedures import ProcedureLint
from statwright.authoring.lint.sheet import lint_sheet
from statwright.authoring.validate import ValidatedRuleset, items_to_check
from statwright.facade.character import Game
from statwright.rules.load.mistakes import MistakeLog


def lint_if_new(game: Game) -> None:
    """Lint it, unless it comes from a campaign or an export, and so is in play already."""
    if isinstance(game.ruleset, ValidatedRuleset):
        lint(game)


def lint(game: Game) -> None:
    """Raise every mistake in the game and in each of its options."""
    ruleset = game.ruleset
    if ruleset.bundled:
        return
    ruleset.vet_options()
    report = MistakeLog(ruleset.file)
    patches = {(): ruleset.base.spec} | {(key,): each for key, each in ruleset.options.items()}
    for options, patch in patches.items():
        rules = ruleset.rules(options)
        items = items_to_check(ruleset, patch, rules)
        ProcedureLint(rules, report).game(items)
        lint_sheet(game, options, items, report)
    report.finish()
