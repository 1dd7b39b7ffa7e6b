"""Read plain data as a struct, and say in our own words why it does not have that shape."""

import re
from typing import Any, TypeVar

from msgspec import DecodeError, Struct, ValidationError, convert

from statwright.errors import InputError, did_you_mean

_Shape = TypeVar("_Shape", bound=Struct)

_TYPES = {
    "int": "a whole number",
    "float": "a decimal number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a group of fields",
    "null": "empty",
}


def converted(data: object, shape: type[_Shape]) -> _Shape:
    """A field that the shape lacks is refused too, since it is a slip that would lose data."""
    try:
        made = convert(data, shape)
    except ValidationError as error:
        raise InputError(misfit(error)) from None
    _check_fields(data, made)
    return made


def _check_fields(data: Any, made: object) -> None:
    if isinstance(made, Struct):
        known = dict(zip(made.__struct_encode_fields__, made.__struct_fields__, strict=True))
        for name, value in data.items():
            if name not in known:
                raise InputError(
                    f"There is no field called {name[:40]!r}.{did_you_mean(name, known)}"
                )
            _check_fields(value, getattr(made, known[name]))
    elif isinstance(made, dict) and made is not data:
        _check_fields(list(data.values()), list(made.values()))
    elif isinstance(made, list | tuple):
        for value, each in zip(data, made, strict=True):
            # What is taken as it stands has no struct in it, and may be nested to any depth.
            if each is not value:
                _check_fields(value, each)


def misfit(error: DecodeError) -> str:
    """A sentence in place of msgspec's, which gives its cause and place only as text."""
    if not isinstance(error, ValidationError):
        return "It is not valid JSON."
    cause, _, path = str(error).partition(" - at `$")
    field = re.sub(r"\[([0-9]+)\]", lambda item: f" {int(item[1]) + 1}", path.removesuffix("`"))
    field = field.replace("[...]", "").strip(". ")[:200]
    subject = "It" if not field else f"A value in '{field}'" if "[...]`" in path else f"'{field}'"
    if found := re.fullmatch("Expected `([a-z |]+)`, got `([a-z]+)`", cause):
        wanted = " or ".join(_TYPES.get(each, each) for each in found[1].split(" | "))
        return f"{subject} must be {wanted}, but is {_TYPES.get(found[2], f'a {found[2]}')}."
    if found := re.fullmatch("Object missing required field `(.*)`", cause):
        return f"{subject} needs '{found[1]}'."
    if found := re.fullmatch("Invalid enum value (.*)", cause, re.DOTALL):
        return f"{subject} cannot be {found[1][:40]}."
    return f"{subject} has a value that does not fit there."
