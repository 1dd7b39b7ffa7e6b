"""Trace a sheet, its limits and its checks' chances into terms for many characters at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from statwright.character.build.legality import Constraint
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.columns.arrays import FAULT
from statwright.language.columns.graph import Term, fallible, reads
from statwright.language.columns.kernels import CALL_WORK, ColumnOperation
from statwright.language.columns.tracer import Tracer
from statwright.language.resolved import Ask, Local, Part, Stored, keys_read
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Name, Node, walk
from statwright.play.calculators import answer_chance
from statwright.rules.model.contents import MESSAGE_FIELDS, formula_nodes
from statwright.rules.model.procedures import Procedure
from statwright.rules.model.program import Program

_CHANCE_WORK = 75 * CALL_WORK
_CACHED_CHANCES, _CACHED_GAMES = 1 << 16, 8
# A check's fields that hold only messages, or that are read from an opponent.
UNEVALUATED_FIELDS = (*MESSAGE_FIELDS, "against", "defenseless")


class SheetTracer(Tracer):
    """The sheets of every character that differs from `state` only in these stored inputs."""

    def __init__(self, state: State, varying: Sequence[str]) -> None:
        super().__init__(state.program.definitions, state.frame, varying)
        self._state = state
        self._bits, self._sources = _input_dependencies(state.program)
        self._varying = sum(self._bits.get(key, 0) for key in self.inputs)

    def may_vary(self, key: str) -> bool:
        return bool(self._sources[key] & self._varying)

    def inputs_behind(self, formulas: Iterable[Formula]) -> list[str]:
        """The stored inputs that these may read, directly or through any value or check."""
        nodes = [node for each in formulas for node in walk(each.node)]
        for key in {node.check for node in nodes if type(node) is Ask}:
            nodes += formula_nodes(self._state.rules.checks[key], UNEVALUATED_FIELDS)
        found = 0
        for node in nodes:
            if type(node) is Stored:
                found |= self._bits.get(node.key, 0)
            elif type(node) in (Name, Part):
                found = reduce(
                    or_, map(self._sources.__getitem__, _value_keys_read(node, {})), found
                )
        return [key for key, bit in self._bits.items() if bit & found]

    def meets(self, condition: Constraint) -> Term:
        """The opposite of `condition.is_broken`, for everyone at once."""
        if not (applies := not condition.key or self.present(condition.key)):
            return True
        kept = self.formula(condition.formula.node)
        if condition.test:
            kept = self.call(condition.test, *map(self.stored, condition.inputs), kept)
        if condition.notice:
            # It may be broken, but its formula must still be worked out.
            kept = self.choose(kept, True, True)
        lacking: Term = False
        for key in keys_read(condition.formula.node) if fallible(kept) else ():
            lacking = self.choose(self.present(key), lacking, True)
        if lacking is not False:
            kept = self.choose(self.known(kept), kept, lacking)
        return self.choose(applies, kept, True)

    def ask(self, node: Ask, arguments: Sequence[Term]) -> Term:
        """Asks one character for each distinct set of the values that the check reads."""
        names = tuple(name for name, _ in node.keywords)
        check = self._state.rules.checks[node.check]
        varying = self.read_by(check, dict(zip(names, arguments, strict=True)))
        state = _writable_copy(self._state)

        @lru_cache(_CACHED_CHANCES)
        def chance(*values: Any) -> Fraction:
            given, read = values[: len(names)], values[len(names) :]
            if FAULT in given:
                raise StatwrightError("This score cannot be picked.")
            for (part, key), value in zip(varying, read, strict=True):
                if value is FAULT:
                    getattr(state.frame, part).pop(key, None)
                else:
                    getattr(state.frame, part)[key] = value
            return answer_chance(state, node.question, node.check, names, *given)

        return self.apply(
            ColumnOperation(chance, True, _CHANCE_WORK), *arguments, *varying.values()
        )

    def read_by(
        self, procedure: Procedure, given: Mapping[str, Term]
    ) -> dict[tuple[str, str], Term]:
        """What varies among the things that it reads, each by its part of the frame and its key."""
        picks = {
            key: given.get(key, param.default) for key, param in procedure.params.items()
        } | self._resolve_picks(procedure, given)
        found = {}
        for node in self._formula_nodes(procedure, given):
            if type(node) is Stored:
                found["stored", node.key] = self.stored(node.key)
            for key in _value_keys_read(node, picks):
                found["values", key] = self.value(key)
        return {place: term for place, term in found.items() if reads(term)}

    def _resolve_picks(self, procedure: Procedure, given: Mapping[str, Term]) -> dict[str, Any]:
        """A pick may be typed by any of its names."""
        picks = {}
        for key, typed in given.items():
            if procedure.params[key].picks and isinstance(typed, str):
                with suppress(StatwrightError):
                    picks[key] = procedure.params[key].read(typed)
        return picks

    def _formula_nodes(self, procedure: Procedure, given: Mapping[str, Term]) -> Iterator[Node]:
        yield from formula_nodes(procedure, UNEVALUATED_FIELDS)
        for key, typed in given.items():
            # A number may be typed as a formula of its own.
            if isinstance(typed, str) and procedure.params[key].type.numeric:
                with suppress(StatwrightError):
                    yield from walk(self._state.program.formula(typed, asks=False).node)


@lru_cache(_CACHED_GAMES)
def _input_dependencies(program: Program) -> tuple[dict[str, int], dict[str, int]]:
    """A bit for each stored input, and for each value the bits of all that it depends on."""
    bits: dict[str, int] = {}
    sources: dict[str, int] = {}
    for each in program.ordered:
        nodes = [*walk(each.node), *(walk(each.present) if each.present else ())]
        own = [bits.setdefault(n.key, 1 << len(bits)) for n in nodes if type(n) is Stored]
        sources[each.key] = reduce(or_, [*own, *(sources[key] for key in each.reads)], 0)
    return bits, sources


def _value_keys_read(node: Node, picks: Mapping[str, Any]) -> list[str]:
    match node:
        case Name():
            return [node.key]
        case Part(selector=Local(name=name)) if isinstance(picks.get(name), str):
            return [node.keys[picks[name]]] if picks[name] in node.keys else []
        case Part():
            return list(node.keys.values())
    return []


def _writable_copy(state: State) -> State:
    """A copy whose values and stored inputs may be written over."""
    scratch = copy(state)
    scratch.values = dict(state.values)
    scratch.frame = state.frame._replace(values=scratch.values, stored=dict(state.frame.stored))
    return scratch
