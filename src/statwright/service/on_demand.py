"""Import a service only when one of its methods is first used, so that a command starts fast."""

from importlib import import_module
from pathlib import Path
from typing import Any


class _Method:
    def __init__(self, service: str, function: str) -> None:
        self._service, self._function = service, function

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, campaign: object, owner: type) -> Any:
        service = import_module(f"{__package__}.{self._service}")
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
    """A stand-in for each module here, whose functions can be assigned in a class as methods."""
    names = (path.stem for path in Path(__file__).parent.iterdir())
    return {name: _Service(name) for name in names if not name.startswith("_")}
