"""Whole processes, from start to exit, beside one that rolls with d20."""

import os
import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import statwright as sw
from benchmarks.timing import byte_compile, duration, markdown_table, setting, time_warm, times

PEER = [sys.executable, "-c", "import d20; print(d20.roll('3d6'))"]
PROGRAM = Path(sysconfig.get_path("scripts")) / "statwright"
# Python keeps its bytecode, and each bundled game its snapshot.
AS_INSTALLED = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
OWN_GAME = Path(__file__).parents[1] / "examples" / "dust-and-aces.toml"
OVERLAY = 'format = 3\nextends = "dnd-5e"\ninputs.luck = 1\n'
# Each command, with the most that it should take as a multiple of the peer.
GOALS = {
    "roll 3d6": 1.0,
    "show Ada": 1.0,
    "do Ada damage amount=1": 1.0,
    "attack Grom Ada roll=1": 1.0,
    "show Maren": 1.0,
    "do Maren damage amount=1d6": 1.0,
    "attack Bertil Maren Longsword roll=15": 1.0,
    "show Tobiah": 1.0,
    "attack Isaude Maren fire_bolt roll=15": 1.0,
    "show Ace": 1.0,
    "do Ace damage amount=1": 1.0,
    "show Dusty": 1.1,
    "show Lucky": 1.1,
    "--help": None,
    "odds 4d6kh3": None,
    "list": None,
    "completion bash": None,
    "rules list": None,
}


def main() -> None:
    byte_compile()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "startup.campaign"
        with sw.Campaign(path) as campaign:
            campaign.add_samples()
            # Enough to stand through every repeat.
            campaign.edit("Maren", {"hp.bonus": 5_000})
            (overlay := Path(folder) / "lucky.toml").write_text(OVERLAY, encoding="utf-8")
            for name, file in {"Dusty": OWN_GAME, "Lucky": overlay}.items():
                campaign.keep(sw.ruleset(file).new(name, method="entered"))
        commands = [PEER, *([PROGRAM, "--campaign", path, *line.split()] for line in GOALS)]
        run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=AS_INSTALLED)
        peer, *ours = time_warm(*(partial(run, each) for each in commands), seconds=2)
    rows = [["`d20.roll('3d6')`", duration(peer), "", ""]]
    for (line, goal), seconds in zip(GOALS.items(), ours, strict=True):
        ratio = f"{seconds / peer:.2f}x"
        rows.append([f"`{line}`", duration(seconds), ratio, times(goal) if goal else ""])
    print("Ada and Grom play Bean Me!, Ace Bulletproof Blues, and the rest the fifth edition,")
    print("but for Dusty, in a ruleset of one's own, and Lucky, in an overlay of the fifth.\n")
    print(markdown_table(["Process", "Time", "Over d20's", "At most"], rows))
    print(f"\n{setting('d20', 'click')}")


if __name__ == "__main__":
    main()
