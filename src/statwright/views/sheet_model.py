"""The one model of a character sheet, which the terminal, the browser and every export draw."""

from fractions import Fraction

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

    @property
    def point(self) -> tuple[Fraction, Fraction]:
        """How far across and how far up its graph the point lies, each from 0 to 1."""
        assert self.graph
        across, up = map(_axis_position, self.cells, (self.graph.x_range, self.graph.y_range))
        return across, up


def _axis_position(cell: Cell, ends: tuple[int, int]) -> Fraction:
    assert isinstance(cell.value, int | Fraction)
    low, high = ends
    if high <= low:
        return Fraction(1, 2)
    return Fraction(min(max(cell.value, low), high) - low, high - low)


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
    # The dice that it adds to checks, in place of a number.
    dice: str = ""
    # Whether it switches a condition on.
    switches: bool = False
    # Whether it is left out, for a better one of its type. `applied` is then what it offered.
    outranked: bool = False
    # Whether its formula is the game's, which a player has no need to see, and not their own.
    ready_made: bool = False

    def __str__(self) -> str:
        if self.switches:
            return self.label
        if self.dice:
            amount = self.dice if self.dice.startswith("-") else f"+{self.dice}"
        else:
            origin = "from" if isinstance(self.published, str) else "published"
            same = self.ready_made or self.published in (self.applied, "value", "-value")
            amount = show_signed(self.applied)
            amount += "" if same else f" ({origin} {show_signed(self.published)})"
        return f"{self.label} {amount}{' (does not stack)' * self.outranked}"


class EffectLine(Struct):
    name: str
    changes: list[EffectChange]
    rounds: int | None = None
    lasting: bool = False
    value: int | None = None
    type: str = ""
    # In words: the turn that ends it, and the action that it brings on each turn.
    until: str = ""
    each_turn: str = ""
    # The effect that it hangs on, which may be another's.
    hangs_on: str = ""

    @property
    def title(self) -> str:
        return self.name if self.value is None else f"{self.name} {self.value}"

    @property
    def details(self) -> str:
        duration = self.rounds and f"{self.rounds} round{'s' * (self.rounds != 1)} left"
        changes = ", ".join(filter(self.name.__ne__, map(str, self.changes)))
        each_turn = self.each_turn and f"each turn: {self.each_turn}"
        link = self.hangs_on and f"ends with {self.hangs_on}"
        parts = [changes, each_turn, duration, self.until, link, "lasting" * self.lasting]
        return "; ".join(part for part in parts if part)

    def __str__(self) -> str:
        return f"{self.title}: {self.details}" if self.details else self.title


class Uses(Struct):
    """The charges of a move or a trigger, or a part of a turn."""

    # What they are counted under.
    key: str
    label: str
    left: int
    most: int
    # Whether they simply come back with each turn, so that their count is no news.
    each_turn: bool = True
    # Of a part: whether it is for the turns of others.
    off_turn: bool = False

    @property
    def text(self) -> str:
        return f"{self.left} of {self.most} left"


class Reaction(Struct):
    key: str
    label: str
    # Whether it is taken without asking, and whether it could be: not if it needs a target, say.
    always: bool
    may_be_always: bool

    @property
    def text(self) -> str:
        return "always taken" if self.always else "offered each time"


class EntryLine(Struct, kw_only=True):
    name: str
    # One for each of the list's `columns`.
    cells: list[str]
    effects: str
    active: bool
    notes: str
    # What `add` would take to make it again, for an edit form.
    typed: dict[str, Value]
    # Its key in the catalogue, and the entry that it came with.
    source: str = ""
    granted: str = ""
    rollable: bool = False

    def details(self, columns: list[str]) -> str:
        """Its cells in one line. One that is a single word or number gets its heading."""
        filled = ((label, cell) for label, cell in zip(columns, self.cells, strict=True) if cell)
        return " · ".join(
            cell
            if " " in cell or (cell.isalpha() and cell not in ("yes", "no"))
            else f"{label} {cell}"
            for label, cell in filled
        )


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
    charges: list[Uses]
    reactions: list[Reaction]
    lists: list[ListPanel]
    notices: list[str]
    house_rules: list[str]
    notes: str
    credit: str
