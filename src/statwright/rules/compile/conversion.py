"""How a game's attributes map to the traits that all games share."""

from msgspec import Struct

from statwright.errors import InputError
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.rules.compile.context import CompileContext
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.load.spec import ConversionSpec, SourceText, Trait


class MappedAttribute(Struct, frozen=True):
    traits: tuple[Trait, ...]
    # The attribute's number on the game's scale.
    score: Formula


class Conversion(Struct, frozen=True):
    # An ordinary human's score, and the best that a human reaches.
    average: int
    peak: int
    attributes: dict[str, MappedAttribute]


def make_conversion(spec: ConversionSpec, context: CompileContext) -> Conversion:
    if spec.peak <= spec.average:
        context.report.add(spec.at, "The human 'peak' must be higher than the human 'average'.")
    attributes = {}
    for name, traits in spec.traits.items():
        if name in context.removed:
            continue
        with context.report.at(spec.at.child(f"traits.{name}")):
            definition = context.definitions[context.names.key(name)]
            if not (definition.typed or definition.input):
                raise InputError(f"'{name}' is not a score that a player types.")
            source = spec.score or SourceText("this", spec.at.child(f"traits.{name}"))
            score = context.formula(source, types.NUMBER, Scope(stat=definition.key))
            attributes[definition.key] = MappedAttribute(tuple(traits), score)
    return Conversion(spec.average, spec.peak, attributes)
