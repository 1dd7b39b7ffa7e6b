"""What a bestiary of 5,000 costs the rest of a campaign, and how fast it is searched.

`python -m benchmarks.bestiary`. Each job opens the campaign afresh, as a command does.
"""

import random
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import statwright as sw
from benchmarks.timing import duration, markdown_table, setting, times

CREATURES = 5_000
RUNS = 40
KINDS = ("Goblin", "Red Dragon", "Wolf", "Ogre", "Skeleton")
JOBS = {
    "Show a sheet": lambda campaign: campaign["Ada"].sheet(),
    "Roll a check": lambda campaign: campaign.check("Ada", "initiative"),
    "List the roster": lambda campaign: campaign.roster(),
}
SEARCHES = ("", "g", "red dra", "goblin 4")


def stock(path, creatures):
    rng = random.Random(1)
    rows = (
        f"{rng.choice(KINDS)} {n},{rng.randint(8, 20)},{rng.randint(1, 300)},{'Lore. ' * 200}\n"
        for n in range(creatures)
    )
    with sw.Campaign(path) as campaign:
        campaign.new("dnd-5e", "Ada", method="entered")
        if creatures:
            roster = f"name,ac,hp,notes\n{''.join(rows)}".encode()
            campaign.import_bytes(roster, "creatures.csv", ruleset="dnd-5e", bestiary=True)
        assert campaign.bestiary(limit=0).total == creatures
    return path


def timed(path, job):
    start = perf_counter()
    with sw.Campaign(path) as campaign:
        job(campaign)
    return perf_counter() - start


def main():
    with TemporaryDirectory() as folder:
        bare, full = (stock(Path(folder, f"{n}.campaign"), n) for n in (0, CREATURES))
        rows = []
        for label, job in JOBS.items():
            runs = [(timed(bare, job), timed(full, job)) for _ in range(RUNS)]
            without, stocked = map(min, zip(*runs, strict=True))
            rows.append([label, duration(without), duration(stocked), times(stocked / without)])
        for text in SEARCHES:
            best = min(timed(full, lambda c, text=text: c.bestiary(text)) for _ in range(RUNS))
            rows.append([f"Search for '{text}'", "", duration(best), ""])
    print(markdown_table(["Job", "No bestiary", f"{CREATURES:,} creatures", "Ratio"], rows))
    print(f"\n{setting()}")


if __name__ == "__main__":
    main()
