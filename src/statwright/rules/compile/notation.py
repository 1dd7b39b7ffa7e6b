"""A game's own ways to type a value, such as `3(10)`."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from statwright.errors import InputError, StatwrightError
from statwright.language import types
from statwright.language.resolved import Local
from statwright.language.scalar.compiler import NO_FRAME, Formula
from statwright.language.syntax import patterns
from statwright.language.syntax.tree import Value, walk
from statwright.rules.compile.formulas.formula_builder import FormulaBuilder
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.load.spec import NotationSpec
from statwright.rules.model.inputs import Input, plain_signs, read_dice

_HOLE = patterns.regex(r"\{(\w+)(:dice)?\}")
# Together these bound the backtracking that a pattern can cause.
_MOST_HOLES = 4
_MOST_DICE_HOLES = 2
_LONGEST_TEXT = 80


class Notation(Struct, frozen=True):
    about: str
    pattern: re.Pattern[str]
    # Each hole's name, and whether it holds dice rather than a whole number.
    holes: dict[str, bool]
    when: Formula | None
    assignments: dict[str, Formula]
    # The stat's inputs that its formulas read, by their bare names.
    reads: dict[str, Input]

    def read(self, typed: str, stored: Mapping[str, Any] | None = None) -> dict[str, Value] | None:
        """The inputs that this text sets, or None if it is not in this notation.

        `stored` has the inputs so far, by full key. Those that it lacks are at their defaults.
        """
        text = _compact(typed)
        if len(text) > _LONGEST_TEXT or not (found := self.pattern.fullmatch(text)):
            return None
        try:
            params: dict[str, Value] = {
                name: read_dice(piece, name) if is_dice else int(piece)
                for (name, is_dice), piece in zip(self.holes.items(), found.groups(), strict=True)
            }
        except StatwrightError:
            return None
        for name, each in self.reads.items():
            if (value := (stored or {}).get(each.key, each.default)) is not None:
                params[name] = each.read(value)
        if self.when and not self.when(NO_FRAME, params):
            return None
        return {key: formula(NO_FRAME, params) for key, formula in self.assignments.items()}


def make_notation(
    spec: NotationSpec, stat: str, stored: Mapping[str, Input], context: FormulaBuilder
) -> Notation:
    holes: dict[str, bool] = {}
    pieces = _HOLE.split(_compact(spec.pattern))
    too_many = len(pieces[1::3]) > _MOST_HOLES or pieces[2::3].count(":dice") > _MOST_DICE_HOLES
    if too_many or not spec.pattern:
        most = f"{_MOST_HOLES} {{holes}}, {_MOST_DICE_HOLES} of them for dice"
        context.report.add_missing(spec.at, f"This needs a 'pattern' with up to {most}.")
        return Notation(spec.about, re.compile("(?!)"), {}, None, {}, {})
    own = {
        key.removeprefix(f"{stat}."): stored[key] for key in context.names.stat_inputs.get(stat, ())
    }
    context.report.spend(20 + len(own))
    regex = re.escape(pieces[0])
    for name, is_dice, literal in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if name in holes:
            regex += f"(?:\\{list(holes).index(name) + 1})"
        else:
            holes[name] = bool(is_dice)
            regex += "(.+)" if is_dice else "([0-9]{1,30})"
        regex += re.escape(literal)

    local_types = {name: each.type for name, each in own.items()}
    local_types |= {name: types.DICE if is_dice else types.WHOLE for name, is_dice in holes.items()}
    scope = Scope(locals=frozenset(local_types))
    assignments = {}
    for name, source in spec.set.items():
        key = f"{stat}.{name}" if f"{stat}.{name}" in stored else name
        with context.report.at(source.at):
            if key not in stored:
                raise InputError(f"Notation can only set an input, and '{name}' is not one.")
            wanted = context.types[key]
            assignments[key] = context.formula(
                source, wanted, scope, local_types, reads_sheet=False
            )
    when = context.optional(
        spec.when, types.FLAG, scope, local_types=local_types, reads_sheet=False
    )
    nodes = (node for each in [when, *assignments.values()] if each for node in walk(each.node))
    reads = {n.name: own[n.name] for n in nodes if isinstance(n, Local) and n.name not in holes}
    return Notation(spec.about or spec.pattern, re.compile(regex), holes, when, assignments, reads)


def _compact(text: str) -> str:
    return "".join(plain_signs(text).lower().replace("×", "*").split())
