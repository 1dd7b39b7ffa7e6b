"""The JSON API: a route for each operation, and those for files, streams and the builder."""

from functools import cache

from fastapi import APIRouter

from statwright.web.api import adapters as adapters
from statwright.web.api import builder, campaigns, files, forecast, imports, links, rolls
from statwright.web.api.operations import operation_routes

_HANDWRITTEN = (builder, rolls, imports, files, forecast, links, campaigns)


@cache
def routers(campaign: type) -> list[APIRouter]:
    headings = [*operation_routes(campaign), *(module.api for module in _HANDWRITTEN)]
    return [each.router for each in headings]
