"""The one model of a character sheet, which the terminal, the browser and every export draw."""

from msgspec import Struct

from statwright.language.syntax.tree import Number, Value
from statwright.language.values import show_signed


class Cell(Struct, kw_only=True):
    key: str
    label: str
    short: str
    about: str
    value: Value
    # As the game prints it, with any sign and unit.
    text: str
    # 1 or -1 where an effect or a wound has raised or lowered it.
    changed: int = 0
    # One for each of the panel's `columns`; None where this value lacks that part.
    parts: "list[Cell | None]" = []


class Pool(Struct, kw_only=True):
    key: str
    label: str
    short: str
    current: Number
    max: Number
    temp: Number = 0
    # Of the maximum.
    changed: int = 0


class Graph(Struct, kw_only=True):
    """The panel's first two cells as a point. Corners read left to right, top row first."""

    x_range: tuple[int, int]
    y_range: tuple[int, int]
    corners: list[str]


class Panel(Struct, kw_only=True):
    """By `style`:

    - `values`: `cells`, with `columns` heading their parts.
    - `pools`: `pools`.
    - `matrix`: `cells` row by row, under `columns` and beside `rows`.
    - `graph`: `cells` and a `graph`.
    - `calculator`: a `table` of text, under `columns` and beside `rows`; `keys` explain its cells.
    """

    label: str
    style: str
    about: str = ""
    cells: list[Cell] = []
    pools: list[Pool] = []
    columns: list[str] = []
    rows: list[str] = []
    table: list[list[str]] = []
    keys: list[list[str]] = []
    graph: Graph | None = None
    # Whether these are the player's own trackers rather than the game's values.
    trackers: bool = False


class Condition(Struct):
    key: str
    label: str
    text: str


class EffectChange(Struct):
    key: str
    label: str
    # As typed, and as the game's effect rule or the formula made it.
    published: int | str
    applied: Number

    def __str__(self) -> str:
        same = self.published == self.applied
        origin = "from" if isinstance(self.published, str) else "published"
        note = "" if same else f" ({origin} {show_signed(self.published)})"
        return f"{self.label} {show_signed(self.applied)}{note}"


class EffectLine(Struct):
    name: str
    changes: list[EffectChange]
    rounds: int | None = None
    lasting: bool = False

    @property
    def details(self) -> str:
        duration = self.rounds and f"{self.rounds} round{'s' * (self.rounds != 1)} left"
        parts = [", ".join(map(str, self.changes)), duration, "lasting" * self.lasting]
        return "; ".join(part for part in parts if part)

    def __str__(self) -> str:
        return f"{self.name}: {self.details}" if self.details else self.name


class EntryLine(Struct, kw_only=True):
    name: str
    # One for each of the list's `columns`.
    cells: list[str]
    effects: str
    active: bool
    notes: str
    # What `add` would take to make it again, for an edit form.
    typed: dict[str, Value]


class ListPanel(Struct, kw_only=True):
    key: str
    label: str
    rollable: bool
    columns: list[str]
    entries: list[EntryLine]


class Sheet(Struct, kw_only=True):
    name: str
    ruleset: str
    game: str
    subtitle: str
    method: str
    options: list[str]
    panels: list[Panel]
    conditions: list[Condition]
    effects: list[EffectLine]
    lists: list[ListPanel]
    notices: list[str]
    house_rules: list[str]
    notes: str
    credit: str
