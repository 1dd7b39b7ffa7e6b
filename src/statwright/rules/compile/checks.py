"""Read checks and calculators."""

from statwright.language import types
from statwright.language.resolved import Local
from statwright.language.syntax.tree import walk
from statwright.rules.compile.formula_builder import Workshop
from statwright.rules.compile.resolver import Scope
from statwright.rules.compile.scope import Locals, keep_whole, read_procedure
from statwright.rules.load.spec import (
    CalculatorSpec,
    CheckSpec,
)
from statwright.rules.model.inputs import Input
from statwright.rules.model.procedures import Calculator, Check

_EVERY_CHECK = {
    "modifier": Input(key="modifier", label="Modifier", default=0, about="Added to the roll."),
    "roll": Input(
        key="roll", label="Roll", optional=True, about="The dice, if rolled at the table."
    ),
}
# The engine itself does arithmetic with these parameters.
_WHOLE_IN_CHECKS = ("modifier", "roll")


def make_calculator(key: str, spec: CalculatorSpec, shop: Workshop) -> Calculator:
    seen = Locals(shop, Scope(asks=("chance",)))
    shared = read_procedure(key, spec, seen)
    if not spec.gives:
        shop.report.lacks(spec.at, "A calculator needs 'gives': the results that it works out.")
    return Calculator(**shared, gives=dict(seen.lets(spec.gives)))


def make_check(key: str, spec: CheckSpec, shop: Workshop) -> Check:
    seen = Locals(shop, Scope())
    shared = read_procedure(key, spec, seen, _EVERY_CHECK)
    keep_whole(_WHOLE_IN_CHECKS, spec, shared["params"], shop)
    dice = seen.formula(shop.needed(spec, "dice", "0"), types.WHOLE, rolls=True)
    bonus = seen.optional(spec.bonus, types.NUMBER)
    formulas = filter(None, [dice, bonus, *(formula for _, formula in shared["lets"])])
    locals_read = {n.name for each in formulas for n in walk(each.node) if isinstance(n, Local)}
    if spec.against and "difficulty" not in spec.params:
        shop.report.add(spec.against.at, "'against' needs a parameter called 'difficulty'.")
    check = Check(
        **shared,
        dice=dice,
        bonus=bonus,
        target=seen.optional(spec.target, types.NUMBER),
        under=spec.under,
        succeeds=seen.optional(spec.succeeds, types.FLAG),
        fails=seen.optional(spec.fails, types.FLAG),
        against=shop.formula(spec.against, types.WHOLE) if spec.against else None,
        adds_modifier="modifier" not in locals_read,
    )
    seen.add("total", types.NUMBER)
    check.grades = {name: seen.formula(s, types.FLAG) for name, s in spec.grades.items()}
    return check
