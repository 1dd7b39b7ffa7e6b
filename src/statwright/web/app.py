"""Put the app together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from statwright.errors import StatwrightError
from statwright.web import api, dialogs, faults, live, pages
from statwright.web.gate import Gate
from statwright.web.visit import Site

_ABOUT = """What the command line does, through the same code.

A character is named by its permanent id (a number) or its name (a string). Fractions are strings
such as `"5/8"`. A refusal changes nothing, and answers `{"error", "kind", "problems"}`.

When the campaign is shared, send the last part of a link as `Authorization: Bearer TOKEN`."""

ROUTERS = (*api.ROUTERS, pages.router, dialogs.router, live.router)


def make_app(site: Site) -> ASGIApp:
    # FastAPI's own documentation pages would load their scripts from elsewhere.
    app = FastAPI(
        title="Statwright",
        version=version("statwright"),
        description=_ABOUT,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (StatwrightError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, faults.answer)
    return Gate(app, site)
