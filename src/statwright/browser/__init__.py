"""What runs in a published site, where Python is in a worker with no threads, processes or server.

`publishing/shell/worker.js` calls `start`, and then hands each request to what that gives.
"""

import gc
import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from statwright.browser.bridge import Bridge

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def start(index: str, folder: str, fetch: Callable[[str], Any]) -> "Bridge":
    """`index` is what the index page says of the site. `fetch` gives one of its files, or None."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _import_fastapi()
    from statwright.browser import seams
    from statwright.browser.upload import Upload

    seams.install(upload := Upload(**json.loads(index), fetch=fetch))
    from statwright.browser.bridge import Bridge

    return Bridge(upload, Path(folder))


def _import_fastapi() -> None:
    """A fifth of the start would go on building its models of OpenAPI, which no page uses."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    import_module("fastapi")
    del BaseModel.model_config["defer_build"]
