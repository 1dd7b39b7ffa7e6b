"""The files of the site that this page came from."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from statwright.errors import FileError


class SiteFiles(Struct, kw_only=True):
    """As `publishing/site.py` describes it in the index page."""

    own: str
    python: str
    sizes: dict[str, int]
    extras: list[str]
    # The path of the campaign that it opens on, and the id of its game, if it has them.
    start: str = ""
    game: str = ""
    fetch: Callable[[str], Any]

    def read(self, path: str) -> bytes:
        if (data := self.fetch(path)) is None:
            raise FileError(
                "This needs a part of the app that could not be fetched. Check that you are"
                " online, and reload the page."
            )
        return bytes(data.to_bytes())
