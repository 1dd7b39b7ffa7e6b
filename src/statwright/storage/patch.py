"""The difference between two JSON bodies, field by field, which can be applied either way.

A body is an object of fields. A field may hold a collection, whose elements may be objects of
fields in their turn, so a path alternates: `("entries", "rope", "fields", "quantity")`. A missing
collection is an empty one.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import Any, TypeAlias

from msgspec import UNSET, Struct, json, structs

from statwright.language.values import fold

FieldPath: TypeAlias = tuple[str, ...]
_Object: TypeAlias = dict[str, Any]

# Of a text longer than this, only the stretch that changed is kept.
_SHORT_TEXT = 200
_SORTED_BY_NAME = ("effects",)
# The patch between two bodies that are alike.
NOTHING = "[]"


class MismatchError(ValueError):
    def __str__(self) -> str:
        return "The body does not hold what the patch expects to find."


class PatchEdit(Struct, omit_defaults=True, tag_field="is"):
    """A side that is unset is one on which nothing is at the path."""

    path: FieldPath
    old: Any = UNSET
    new: Any = UNSET


class Replacement(PatchEdit, tag="value"):
    """A field or an element, replaced whole."""


class Splice(PatchEdit, tag="splice"):
    """A stretch of a long text."""

    start: int = 0


class Element(PatchEdit, tag="element"):
    """One that came or went. It follows `after` or, if that has gone too, stands at `index`."""

    after: str | None = None
    index: int = 0
    in_list: bool = False


class Reordering(PatchEdit, tag="order"):
    """The keys of the elements that changed places. It stands in the way of nothing."""


_EDITS = json.Decoder(list[Replacement | Splice | Element | Reordering])


def difference(old: str, new: str) -> str | None:
    """The patch from one body to the other, or None if either is damaged."""
    try:
        sides = json.decode(old, type=dict), json.decode(new, type=dict)
    except ValueError:
        return None
    return json.encode(list(_field_edits((), *sides))).decode()


def edits(patch: str) -> Sequence[PatchEdit]:
    return _EDITS.decode(patch)


def applied(body: str, patch: str, *, forward: bool) -> str:
    """Raises ValueError unless the body holds the side of each edit that is being left."""
    wanted = edits(patch)
    if not forward:
        wanted = [structs.replace(edit, old=edit.new, new=edit.old) for edit in wanted]
    return json.encode(_with_fields(json.decode(body, type=dict), wanted, 0)).decode()


def overlap(patch: str, other: str) -> bool:
    """Whether they change the same field, or one changes what holds a field of the other's."""
    mine, theirs = (
        {edit.path for edit in edits(each) if not isinstance(edit, Reordering)}
        for each in (patch, other)
    )
    return any(
        path[:length] in paths
        for own, paths in ((mine, theirs), (theirs, mine))
        for path in own
        for length in range(1, len(path) + 1)
    )


def _elements(field: str, held: Any) -> _Object | None:
    """A collection by key, or None for anything else, such as a list of numbers."""
    if held is UNSET or isinstance(held, dict):
        return dict(held or {})
    if not isinstance(held, list):
        return None
    found: _Object = {}
    for element in held:
        if (key := _key(field, element)) is None:
            return None
        while key in found:
            key += "'"
        found[key] = element
    return found


def _key(field: str, element: Any) -> str | None:
    if not isinstance(element, dict):
        return str(element) if field == "members" else None
    if field == "members":
        return str(element.get("place", element.get("id")))
    return fold(element["name"]) if isinstance(element.get("name"), str) else None


def _field_edits(path: FieldPath, old: _Object, new: _Object) -> Iterator[PatchEdit]:
    for field in old | new:
        was, now = old.get(field, UNSET), new.get(field, UNSET)
        if was == now:
            continue
        before, after = _elements(field, was), _elements(field, now)
        shapes = {type(side) for side in (was, now) if side is not UNSET}
        if before is None or after is None or len(shapes) > 1:
            yield _replacement((*path, field), was, now)
        else:
            yield from _element_edits((*path, field), before, after, in_list=list in shapes)


