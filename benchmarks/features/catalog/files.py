"""Files going in and out, and the bestiary that they fill."""

import statwright as sw
from benchmarks.features import scenes
from benchmarks.features.feature import FLAT, LINEAR, Feature
from benchmarks.features.scenes import BLOCKS, CAMPAIGN, FIFTH, GAME, MONSTERS, ROSTER, only_ada

_FORMATS = {"csv": 100, "tsv": 100, "xlsx": 100, "json": 100, "md": 20, "html": 20, "pdf": 5}
_BLOCK = """\
Drake {number}
Large Dragon, Neutral Evil
AC 16 Initiative +4 (14)
HP 102 (12d10 + 36)
Speed 30 ft., Swim 40 ft.
Str 19 +4 +4 Dex 12 +1 +4 Con 17 +3 +3 Int 8 -1 -1 Wis 11 +0 +3 Cha 15 +2 +2
Skills Perception +6, Stealth +4
CR 6 (XP 2,300; PB +3)
Traits
Bog Stink. Whoever smells the drake forgets their own name.
Actions
Multiattack. The drake makes two Claw attacks.
Claw. Melee Attack Roll: +7, reach 5 ft. Hit: {number} (1d8 + {number}) Slashing damage.
Mud Breath (Recharge 5-6). Dexterity Saving Throw: DC 14, each creature in a 30-foot Cone.
Failure: 27 (6d8) Acid damage. Success: Half damage.
"""


def _stat_blocks(campaign: sw.Campaign, count: int) -> None:
    blocks = (_BLOCK.format(number=number) for number in range(count))
    campaign.path.with_name(BLOCKS).write_text("\n".join(blocks))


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
    Feature("import, stat blocks", scenes.Scene("blocks", _stat_blocks), 10, LINEAR,
        lambda c, n: c.import_file(BLOCKS, ruleset=FIFTH, bestiary=True),
        f"import {BLOCKS} --ruleset {FIFTH} --bestiary",
        f"POST /api/import?name={BLOCKS}&ruleset={FIFTH}&bestiary=true @{BLOCKS}", once=True),
    Feature("bestiary search, bundled", scenes.SPELLBOOK, 10, FLAT,
        lambda c, n: c.bestiary("red dra", bundled=True),
        "bestiary red dra --bundled",
        "GET /api/bestiary?q=red+dra&bundled=true"),
    Feature("spawn, bundled", only_ada("copies"), 10, LINEAR,
        lambda c, n: c.spawn("Adult Red Dragon", n),
        "spawn 'Adult Red Dragon' --count $n",
        'POST /api/bestiary/Adult%20Red%20Dragon/spawn {"count": $n}'),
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
    Feature("backup --restore", scenes.HISTORY, 300, LINEAR,
        lambda c, n: c.restore_backup(CAMPAIGN),
        f"backup {CAMPAIGN} --restore",
        f"POST /api/backup/restore @{CAMPAIGN}"),
    # Most of it is waiting for pip and npm.
    Feature("publish", scenes.CHARACTERS, 4, FLAT,
        lambda c, n: c.publish("site", GAME, "@guards", force=True),
        f"publish {GAME} --with @guards --out site --force",
        f'POST /api/games/{GAME}/publish {{"who": ["@guards"]}}', once=True, published=False),
]
# fmt: on
