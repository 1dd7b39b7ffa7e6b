"""How a ruleset arranges its sheet."""

from collections.abc import Mapping

from msgspec import Struct

from statwright.errors import InputError
from statwright.language.syntax.tree import walk
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import Definition
from statwright.rules.load.spec import SectionSpec
from statwright.rules.model.inputs import title
from statwright.rules.model.names import look_up


class Section(Struct):
    spec: SectionSpec
    label: str
    keys: list[str]


def make_layout(context: CompileContext) -> list[Section]:
    """The declared sections, then whatever they leave out, so that nothing is unseen."""
    sections, definitions = [], context.definitions
    for name, spec in context.spec.layout.items():
        with context.report.at(spec.at):
            keys = context.members_not_removed(spec.show)
            _check_style(spec, [definitions[key] for key in keys], context)
            sections.append(Section(spec, spec.label or title(name), keys))
    placed = {key for section in sections for key in section.keys}
    left = [key for key, each in definitions.items() if each.listed and key not in placed]
    pools = dict.fromkeys(key for key in left if _is_pool(definitions[key], definitions))
    label = "Other" if sections else "Values"
    if pools:
        sections.append(Section(SectionSpec(style="pools"), "Pools", list(pools)))
    if rest := [key for key in left if key not in pools]:
        sections.append(Section(SectionSpec(), label, rest))
    return sections


def _is_pool(value: Definition, definitions: Mapping[str, Definition]) -> bool:
    """It has a maximum, and stores the points lost."""
    most = definitions.get(f"{value.key}.max")
    return bool(most and most.type.numeric and value.adjusts and value.adjusts[1] < 0)


def _check_style(spec: SectionSpec, shown: list[Definition], context: CompileContext) -> None:
    context.report.spend(len(shown) * len(spec.parts))
    for part in map(fold, spec.parts):
        if shown and not any(f"{each.key}.{part}" in context.names.labels for each in shown):
            context.names.key(f"{shown[0].key}.{part}")
    if spec.style == "pools":
        for each in shown:
            if (most := f"{each.key}.max") not in context.names.labels:
                raise InputError(f'A pool needs a maximum. Add "{most}" = … under [values].')
            if not (each.type.numeric and context.types[most].numeric):
                raise InputError(f"'{each.key}' and its 'max' must be numbers to show as a pool.")
    elif spec.style == "matrix" and not spec.columns:
        raise InputError("A matrix needs 'columns': a heading for each.")
    elif spec.style == "graph":
        axes = [each.input for each in shown[:2] if each.input and each.type.numeric]
        if len(axes) < 2 or any(axis.min is None or axis.max is None for axis in axes):
            raise InputError("A graph shows two inputs first, each with a 'min' and a 'max'.")
    elif spec.style == "calculator":
        calculator = look_up("calculator", spec.calculator, context.calculators)
        over = calculator.params.get(fold(spec.over))
        if not (over and over.choices):
            raise InputError("'over' must name a parameter of the calculator that has choices.")
        if any(param.required for param in calculator.params.values() if param is not over):
            raise InputError("The calculator's other parameters need defaults.")
        formulas = [*calculator.gives.values(), *(formula for _, formula in calculator.lets)]
        terms = sum(1 for formula in formulas for _ in walk(formula.node))
        context.report.spend(len(over.choices) * (terms + len(calculator.params)))
