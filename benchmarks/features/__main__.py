"""Time every feature, or those named: python -m benchmarks.features [FEATURE...]"""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.features.catalog import FEATURES, SCALE, Feature
from benchmarks.features.interfaces import Cost, command_line, library, web
from benchmarks.features.scenes import Scene
from benchmarks.timing import byte_compile, duration, markdown_table, setting, times

INTERFACES = {"library": library, "command": command_line, "web": web}
# Room for noise and for the processor's caches, which hold less of a bigger job.
TOLERANCE = 2

_METHOD = f"""\
Each cell is the usual size → {SCALE} times that. A command is a whole process. A call or a request
is the best of its repeats, or where marked † the first, with what it imports. Memory is the
peak resident size of the calling process, the command or the server. Growth is the steepest of
the three times, beside the job's own. **Steep** marks time or memory past {TOLERANCE} times that.
"""


def row(feature: Feature, staged: Callable[[Scene, int], Path]) -> list[str]:
    sizes = (feature.size, feature.size * SCALE)
    costs: list[list[Cost]] = [
        [measure(feature, size, staged(feature.scene, size)) for size in sizes]
        for measure in INTERFACES.values()
    ]
    slower = max(large.seconds / usual.seconds for usual, large in costs)
    bigger = max(large.peak_bytes / usual.peak_bytes for usual, large in costs)
    flag = " **Steep**" if max(slower, bigger) > TOLERANCE * feature.job else ""
    return [
        feature.name + " †" * feature.remembered,
        f"{sizes[0]:,} → {sizes[1]:,} {feature.scene.unit}",
        *(" → ".join(duration(cost.seconds) for cost in pair) for pair in costs),
        *(" → ".join(f"{cost.peak_bytes / 2**20:.0f}" for cost in pair) for pair in costs),
        f"{times(slower)} of {feature.job}x{flag}",
    ]


def main() -> None:
    if unknown := [name for name in sys.argv[1:] if name not in FEATURES]:
        sys.exit(f"There is no feature called '{unknown[0]}'. Choose from: {'; '.join(FEATURES)}.")
    byte_compile()
    with TemporaryDirectory() as scratch:

        @cache
        def staged(scene: Scene, size: int) -> Path:
            folder = Path(mkdtemp(dir=scratch))
            scene.build(folder, size)
            return folder

        rows = [row(FEATURES[name], staged) for name in sys.argv[1:] or FEATURES]
    headings = [*map(str.capitalize, INTERFACES), *(f"MB, {name}" for name in INTERFACES)]
    print(_METHOD)
    print(markdown_table(["Feature", "Size", *headings, "Growth"], rows))
    print(f"\n{setting('click', 'fastapi')}")


if __name__ == "__main__":
    main()
