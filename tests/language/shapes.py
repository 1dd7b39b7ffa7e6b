from msgspec import Struct


def shape(item):
    """A tree as plain data without its columns, in which `true` differs from 1."""
    if isinstance(item, Struct):
        fields = [getattr(item, name) for name in item.__struct_fields__ if name != "column"]
        return type(item).__name__, *map(shape, fields)
    return tuple(map(shape, item)) if isinstance(item, tuple) else repr(item)
