"""How a game's attributes map to the traits that all games share."""

from msgspec import Struct

from statwright.errors import InputError
from statwright.language import types
from statwright.language.scalar.compiler import Formula
from statwright.rules.compile.context import Context
from statwright.rules.compile.formulas.resolver import Scope
from statwright.rules.load.mistakes import under
from statwright.rules.load.spec import ConversionSpec, Source, Trait


class Mapped(Struct, frozen=True):
    traits: tuple[Trait, ...]
    # The attribute's number on the game's scale.
    score: Formula


class Conversion(Struct, frozen=True):
    # An ordinary human's score, and the best that a human reaches.
    average: int
    peak: int
    attributes: dict[str, Mapped]


def make_conversion(spec: ConversionSpec, shop: Context) -> Conversion:
    if spec.peak <= spec.average:
        shop.report.add(spec.at, "The human 'peak' must be higher than the human 'average'.")
    attributes = {}
    for name, traits in spec.traits.items():
        if name in shop.removed:
            continue
        with shop.report.at(under(spec.at, f"traits.{name}")):
            definition = shop.definitions[shop.names.key(name)]
            if not (definition.typed or definition.input):
                raise InputError(f"'{name}' is not a score that a player types.")
            source = spec.score or Source("this", under(spec.at, f"traits.{name}"))
            score = shop.formula(source, types.NUMBER, Scope(stat=definition.key))
            attributes[definition.key] = Mapped(tuple(traits), score)
    return Conversion(spec.average, spec.peak, attributes)
