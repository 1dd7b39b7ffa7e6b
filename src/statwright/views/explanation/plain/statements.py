"""The statements that follow "because": `Hit Points 22 is at least 0`, `Ada is undead`."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from statwright.character.state import State
from statwright.phrases import lower_first
from statwright.rules.compile.definitions import Definition
from statwright.views.explanation.plain.working import (
    Parts,
    Phrase,
    Precedence,
    Term,
    Working,
    join_with_and,
)

# Each comparison's words where it holds, and where it does not.
RELATIONS = {
    "==": (" is ", " is not "),
    "!=": (" is not ", " is "),
    "<": (" is below ", " is at least "),
    ">=": (" is at least ", " is below "),
    ">": (" is above ", " is at most "),
    "<=": (" is at most ", " is above "),
    "in": (" is among ", " is not among "),
}


def with_reasons(value: bool, reasons: Iterable[Working]) -> Working:
    return Term(value=value, because=tuple(reasons))


def with_reason_text(value: bool, words: str) -> Working:
    return with_reasons(value, [Phrase(value=True, parts=(words,))])


def comparison(left: Working, operator: str, right: Working, holds: bool) -> Working:
    if left.is_constant and right.is_constant:
        return with_reasons(holds, [*left.because, *right.because])
    relation = RELATIONS[operator][not holds]
    parts: Parts = (*left.bracketed(Precedence.SUM), relation, *right.bracketed(Precedence.SUM))
    # `Direction is sideways` says more than `Direction sideways is not forward`.
    just_name_it = right.is_constant and (relation == " is " or isinstance(left.value, str))
    if just_name_it and isinstance(left, Term) and left.label:
        parts = (left.label, " is ", Term(value=left.value, subject=left.subject))
    return with_reasons(holds, [Phrase(value=True, parts=parts)])


def list_phrase(each: Sequence[Working]) -> Working:
    values = tuple(item.value for item in each)
    return Phrase(value=values, parts=join_with_and(each), precedence=Precedence.SUM)


def flag_statement(definition: Definition, value: bool, name: str, stat_label: str) -> Working:
    """A condition is said of the character or of its stat. Any other flag has only its label."""
    verb = "is" if value else "is not"
    if definition.role == "condition" and not definition.stat:
        return with_reason_text(value, f"{name} {verb} {lower_first(definition.label)}")
    if definition.part_label and (definition.role == "condition" or definition.hidden):
        return with_reason_text(value, f"{stat_label} {verb} {definition.part_label}")
    return on_or_off(definition.label, value)


def has(value: bool, state: State, what: object) -> Working:
    return with_reason_text(
        value, f"{state.record.name} {'has' if value else 'does not have'} {what}"
    )


def on_or_off(label: str, value: bool) -> Working:
    return with_reason_text(value, f"“{label}” is {'on' if value else 'off'}")


def value_with_note(value: object, words: str, operands: Sequence[Working]) -> Working:
    """Such as `4 (pace for run)`. For a flag, the note becomes its reason."""
    note = (words, *join_with_and(operands)) if operands else ()
    if not isinstance(value, bool):
        return Term(value=value, note=note, setting=True)
    reason = Phrase(value=True, parts=(*note, " is ", Term(value=value)))
    return with_reasons(value, [reason] if note else [])


def as_number(working: Working) -> Working:
    """A flag in arithmetic counts as 1 or 0, and keeps its reasons."""
    if isinstance(working.value, bool):
        return structs.replace(working, value=int(working.value))
    return working
