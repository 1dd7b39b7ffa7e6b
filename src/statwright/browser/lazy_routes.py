"""Make each route when it is first asked for, since FastAPI is slow to make them all."""

from collections import defaultdict
from functools import partial
from typing import Any

from fastapi import APIRouter

from statwright.web.router import ThreadedRouter

_add_route = ThreadedRouter.add_api_route
_declared: dict[str, list[partial[None]]] = defaultdict(list)


def section_of(path: str) -> str:
    """Such as `characters` or `api/fight`. No route has a parameter this early."""
    return "/".join(path.split("/")[1 : 3 if path.startswith("/api/") else 2])


def defer_routes() -> None:
    def declare(router: APIRouter, path: str, endpoint: Any, **more: Any) -> None:
        path = router.prefix + path
        _declared[section_of(path)].append(
            partial(_add_route, path=path, endpoint=endpoint, **more)
        )

    ThreadedRouter.add_api_route = declare  # type: ignore[assignment, method-assign]


def router_for(section: str) -> APIRouter:
    router = ThreadedRouter()
    for add in _declared[section]:
        add(router)
    return router
