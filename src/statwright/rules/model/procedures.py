"""Actions, checks and calculators: formulas with parameters, ready to run."""

from typing import NamedTuple

from msgspec import Struct

from statwright.language.resolved import Part
from statwright.language.scalar.compiler import Formula
from statwright.language.syntax.tree import Name
from statwright.rules.model.inputs import Input


class Requirement(NamedTuple):
    that: Formula
    message: Formula


class Procedure(Struct, kw_only=True):
    key: str
    label: str
    about: str
    params: dict[str, Input]
    lets: list[tuple[str, Formula]]
    requirements: list[Requirement]


class Step(Struct, kw_only=True):
    when: Formula | None = None
    # The name for each item in turn, and the parameter or fixed keys that give the items.
    each: tuple[str, str | tuple[str, ...]] | None = None
    action: str = ""
    arguments: dict[str, Formula] = {}
    assignments: list[tuple[Name | Part, Formula]] = []
    says: Formula | None = None


class Action(Procedure, kw_only=True):
    steps: list[Step]
    quick: bool


class Check(Procedure, kw_only=True):
    dice: Formula
    bonus: Formula | None
    target: Formula | None
    # Whether low is good: the dice must be at most the target plus the bonus.
    under: bool
    succeeds: Formula | None
    fails: Formula | None
    # The difficulty that a character sets when this is rolled against them.
    against: Formula | None
    # False where the formulas place `modifier` themselves, as a dice pool does.
    adds_modifier: bool
    # Each grade's label, with its test of the `total`.
    grades: dict[str, Formula] = {}


class Calculator(Procedure, kw_only=True):
    gives: dict[str, Formula]
