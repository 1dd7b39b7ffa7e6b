"""Routes whose handlers run through `threads`, and not in FastAPI's own pool."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from fastapi import APIRouter

from statwright.threads import in_thread


class ThreadedRouter(APIRouter):
    def add_api_route(self, path: str, endpoint: Callable[..., Any], **more: Any) -> None:
        @wraps(endpoint)
        async def run_in_thread(**arguments: Any) -> Any:
            return await in_thread(endpoint, **arguments)

        super().add_api_route(path, run_in_thread, **more)
