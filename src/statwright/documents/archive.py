"""The JSON format: characters exactly as they are stored, with any rulesets of the user's own."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, json, structs

from statwright.authoring.load import from_text
from statwright.character.record import FORMAT, Record
from statwright.decoding import misfit
from statwright.documents.inspection import admit
from statwright.documents.intake import Arrival, Intake, Progress, check_count
from statwright.errors import FileError, InputError, Problem, StatwrightError, hint
from statwright.facade.character import Character
from statwright.facade.game import Game


class Archive(Struct, forbid_unknown_fields=True):
    """Statwright characters. Only inputs are kept: every other value follows from the rules."""

    format: Literal[1, 2, 3]
    characters: list[Record]
    rulesets: Annotated[
        dict[str, str],
        Meta(description="The TOML text of each ruleset that is not bundled, by id."),
    ] = {}


class _Version(Struct):
    format: int


class _Envelope(Struct, forbid_unknown_fields=True):
    """An archive whose characters are still to be read, so that each can fail by itself."""

    format: int
    characters: list[msgspec.Raw]
    rulesets: dict[str, str] = {}


def write_schema() -> bytes:
    """The format as a JSON Schema."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return _indented({"$schema": dialect, **json.schema(Archive)})


def write_archive(characters: Sequence[Character]) -> bytes:
    own = {c.game.id: c.game.ruleset.text for c in characters if not c.game.ruleset.bundled}
    archive = Archive(3, [character.record for character in characters], own)
    return _indented(archive)


def _indented(data: object) -> bytes:
    return json.format(json.encode(data)) + b"\n"


def read_archive(
    text: str,
    file_name: str,
    find_game: Callable[[str], Game],
    given: Game | None,
    progress: Progress,
) -> Intake:
    """`find_game` supplies the games that the file does not carry. `given` beats its version."""
    envelope = _open(text, file_name)
    check_count(len(envelope.characters))
    intake = Intake()
    for key, source in envelope.rulesets.items():
        game = from_text(source, f"{key}.toml")
        intake.games[game.id] = game
    if given:
        intake.games[given.id] = given
    for number, raw in enumerate(envelope.characters, 1):
        place = f"Character {number}"
        try:
            record = _record(raw)
            if envelope.format == FORMAT:
                record = structs.replace(record, format=FORMAT)
            if given and record.ruleset != given.id:
                raise InputError(
                    f"It does not play {given.name}, the game asked for.", key="ruleset"
                )
            game = intake.games.get(record.ruleset) or find_game(record.ruleset)
            intake.games[game.id] = game
            intake.arrivals.append(Arrival(place, *admit(game, record)))
        except StatwrightError as error:
            intake.problems.append(Problem(f"{place}: {error}", kind=error.problem.kind))
        progress(number, len(envelope.characters))
    return intake


def is_archive(text: str) -> bool:
    """Whether it claims to be one of ours."""
    try:
        return bool(json.decode(text, type=_Version))
    except (ValueError, RecursionError):
        return False


def _open(text: str, file_name: str) -> _Envelope:
    try:
        if not 1 <= (version := json.decode(text, type=_Version).format) <= FORMAT:
            advice = " Upgrade to read it." if version > FORMAT else ""
            raise FileError(
                f"{file_name} is in format {version}, and this Statwright reads 1 to {FORMAT}."
                + advice
            )
        return json.decode(text, type=_Envelope)
    except msgspec.ValidationError as error:
        raise FileError(f"{file_name} is not a Statwright export. {misfit(error)}") from None


def _record(raw: msgspec.Raw) -> Record:
    try:
        record = json.decode(raw, type=Record)
        parts = list(_parts(json.decode(raw), record))
    except msgspec.DecodeError as error:
        raise InputError(misfit(error)) from None
    except RecursionError:
        raise InputError("It is nested too deeply.") from None
    # The campaign passes over fields that it does not know. Here one is a slip that loses data.
    for part, known in parts:
        if unknown := next((field for field in part if field not in known), None):
            raise InputError(f"There is no field called {unknown!r}.{hint(unknown, known)}")
    return record


def _parts(data: Any, held: Any) -> Iterator[tuple[dict[str, Any], tuple[str, ...]]]:
    """Each object in the data, with the fields of the struct that it was read as."""
    if isinstance(held, Struct):
        yield data, held.__struct_fields__
        inner = [
            (data[name], getattr(held, name)) for name in held.__struct_fields__ if name in data
        ]
    elif isinstance(held, dict):
        inner = [(data[key], each) for key, each in held.items() if isinstance(each, Struct)]
    else:
        inner = list(zip(data, held, strict=True)) if isinstance(held, tuple) else []
    for pair in inner:
        yield from _parts(*pair)
