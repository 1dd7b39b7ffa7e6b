"""What a character's effects, entries and conditions are doing to it, line by line."""

from collections.abc import Callable

from statwright.character.entry_changes import changes_of, fields_of
from statwright.character.modifiers import Contribution
from statwright.character.record import Effect, Entry
from statwright.character.state import State
from statwright.language.syntax.printer import show
from statwright.language.values import show_signed
from statwright.play.checks.changes import change_amount, stacking_changes
from statwright.rules.model.program import CHECKS, CheckModifier
from statwright.views.sheet_model import EffectChange, EffectLine

AnyModifier = Contribution | CheckModifier


def own_effects(state: State) -> list[EffectLine]:
    """Every effect that was put on the character, as opposed to those of its entries."""
    if not state.effects:
        return []
    found = effect_lines(state, lambda each: not (each.from_entry or each.condition))
    lines = {line.name: line for line in found}
    return [lines.get(effect.name) or _effect_line(state, effect) for effect in state.effects]


def effect_lines(state: State, wanted: Callable[[AnyModifier], bool]) -> list[EffectLine]:
    """One line for each effect, entry or condition that has a change which is wanted."""
    effects = {effect.name: effect for effect in state.effects}
    lines: dict[tuple[str, bool, str], EffectLine] = {}
    modifiers: list[AnyModifier] = [*state.contributions, *state.check_changes]
    for each in filter(wanted, modifiers):
        source = (each.name, each.from_entry, each.condition)
        if source not in lines and (each.from_entry or each.condition):
            lines[source] = EffectLine(each.name, [], lasting=each.from_entry, type=each.type)
        elif source not in lines:
            lines[source] = _effect_line(state, effects[each.name])
        lines[source].changes.append(_effect_change(state, each))
    return list(lines.values())


def inactive_effect_texts(state: State, entry: Entry) -> list[str]:
    """An inactive entry's effects, as they were typed."""
    owner = state.rules.lists[entry.list]
    changes = changes_of(entry, owner, fields_of(entry, owner))
    return [f"{_target_label(state, key)} {show_signed(each)}" for key, each in changes.items()]


def _effect_line(state: State, effect: Effect) -> EffectLine:
    until, each_turn = (str(each or "") for each in (effect.until, effect.each_turn))
    rounds, lasting = effect.rounds, effect.lasting
    ready, value = state.rules.effects.get(effect.source), effect.value
    if ready and ready.secret:
        # A player's copy has the value removed, and the game's default would mislead them.
        value = next(each.value for each in state.record.effects if each.name == effect.name)
    link = effect.hangs_on.name if effect.hangs_on else ""
    return EffectLine(effect.name, [], rounds, lasting, value, effect.type, until, each_turn, link)


def _effect_change(state: State, each: AnyModifier) -> EffectChange:
    change = EffectChange(each.key, _target_label(state, each.key), each.published, 0)
    change.ready_made = isinstance(each.published, str) and _is_ready_made(state, each)
    if isinstance(each, Contribution):
        change.applied = state.amount_before_stacking(each)
        change.outranked = change.applied != state.amount(each)
        change.switches = state.program.definitions[each.key].switchable
        return change
    rivals = [other for other in state.check_changes if other.key == each.key]
    change.outranked = each not in stacking_changes(state, rivals)
    if each.amount.random:
        change.dice = show(change_amount(state, each))
    else:
        change.applied = change_amount(state, each)
    return change


def _is_ready_made(state: State, each: AnyModifier) -> bool:
    holders = state.record.entries if each.from_entry else state.record.effects
    return not any(own.name == each.name and each.key in own.changes for own in holders)


def _target_label(state: State, key: str) -> str:
    if definition := state.program.definitions.get(key):
        return definition.short
    check = state.rules.checks.get(key.removeprefix(CHECKS))
    return check.label if check else key
