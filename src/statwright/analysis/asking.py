"""A check's exact chance, for many characters."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec import Struct

from statwright.character.checks import answer_chance
from statwright.character.state import State
from statwright.errors import StatwrightError
from statwright.language.columns import FAULT
from statwright.language.compiler import Formula
from statwright.language.kernels import CALL_WORK, Operation
from statwright.language.resolved import Ask, Local, Part, Stored
from statwright.language.steps import Term, reads
from statwright.language.tracing import Tracer
from statwright.language.tree import Name, Node, walk
from statwright.rules.procedures import Procedure, Requirement

_CHANCE_WORK = 75 * CALL_WORK
_REMEMBERED = 1 << 16
# What is only said, or is read from an opponent.
_NOT_ITS_WORK = ("says", "against")


class Sheets(Tracer):
    """The sheets of every character that differs from `state` only in these stored inputs."""

    def __init__(self, state: State, varying: Sequence[str]) -> None:
        super().__init__(state.program.definitions, state.frame, varying)
        self._state = state

    def ask(self, node: Ask, arguments: Sequence[Term]) -> Term:
        """Asks one character for each distinct set of the values that the check reads."""
        names = tuple(name for name, _ in node.keywords)
        check = self._state.rules.checks[node.check]
        varying = self.read_by(check, dict(zip(names, arguments, strict=True)))

        @lru_cache(_REMEMBERED)
        def chance(*values: Any) -> Fraction:
            given, read = values[: len(names)], values[len(names) :]
            if FAULT in given:
                raise StatwrightError
            state = _overwritten(self._state, dict(zip(varying, read, strict=True)))
            return answer_chance(state, node.question, node.check, names, *given)

        return self.apply(Operation(chance, True, _CHANCE_WORK), *arguments, *varying.values())

    def read_by(
        self, procedure: Procedure, given: Mapping[str, Term]
    ) -> dict[tuple[str, str], Term]:
        """What varies among the things that it reads, each by its part of the frame and its key."""
        picks = {
            key: given.get(key, param.default) for key, param in procedure.params.items()
        } | self._spelled_out(procedure, given)
        found = {}
        for node in self._nodes(procedure, given):
            if type(node) is Stored:
                found["stored", node.key] = self.stored(node.key)
            for key in _keys(node, picks):
                found["values", key] = self.value(key)
        return {place: term for place, term in found.items() if reads(term)}

    def _spelled_out(self, procedure: Procedure, given: Mapping[str, Term]) -> dict[str, Any]:
        """A pick may be typed by any of its names."""
        picks = {}
        for key, typed in given.items():
            if procedure.params[key].picks and isinstance(typed, str):
                with suppress(StatwrightError):
                    picks[key] = procedure.params[key].read(typed)
        return picks

    def _nodes(self, procedure: Procedure, given: Mapping[str, Term]) -> Iterator[Node]:
        yield from nodes_of(procedure)
        for key, typed in given.items():
            # A number may be typed as a formula of its own.
            if isinstance(typed, str) and procedure.params[key].type.numeric:
                with suppress(StatwrightError):
                    yield from walk(self._state.program.formula(typed, asks=False).node)


def nodes_of(owner: Any) -> Iterator[Node]:
    """Every node of every formula in a check, an action, a calculator or a list."""
    if isinstance(owner, Formula):
        yield from walk(owner.node)
    elif isinstance(owner, Requirement):
        yield from walk(owner.that.node)
    elif isinstance(owner, Struct):
        for field in owner.__struct_fields__:
            if field not in _NOT_ITS_WORK:
                yield from nodes_of(getattr(owner, field))
    elif isinstance(owner, dict | list | tuple):
        for part in owner.values() if isinstance(owner, dict) else owner:
            yield from nodes_of(part)


def _keys(node: Node, picks: Mapping[str, Any]) -> list[str]:
    match node:
        case Name():
            return [node.key]
        case Part(selector=Local(name=name)) if isinstance(picks.get(name), str):
            return [node.keys[picks[name]]] if picks[name] in node.keys else []
        case Part():
            return list(node.keys.values())
    return []


def _overwritten(state: State, changes: Mapping[tuple[str, str], Any]) -> State:
    parts = {"values": dict(state.values), "stored": dict(state.frame.stored)}
    for (part, key), value in changes.items():
        if value is FAULT:
            parts[part].pop(key, None)
        else:
            parts[part][key] = value
    changed = copy(state)
    changed.values = parts["values"]
    changed.frame = state.frame._replace(values=changed.values, stored=parts["stored"])
    return changed
