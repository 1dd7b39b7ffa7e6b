"""Fill in the sheet model from a character's state."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

from statwright import dice
from statwright.character.build.legality import evaluate_if_known, review
from statwright.character.entry_changes import changes_of, stated_fields
from statwright.character.record import Entry
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.syntax.tree import Value
from statwright.language.values import fold, show_signed, show_value
from statwright.phrases import upper_first
from statwright.play.calculators import calculate
from statwright.rules.compile.layout import Section
from statwright.rules.model.inputs import Input, title
from statwright.rules.ruleset import Ruleset
from statwright.views.charges import charges_of, reaction_lines
from statwright.views.effects import effect_lines, inactive_effect_texts, own_effects
from statwright.views.sheet_model import (
    Cell,
    Condition,
    EffectLine,
    EntryLine,
    Graph,
    ListPanel,
    Panel,
    Pool,
    Sheet,
)


def make_sheet(ruleset: Ruleset, state: State) -> Sheet:
    rules, record = state.rules, state.record
    builder = _PanelBuilder(state)
    panels = [builder.panel(section) for section in rules.layout]
    worn = {line.name: line for line in effect_lines(state, lambda each: each.from_entry)}
    return Sheet(
        name=record.name,
        ruleset=ruleset.id,
        game=ruleset.name,
        subtitle=subtitle_of(state),
        method=record.method,
        options=list(record.options),
        panels=[p for p in [*panels, *builder.trackers()] if p.cells or p.pools or p.table],
        conditions=conditions_of(state),
        effects=own_effects(state),
        charges=charges_of(state),
        reactions=reaction_lines(state),
        lists=[_list_panel(state, key, worn) for key in rules.lists],
        notices=review(state).remarks,
        house_rules=[ruling.text for ruling in rules.rulings if ruling.on_sheet],
        notes=str(state.values.get("notes", "")),
        credit=rules.spec.credit,
    )


def subtitle_of(state: State) -> str:
    return " ".join(state.rules.subtitle(state.frame).split()) if state.rules.subtitle else ""


def conditions_of(state: State) -> list[Condition]:
    holding = (
        state.rules.definitions[key] for key in state.rules.conditions if state.values.get(key)
    )
    return [
        Condition(each.key, each.label, evaluate_if_known(each.told, state) or each.text)
        for each in holding
    ]


def pools_of(state: State) -> list[Pool]:
    """The game's pools and the player's own, for a roster or a fight."""
    keys = [key for each in state.rules.layout if each.spec.style == "pools" for key in each.keys]
    return _pools(state, [*keys, *state.trackers])


def shown(state: State, key: str) -> str:
    """A value as the game prints it."""
    definition = state.program.definitions[key]
    value = definition.shown(state.frame) if definition.shown else state.values[key]
    if definition.input and isinstance(value, str):
        value = definition.input.choices.get(value, value)
    text = show_signed(value) if definition.signed else show_value(value)
    return f"{text} {definition.unit}" if definition.unit else text


def table_key(calculator: str, row: str, column: str) -> str:
    """The name by which a cell of a calculator's table is explained."""
    return f"{calculator}.{row}.{column}"


def field_text(field: Input, value: Value) -> str:
    return field.choices.get(value, value) if isinstance(value, str) else show_value(value)


def _is_shown(state: State, key: str) -> bool:
    when = state.program.definitions[key].shown_when
    return key in state.values and (not when or when(state.frame))


def _pools(state: State, keys: Iterable[str]) -> list[Pool]:
    """Those of the keys that have a maximum."""
    definitions, values = state.program.definitions, state.values
    return [
        Pool(
            key=key,
            label=definitions[key].label,
            short=definitions[key].short,
            current=values[key],
            max=values[f"{key}.max"],
            temp=values.get(f"{key}.temp", 0),
        )
        for key in keys
        if f"{key}.max" in values
    ]


