"""A moment that triggers may wait for, as it is known while its code is being written."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from statwright.ir.expressions import Word
from statwright.play.compiled.code import Compound
from statwright.play.compiled.fighters import Fighter, Group
from statwright.rules.model.inputs import Input
from statwright.rules.model.triggers import Edge, Subject

# Among what triggers have done to a moment, beside the parameters that they changed.
STOPPED, DECIDED, SUCCESS = ":stopped", ":decided", ":success"


class Outer(Compound, frozen=True):
    """The action inside which something happens."""

    who: Fighter
    known_as: frozenset[str]
    params: tuple[tuple[str, Any], ...]


class Occasion(NamedTuple):
    edge: Edge
    subject: Subject
    # Each name by which a trigger may know it, and whether it goes by that name this time.
    names: Mapping[str, Word]
    actor: Fighter
    target: Fighter | Group | None = None
    outer: Outer | None = None
    params: Mapping[str, Any] = {}
    inputs: Mapping[str, Input] = {}
    # Whether it is one moment with others, for triggers that are taken once.
    is_shared: bool = False
