"""Import a service only when one of its methods is first used, so that a command starts fast."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any


class _Method:
    def __init__(self, service: str, function: str) -> None:
        self._service, self._function = service, function

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, campaign: object, owner: type) -> Any:
        service = import_module(self._service)
        function = getattr(service, self._function)
        setattr(self._owner, self._name, function)
        return function.__get__(campaign, owner)


class _Service:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, function: str) -> _Method:
        if function.startswith("_"):
            raise AttributeError(function)
        return _Method(self._name, function)


def services() -> dict[str, Any]:
    """A stand-in for each module under here, whose functions can be assigned as methods."""
    here = Path(__file__).parent
    found: dict[str, Any] = {}
    for folder, _, files in os.walk(here):
        package = ".".join([__package__, *Path(folder).relative_to(here).parts])
        modules = (name.removesuffix(".py") for name in files if name.endswith(".py"))
        found |= {name: _Service(f"{package}.{name}") for name in modules}
    return found
