"""Run every benchmark, or those named: python -m benchmarks [NAME...]"""

import subprocess
import sys

from benchmarks.timing import byte_compile

TITLES = {
    "features": "Every feature",
    "startup": "Start-up",
    "sheets": "Sheets",
    "play": "Play",
    "dice": "Dice",
    "pools": "Pools",
    "forecast": "Forecasts",
    "sweeps": "Sweeps",
    "loading": "Loading a ruleset",
    "importing": "Importing",
    "bestiary": "A large bestiary",
    "analysis": "Analysis",
    "web": "The web app",
    "published": "A published site",
}


def main(names: list[str]) -> str | None:
    """What went wrong, if anything. One that fails does not keep the rest from running."""
    if unknown := [name for name in names if name not in TITLES]:
        return f"There is no benchmark called '{unknown[0]}'. Choose from: {', '.join(TITLES)}."
    byte_compile()
    failed = []
    for name in names or TITLES:
        print(f"## {TITLES[name]}\n", flush=True)
        # In a process of its own, so that none inherits another's caches or garbage.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
            failed.append(name)
        print(flush=True)
    return f"Failed: {', '.join(failed)}." if failed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
