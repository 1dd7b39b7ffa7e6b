"""What a row of the table is made of."""

from collections.abc import Callable
from itertools import count
from string import Template
from typing import NamedTuple

import statwright as sw
from benchmarks.features.scenes import Scene

INTERFACES = ("library", "command", "web", "published")
SCALE = 10
# How many times bigger the job itself is, at ten times the size.
FLAT, LINEAR, SQUARE = 1, SCALE, SCALE**2

# A number that this process has not used before, so that no cache can hold the answer.
fresh = count(1).__next__


class Feature(NamedTuple):
    """In `command` and `request`, `$n` stands for the size, and `$fresh` for `fresh()`."""

    name: str
    scene: Scene
    size: int
    job: int
    call: Callable[[sw.Campaign, int], object]
    # Empty for what only a browser shows.
    command: str
    # A method, an address and any body: JSON, or `@` and the name of a file.
    request: str
    # Only the first run counts, imports and all: a process remembers the answer, or it is slow.
    once: bool = False
    # Whether a published site answers the request too.
    published: bool = True

    def is_in(self, interface: str) -> bool:
        return {"command": bool(self.command), "published": self.published}.get(interface, True)


def filled(template: str, size: int) -> str:
    return Template(template).substitute(n=size, fresh=fresh())
