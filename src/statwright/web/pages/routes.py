"""Declare a page. Each is drawn from one consistent view of the campaign, and says which."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any

from fastapi import Response

from statwright.storage.author import acting_as
from statwright.web import live
from statwright.web.responses import render
from statwright.web.router import ThreadedRouter

RECENT_STEPS = 8

TemplateContext = dict[str, Any]
_Page = Callable[..., TemplateContext | Response]


class PageRoutes:
    """Routes whose handlers return what their template needs, or else a redirection."""

    def __init__(self) -> None:
        self.router = ThreadedRouter(include_in_schema=False)

    def __call__(self, path: str, template: str, *, slow: bool = False) -> Callable[[_Page], _Page]:
        """A `slow` page does not hold the campaign while it works, since writers would wait."""

        def register(handler: _Page) -> _Page:
            @wraps(handler)
            def endpoint(**arguments: Any) -> Response:
                user = arguments["user"]
                with acting_as(user.author), nullcontext() if slow else user.campaign.reading():
                    seen = {"version": live.visible_version(user), "revision": user.revision()}
                    context = handler(**arguments)
                if isinstance(context, Response):
                    return context
                return render(template, user, **seen, **context)

            self.router.add_api_route(path, endpoint, response_model=None)
            return handler

        return register
