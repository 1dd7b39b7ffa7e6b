"""The ruleset format as a JSON Schema, made from the types that the reader follows."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from statwright import limits
from statwright.rules.load.reader import DOTTED_ITEMS, NOT_IN_NAMES, fields_of
from statwright.rules.load.spec import (
    FORMAT,
    ActionSpec,
    ByScore,
    Grants,
    GrantSpec,
    ItemSpec,
    RawItems,
    RulesetSpec,
    SourceText,
    Spec,
    TableCell,
    TriggerSpec,
)
from statwright.rules.load.toml import Table

_SCALAR = {"type": ["string", "number", "boolean"]}
_FORMULA = {"type": [*_SCALAR["type"], "array"], "items": {"type": "integer"}, "minItems": 1}
_SCALARS = {str: "string", int: "integer", bool: "boolean"}
_NAME = {"pattern": f"^[^{NOT_IN_NAMES}]+$", "maxLength": limits.NAME_LENGTH}


def json_schema() -> Table:
    """Keys are in small letters here, although the reader takes any case."""
    schema = _Schema()
    root = schema.table(RulesetSpec)
    root["properties"]["format"] |= {"minimum": 1, "maximum": FORMAT}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Statwright ruleset",
        **root,
        "required": ["format"],
        "definitions": dict(sorted(schema.definitions.items())),
    }


def describe_key(shape: type[Spec], key: str) -> str:
    """What a key is for, in the words of the nearest class that explains it."""
    # A shared part also has some of an action's keys, and a recharge some of a trigger's.
    bases = (*shape.__mro__, *ActionSpec.__mro__, TriggerSpec)
    explained = (_key_descriptions().get(_title(base), {}) for base in bases)
    return next(each[key] for each in explained if key in each)


@cache
def _key_descriptions() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("meanings.toml").read_text(encoding="utf-8"))


def _title(shape: type) -> str:
    return shape.__name__.removesuffix("Spec").lower()


class _Schema:
    def __init__(self) -> None:
        self.definitions: Table = {}

    def table(self, shape: type[Spec]) -> Table:
        # Draft 7 ignores whatever stands beside a reference, so each is wrapped.
        properties = {
            key: {"description": describe_key(shape, key)}
            | ({"allOf": [found]} if "$ref" in (found := self.of(field)) else found)
            for key, field in fields_of(shape).items()
        }
        return {"type": "object", "properties": properties, "additionalProperties": False}

    def of(self, shape: Any) -> Table:
        if shape is SourceText:
            return _FORMULA
        if shape in _SCALARS:
            return {"type": _SCALARS[shape]}
        if shape is Any:
            return {"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR}]}
        if shape is RawItems:
            item = self.of(ItemSpec)
            self.definitions["item"]["additionalProperties"] = self.of(Any)
            return _named(item)
        if shape is ByScore:
            return self._nesting(DOTTED_ITEMS[SourceText], _FORMULA)
        if shape is Grants:
            return self.of(list[GrantSpec])
        if shape is TableCell:
            return self._nesting("row", self.of(Any))
        if (origin := get_origin(shape)) is None:
            return self._spec(shape)
        if origin is Literal:
            return {"enum": list(get_args(shape))}
        item = get_args(shape)[-1]
        if origin is list:
            return {"anyOf": [self.of(item), {"type": "array", "items": self.of(item)}]}
        if item in DOTTED_ITEMS:
            return _named(self._nesting(DOTTED_ITEMS[item], self.of(item)))
        return _named(self.of(item))

    def _spec(self, shape: type[Spec]) -> Table:
        name = _title(shape)
        if name not in self.definitions:
            forms = self.table(shape)
            if shape.shorthand:
                forms = {"anyOf": [forms, forms["properties"][shape.shorthand]]}
            self.definitions[name] = {"description": shape.__doc__, **forms}
        return _reference(name)

    def _nesting(self, name: str, leaf: Table) -> Table:
        """A leaf, or tables of them to any depth."""
        self.definitions[name] = {"anyOf": [leaf, _named(_reference(name))]}
        return _reference(name)


def _named(item: Table) -> Table:
    return {"type": "object", "propertyNames": _NAME, "additionalProperties": item}


def _reference(name: str) -> Table:
    return {"$ref": f"#/definitions/{name}"}
