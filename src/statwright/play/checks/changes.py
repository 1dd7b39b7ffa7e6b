"""What effects, entries and conditions add to a check."""

from typing import Any

from statwright import dice
from statwright.character.state import State
from statwright.language.resolved import Local, Part
from statwright.language.scalar.compiler import Params
from statwright.language.specialize import bind
from statwright.language.syntax.tree import Chain, Label, Name, Node, walk
from statwright.play.checks.effect_dice import apply_effect_formula, change_in_value
from statwright.rules.model.procedures import Check
from statwright.rules.model.program import CHECKS, VALUE, CheckModifier, amount_if_best


def number_added(state: State, check: Check) -> int:
    """It goes where the check's `modifier` goes, which may be the size of a pool."""
    if not (state.modifiers.check_changes or state.rules.carried_to_checks):
        return 0
    counted = _changes_to(state, {CHECKS + check.key})
    return sum(change_amount(state, each) for each in counted if not each.amount.random)


def dice_added(state: State, check: Check, params: Params) -> Node | None:
    if not state.check_changes:
        return None
    counted = _changes_to(state, {CHECKS + check.key, *keys_read_by_bonus(check, params)})
    rolled: dict[str, list[Node]] = {}
    for each in counted:
        if each.amount.random:
            rolled.setdefault(each.key, []).append(Label(change_amount(state, each), each.name))
    changes = [change_in_value(state, key, _total(terms)) for key, terms in rolled.items()]
    return _total(changes) if changes else None


def _total(terms: list[Node]) -> Node:
    return Chain(terms[0], tuple(("+", each) for each in terms[1:])) if terms[1:] else terms[0]


def _changes_to(state: State, keys: set[str]) -> list[CheckModifier]:
    return stacking_changes(state, [each for each in state.check_changes if each.key in keys])


def change_amount(state: State, change: CheckModifier) -> Any:
    """A number, or dice with the character's values written in."""
    params = {VALUE: change.value}
    if change.amount.random:
        return apply_effect_formula(state, change.key, bind(change.amount, state.frame, params))
    return change.amount(state.frame, params)


def stacking_changes(state: State, changes: list[CheckModifier]) -> list[CheckModifier]:
    """Of those of one type, the best bonus and the worst penalty. Dice rank by their mean."""
    counted = []
    for change in changes:
        rivals = [each for each in changes if each.type == change.type] if change.type else []
        if len(rivals) < 2 or amount_if_best(
            rivals.index(change), *(_mean(state, r) for r in rivals)
        ):
            counted.append(change)
    return counted


def _mean(state: State, change: CheckModifier) -> Any:
    found = change_amount(state, change)
    return dice.odds(found).mean if change.amount.random else found


def keys_read_by_bonus(check: Check, params: Params) -> set[str]:
    keys = set()
    for node in walk(check.bonus.node) if check.bonus else ():
        if type(node) is Name:
            keys.add(node.key)
        elif type(node) is Part and type(node.selector) is Local:
            keys.add(node.keys.get(params.get(node.selector.name, ""), ""))
    return keys
