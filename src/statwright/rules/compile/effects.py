"""Read what effects and conditions change."""

from collections.abc import Mapping

from statwright.errors import InputError, UnknownNameError
from statwright.language import types
from statwright.language.resolved import Given, keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Logic, Name, Node, Unary
from statwright.language.types import Type
from statwright.language.values import fold
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.definitions import Definition
from statwright.rules.compile.procedures.scope import Environment
from statwright.rules.load.spec import ConditionSpec, EffectSpec, SourceText
from statwright.rules.model.inputs import find_key, read_number
from statwright.rules.model.names import Names
from statwright.rules.model.procedures import Check, dependent_lets
from statwright.rules.model.program import (
    CHECKS,
    CheckModifier,
    FormulaEffect,
    Program,
    effect_type,
)

NO_CHECK_ADDS = "No check adds {}, so it cannot take dice. Name a check instead."


def takes_dice(key: str, checks: Mapping[str, Check]) -> bool:
    """Dice are added to a check, or to a value that some check's bonus reads."""
    bonuses = (each.bonus.node for each in checks.values() if each.bonus)
    return key.startswith(CHECKS) or any(key in keys_read(each) for each in bonuses)


def require_place_for_dice(key: str, checks: Mapping[str, Check]) -> None:
    """An effect's dice are added to the total, which is wrong where a modifier is not."""
    check = checks[key.removeprefix(CHECKS)] if key.startswith(CHECKS) else None
    if check and dependent_lets("modifier", check.lets) & check.dice.locals_read:
        raise InputError(
            f"An effect on {check.label} changes what is rolled. Give a whole number, not dice."
        )


def change_target(
    name: str, definitions: Mapping[str, Definition], names: Names
) -> tuple[str, Type]:
    """The key of what an effect changes, be it a number, a condition or a check, and its type."""
    if not names.find(name) and (check := find_key(name.removeprefix(CHECKS), names.checks)):
        return CHECKS + check, types.WHOLE
    if name.startswith(CHECKS) and not names.find(name):
        raise UnknownNameError.among("check", name.removeprefix(CHECKS), names.checks)
    target = definitions[names.key(name, names.checks)]
    if target.switchable:
        return target.key, types.FLAG
    if not target.takes_effects:
        kept = target.type.numeric or target.role == "condition"
        why = "is kept by the rules" if kept else "is not a number"
        raise InputError(f"{target.label} {why}, so it cannot take an effect.")
    return target.key, effect_type(target)


def read_changes(sources: Mapping[str, SourceText], env: Environment) -> dict[str, int | str]:
    """Each change as it is stored: a whole number, or a formula's text. A tag is its members."""
    changes: dict[str, int | str] = {}
    context = env.context
    for name, source in sources.items():
        with context.report.at(source.at):
            for member in (not context.names.find(name) and context.names.tagged(name)) or [name]:
                if (known := context.names.find(member)) and known not in context.types:
                    continue
                key, wanted = change_target(member, context.definitions, context.names)
                if wanted == types.FLAG and source.text != "true":
                    raise InputError("An effect can only switch a condition on. Write true.")
                formula = env.formula(source, wanted, rolls=True)
                if formula.random and not takes_dice(key, context.checks):
                    raise InputError(NO_CHECK_ADDS.format(key))
                if formula.type:
                    number = 1 if wanted == types.FLAG else read_number(source.text)
                    changes[key] = number if isinstance(number, int) else source.text
    return dict(sorted(changes.items()))


def condition_changes(
    program: Program, context: CompileContext
) -> tuple[list[FormulaEffect], list[CheckModifier]]:
    """What conditions do to values and to checks, each suspended unless its condition holds."""
    to_values, to_checks = [], []
    for key, each in context.declared.items():
        if not (
            isinstance(each.spec, ConditionSpec) and each.spec.changes and key in context.types
        ):
            continue
        holds: Node = Name(key)
        if key in context.names.optional:
            holds = Logic("and", (Given(holds), holds))
        off, kind = Unary("not", holds), fold(each.spec.type)
        for target, amount in read_changes(each.spec.changes, Environment(context)).items():
            formula = program.amount(target, str(amount), valued=False)
            if formula.random or target.startswith(CHECKS):
                change = CheckModifier(
                    each.label, target, amount, formula, kind, None, Formula(off)
                )
                to_checks.append(change._replace(condition=key))
            else:
                effect = FormulaEffect(each.label, target, str(amount), False, off, type=kind)
                to_values.append(effect._replace(condition=key))
    return to_values, to_checks


def find_effect_key(effects: Mapping[str, EffectSpec], name: str) -> str | None:
    """The ready-made effect that a key or a label means."""
    labelled = (key for key, each in effects.items() if fold(each.label) == fold(name))
    return find_key(name, effects) or next(labelled, None)
