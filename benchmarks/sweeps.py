"""A grid of 100 values beside one of its forecasts, as whole processes in processor time."""

import resource
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import statwright as sw
from benchmarks.startup import AS_INSTALLED, PROGRAM
from benchmarks.timing import byte_compile, duration, markdown_table, setting, times

FIGHTS = 5_000
# The two sides and the two axes, among the sample parties.
GRIDS = {
    "Bulletproof Blues, a duel": "Ace Overload Ace.brawn=1..10 Overload.prowess=1..10",
    "Bulletproof Blues, 3 against 7": "@heroes Overload,Mook*6 Ace.brawn=1..10 Mook.prowess=1..10",
    "Bean Me!, 2 against 2": "Ada,Grom Old*2 Ada.coord=8..17 Grom.con=8..17",
    "Fifth edition, a duel": "Maren Bertil Maren.dex=11..20 Bertil.str=11..20",
    "Fifth edition, 2 against 2": "Maren,Isaude Bertil,Tobiah Maren.dex=11..20 Bertil.str=11..20",
}


def _processor_time(*words: str | Path) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run([PROGRAM, *words], check=True, stdout=subprocess.DEVNULL, env=AS_INSTALLED)
    return used() - before


def main() -> None:
    byte_compile()
    rows = []
    with TemporaryDirectory() as folder:
        path = Path(folder) / "sweeps.campaign"
        with sw.Campaign(path) as campaign:
            campaign.add_samples()
            campaign.end_fight()
            campaign.rename("Old Bones", "Old")
        for name, line in GRIDS.items():
            *sides, down, across = line.split()
            one = "--campaign", str(path), "forecast", *sides, f"--fights={FIGHTS}", "--seed=1"
            alone = min(_processor_time(*one) for _ in range(3))
            grid = _processor_time(*one, "--vary", down, "--vary", across)
            rows.append([name, duration(alone), duration(grid), times(grid / alone)])
    print(markdown_table(["Fight", "One forecast", "100 cells", "Ratio (at most 10x)"], rows))
    print(f"\nEach is {FIGHTS:,} fights. {setting('wasmtime')}")


if __name__ == "__main__":
    main()
