"""How the time to load a ruleset grows with its size: python -m benchmarks.loading"""

import gc
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import duration, markdown_table, setting, time_cold, times
from statwright.authoring import load
from statwright.language.syntax.parser import parse
from statwright.rules.load.layers import bundled_ids

_SIZES = (625, 1_250, 2_500, 5_000)
_OPTIONS = 60


def chain(values: int) -> str:
    links = (f'v{n} = "v{n - 1} + 1"' for n in range(1, values))
    return "inputs.v0 = 1\n[values]\n" + "\n".join(links)


def wide_sum(values: int) -> str:
    inputs = (f'v{n} = {{ default = 1, tags = "all" }}' for n in range(1, values))
    return 'values.total = "sum(all)"\n[inputs]\n' + "\n".join(inputs)


def stats(values: int) -> str:
    kind = """
        [kinds.attribute]
        typed = "base"
        formula = "base + gained"
        inputs = { base = { default = 10, min = 3, max = 18 }, gained = 0 }
        values.mod = "(this - 10) // 2"
        conditions.zero = "this == 0"
        [checks.attempt]
        params.attribute.of = "attribute"
        dice = "d20"
        bonus = "attribute.mod"
        [stats]
    """
    return kind + "\n".join(f's{n} = "attribute"' for n in range(values // 5))


def long_formulas(values: int) -> str:
    """At 5,000 values this is nearly the 1 MB that a ruleset may have."""

    def formula(n: int) -> str:
        return " + ".join(f"min(v{n * k // 12}, {n + k})" for k in range(11))

    return "inputs.v0 = 1\n[values]\n" + "\n".join(
        f'v{n} = "{formula(n)}"' for n in range(1, values)
    )


def _forget() -> None:
    parse.cache_clear()


def _time_to_first_character(text: str, size: int) -> float:
    """Small sizes are repeated, so that every run is as long and meets as much noise."""
    repeats = _SIZES[-1] // size

    def work() -> None:
        for _ in range(repeats):
            _forget()
            load.from_text(text, "large.toml").new("Ada")

    return time_cold(work, gc.collect, 1) / repeats


def _growth(name: str, write: Callable[[int], str]) -> list[str]:
    texts = [f"format = 3\n{write(size)}" for size in _SIZES]
    seconds = list(map(_time_to_first_character, texts, _SIZES))
    per_value = (seconds[-1] / _SIZES[-1]) / (seconds[0] / _SIZES[0])
    return [name, *map(duration, seconds), f"{len(texts[-1]) // 1000} kB", times(per_value)]


def _with_options(values: int, folder: Path) -> list[str]:
    """A game as it is, and with races, each with a value and a default of its own."""
    base = f"format = 3\ninputs.knack = 0\n{stats(values)}\n"
    races = (
        f'[options.race{n}]\none_of = "kin"\ndefaults.knack = {n}\nvalues.gift = "knack + {n}"\n'
        for n in range(_OPTIONS)
    )
    paths = [folder / "none.toml", folder / "many.toml"]
    paths[0].write_text(base)
    paths[1].write_text(base + "".join(races))
    none, many = (time_cold(partial(load.ruleset, path), _forget) for path in paths)
    return [f"{values} values", duration(none), duration(many), times(many / none)]


def _formula_effect(game: str) -> list[str]:
    """Each effect is a formula that the game has not met before."""
    character = load.bundled(game).new("Ada", method="entered")
    methods = character.state.rules.methods.values()
    target, source, *_ = (score.key for method in methods for score in method.scores)
    formulas = (f"`{source}` // 4 - {n} // 1000000" for n in count())
    seconds = time_cold(lambda: character.with_effect("Charm", {target: next(formulas)}), _forget)
    return [game, duration(seconds)]


def main() -> None:
    shapes = {
        "A chain": chain,
        "One wide sum": wide_sum,
        "Stats of five values each": stats,
        "Long formulas": long_formulas,
    }
    print("Reading, checking and compiling a ruleset, up to its first character.")
    print("Where growth is linear, the last column is 1x.\n")
    headings = ["Shape", *(f"{size:,} values" for size in _SIZES)]
    headings += ["Largest file", "Time per value, largest to smallest"]
    print(markdown_table(headings, [_growth(name, write) for name, write in shapes.items()]))
    print(f"\nLoading a file as it is, and with {_OPTIONS} options.\n")
    headings = ["Game", "As it is", "With them", "Ratio, at most 1.5x"]
    with TemporaryDirectory() as folder:
        rows = [_with_options(each, Path(folder)) for each in (200, 600)]
    print(markdown_table(headings, rows))
    print("\nAdding an effect that is a new formula, which should take at most 2 ms.\n")
    print(markdown_table(["Game", "Time"], map(_formula_effect, bundled_ids())))
    print(f"\n{setting('msgspec')}")


if __name__ == "__main__":
    main()
