"""Importing 10,000 rows, beside creating the same characters in memory plus one bulk insert.

`python -m benchmarks.importing [GAME...]`. The import runs as the command does, with its progress
bar drawn. Its characters are checked against the baseline's before its time counts.
"""

import io
import random
import sqlite3
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from msgspec import json

import statwright as sw
from benchmarks.timing import duration, markdown_table, setting, times
from statwright.cli.main import main as run_command
from statwright.documents.export_formats import render
from statwright.documents.roster.writer import roster_bytes

ROWS = 10_000
MOST_RUNS = 3
# Seconds, after which no further run of one comparison is begun.
PATIENCE = 4
# The scores that a GM would type, and their range.
SCORES = {
    "bean-me": ("con coord ref str cha int intu wis beau spd", 3, 18),
    "bonus-stats": ("str dex con int wis cha", -1, 4),
}


class Terminal(io.StringIO):
    """Passes for a terminal, so that the progress bar is drawn."""

    def isatty(self):
        return True


def create_and_insert(game, rows, path):
    characters = [game.new(name, values, method="entered") for name, values in rows]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE characters (name TEXT PRIMARY KEY, body TEXT)")
        bodies = ((each.name, json.encode(each.record).decode()) for each in characters)
        database.executemany("INSERT INTO characters VALUES (?, ?)", bodies)
    return characters


def import_file(game, file, path):
    with redirect_stdout(io.StringIO()), redirect_stderr(Terminal()) as terminal:
        status = run_command(["import", str(file), "--ruleset", game.id, "--campaign", str(path)])
    assert status == 0 and "Importing" in terminal.getvalue(), terminal.getvalue()


def timed(work, *arguments):
    start = perf_counter()
    result = work(*arguments)
    return perf_counter() - start, result


def compare(label, game, rows, file, paths):
    """The two take turns, and the best run of each counts."""
    baseline, ours = [], []
    while len(ours) < MOST_RUNS and sum(ours) < PATIENCE:
        seconds, characters = timed(create_and_insert, game, rows, next(paths))
        baseline.append(seconds)
        sample = {each.name: each.values for each in characters[::500]}
        del characters
        ours.append(timed(import_file, game, file, path := next(paths))[0])
    with sw.Campaign(path) as campaign:
        assert campaign.roster(limit=0).total == ROWS
        assert all(campaign[name].values == values for name, values in sample.items())
    cells = duration(min(baseline)), duration(min(ours)), times(min(ours) / min(baseline))
    return [f"{game.id}, {label}", *cells]


def comparisons(game, folder):
    keys, low, high = SCORES[game.id]
    rng = random.Random(1)
    rows = [(f"Mook {n}", {k: rng.randint(low, high) for k in keys.split()}) for n in range(ROWS)]
    paths = (folder / f"{game.id}-{number}.campaign" for number in count())

    table = ["name", *keys.split()], [[name, *values.values()] for name, values in rows]
    for kind in ("csv", "xlsx"):
        (folder / f"scores.{kind}").write_bytes(roster_bytes(*table, kind))
        yield compare(f"scores only, {kind.upper()}", game, rows, folder / f"scores.{kind}", paths)

    characters = [game.new(name, values, method="entered") for name, values in rows]
    rows = [(each.name, each.typed()) for each in characters]
    files = {kind: folder / f"exported.{kind}" for kind in ("csv", "xlsx")}
    for kind, file in files.items():
        file.write_bytes(render(characters, kind).data)
    del characters
    for kind, file in files.items():
        yield compare(f"our own roster, {kind.upper()}", game, rows, file, paths)


def main():
    with TemporaryDirectory() as folder:
        games = map(sw.ruleset, sys.argv[1:] or SCORES)
        rows = [row for game in games for row in comparisons(game, Path(folder))]
    print(markdown_table([f"{ROWS:,} rows", "Create and insert", "Import", "Ratio"], rows))
    print(f"\n{setting('python-calamine', 'chardet')}")


if __name__ == "__main__":
    main()
