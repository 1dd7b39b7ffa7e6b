"""Declare a route that returns a service's result, and the parts that request bodies share."""

import re
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Annotated, Any, TypeAlias, TypeVar

from fastapi import Depends, Path, Query, Request, Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt

from statwright.errors import InputError
from statwright.service.idempotency import run_once
from statwright.service.parameters import ALL, Who
from statwright.service.request import serving
from statwright.storage.author import acting_as
from statwright.web.error_responses import ErrorBody
from statwright.web.responses import json_response, render_result, result_block
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import WebUser

_Handler = TypeVar("_Handler", bound=Callable[..., Any])


def file_name_only(uploaded: str) -> str:
    """An uploaded file's name is only a label, so any folder in it is dropped."""
    return re.split(r"[/\\]", uploaded)[-1]


def _id_or_name(text: str) -> int | str:
    return int(text) if re.fullmatch("[0-9]{1,18}", text) else text


async def _body(request: Request) -> bytes:
    return await request.body()


IdOrName: TypeAlias = StrictInt | str
# An address has only text, so there digits are an id.
UrlIdOrName = Annotated[str, AfterValidator(_id_or_name)]
CharacterInPath = Annotated[UrlIdOrName, Path(description="A character's id or name.")]
TypedValues: TypeAlias = dict[str, bool | int | float | str | list[str] | None]
SeedField = Annotated[int | None, Field(description="Repeats the dice. For the GM alone.")]


QueryList = Annotated[list[str] | None, Query()]
Upload = Annotated[bytes, Depends(_body)]
# For the description of a route that takes an `Upload`.
TAKES_A_FILE: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class SelectionBody(RequestBody):
    who: IdOrName | list[IdOrName] | None = Field(
        default=None, description="Ids, names or `@group`."
    )
    all: bool = Field(default=False, description="Everyone who can, in place of `who`.")

    @property
    def selected(self) -> Who:
        if self.all == (self.who is not None):
            raise InputError("Give either 'who' or 'all'.")
        return ALL if self.who is None else self.who


class ApiRoutes:
    """Routes under one heading. A browser gets HTML, if results.html has a block for it."""

    def __init__(self, tag: str) -> None:
        self.router = ThreadedRouter(
            prefix="/api", tags=[tag], responses={"4XX": {"model": ErrorBody}}
        )

    def __call__(
        self, route: str, *, remembered: bool = True, **more: Any
    ) -> Callable[[_Handler], _Handler]:
        """The answer to a change is `remembered` in the campaign, in case it is sent again."""
        method, path = route.split()

        def register(handler: _Handler) -> _Handler:
            def respond(arguments: dict[str, Any]) -> Response:
                result, user = handler(**arguments), arguments["user"]
                if isinstance(result, Response):
                    return result
                if user.wants_html and (block := result_block(handler)):
                    return render_result(block, user, result)
                return json_response(result)

            @wraps(handler)
            def endpoint(**arguments: Any) -> Response:
                user = arguments["user"]
                with acting_as(user.author), serving(user.request):
                    if method == "GET" or not (remembered and user.idempotency_key):
                        return respond(arguments)
                    asked = [route, *(each for each in arguments.values() if each is not user)]
                    return _respond_once(user, repr(asked), lambda: respond(arguments))

            self.router.add_api_route(
                path,
                endpoint,
                methods=[method],
                operation_id=handler.__name__,
                response_model=None,
                **more,
            )
            return handler

        return register


def _respond_once(user: WebUser, request: str, respond: Callable[[], Response]) -> Response:
    """A change that is sent again gets its first answer. A download or refusal changes nothing."""
    unkept: list[Response] = []

    def packed() -> bytes:
        response = respond()
        if "content-disposition" in response.headers or response.status_code != HTTPStatus.OK:
            unkept.append(response)
            return b""
        return f"{response.media_type}\n".encode() + response.body

    key = f"{user.link.token if user.link else ''} {user.idempotency_key}"
    answer = run_once(user.campaign, key, request.encode(errors="replace"), packed)
    media_type, _, body = answer.partition(b"\n")
    return unkept[0] if unkept else Response(body, media_type=media_type.decode())
