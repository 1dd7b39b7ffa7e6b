"""Each feature, as it is asked for from Python, in a terminal and over HTTP."""

from collections.abc import Callable
from typing import NamedTuple

import statwright as sw
from benchmarks.features import scenes
from benchmarks.features.scenes import GAME, ROSTER, RULESET, SCORES, Scene, only_ada

SCALE = 10
# How many times bigger the job itself is, at ten times the size.
FLAT, LINEAR, SQUARE = 1, SCALE, SCALE**2

_GOAL = "hp.max + 5*ref"
_FORMATS = {"csv": 100, "tsv": 100, "xlsx": 100, "json": 100, "md": 20, "html": 20, "pdf": 5}


class Feature(NamedTuple):
    """In `command` and `request`, `$n` stands for the size."""

    name: str
    scene: Scene
    size: int
    job: int
    call: Callable[[sw.Campaign, int], object]
    command: str
    # A method, an address and any body: JSON, or `@` and the name of a file.
    request: str
    # A process remembers the answer, so only its first run counts, imports and all.
    remembered: bool = False


def _export(kind: str, size: int) -> Feature:
    return Feature(
        f"export {kind}", scenes.CHARACTERS, size, LINEAR,
        lambda c, n: c.export(f"out.{kind}", "@guards", force=True),
        f"export @guards --out out.{kind} --force",
        f'POST /api/export {{"who": "@guards", "format": "{kind}"}}',
    )  # fmt: skip


