"""Rulesets, and the tools that study them."""

from pathlib import Path

import statwright as sw
from benchmarks.features import scenes
from benchmarks.features.feature import FLAT, LINEAR, Feature
from benchmarks.features.scenes import DRAFT, GAME, RULESET, only_ada

_GOAL = "hp.max + 5*ref"

# fmt: off
ROWS = [
    Feature("rules load and show", scenes.STORED_VALUES, 500, LINEAR,
        lambda c, n: c.game("game").overview(),
        "rules show game",
        "GET /api/games/game", once=True),
    Feature("rules check", scenes.VALUES, 500, LINEAR,
        lambda c, n: sw.ruleset(RULESET),
        f"rules check {RULESET}",
        f"POST /api/games?dry_run=true @{RULESET}", once=True),
    Feature("rules add", scenes.VALUES, 500, LINEAR,
        lambda c, n: c.add_game(c.load_game(RULESET)),
        f"rules add {RULESET} --yes",
        f"POST /api/games @{RULESET}", once=True),
    Feature("the editor", scenes.DRAFTED, 100, LINEAR,
        lambda c, n: c.try_rules(Path(RULESET).read_text()),
        "",
        f"POST /api/drafts/rules @{DRAFT}", once=True),
    *(Feature(f"rules book, {kind}", scenes.STORED_VALUES, 100, LINEAR,
        lambda c, n, kind=kind: c.export_book(f"out.{kind}", "game", force=True),
        f"rules book game --out out.{kind} --force",
        f"GET /api/games/game/book?format={kind}", once=True) for kind in ("html", "pdf")),
    Feature("generate", only_ada("characters"), 100, LINEAR,
        lambda c, n: c.generate(GAME, n, seed=1),
        f"generate {GAME} --count $n --seed 1",
        f'POST /api/generate {{"ruleset": "{GAME}", "count": $n, "seed": 1}}'),
    Feature("generate, to a file", only_ada("rows"), 10_000, LINEAR,
        lambda c, n: c.generate_file("out.csv", GAME, n, seed=1, force=True),
        f"generate {GAME} --count $n --seed 1 --out out.csv --force",
        f'POST /api/generate {{"ruleset": "{GAME}", "count": $n, "seed": 1, "to": "csv"}}'),
    Feature("optimize", only_ada("builds"), 2, LINEAR,
        lambda c, n: c.optimize(GAME, _GOAL, top=n),
        f"optimize {GAME} '{_GOAL}' --top $n",
        f'POST /api/optimize {{"ruleset": "{GAME}", "goal": "{_GOAL}", "top": $n}}'),
    Feature("balance", only_ada("samples"), 10_000, LINEAR,
        lambda c, n: c.balance(GAME, sample=n, fights=0, out="out.html", force=True),
        f"balance {GAME} --sample $n --fights 0 --out out.html --force",
        f'POST /api/balance {{"ruleset": "{GAME}", "sample": $n, "fights": 0, "format": "html"}}',
        once=True),
    Feature("balance, duels", only_ada("fights"), 10_000, LINEAR,
        lambda c, n: c.balance(GAME, sample=1000, fights=n),
        f"balance {GAME} --sample 1000 --fights $n",
        f'POST /api/balance {{"ruleset": "{GAME}", "sample": 1000, "fights": $n}}', once=True),
    Feature("convert", scenes.CHARACTERS, 100, FLAT,
        lambda c, n: c.convert("Ada", "dnd-5e"),
        "convert Ada dnd-5e",
        'POST /api/characters/Ada/convert {"ruleset": "dnd-5e"}'),
]
# fmt: on
