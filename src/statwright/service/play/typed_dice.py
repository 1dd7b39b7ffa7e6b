"""Dice that someone types are held to more than stored dice, as their author can be asked."""

from collections.abc import Mapping
from typing import Any

from statwright.character.entries import find_entry, find_list
from statwright.character.state import State
from statwright.errors import ExpressionError, InputError, StatwrightError
from statwright.language.syntax.parser import parse
from statwright.rules.model.inputs import Input, find_key


def check_typed_dice(
    known: Mapping[str, Input], typed: Mapping[str, Any] | None, held: Mapping[str, Any] = {}
) -> None:
    """Refuse dice with two readings, such as `1d20>15`, unless a form sent back what is `held`."""
    for name, text in (typed or {}).items():
        key = find_key(name, known)
        if not (key and known[key].type.kind == "dice" and isinstance(text, str)):
            continue
        if text.strip() != held.get(key) and _is_expression(text):
            try:
                parse(text, is_typed=True)
            except ExpressionError as error:
                raise InputError(f"{known[key].label}: {error.reason}", key=key) from None


def check_typed_fields(
    state: State, list_name: str, name: str, typed: Mapping[str, Any] | None
) -> None:
    """For an entry that is about to be added or changed."""
    old = find_entry(state, name)
    held = next((fields for entry, _, fields in state.entries() if entry is old), {})
    check_typed_dice(find_list(state.rules, list_name).fields, typed, held)


def _is_expression(text: str) -> bool:
    """Any other text is for its own reader to accept or refuse."""
    try:
        parse(text)
    except StatwrightError:
        return False
    return True
