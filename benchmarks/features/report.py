"""The table of what each feature cost, and the few lines that sum it up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.features.feature import SCALE, Feature
from benchmarks.features.interfaces import Cost
from benchmarks.timing import duration, markdown_table, times

# Room for noise and for the processor's caches, which hold less of a bigger job.
TOLERANCE = 2

METHOD = f"""\
Each cell is the usual size → {SCALE} times that. A command is a whole process. A call or a request
is the best of its repeats, or where marked † the first, with what it imports. In the
published site, all features share one page. Memory is the peak resident size of the calling
process, the command or the server. Growth is the steepest of the times,
beside the job's own. **Steep** marks time or memory past {TOLERANCE} times that.
"""


class Measured(NamedTuple):
    feature: Feature
    # For each interface that has the feature: at the usual size, and at the large one.
    costs: dict[str, tuple[Cost, Cost]]

    @property
    def slower(self) -> float:
        return max(large.seconds / usual.seconds for usual, large in self.costs.values())

    @property
    def steep(self) -> bool:
        bigger = (b.peak_bytes / a.peak_bytes for a, b in self.costs.values() if a.peak_bytes)
        return max([self.slower, *bigger]) > TOLERANCE * self.feature.job

    @property
    def growth(self) -> str:
        return f"{times(self.slower)} of {self.feature.job}x"


def table(results: Sequence[Measured], interfaces: Sequence[str]) -> str:
    weighed = [name for name in interfaces if name != "published"]
    headings = [*map(str.capitalize, interfaces), *(f"MB, {name}" for name in weighed)]
    rows = (_row(each, interfaces, weighed) for each in results)
    return markdown_table(["Feature", "Size", *headings, "Growth"], rows)


def _row(result: Measured, timed: Sequence[str], weighed: Sequence[str]) -> list[str]:
    feature, costs = result.feature, result.costs
    return [
        feature.name + " †" * feature.once,
        f"{feature.size:,} → {feature.size * SCALE:,} {feature.scene.unit}",
        *(" → ".join(duration(cost.seconds) for cost in costs.get(x, ())) for x in timed),
        *(" → ".join(f"{cost.peak_bytes >> 20}" for cost in costs.get(x, ())) for x in weighed),
        result.growth + " **Steep**" * result.steep,
    ]


def summary(results: Sequence[Measured], interfaces: Sequence[str]) -> Iterator[str]:
    for name in interfaces:
        usual = [(r.costs[name][0].seconds, r.feature.name) for r in results if name in r.costs]
        if usual:
            (seconds, slowest), (median, _) = max(usual), sorted(usual)[len(usual) // 2]
            yield (
                f"- {name.capitalize()}, at the usual size: the median is {duration(median)},"
                f" and the slowest is `{slowest}` at {duration(seconds)}."
            )
    worst = max(results, key=lambda each: each.slower / each.feature.job)
    yield f"- The steepest growth, beside its job's, is `{worst.feature.name}`: {worst.growth}."
    steep = [f"`{each.feature.name}`" for each in results if each.steep]
    yield f"- Steep, of {len(results)} features: {', '.join(steep) or 'none'}."
