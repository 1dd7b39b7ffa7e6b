"""Declare a page or a dialog.

The handler returns what its template needs besides the handler's own arguments, or else a response.
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial, wraps
from typing import Any

from fastapi import Response

from statwright.service.sharing.versions import visible_version
from statwright.storage.author import acting_as
from statwright.web.responses import render
from statwright.web.router import ThreadedRouter
from statwright.web.web_user import WebUser

TemplateContext = dict[str, Any]
_Handler = Callable[..., TemplateContext | Response]

router = ThreadedRouter(include_in_schema=False)


def page(path: str, template: str, *, slow: bool = False) -> Callable[[_Handler], _Handler]:
    """It is drawn from one consistent view of the campaign, and carries that view's version.

    A `slow` page does not hold the campaign while it works, since writers would wait.
    """

    def register(handler: _Handler) -> _Handler:
        @wraps(handler)
        def versioned(user: WebUser, **arguments: Any) -> TemplateContext | Response:
            with nullcontext() if slow else user.campaign.reading():
                seen = {"version": visible_version(user), "revision": user.revision()}
                context = handler(user, **arguments)
            return context if isinstance(context, Response) else seen | context

        return _add_route("GET", path, template, versioned)

    return register


def page_without_campaign(path: str, template: str) -> Callable[[_Handler], _Handler]:
    """It does not read the campaign, and so is shown even if that is damaged."""
    return partial(_add_route, "GET", path, template)


def dialog(name: str, template: str = "", method: str = "GET") -> Callable[[_Handler], _Handler]:
    """Its template has its name, unless another is given."""
    return partial(_add_route, method, f"/dialogs/{name}", f"dialogs/{template or name}.html")


def _add_route(method: str, path: str, template: str, handler: _Handler) -> _Handler:
    @wraps(handler)
    def endpoint(user: WebUser, **arguments: Any) -> Response:
        with acting_as(user.author):
            selected = arguments["chosen"].context() if "chosen" in arguments else {}
            context = handler(user, **arguments)
        if isinstance(context, Response):
            return context
        return render(template.format_map(arguments), user, **arguments | selected | context)

    router.add_api_route(path, endpoint, methods=[method], response_model=None)
    return handler
