"""Small games of the kind that a user writes, and every legal build of each by brute force."""

from functools import cache
from itertools import product

from statwright.character.dice_source import DiceSource
from tests.support import inline_game

SCORES = ("might", "wits", "grace", "luck")
_SHEET = """
[inputs]
might = 1
wits = 1
grace = 1
luck = 1
level = 1

[values]
guard = "(might + grace) / 3"
edge = "(wits - 3) // 2 * level"
hoard = "might * 4000000000000000000 + wits"
ratio = { formula = "grace / (wits - 2)", when = "wits != 2" }
temper = "if might > wits then 'rash' else 'calm'"

[checks.strike]
params.difficulty = { optional = true }
dice = "(max(1, might))d4"
bonus = "edge"
target = "difficulty"
fails = "grace == 0"

[methods.points]
scores = ["might", "wits", "grace", "luck"]
"""
_METHODS = {
    "exact": 'min = 0\nmax = 4\ncost = "score"\nbudget = 9\nexact = true',
    "steep": 'min = -1\nmax = 4\ncost = "score * abs(score) / 2"\nbudget = "25/3"',
    "no max": 'min = 0\ncost = "score + 1"\nbudget = 8',
    "price list": 'min = 0\nmax = 4\ncost = "price(score)"\nbudget = 11\n'
    "[tables]\nprice = { 0 = 0, 1 = 1, 2 = 3, 3 = 6, 4 = 6 }",
    "tied ranges": 'min = 0\nmax = "min(4, luck + 2)"\ncost = "score"\nbudget = 8',
    "tied prices": 'min = 0\nmax = 3\ncost = "score * (if luck > 1 then 1 else 2)"\nbudget = 7',
    "own budget": 'min = 0\nmax = 4\ncost = "2 * score"\nbudget = "9 + wits"',
    "limits": 'min = 0\nmax = 4\ncost = "score"\nbudget = 12\n'
    '[limits]\nfocus = "(might > 2) + (wits > 2) + (grace > 2) + (luck > 2) <= 1"\n'
    'modest = "luck != 2"\nsteady = "ratio < 3"\n'
    'odd = { that = "might > 1", notice = true }',
    "faulty sheet": 'min = 0\nmax = 4\ncost = "score"\nbudget = 8\nexact = true\n'
    '[values.poise]\nformula = "12 // (grace + luck - 6) + 6 % (might + wits - 7)"',
}
SMALL = list(_METHODS)


@cache
def small(name):
    return inline_game(_SHEET + _METHODS[name])


@cache
def legal_builds(name):
    """Each with the points that it leaves unspent."""
    game, builds = small(name), []
    for scores in product(range(-1, 6), repeat=len(SCORES)):
        draft = game.draft("A", [dict(zip(SCORES, scores, strict=True))], None, (), DiceSource(0))
        if not draft.review.problems:
            budget = draft.review.budget
            builds.append((game.accept(draft, "A"), budget.total - budget.spent))
    return builds


def scores_of(character):
    return tuple(character[key] for key in SCORES)
