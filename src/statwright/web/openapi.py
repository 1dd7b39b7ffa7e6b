"""The API's description: FastAPI's of each request, with each answer's from its return type."""

from collections.abc import Callable
from importlib.metadata import version
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from fastapi import Response
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute

from statwright.web import api
from statwright.web.schemas import Schema, SchemaBuilder

_ABOUT = """What the command line does, through the same code.

A character is named by its permanent id (a number) or its name (a string). Fractions are strings
such as `"5/8"`. A refusal changes nothing, and answers `{"error", "kind", "problems"}`.

When the campaign is shared, send the last part of a link as `Authorization: Bearer TOKEN`."""


def openapi_document(campaign: type) -> dict[str, Any]:
    routers = api.routers(campaign)
    routes = [each for router in routers for each in router.routes if isinstance(each, APIRoute)]
    document = get_openapi(
        title="Statwright", version=version("statwright"), description=_ABOUT, routes=routes
    )
    schemas = SchemaBuilder(document["components"]["schemas"])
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


def _response_content(returned: Any, schemas: SchemaBuilder) -> dict[str, dict[str, Schema]]:
    """A route that returns a `Response` of its own sends a file."""
    kinds = get_args(returned) if get_origin(returned) in (Union, UnionType) else (returned,)
    content = {}
    if data := tuple(kind for kind in kinds if kind is not Response):
        content["application/json"] = {"schema": schemas.schema_for(Union[data])}  # noqa: UP007
    if Response in kinds:
        content["*/*"] = {"schema": {"type": "string", "format": "binary"}}
    return content
