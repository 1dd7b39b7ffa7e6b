"""Time every feature, or those named, through every interface or those chosen."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.features import report
from benchmarks.features.catalog import FEATURES, SUBJECTS
from benchmarks.features.feature import INTERFACES, SCALE, Feature
from benchmarks.features.interfaces import Cost, command_line, library, web
from benchmarks.features.scenes import Scene
from benchmarks.timing import byte_compile, setting


def measured(
    feature: Feature,
    interfaces: dict[str, Callable[[Feature, int, Path], Cost]],
    staged: Callable[[Scene, int], Path],
) -> report.Measured:
    def cost(interface: str, size: int) -> Cost:
        return interfaces[interface](feature, size, staged(feature.scene, size))

    offered = [name for name in interfaces if feature.is_in(name)]
    usual, large = feature.size, feature.size * SCALE
    return report.Measured(feature, {x: (cost(x, usual), cost(x, large)) for x in offered})


def arguments() -> Namespace:
    parser = ArgumentParser("python -m benchmarks.features", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"features, or any of: {', '.join(SUBJECTS)}")
    parser.add_argument("--only", action="append", choices=INTERFACES, help="may be repeated")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in FEATURES | SUBJECTS]:
        parser.error(f"There is no feature '{unknown[0]}'. Choose from: {'; '.join(FEATURES)}.")
    return given


def main() -> None:
    given = arguments()
    features = [
        f for name in given.names or FEATURES for f in SUBJECTS.get(name) or [FEATURES[name]]
    ]
    chosen = given.only or INTERFACES
    byte_compile()
    with TemporaryDirectory() as scratch, ExitStack() as running:

        @cache
        def staged(scene: Scene, size: int) -> Path:
            folder = Path(mkdtemp(dir=scratch))
            scene.build(folder, size)
            return folder

        known = {"library": library, "command": command_line, "web": web}
        if "published" in chosen:
            from benchmarks.features.published import published_site

            known["published"] = running.enter_context(published_site(Path(scratch)))
        interfaces = {name: known[name] for name in chosen}
        offered = [each for each in features if any(map(each.is_in, chosen))]
        results = [measured(each, interfaces, staged) for each in offered]
    print(report.METHOD)
    print(report.table(results, chosen), end="\n\n")
    print(*report.summary(results, chosen), sep="\n")
    print(f"\n{setting('click', 'fastapi')}")


if __name__ == "__main__":
    main()
