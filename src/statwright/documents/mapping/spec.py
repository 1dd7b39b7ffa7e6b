"""The shape of a mapping file."""

from typing import Any, Literal, TypeAlias

from msgspec import Struct, field

from statwright.decoding import converted
from statwright.documents.limits import MAPPING_BYTES
from statwright.errors import InputError, LimitError
from statwright.rules.load.toml import parse_toml


class RecipeSpec(Struct, kw_only=True):
    """How to get one value. Its parts apply in this order."""

    path: str = field(default="", name="from")
    # With {paths} in it. It gives nothing if one of them leads nowhere.
    text: str | None = None
    # With several, each is looked for after the one before.
    after: str | list[str] = []
    before: str = ""
    # Over `this`.
    formula: str = ""
    # Without it, only the first thing found counts.
    join: str | None = None


# A path, a recipe, or several, of which the first to find anything counts.
SourceSpec: TypeAlias = str | RecipeSpec | list[str | RecipeSpec]


class KeyedValuesSpec(Struct, kw_only=True):
    """Values whose keys the record names. `{key}` in a key stands for what `key` finds."""

    each: str
    key: SourceSpec
    values: dict[str, SourceSpec]


class EntriesSpec(Struct, kw_only=True):
    list: str
    each: str
    name: SourceSpec
    fields: dict[str, SourceSpec] = {}
    # Whether a name that is in the list's catalogue brings that item.
    catalogue: bool = True
    # Only add to entries that an earlier rule made, and leave behind whatever does not fit.
    amend: bool = False


class NotesSpec(Struct, kw_only=True):
    each: str = ""
    line: SourceSpec


class ParagraphsSpec(Struct, kw_only=True):
    """Prose in a record, for the rules to read."""

    each: str = ""
    section: str = ""
    title: SourceSpec = []
    text: SourceSpec


class SectionSpec(Struct, kw_only=True):
    # The pattern of the line that starts it.
    heading: str = ""
    # The fields of its entries, unless a rule gives others.
    fields: dict[str, str] = {}


class RuleSpec(Struct, kw_only=True):
    """What one phrase means. Its texts may have the {parts} of its pattern in them."""

    match: str
    # The sections or marks in which it applies, of which one is enough.
    within: str | list[str] = field(default=[], name="in")
    # A mark for the rest of the paragraph, and one for the next phrase alone.
    mark: str = ""
    then: str = ""
    values: dict[str, str] = {}
    fields: dict[str, str] = {}
    # Fields for each `entry` that the paragraph names from here on.
    carry: dict[str, str] | None = None
    # How many of the next paragraphs start with the fields that this one has.
    leads: int = 0
    # The entry that gets its fields in place of the paragraph's own, or several as `A, B or C`.
    entry: str = ""
    entries: str = ""
    # The item of the catalogue that the entry is, or the other entry that it is a copy of.
    item: str = ""
    like: str = ""
    into: str = field(default="", name="list")


class ProseSpec(Struct, kw_only=True):
    # The patterns of a block's second line, of each line of its head, of a line that starts a
    # sentence although the one before had no stop, and of a line to leave out.
    starts: str = ""
    head: str = ""
    breaks: str = ""
    skip: str = ""
    sections: dict[str, SectionSpec] = {}
    means: dict[str, str] = {}
    phrases: dict[str, str] = {}
    # Names that the game's catalogues know by another.
    items: dict[str, str] = {}
    # The keys that gather all that they are given, each with what goes between.
    joined: dict[str, str] = {}
    # The fields that a copy does not take.
    not_copied: list[str] = []
    # What is not understood goes in an entry's notes, and if need be in a new one of this list.
    unread_list: str
    rules: list[RuleSpec]


class MappingSpec(Struct, kw_only=True):
    format: Literal[1]
    about: str = ""
    credit: str = ""
    # The path to the records, if they are not simply the file's one list.
    records: str = ""
    # Fields by which a file of this kind is known.
    recognize: list[str] = []
    # Fields that nobody would miss, so that the report leaves them out.
    ignore: list[str] = []
    name: SourceSpec = "name"
    values: dict[str, SourceSpec] = {}
    repeat: list[KeyedValuesSpec] = []
    entries: list[EntriesSpec] = []
    notes: list[NotesSpec] = []
    paragraphs: list[ParagraphsSpec] = []
    # How to read them, or the name of the game's mapping that says so.
    prose: ProseSpec | str | None = None


def read_spec(text: str, name: str) -> MappingSpec:
    if len(text) > MAPPING_BYTES:
        raise LimitError(f"{name} is too large: a mapping has at most {MAPPING_BYTES >> 10} KB.")
    table = _restore_dotted_keys(parse_toml(text, name))
    try:
        return converted(table, MappingSpec)
    except InputError as error:
        raise InputError(f"{name} is not a mapping. {error}", key="mapping") from None


def _restore_dotted_keys(table: dict[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `hp.max` as a table called `hp`."""
    for key, value in table.items():
        if key in ("values", "fields") and isinstance(value, dict):
            table[key] = _flatten_keys(value, "")
        elif key in ("repeat", "entries") and isinstance(value, list):
            table[key] = [
                _restore_dotted_keys(each) if isinstance(each, dict) else each for each in value
            ]
    return table


def _flatten_keys(table: dict[str, Any], prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value.keys().isdisjoint(RecipeSpec.__struct_encode_fields__):
            flat |= _flatten_keys(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
