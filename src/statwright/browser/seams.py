"""Put the browser's own means in place of those that it lacks, before the app is imported."""

import sys
from collections.abc import Callable, Generator
from contextvars import ContextVar
from importlib import invalidate_caches
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any

from statwright import child_process, threads
from statwright.browser import webassembly
from statwright.browser.site_files import SiteFiles
from statwright.errors import StatwrightError

_PACKAGES = Path(__file__).parents[2]
# A walk asks for a new stack well before it has used this many frames.
_MORE_FRAMES = 500

# Tells the page how far a job has come. It answers whether the result is still wanted.
report_progress: ContextVar[Callable[[float, str], bool]] = ContextVar("report_progress")


def install(files: SiteFiles) -> None:
    vars(threads).update(in_thread=_in_thread, on_new_stack=_on_new_stack)
    vars(threads).update(cores=lambda: 1, side_by_side=lambda tasks, *_: [task() for task in tasks])
    vars(child_process).update(in_child=_in_child)
    sys.modules["statwright.ir.runtime"] = webassembly
    sys.modules["fastapi.openapi.models"] = _Placeholders("fastapi.openapi.models")
    # It is left out, and FastAPI would search for it again at every parameter.
    sys.modules["pydantic.v1"] = None  # type: ignore[assignment]
    sys.meta_path.insert(0, _LibraryFetcher(files))
    # Each of these imports the modules above, and so comes after their change.
    from statwright.browser import lazy_routes, precompile
    from statwright.publishing import app_files

    app = app_files.App(files.own, files.python, files.sizes, files.read)
    vars(app_files).update(app_files=lambda tell: app)
    precompile.use_compiled_templates()
    lazy_routes.defer_routes()


class _Placeholders(ModuleType):
    """Nothing here describes the API, and making the models for that is a tenth of the start."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        return type(name, (), {})


class _LibraryFetcher:
    """Unpacks a library as it is first imported, for the usual finders to find."""

    def __init__(self, files: SiteFiles) -> None:
        self._files, self._unfetched = files, set(files.sizes)

    def find_spec(self, name: str, *_: object) -> None:
        if (path := f"{self._files.python}/{name}.pack") in self._unfetched:
            from gzip import decompress
            from zipfile import ZipFile

            ZipFile(BytesIO(decompress(self._files.read(path)))).extractall(_PACKAGES)
            self._unfetched.remove(path)
            invalidate_caches()


async def _in_thread(work: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    return work(*args, **keywords)


def _on_new_stack(work: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _MORE_FRAMES)
    try:
        return work(*args, **keywords)
    finally:
        sys.setrecursionlimit(limit)


def _in_child(job: Callable[..., Any], failure: StatwrightError) -> Generator[Any, None, None]:
    latest = child_process.NO_PROGRESS

    def progress(news: float | str) -> None:
        nonlocal latest
        latest = child_process.updated(latest, news)
        if not report_progress.get()(latest["done"], latest["so_far"]):
            raise type(failure)(f"{failure} It was stopped.")

    yield job(progress=progress)
