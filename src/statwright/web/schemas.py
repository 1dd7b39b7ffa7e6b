"""The JSON Schema of what `plain` makes of a type, so that no result's shape is written twice."""

import inspect
from collections.abc import Iterable, Mapping
from fractions import Fraction
from types import NoneType, UnionType
from typing import (
    Any,
    ForwardRef,
    Literal,
    NotRequired,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from msgspec import Struct

Schema = dict[str, Any]

_SCALARS: dict[Any, Schema] = {
    Any: {},
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    Fraction: {"type": "string", "pattern": "^-?[0-9]+(/[0-9]+)?$"},
}


class SchemaBuilder:
    """Each class is described once, in `components`, and is referred to from then on."""

    def __init__(self, components: dict[str, Schema]) -> None:
        self._components = components
        self._names: dict[type, str] = {}

    def schema_for(self, hint: Any) -> Schema:
        kind, parts = get_origin(hint) or hint, get_args(hint)
        if kind in _SCALARS:
            return _SCALARS[kind]
        if isinstance(kind, ForwardRef | str):
            # What is left of an alias that contains itself.
            return {}
        if kind in (Union, UnionType):
            return {"anyOf": [self.schema_for(part) for part in parts]}
        if kind is Literal:
            return {"enum": list(parts)}
        if kind is NotRequired:
            return self.schema_for(parts[0])
        if hasattr(kind, "plain"):
            return self.schema_for(get_type_hints(kind.plain)["return"])
        if is_typeddict(kind) or issubclass(kind, Struct):
            name = self._names.get(kind) or self._define_component(kind)
            return {"$ref": f"#/components/schemas/{name}"}
        if issubclass(kind, Mapping):
            return {
                "type": "object",
                "additionalProperties": self.schema_for(parts[1] if parts else Any),
            }
        if issubclass(kind, tuple) and ... not in parts:
            # A named tuple has fields in place of arguments.
            items = [self.schema_for(part) for part in parts or get_type_hints(kind).values()]
            return {"type": "array", "prefixItems": items} if items else {"type": "array"}
        if issubclass(kind, Iterable):
            return {"type": "array", "items": self.schema_for(parts[0] if parts else Any)}
        raise TypeError(f"{hint} has no plain form.")

    def _define_component(self, kind: Any) -> str:
        name: str = kind.__name__
        if name in self._components:
            name = f"{kind.__module__.removeprefix('statwright.')}.{name}"
        # Named before its fields are read, since one of them may lead back to it.
        self._names[kind] = name
        schema = self._components[name] = {"type": "object"}
        fields = get_type_hints(kind)
        optional = getattr(kind, "__optional_keys__", ())
        if kind.__doc__:
            schema["description"] = inspect.cleandoc(kind.__doc__)
        schema["properties"] = {field: self.schema_for(hint) for field, hint in fields.items()}
        schema["required"] = [field for field in fields if field not in optional]
        return name