# fmt: off
_ROWS = [
    Feature("new", scenes.CHARACTERS, 100, FLAT,
        lambda c, n: c.new(GAME, "Bo", SCORES, "entered"),
        f"new {GAME} Bo con=13 level=5 --method entered",
        f'POST /api/characters {{"ruleset": "{GAME}", "name": "Bo", "method": "entered",'
        ' "values": {"con": 13, "level": 5}}'),
    Feature("list", scenes.CHARACTERS, 100, LINEAR,
        lambda c, n: c.roster(limit=n),
        "list --details",
        "GET /api/characters?limit=$n"),
    Feature("show", scenes.CHARACTERS, 100, FLAT,
        lambda c, n: c["Ada"].sheet(),
        "show Ada",
        "GET /characters/1"),
    Feature("show, with gear", scenes.ENTRIES, 20, LINEAR,
        lambda c, n: c["Ada"].sheet(),
        "show Ada",
        "GET /characters/1"),
    Feature("explain", scenes.EFFECTS, 10, LINEAR,
        lambda c, n: c["Ada"].explain("con"),
        "explain Ada con",
        "GET /api/characters/Ada/explanation?key=con"),
    Feature("edit", scenes.CHARACTERS, 100, FLAT,
        lambda c, n: c.edit("Ada", {"con": 14}),
        "edit Ada con=14",
        'PATCH /api/characters/Ada {"values": {"con": 14}}'),
    Feature("copy", only_ada("copies"), 100, LINEAR,
        lambda c, n: c.copy("Ada", count=n),
        "copy Ada --count $n",
        'POST /api/characters/Ada/copy {"count": $n}'),
    Feature("do", scenes.CHARACTERS, 100, FLAT,
        lambda c, n: c.do("Ada", "damage", {"amount": 1}),
        "do Ada damage amount=1",
        'POST /api/do {"who": "Ada", "action": "damage", "params": {"amount": 1}}'),
    Feature("do, on a group", scenes.CHARACTERS, 100, LINEAR,
        lambda c, n: c.do("@guards", "damage", {"amount": 1}),
        "do @guards damage amount=1",
        'POST /api/do {"who": "@guards", "action": "damage", "params": {"amount": 1}}'),
    Feature("effect", scenes.EFFECTS, 10, LINEAR,
        lambda c, n: c.effect("Ada", "Enlarge", {"str": 2}),
        "effect Ada Enlarge str=2",
        'POST /api/effect {"who": "Ada", "name": "Enlarge", "changes": {"str": 2}}'),
    Feature("check", scenes.CHARACTERS, 20, LINEAR,
        lambda c, n: c.check("@guards", "avoidance", {"difficulty": 15}),
        "check @guards avoidance difficulty=15",
        'POST /api/check {"who": "@guards", "check": "avoidance", "params": {"difficulty": 15}}'),
    # Ten times the outcomes, each with ten times the digits.
    Feature("odds", only_ada("dice"), 10, SQUARE,
        lambda c, n: sw.odds(f"{n}d6").mean,
        "odds ${n}d6",
        "GET /api/odds?e=${n}d6", remembered=True),
    Feature("roll", only_ada("dice"), 10, LINEAR,
        lambda c, n: sw.roll(f"{n}d6"),
        "roll ${n}d6",
        'POST /api/roll {"expression": "${n}d6"}'),
    Feature("add", scenes.ENTRIES, 20, LINEAR,
        lambda c, n: c.add("Ada", "gear", "Rope"),
        "add Ada gear Rope",
        'POST /api/add {"who": "Ada", "list": "gear", "name": "Rope"}'),
    Feature("track", scenes.TRACKERS, 10, LINEAR,
        lambda c, n: c.track("Ada", "tally0", {"lose": 1}),
        "track Ada tally0 lose=1",
        'POST /api/track {"who": "Ada", "name": "tally0", "params": {"lose": 1}}'),
    Feature("fight start", scenes.CHARACTERS, 20, LINEAR,
        lambda c, n: c.start_fight("@guards"),
        "fight start @guards",
        'POST /api/fight/start {"who": ["@guards"]}'),
    Feature("fight next", scenes.FIGHT, 20, LINEAR,
        lambda c, n: c.next_turn(),
        "fight next",
        "POST /api/fight/next {}"),
    Feature("fight next, ending a round", scenes.LAST_TURN, 10, LINEAR,
        lambda c, n: c.next_turn(),
        "fight next",
        "POST /api/fight/next {}"),
    Feature("history", scenes.HISTORY, 300, FLAT,
        lambda c, n: c.history(),
        "history",
        "GET /api/history"),
    Feature("log", scenes.HISTORY, 300, FLAT,
        lambda c, n: c.log(),
        "log",
        "GET /api/log"),
    Feature("undo", scenes.HISTORY, 300, FLAT,
        lambda c, n: c.undo(),
        "undo",
        "POST /api/undo {}"),
    Feature("redo", scenes.HISTORY, 300, FLAT,
        lambda c, n: c.redo(),
        "redo",
        "POST /api/redo {}"),
    Feature("rules load and show", scenes.STORED_VALUES, 500, LINEAR,
        lambda c, n: c.game("game").overview(),
        "rules show game",
        "GET /api/games/game", remembered=True),
    Feature("rules check", scenes.VALUES, 500, LINEAR,
        lambda c, n: sw.ruleset(RULESET),
        f"rules check {RULESET}",
        f"POST /api/games?dry_run=true @{RULESET}", remembered=True),
    Feature("rules add", scenes.VALUES, 500, LINEAR,
        lambda c, n: c.add_game(c.load_game(RULESET)),
        f"rules add {RULESET} --yes",
        f"POST /api/games @{RULESET}", remembered=True),
    *(_export(kind, size) for kind, size in _FORMATS.items()),
    Feature("import", scenes.ROWS, 100, LINEAR,
        lambda c, n: c.import_file(ROSTER, ruleset=GAME),
        f"import {ROSTER} --ruleset {GAME}",
        f"POST /api/import?name={ROSTER}&ruleset={GAME} @{ROSTER}"),
    Feature("backup", scenes.HISTORY, 300, LINEAR,
        lambda c, n: c.backup("copy.campaign", force=True),
        "backup copy.campaign --force",
        "GET /api/backup"),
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
        lambda c, n: c.balance(GAME, sample=n, out="out.html", force=True),
        f"balance {GAME} --sample $n --out out.html --force",
        f'POST /api/balance {{"ruleset": "{GAME}", "sample": $n, "format": "html"}}',
        remembered=True),
    Feature("convert", scenes.CHARACTERS, 100, FLAT,
        lambda c, n: c.convert("Ada", "dnd-5e"),
        "convert Ada dnd-5e",
        'POST /api/characters/Ada/convert {"ruleset": "dnd-5e"}'),
]
# fmt: on
FEATURES = {feature.name: feature for feature in _ROWS}
