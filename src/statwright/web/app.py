"""Put the app together."""

from collections.abc import Sequence
from functools import cache, partial

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from statwright.errors import StatwrightError
from statwright.web import api, error_responses, html_routes, openapi
from statwright.web import dialogs as dialogs
from statwright.web import pages as pages
from statwright.web.assets import StaticFiles
from statwright.web.middleware import SecurityMiddleware
from statwright.web.site import Site


def routers(campaign: type) -> list[APIRouter]:
    return [*api.routers(campaign), html_routes.router]


def make_app(site: Site, only: Sequence[APIRouter] = ()) -> ASGIApp:
    # FastAPI's own documentation pages would load their scripts from elsewhere.
    # Its redirects name the address that it was reached at, which a proxy's users cannot reach.
    app = FastAPI(docs_url=None, redoc_url=None, redirect_slashes=not site.is_proxied)
    app.openapi = cache(partial(openapi.openapi_document, type(site.campaign)))  # type: ignore[method-assign]
    for router in only or routers(type(site.campaign)):
        app.include_router(router)
    app.mount("/static", StaticFiles())
    for kind in (StatwrightError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, error_responses.error_response)
    return SecurityMiddleware(app, site)
