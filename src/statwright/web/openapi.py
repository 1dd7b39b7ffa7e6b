"""The API's description: FastAPI's of each request, with each answer's from its return type."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from importlib.metadata import version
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

from fastapi import Response
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from msgspec import Struct

from statwright.web import api

_ABOUT = """What the command line does, through the same code.

A character is named by its permanent id (a number) or its name (a string). Fractions are strings
such as `"5/8"`. A refusal changes nothing, and answers `{"error", "kind", "problems"}`.

When the campaign is shared, send the last part of a link as `Authorization: Bearer TOKEN`."""
Schema = dict[str, Any]


def openapi_document(campaign: type) -> dict[str, Any]:
    routers = api.routers(campaign)
    routes = [each for router in routers for each in router.routes if isinstance(each, APIRoute)]
    document = get_openapi(
        title="Statwright", version=version("statwright"), description=_ABOUT, routes=routes
    )
    schemas = _SchemaBuilder(document["components"]["schemas"])
    for route in routes:
        for operation in document["paths"][route.path].values():
            answer = operation["responses"]["200"]
            if operation["operationId"] == route.name and "application/json" in answer["content"]:
                answer["content"] = _response_content(_return_type(route.endpoint), schemas)
    return document


def _return_type(handler: Callable[..., Any]) -> Any:
    # The routes name these without importing them, since they load NumPy.
    from statwright.analysis.balance.model import Balance
    from statwright.analysis.conversion import Converted
    from statwright.analysis.optimize.optimum import Optimum
    from statwright.documents.roster.preview import Columns
    from statwright.views.action_odds import Prospect
    from statwright.views.overview import Overview

    late = {
        each.__name__: each
        for each in (Balance, Converted, Columns, Optimum, Overview, Prospect, Response)
    }
    return get_type_hints(handler, localns=late)["return"]


def _response_content(returned: Any, schemas: "_SchemaBuilder") -> dict[str, dict[str, Schema]]:
    """A route that returns a `Response` of its own sends a file."""
    kinds = get_args(returned) if get_origin(returned) in (Union, UnionType) else (returned,)
    content = {}
    if data := tuple(kind for kind in kinds if kind is not Response):
        content["application/json"] = {"schema": schemas.schema_for(Union[data])}  # noqa: UP007
    if Response in kinds:
        content["*/*"] = {"schema": {"type": "string", "format": "binary"}}
    return content


_SCALARS: dict[Any, Schema] = {
    Any: {},
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    Fraction: {"type": "string", "pattern": "^-?[0-9]+(/[0-9]+)?$"},
}


class _SchemaBuilder:
    """The JSON Schema of what `plain` makes of a type. Each class goes in `components` once."""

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
