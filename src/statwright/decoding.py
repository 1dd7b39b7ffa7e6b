"""Say in our own words why data does not have the shape that it should."""

import re

from msgspec import DecodeError, ValidationError

_TYPES = {
    "int": "a whole number",
    "float": "a decimal number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a group of fields",
    "null": "empty",
}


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
    if found := re.fullmatch("Object contains unknown field `(.*)`", cause, re.DOTALL):
        return f"{subject} cannot have a field called {found[1][:40]!r}."
    if found := re.fullmatch("Invalid enum value (.*)", cause, re.DOTALL):
        return f"{subject} cannot be {found[1][:40]}."
    return f"{subject} has a value that does not fit there."
