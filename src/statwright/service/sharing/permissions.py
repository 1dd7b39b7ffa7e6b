"""What a player may do with a link, where the GM may do more.

A change is judged by the stored inputs that it moved, not by what was typed, so no other
spelling, group or notation gets around it.
"""

from collections.abc import Collection, Iterable, Set

from statwright.character.build.inputs import InputReader
from statwright.character.build.legality import scores_of
from statwright.character.state import State
from statwright.errors import RefusedError
from statwright.facade.character import Game
from statwright.language.resolved import keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.values import fold
from statwright.play.disabling_effects import disabling_effects
from statwright.rules.compile.methods import Method
from statwright.rules.rules import Rules
from statwright.service.games import settings
from statwright.service.games.settings import Settings
from statwright.service.transaction import Transaction


def inputs_editable_in_play(tx: Transaction, state: State) -> set[str]:
    """The inputs that a player may correct: all but the table's, and what the method rests on."""
    rules = state.rules
    table = InputReader(rules, {}, play=True)
    table.enter(settings.read(tx, state.record.ruleset).values)
    method = rules.methods.get(state.record.method)
    allowed = {key for key, each in rules.inputs.items() if each.type.kind != "dice"}
    allowed -= values_behind_methods(rules, rules.methods.values())
    if method and not method.play:
        # What a notation sets, such as a multiplier on a score, is hidden. So is an optional stat.
        allowed -= {
            key
            for key, each in rules.inputs.items()
            if (rules.definitions[key].hidden and not each.play) or key in rules.optional_stats
        }
        allowed -= {score.input for score in method.scores} - rules.rolled_for_play
        allowed |= {score.input for score in scores_of(state, method) if not score.roll}
    return allowed - table.inputs.keys() - set(rules.lasting_conditions)


def inputs_editable_at_creation(tx: Transaction, state: State) -> set[str]:
    """Under a method, only words, choices, and the numbers that the method keeps in check."""
    rules, allowed = state.rules, inputs_editable_in_play(tx, state)
    method = rules.methods[state.record.method]
    if method.play:
        return allowed | set(rules.lasting_conditions)
    chosen = {key for key, each in rules.inputs.items() if each.named or not each.type.numeric}
    axes = {key for each in rules.layout if each.spec.style == "graph" for key in each.keys[:2]}
    limits = [each.that for each in rules.limits if method.key in each.methods and not each.notice]
    limited = {
        key
        for formula in limits
        for key in keys_read(formula.node)
        if key in rules.inputs and rules.inputs[key].max is not None
    }
    allowed -= {score.input for score in method.rolled}
    return allowed & (chosen | axes | limited | {score.input for score in method.scores})


def selectable_options(game: Game, table: Settings) -> list[str]:
    """What an invited player may choose among: each `one_of` set that the table leaves open."""
    options = game.ruleset.options
    settled = {"", *(fold(options[key].one_of) for key in table.options if key in options)}
    return [key for key, each in options.items() if fold(each.one_of) not in settled]


def require_only_allowed_changes(before: State, after: State, allowed: Set[str]) -> None:
    definitions = after.rules.definitions
    if beyond := sorted(changed_inputs(before, after) - allowed):
        owners = (definitions[definitions[key].stat or key].label for key in beyond)
        raise RefusedError(f"Only the GM can set {', '.join(dict.fromkeys(owners))} like that.")


def changed_inputs(before: State, after: State) -> set[str]:
    """A printed number counts under its own key, which is no input, and so is never allowed."""
    old, new = ({**each.frame.stored, **each.record.printed} for each in (before, after))
    return {key for key in {**old, **new} if old.get(key) != new.get(key)}


def values_read_by(rules: Rules, formulas: Iterable[Formula | None]) -> set[str]:
    """Every value that these formulas read, directly or not."""
    pending = [key for formula in formulas if formula for key in keys_read(formula.node)]
    found: set[str] = set()
    while pending:
        if (key := pending.pop()) not in found:
            found.add(key)
            pending += rules.definitions[key].reads
    return found


def values_behind_methods(rules: Rules, methods: Collection[Method]) -> set[str]:
    """The values behind budgets, ranges, dice and prices, the scores themselves apart."""
    scores = [score for method in methods for score in method.scores]
    formulas = [method.budget for method in methods]
    formulas += [each for s in scores for each in (s.min, s.max, s.roll, s.cost)]
    return values_read_by(rules, formulas) - {score.input for score in scores}


def require_restraints_kept(before: State, after: State) -> None:
    """One who is kept from acting cannot free themselves, by whatever means."""
    for effect in disabling_effects(before):
        if effect not in after.record.effects:
            raise RefusedError(f"Only the GM can end or change {effect.name}.")
