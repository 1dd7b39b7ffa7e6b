"""Serve the scripts and styles under types of our own, since the system's table may be wrong."""

import zlib
from functools import cache
from pathlib import Path

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
}


class StaticFiles:
    """They are small, so they are kept in memory and need no thread."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, name = Request(scope), scope["path"].removeprefix("/static/")
        if request.method not in ("GET", "HEAD") or name not in _static_files():
            raise HTTPException(404)
        data = _static_files()[name]
        headers = {"etag": f'"{zlib.crc32(data)}"'}
        if request.headers.get("if-none-match") == headers["etag"]:
            response = Response(None, 304, headers)
        else:
            response = Response(data, 200, headers, _TYPES[Path(name).suffix])
        await response(scope, receive, send)


@cache
def _static_files() -> dict[str, bytes]:
    folder = Path(__file__).parent / "static"
    found = (each for each in folder.rglob("*") if each.suffix in _TYPES)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in found}
