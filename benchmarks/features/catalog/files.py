"""Files going in and out, and the bestiary that they fill."""

from benchmarks.features import scenes
from benchmarks.features.feature import LINEAR, Feature
from benchmarks.features.scenes import FIFTH, GAME, MONSTERS, ROSTER

_FORMATS = {"csv": 100, "tsv": 100, "xlsx": 100, "json": 100, "md": 20, "html": 20, "pdf": 5}


def _export(kind: str, size: int) -> Feature:
    return Feature(
        f"export {kind}", scenes.CHARACTERS, size, LINEAR,
        lambda c, n: c.export(f"out.{kind}", "@guards", force=True),
        f"export @guards --out out.{kind} --force",
        f'POST /api/export {{"who": "@guards", "format": "{kind}"}}',
    )  # fmt: skip


# fmt: off
ROWS = [
    *(_export(kind, size) for kind, size in _FORMATS.items()),
    Feature("import", scenes.ROWS, 100, LINEAR,
        lambda c, n: c.import_file(ROSTER, ruleset=GAME),
        f"import {ROSTER} --ruleset {GAME}",
        f"POST /api/import?name={ROSTER}&ruleset={GAME} @{ROSTER}"),
    Feature("import, through a mapping", scenes.RECORDS, 30, LINEAR,
        lambda c, n: c.import_file(MONSTERS, ruleset=FIFTH, bestiary=True),
        f"import {MONSTERS} --ruleset {FIFTH} --bestiary",
        f"POST /api/import?name={MONSTERS}&ruleset={FIFTH}&bestiary=true @{MONSTERS}", once=True),
    Feature("bestiary search", scenes.BESTIARY, 100, LINEAR,
        lambda c, n: c.bestiary("red dra"),
        "bestiary red dra",
        "GET /api/bestiary?q=red+dra"),
    Feature("spawn", scenes.CREATURE, 10, LINEAR,
        lambda c, n: c.spawn("Ogre 0", n),
        "spawn 'Ogre 0' --count $n",
        'POST /api/bestiary/Ogre%200/spawn {"count": $n}'),
    Feature("backup", scenes.HISTORY, 300, LINEAR,
        lambda c, n: c.backup("copy.campaign", force=True),
        "backup copy.campaign --force",
        "GET /api/backup"),
]
# fmt: on
