"""Say what is so: `Hit Points 22 is at least 0`, `Ada is undead`."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from statwright.rules.compile.definitions import Definition
from statwright.views.explanation.plain.working import (
    Binding,
    Parts,
    Phrase,
    Term,
    Working,
    bound,
    is_bare,
    listed,
)

# Each comparison's words where it holds, and where it does not.
_RELATIONS = {
    "==": (" is ", " is not "),
    "!=": (" is not ", " is "),
    "<": (" is below ", " is at least "),
    ">=": (" is at least ", " is below "),
    ">": (" is above ", " is at most "),
    "<=": (" is at most ", " is above "),
    "in": (" is among ", " is not among "),
}


def verdict(value: bool, reasons: Iterable[Working]) -> Working:
    return Term(value=value, because=tuple(reasons))


def stated(value: bool, words: str) -> Working:
    return verdict(value, [Phrase(value=True, parts=(words,))])


def compared(left: Working, operator: str, right: Working, holds: bool) -> Working:
    if is_bare(left) and is_bare(right):
        return verdict(holds, [*left.because, *right.because])
    relation = _RELATIONS[operator][not holds]
    parts: Parts = (*bound(left, Binding.SUM), relation, *bound(right, Binding.SUM))
    # `Direction is sideways` says more than `Direction sideways is not forward`.
    just_name_it = is_bare(right) and (relation == " is " or isinstance(left.value, str))
    if just_name_it and isinstance(left, Term) and left.label:
        parts = (left.label, " is ", Term(value=left.value, subject=left.subject))
    return verdict(holds, [Phrase(value=True, parts=parts)])


def items(each: Sequence[Working]) -> Working:
    values = tuple(item.value for item in each)
    return Phrase(value=values, parts=listed(each), binds=Binding.SUM)


def flag(definition: Definition, value: bool, name: str, stat_label: str) -> Working:
    """A condition is said of the character or of its stat. Any other flag has only its label."""
    verb = "is" if value else "is not"
    if definition.role == "condition" and not definition.stat:
        return stated(value, f"{name} {verb} {_lowered(definition.label)}")
    if definition.part_label and (definition.role == "condition" or definition.hidden):
        return stated(value, f"{stat_label} {verb} {definition.part_label}")
    return switch(definition.label, value)


def switch(label: str, value: bool) -> Working:
    return stated(value, f"“{label}” is {'on' if value else 'off'}")


def noted(value: bool, note: Parts) -> Working:
    return verdict(value, [Phrase(value=True, parts=(*note, " is ", Term(value=value)))])


def as_number(working: Working) -> Working:
    """A flag in arithmetic counts as 1 or 0, for its reasons."""
    if isinstance(working.value, bool):
        return structs.replace(working, value=int(working.value))
    return working


def _lowered(label: str) -> str:
    return label[:1].lower() + label[1:] if label[1:].islower() else label
