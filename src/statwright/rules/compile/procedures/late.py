"""Tell which of a check's formulas must wait for its dice."""

from collections.abc import Set

from statwright.errors import StatwrightError
from statwright.language.functions import FUNCTIONS
from statwright.language.syntax.parser import parse
from statwright.language.syntax.tree import Call, Name, walk
from statwright.rules.load.spec import CheckSpec, SourceText
from statwright.rules.model.names import Names

_OF_THE_RESULT = ("roll", "total", "margin", "opposed", "opponent")


def late_names(spec: CheckSpec, names: Names) -> set[str]:
    """The names that are known only after the roll: its results, and the lets that read them."""
    own = {*spec.params, *spec.let}
    late = {*spec.rolls, *(n for n in _OF_THE_RESULT if n not in own and not names.find(n))}
    needed = _needed_early(spec)
    for name, source in spec.let.items():
        if name not in needed and reads_late_names(source, late):
            late.add(name)
    return late


def dice_lets(spec: CheckSpec) -> dict[str, SourceText]:
    """The lets over named rolls that stand for dice: pools, and those that its own dice read."""
    found: dict[str, SourceText] = {}
    needed = _needed_early(spec)
    for name, source in spec.let.items():
        if reads_late_names(source, {*spec.rolls, *found}):
            node = parse(source.text)
            function = FUNCTIONS.get(node.function) if type(node) is Call else None
            if name in needed or (function and function.gives == "pool"):
                found[name] = source
    return found


def reads_late_names(source: SourceText, late: Set[str]) -> bool:
    return not late.isdisjoint(_names_read(source))


def _needed_early(spec: CheckSpec) -> set[str]:
    required = (each for rule in spec.require.values() for each in (rule.that, rule.message))
    sources = [spec.dice, spec.bonus, spec.target, *spec.rolls.values(), *required]
    needed = {name for source in sources if source for name in _names_read(source)}
    for name, source in reversed(spec.let.items()):
        if name in needed:
            needed |= _names_read(source)
    return needed


def _names_read(source: SourceText) -> set[str]:
    """With `given(roll)`, a formula is about the roll that was typed, which is known early."""
    try:
        nodes = list(walk(parse(source.text)))
    except StatwrightError:
        # It is reported where the formula is compiled.
        return set()
    asked = (
        each
        for call in nodes
        if type(call) is Call and call.function == "given"
        for each in call.arguments
    )
    typed = {each.key for each in asked if type(each) is Name}
    return {each.key.partition(".")[0] for each in nodes if type(each) is Name} - typed
