"""The JSON format: characters exactly as they are stored, with any rulesets of the user's own."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, json, structs

from statwright.authoring.load import from_text, stored
from statwright.character.record import FORMAT, Record
from statwright.decoding import converted
from statwright.documents.import_options import ImportOptions
from statwright.documents.parsed_file import ParsedCharacter, ParsedFile
from statwright.documents.validation import validate_record
from statwright.errors import FileError, InputError
from statwright.facade.character import Character


class Archive(Struct, forbid_unknown_fields=True):
    """Statwright characters. Only inputs are kept: every other value follows from the rules."""

    format: Literal[1, 2, 3]
    characters: list[Record]
    rulesets: Annotated[
        dict[str, str],
        Meta(description="The TOML text of each ruleset that is not bundled, by id."),
    ] = {}


class _UnparsedArchive(Struct):
    """An archive whose characters are still to be read, so that each can fail by itself."""

    format: int
    characters: list[object]
    rulesets: dict[str, str] = {}


def write_schema() -> bytes:
    """The format as a JSON Schema."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return _indented_json({"$schema": dialect, **json.schema(Archive)})


def write_archive(characters: Sequence[Character]) -> bytes:
    own = {c.game.id: c.game.ruleset.text for c in characters if not c.game.ruleset.bundled}
    archive = Archive(3, [character.record for character in characters], own)
    return _indented_json(archive)


def withheld_notices(characters: Sequence[Character]) -> list[str]:
    """A player's copy of their character lacks the numbers that their saves have to beat."""
    return [
        f"{character.name}'s {effect.name} is saved without its value, which only the GM can see."
        for character in characters
        for effect in character.record.effects
        if effect.value is None
        and (ready := character.state.rules.effects.get(effect.source))
        and ready.secret
    ]


def _indented_json(data: object) -> bytes:
    return json.format(json.encode(data)) + b"\n"


def is_archive(data: object) -> bool:
    """Whether it claims to be one of ours."""
    return isinstance(data, dict) and type(data.get("format")) is int


def read_archive(data: dict[str, Any], how: ImportOptions) -> ParsedFile:
    """The campaign supplies the games that the file does not carry, unless one was given."""
    if how.method != "entered" or how.options or how.formulas or how.ignore:
        raise InputError(
            "An export gives back characters as they were. A method, options, and mapped or"
            " ignored columns are for rosters."
        )
    if not 1 <= (version := data["format"]) <= FORMAT:
        advice = " Upgrade to read it." if version > FORMAT else ""
        raise FileError(
            f"{how.file_name} is in format {version}, and this Statwright reads 1 to {FORMAT}."
            + advice
        )
    try:
        envelope, given = converted(data, _UnparsedArchive), how.game
    except InputError as error:
        raise FileError(f"{how.file_name} is not a Statwright export. {error}") from None
    parsed = ParsedFile()
    for key, source in envelope.rulesets.items():
        # JSON can hold half of a letter, which TOML cannot.
        game = from_text(source.encode(errors="replace").decode(), f"{key}.toml")
        # As its campaign stored it, so that no check made since then keeps it out.
        parsed.games[game.id] = stored(game.ruleset.text, game.id)
    if given:
        parsed.games[given.id] = given
    for number, raw in enumerate(how.with_progress(envelope.characters), 1):
        with parsed.collect_problems(place := f"Character {number}"):
            record = converted(raw, Record)
            if envelope.format == FORMAT:
                record = structs.replace(record, format=FORMAT)
            if given and record.ruleset != given.id:
                raise InputError(
                    f"It does not play {given.name}, the game asked for.", key="ruleset"
                )
            game = parsed.games.get(record.ruleset) or how.find_game(record.ruleset)
            parsed.games[game.id] = game
            parsed.characters.append(ParsedCharacter(place, *validate_record(game, record)))
    return parsed
