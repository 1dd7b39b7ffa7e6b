"""Time every feature, or those named: python -m benchmarks.features [FEATURE...]"""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.features import report
from benchmarks.features.catalog import FEATURES
from benchmarks.features.feature import SCALE, Feature
from benchmarks.features.interfaces import Cost, command_line, library, web
from benchmarks.features.scenes import Scene
from benchmarks.timing import byte_compile, setting

INTERFACES = {"library": library, "command": command_line, "web": web}


def measured(feature: Feature, staged: Callable[[Scene, int], Path]) -> report.Measured:
    def cost(interface: str, size: int) -> Cost:
        return INTERFACES[interface](feature, size, staged(feature.scene, size))

    offered = [name for name in INTERFACES if name != "command" or feature.command]
    usual, large = feature.size, feature.size * SCALE
    return report.Measured(feature, {x: (cost(x, usual), cost(x, large)) for x in offered})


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

        results = [measured(FEATURES[name], staged) for name in sys.argv[1:] or FEATURES]
    print(report.METHOD)
    print(report.table(results, list(INTERFACES)), end="\n\n")
    print(*report.summary(results, list(INTERFACES)), sep="\n")
    print(f"\n{setting('click', 'fastapi')}")


if __name__ == "__main__":
    main()
