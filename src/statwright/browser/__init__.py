"""What runs in a published site, where Python is in a worker with no threads, processes or server.

`publishing/shell/worker.js` calls `start`, and then hands each request to what that gives.
"""

import gc
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from statwright.browser.bridge import Bridge

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def start(index: str, folder: str, fetch: Callable[[str], Any]) -> "Bridge":
    """`index` is what the index page says of the site. `fetch` gives one of its files, or None."""
    # All that is made here lasts, so there is nothing to collect.
    gc.disable()
    from statwright.browser import seams
    from statwright.browser.site_files import SiteFiles

    seams.install(files := SiteFiles(**json.loads(index), fetch=fetch))
    from statwright.browser.bridge import Bridge

    bridge = Bridge(files, Path(folder))
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    return bridge