def _element_edits(
    path: FieldPath, old: _Object, new: _Object, *, in_list: bool
) -> Iterator[PatchEdit]:
    for side, other in ((old, new), (new, old)):
        after = None
        for index, key in enumerate(side):
            if key not in other:
                was, now = old.get(key, UNSET), new.get(key, UNSET)
                yield Element((*path, key), was, now, after, index, in_list)
            after = key
    kept = [key for key in old if key in new]
    for key in kept:
        if old[key] == new[key]:
            continue
        if isinstance(old[key], dict) and isinstance(new[key], dict):
            yield from _field_edits((*path, key), old[key], new[key])
        else:
            yield _replacement((*path, key), old[key], new[key])
    if kept != (reordered := [key for key in new if key in old]):
        yield Reordering(path, *_trim_common_ends(kept, reordered)[:2])


def _replacement(path: FieldPath, old: Any, new: Any) -> PatchEdit:
    if isinstance(old, str) and isinstance(new, str) and len(old) > _SHORT_TEXT:
        return Splice(path, *_trim_common_ends(old, new))
    return Replacement(path, old, new)


def _trim_common_ends(old: Any, new: Any) -> tuple[Any, Any, int]:
    """Two sequences without the ends that they share, and where what is left starts."""
    start = _common_prefix_length(old, new)
    end = _common_prefix_length(old[start:][::-1], new[start:][::-1])
    return old[start : len(old) - end], new[start : len(new) - end], start


def _common_prefix_length(one: Sequence[str], other: Sequence[str]) -> int:
    """The length of the start that they have in common."""
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _by_key(wanted: Iterable[PatchEdit], depth: int) -> dict[str, list[PatchEdit]]:
    grouped: dict[str, list[PatchEdit]] = {}
    for edit in wanted:
        if len(edit.path) > depth:
            grouped.setdefault(edit.path[depth], []).append(edit)
    return grouped


def _with_fields(fields: Any, wanted: Sequence[PatchEdit], depth: int) -> _Object:
    if not isinstance(fields, dict):
        raise MismatchError
    for field, own in _by_key(wanted, depth).items():
        held = fields.get(field, UNSET)
        if len(own[0].path) == depth + 1 and not isinstance(own[0], Reordering):
            fields[field] = _replaced(held, own[0])
        else:
            fields[field] = _with_elements(field, held, own, depth + 1) or UNSET
    return {field: held for field, held in fields.items() if held is not UNSET}


def _with_elements(field: str, held: Any, wanted: list[PatchEdit], depth: int) -> Any:
    if (elements := _elements(field, held)) is None:
        raise MismatchError
    arrivals = []
    for key, (first, *more) in _by_key(wanted, depth).items():
        if len(first.path) > depth + 1:
            elements[key] = _with_fields(elements.get(key), [first, *more], depth + 1)
        elif (value := _replaced(elements.get(key, UNSET), first)) is UNSET:
            del elements[key]
        elif isinstance(first, Element):
            arrivals.append(first)
        else:
            elements[key] = value
    keys = list(elements)
    for edit in wanted:
        if isinstance(edit, Reordering) and len(edit.path) == depth:
            moved, ranked = set(edit.new), (key for key in edit.new if key in elements)
            keys = [next(ranked) if key in moved else key for key in keys]
    elements |= {each.path[-1]: each.new for each in arrivals}
    keys = sorted(elements) if field in _SORTED_BY_NAME else _insert_new_keys(keys, arrivals)
    if isinstance(held, list) or any(each.in_list for each in arrivals):
        return [elements[key] for key in keys]
    return {key: elements[key] for key in keys}


def _insert_new_keys(keys: list[str], arrivals: list[Element]) -> list[str]:
    """`arrivals` come in the order in which they stood."""
    followers = {each.after: each.path[-1] for each in arrivals}

    def behind(key: str | None) -> Iterator[str]:
        while key in followers:
            yield (key := followers.pop(key))

    joined = list(behind(None))
    for key in keys:
        joined += [key, *behind(key)]
    for each in arrivals:
        joined[each.index : each.index] = behind(each.after)
    return joined


def _replaced(held: Any, edit: PatchEdit) -> Any:
    if isinstance(edit, Splice):
        if not (isinstance(held, str) and held.startswith(edit.old, edit.start)):
            raise MismatchError
        return held[: edit.start] + edit.new + held[edit.start + len(edit.old) :]
    if _without_empty_fields(held) != _without_empty_fields(edit.old):
        raise MismatchError
    return edit.new


def _without_empty_fields(held: Any) -> Any:
    if not isinstance(held, dict):
        return held
    return {field: value for field, value in held.items() if value not in ([], {})}
