"""A route for each operation that declares one, worked out from its signature."""

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeAlias, Union, get_args, get_origin

from fastapi import Path, Query
from pydantic import BaseModel, Field, create_model

from statwright.facade.character import Game
from statwright.service.operation import Operation, operations_of
from statwright.service.parameters import Param
from statwright.web.api.routes import (
    TAKES_A_FILE,
    ApiRoutes,
    IdOrName,
    RequestBody,
    SelectionBody,
    TypedValues,
    Upload,
    UrlIdOrName,
    file_name_only,
)
from statwright.web.web_user import WebUser, user_with_role

_USUAL_ROWS = 100

Arguments: TypeAlias = dict[str, Any]
# Given the user, the request's fields, and the operation's arguments that were read from them.
Adapt: TypeAlias = Callable[[WebUser, Any, Arguments], Any]


class _Adapter(NamedTuple):
    fields: type[BaseModel]
    adapt: Adapt


_adapters: dict[str, _Adapter] = {}


def adapter_for(
    method: Callable[..., Any], fields: type[BaseModel] = RequestBody
) -> Callable[[Adapt], Adapt]:
    """For a request or an answer that is not shaped as the method's is. It has these `fields`."""

    def register(adapt: Adapt) -> Adapt:
        _adapters[method.__name__] = _Adapter(fields, adapt)
        return adapt

    return register


def operation_routes(campaign: type) -> Iterable[ApiRoutes]:
    """Under a heading for each class that declares some."""
    headings: dict[str, ApiRoutes] = {}
    for operation in operations_of(campaign).values():
        if operation.route:
            heading = operation.function.__qualname__.split(".")[-2]
            api = headings.get(heading) or headings.setdefault(heading, ApiRoutes(heading))
            more = TAKES_A_FILE if "data" in operation.params else None
            api(operation.route, openapi_extra=more)(_make_handler(operation))
    return headings.values()


def _make_handler(operation: Operation) -> Callable[..., Any]:
    """A parameter called `data` is an uploaded file, which leaves the others to the query."""
    adapter = _adapters.get(operation.name)
    params = {name: each for name, each in operation.params.items() if not each.local}
    upload = params.pop("data", None)
    in_query = bool(upload) or operation.route.startswith("GET ")
    in_path = {
        name: each for name, each in params.items() if f"{{{each.called}}}" in operation.route
    }
    own = adapter.fields.model_fields if adapter else {}
    params = {n: each for n, each in params.items() if n not in in_path and each.called not in own}
    takes_all = any((each.called, each.names) == ("who", "characters") for each in params.values())
    base = adapter.fields if adapter else BaseModel if in_query else RequestBody
    fields: dict[str, Any] = {
        each.called: _request_field(operation.signature.parameters[name], each, in_query=in_query)
        for name, each in params.items()
        if not (takes_all and each.called == "who")
    }
    title = operation.name.title().replace("_", "")
    model = create_model(title, __base__=(SelectionBody, base) if takes_all else base, **fields)

    def handler(user: WebUser, body: Any = None, **path: Any) -> Any:
        body = body or model()
        arguments = {name: path[each.called] for name, each in in_path.items()}
        arguments |= {name: _read_argument(body, each) for name, each in params.items()}
        if upload:
            arguments |= {"data": path["data"], "file_name": file_name_only(body.name)}
        if adapter:
            return adapter.adapt(user, body, arguments)
        return user.take(operation, arguments)

    taken = {"user": user_with_role(*operation.admits)}
    if upload:
        taken["data"] = Upload
    for each in in_path.values():
        kind = str if each.names == "game" else UrlIdOrName
        taken[each.called] = Annotated[kind, Path(description=each.about or "An id or a name.")]
    needed = any(each.is_required() for each in model.model_fields.values())
    parameters = [Parameter(n, Parameter.KEYWORD_ONLY, annotation=a) for n, a in taken.items()]
    if model.model_fields:
        shape: Any = Annotated[model, Query()] if in_query else model if needed else model | None
        default = Parameter.empty if needed or in_query else None
        parameters += [Parameter("body", Parameter.KEYWORD_ONLY, annotation=shape, default=default)]
    answered = adapter.adapt if adapter else operation.function
    handler.__name__ = answered.__name__
    handler.__doc__ = answered.__doc__ or operation.function.__doc__
    vars(handler).update(__signature__=Signature(parameters), __wrapped__=answered)
    handler.__annotations__ = {"return": answered.__annotations__["return"]}
    return handler


def _request_field(parameter: Parameter, param: Param, *, in_query: bool) -> tuple[Any, Any]:
    default, kind = parameter.default, _request_type(parameter.annotation)
    if param.names in ("character", "characters"):
        in_body = IdOrName | list[IdOrName] if param.names == "characters" else IdOrName
        kind = UrlIdOrName if in_query else in_body
        kind = kind | None if default is None else kind
    if default is None and param.most:
        default = _USUAL_ROWS
    default = ... if default is Parameter.empty else [] if default == () else default
    return kind, Field(default, description=param.about or None, ge=param.least, le=param.most)


def _request_type(hint: Any) -> Any:
    """What a request can give of what the library takes."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _request_type(parts[0])
    if origin in (Union, UnionType):
        return Union[tuple(_request_type(each) for each in parts if each is not Game)]  # noqa: UP007
    if origin is Mapping:
        return TypedValues
    if isinstance(origin, type) and issubclass(list, origin):
        return list[_request_type(parts[0])]  # type: ignore[misc]
    return hint


def _read_argument(body: BaseModel, param: Param) -> Any:
    if isinstance(body, SelectionBody) and param.called == "who":
        return body.selected
    value = getattr(body, param.called)
    if param.names == "characters" and value is not None:
        # A form sends its box for another name even when that is empty.
        return [each for each in (value if isinstance(value, list) else [value]) if each != ""]
    return value
