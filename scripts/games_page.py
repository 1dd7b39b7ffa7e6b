"""Prints docs/games.md from the bundled rulesets, so that the two cannot disagree."""

from collections import defaultdict

import statwright as sw
from statwright.rules.load.layers import bundled_ids

OPENING = """\
# The games

`statwright rules show ID` lists all that a game has. Where a game's pages are silent or disagree,
Statwright makes a ruling, and [examples/rulings](../examples/rulings) has an overlay that reverses
each. VERS and Bonus-Based Stats have no attack, though [an overlay](../examples/vers-wounds.toml)
can add one. [The fifth edition](fifth-edition.md) has a page of its own.

In Bean Me!, a weapon is `add Ada gear Sword attack=melee damage=1d8`, and armor is
`add Ada gear Mail effect.dr=2`. In Bulletproof Blues they are
`add Ace powers Blast rank=7 attack=ranged` and `add Ace gear Vest effect.protection=2`. There,
characters advance by `award` and `improve`, and only `edit Ace dead=true` kills one."""


def section(game):
    overview = game.overview()
    of_options = [each for o in game.ruleset.options.values() for each in o.rulings.values()]
    by_reason = defaultdict(list)
    for ruling in [*overview.rulings, *of_options]:
        by_reason[ruling.reason].append(ruling.text)
    rows = [f"| {' '.join(texts)} | {reason} |" for reason, texts in by_reason.items()]
    return [
        f"## {game.name} (`{game.id}`)",
        overview.about,
        overview.credit,
        "\n".join(["| Ruling | Reason |", "|---|---|", *rows]),
    ]


def page():
    sections = (block for game_id in bundled_ids() for block in section(sw.ruleset(game_id)))
    return "\n\n".join([OPENING, *sections]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
