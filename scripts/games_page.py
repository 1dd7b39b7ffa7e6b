"""Prints docs/games.md from the bundled rulesets, so that the two cannot disagree."""

import textwrap

import statwright as sw
from statwright.rules.load.layers import bundled_ids

OPENING = """\
# The games

`statwright rules show ID` lists a game's attributes, actions and checks with their parameters.
Where a game's pages are silent or disagree, Statwright makes a ruling. `explain` shows it beside
each number that it affects, and [an overlay](designers.md) can reverse it.

Every game also has the method `entered` for a character from paper, the action `end_round`, a
`gear` list, `notes`, effects and trackers. Every check takes `modifier` and `roll`, and a tie
succeeds.

In Bean Me! and Bulletproof Blues, a piece of gear or a power with `attack=melee` or `attack=ranged`
can be named in an `attack`. Its `damage` is dice in the first and a rating in the second. A Bean
Me! weapon may name a Major Skill as its `skill`. In Bulletproof Blues a skill, power or weapon
takes `expertise=true`, and a typed `cost` replaces a skill's, power's or advantage's usual price.
The pages of VERS and Bonus-Based Stats have no attack; [an overlay](../examples/vers-wounds.toml)
can add one. [examples/rulings](../examples/rulings) has an overlay that changes each ruling below.
[The fifth edition](fifth-edition.md) has a page of its own."""


def section(game):
    overview = game.overview()
    of_options = [each for o in game.ruleset.options.values() for each in o.rulings.values()]
    parts = (
        "methods",
        "options",
        "stats",
        "conditions",
        "actions",
        "checks",
        "calculators",
        "lists",
    )
    names = {part: ", ".join(f"`{item.key}`" for item in getattr(overview, part)) for part in parts}
    rows = [f"| {part.capitalize()} | {keys} |" for part, keys in names.items() if keys]
    rulings = [f"| {each.text} | {each.reason} |" for each in [*overview.rulings, *of_options]]
    return [
        f"## {game.name} (`{game.id}`)",
        *(
            textwrap.fill(text, 100, break_on_hyphens=False)
            for text in (overview.about, overview.credit)
        ),
        "\n".join(["| Part | Names |", "|---|---|", *rows]),
        "\n".join(["| Ruling | Reason |", "|---|---|", *rulings]),
    ]


def page():
    sections = (block for game_id in bundled_ids() for block in section(sw.ruleset(game_id)))
    return "\n\n".join([OPENING, *sections]) + "\n"


if __name__ == "__main__":
    print(page(), end="")