class _PanelBuilder:
    def __init__(self, state: State) -> None:
        self._state, self._work = state, dice.OddsBudget()

    @cached_property
    def _unaffected_values(self) -> dict[str, Any]:
        return self._state.without_effects(rested=True, traits=True).values

    def panel(self, section: Section) -> Panel:
        spec, state = section.spec, self._state
        panel = Panel(label=section.label, style=spec.style, about=spec.about)
        keys = [key for key in section.keys if _is_shown(state, key)]
        if spec.changed:
            defaults = state.rules.inputs
            keys = [k for k in keys if k not in defaults or state.values[k] != defaults[k].default]
        parts = [fold(part) for part in spec.parts]
        if spec.style == "pools":
            panel.pools = self._pools(keys)
        elif spec.style == "calculator":
            self._fill_calculator_table(panel, fold(spec.calculator), fold(spec.over))
        else:
            panel.cells = [self._cell(key, parts) for key in keys]
            panel.columns = spec.columns or [self._heading(section.keys, part) for part in parts]
            panel.rows = spec.rows
        if spec.style == "graph" and keys[:2] == section.keys[:2]:
            x, y = (state.rules.inputs[key] for key in keys[:2])
            x_range, y_range = ((axis.min or 0, axis.max or 0) for axis in (x, y))
            panel.graph = Graph(x_range=x_range, y_range=y_range, corners=spec.corners)
        return panel

    def trackers(self) -> Iterator[Panel]:
        keys = self._state.trackers
        cells = [self._cell(key) for key in keys if f"{key}.max" not in self._state.values]
        yield Panel(label="Tracked pools", style="pools", pools=self._pools(keys), trackers=True)
        yield Panel(label="Trackers", style="values", cells=cells, trackers=True)

    def _cell(self, key: str, parts: Sequence[str] = (), *, as_part: bool = False) -> Cell:
        state = self._state
        definition = state.program.definitions[key]
        part_keys = [f"{key}.{part}" for part in parts]
        return Cell(
            key=key,
            label=definition.part_label if as_part else definition.label,
            short=definition.short,
            about=definition.about,
            value=state.values[key],
            text=shown(state, key),
            changed=self._change_direction(key),
            parts=[self._cell(k, as_part=True) if k in state.values else None for k in part_keys],
        )

    def _pools(self, keys: Iterable[str]) -> list[Pool]:
        pools = _pools(self._state, keys)
        for pool in pools:
            pool.changed = self._change_direction(f"{pool.key}.max")
        return pools

    def _change_direction(self, key: str) -> int:
        now = self._state.values[key]
        usual = self._unaffected_values.get(key, now)
        return (now > usual) - (now < usual) if self._state.program.types[key].numeric else 0

    def _heading(self, keys: list[str], part: str) -> str:
        definitions = self._state.rules.definitions
        found = (definitions.get(f"{key}.{part}") for key in keys)
        label = next((each.part_label for each in found if each), part)
        return upper_first(label)

    def _fill_calculator_table(self, panel: Panel, name: str, over: str) -> None:
        calculator = self._state.rules.calculators[name]
        panel.columns = [title(output) for output in calculator.gives]
        for choice, label in calculator.params[over].choices.items():
            try:
                results = calculate(self._state, name, {over: choice}, self._work)
                row = [show_value(value) for value in results.values()]
            except StatwrightError:
                row = ["–"] * len(panel.columns)
            panel.rows.append(upper_first(label))
            panel.table.append(row)
            panel.keys.append([table_key(name, choice, output) for output in calculator.gives])


def _entry_effects(state: State, entry: Entry, line: EffectLine | None, columns: list[str]) -> str:
    """An item's own formula is left out if it comes to nothing, or if a column gives it."""
    if not line:
        return ", ".join(inactive_effect_texts(state, entry))
    return ", ".join(
        str(each)
        for each in line.changes
        if not each.ready_made or ((each.applied or each.dice) and each.label not in columns)
    )


def _list_panel(state: State, key: str, applied: dict[str, EffectLine]) -> ListPanel:
    owner = state.rules.lists[key]
    apart = ("name", "active", "notes")
    own = {k: f for k, f in owner.fields.items() if k not in apart and not f.hidden}
    columns = [each.label for each in own.values()] + [each.label for each in owner.values.values()]
    lines = []
    for entry, each_owner, fields in state.entries():
        if each_owner is not owner:
            continue
        stated = stated_fields(entry, owner)
        cells = [field_text(f, stated.get(k, "")) for k, f in own.items()]
        for value in owner.values.values():
            show = show_signed if value.signed else show_value
            cells.append(show(value.formula(state.frame, fields)))
        typed = {k: v for k, v in stated.items() if k != "name"}
        typed |= {f"effect.{k}": n for k, n in changes_of(entry, owner, fields).items()}
        lines.append(
            EntryLine(
                name=entry.name,
                cells=cells,
                effects=_entry_effects(state, entry, applied.get(entry.name), columns),
                active=fields["active"],
                notes=fields["notes"],
                typed=typed,
                source=entry.source,
                granted=entry.granted,
                rollable=owner.rolls(fields),
            )
        )
    if lines:
        # A column that no entry fills would only take up room.
        used = [any(cells) for cells in zip(*(line.cells for line in lines), strict=True)]
        columns = list(compress(columns, used))
        for each in lines:
            each.cells = list(compress(each.cells, used))
    return ListPanel(
        key=key, label=owner.label, rollable=bool(owner.check), columns=columns, entries=lines
    )
