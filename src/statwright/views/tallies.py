"""The values of the table, the fight and each side, as they are shown."""

from collections.abc import Iterator

from msgspec import Struct

from statwright.character.dice_source import NoDice
from statwright.errors import StatwrightError
from statwright.language.resolved import Apply
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Value, walk
from statwright.language.values import show_value
from statwright.play.engine import Engine
from statwright.play.evaluator import SceneView
from statwright.play.scene import Scene
from statwright.rules.model.procedures import Tally
from statwright.rules.model.reads import GroupRead, TallyRead
from statwright.rules.model.reserved import SCENE

_OWNERS = ("table", "fight", "side")


class TableValue(Struct, kw_only=True):
    # As a formula writes it, such as `table.fear`.
    key: str
    label: str
    about: str
    # The game whose value it is, which its variants share.
    game: str
    # 1 or 2 for a side's, and otherwise 0.
    side: int
    # None for one that cannot be worked out as things stand.
    value: Value | None
    min: int | None
    max: int | None
    hidden: bool
    worked_out: bool

    @property
    def title(self) -> str:
        return f"{self.label} (side {self.side})" if self.side else self.label

    @property
    def text(self) -> str:
        return "–" if self.value is None else show_value(self.value)


def table_values(scene: Scene, *, secrets: bool) -> list[TableValue]:
    """Those of every game that someone in the scene plays. Formulas count only those in it."""
    engine, found = Engine(scene, NoDice()), []
    for who, side, tally in readers(scene):
        rules, wanted = scene.states[who].rules, tally.input
        hidden = wanted.hidden or bool(wanted.formula and _reads_secret(wanted.formula))
        if secrets or not hidden:
            found.append(
                TableValue(
                    key=tally.name,
                    label=wanted.label,
                    about=wanted.about,
                    game=rules.family,
                    side=side,
                    value=tally_value(SceneView(engine, who), tally),
                    min=wanted.min,
                    max=wanted.max,
                    hidden=hidden,
                    worked_out=bool(wanted.formula),
                )
            )
    return sorted(found, key=lambda each: (_OWNERS.index(each.key.partition(".")[0]), each.side))


def readers(scene: Scene) -> Iterator[tuple[int, int, Tally]]:
    """Each value once: the first character whose rules have it, its side, and the value."""
    order, seen = scene.order, set()
    for who, state in scene.states.items():
        for name, tally in state.rules.fight.tallies.items():
            side = order.side_of(who) if order and tally.owner == "side" else 0
            exists = {"table": True, "fight": order and order.has(who), "side": side}[tally.owner]
            if exists and (place := (state.rules.family, name, side)) not in seen:
                seen.add(place)
                yield who, side, tally


def tally_value(view: SceneView, tally: Tally) -> Value | None:
    if not (formula := tally.input.formula):
        return view.tally(tally.name)
    try:
        value: Value = formula(view.context.states[view.who].frame, {SCENE: view})
    except StatwrightError:
        # Such as the least of a side that has nobody in it.
        return None
    return value


def _reads_secret(formula: Formula, *, of_group: bool = False) -> bool:
    """Whether it reads a hidden value, or the sheet of whoever happens to be first."""
    for read in (node.function for node in walk(formula.node) if type(node) is Apply):
        if isinstance(read, TallyRead | GroupRead) and read.hidden:
            return True
        if type(read) is GroupRead and _reads_secret(read.body, of_group=True):
            return True
    return formula.reads_sheet and not of_group
