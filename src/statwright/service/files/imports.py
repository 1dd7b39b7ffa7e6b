"""Bring characters in from a file, as one step."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from msgspec import Struct, structs

from statwright.character.record import Effect, Record
from statwright.character.unhurt import fully_recovered
from statwright.documents.files import FileName, real_path
from statwright.documents.parsed_file import (
    OnProgress,
    ParsedCharacter,
    ParsedFile,
    PoolMeaning,
    ReadReport,
    read_file,
)
from statwright.errors import (
    BadImportError,
    CampaignError,
    ConflictError,
    InputError,
    Problem,
    Remedy,
    UnknownNameError,
)
from statwright.facade.character import Character, Game
from statwright.language.values import fold
from statwright.play.events import Placed
from statwright.rules.load.toml import read_text
from statwright.service.games import rulesets
from statwright.service.operation import change, query
from statwright.service.parameters import LOCAL, Param
from statwright.service.roster.free_names import FreeNames
from statwright.service.scenes import end_hanging
from statwright.service.session import Session
from statwright.service.transaction import Transaction, decode, encode
from statwright.storage.database import Kind, Thing
from statwright.views.history.step_kind import StepKind

if TYPE_CHECKING:
    from statwright.documents.import_options import ImportOptions
    from statwright.documents.roster.preview import Columns

_UploadName = Annotated[str, Param("name", "The file's name, whose extension gives the format.")]
IfExisting = Literal["refuse", "skip", "replace", "rename"]
_PREVIEWED = 12
_IMPORT = StepKind(
    "import", did="was imported", cause="imported", said_in_full=True, sets_inputs=True
)


class ImportedCharacter(Struct):
    name: str
    ruleset: str
    # `added`, `replaced`, `renamed` or `skipped`.
    status: str
    notices: list[str]
    # None after a dry run, or if it was skipped.
    id: int | None = None
    # In a dry run through a mapping, for the first few: a line for each entry that was made.
    understood: list[str] = []


class Imported(ReadReport, kw_only=True):
    file: str
    dry_run: bool
    # None after a dry run, or if nothing changed.
    step: int | None = None
    characters: list[ImportedCharacter]
    # With `skip_bad`, the faults of the rows that were left out.
    bad_rows: list[Problem]
    # The ids of the rulesets that came with the characters, and are new to the campaign.
    rulesets: list[str]
    bestiary: bool


class _Replaced:
    """Those that an import may replace, as they were when it began."""

    def __init__(self, things: Iterable[Thing]) -> None:
        self.things = {thing.key: thing for thing in things}
        self.damaged: set[str] = set()

    def record(self, name: str) -> Record | None:
        if thing := self.things.get(fold(name)):
            try:
                return decode(thing, Record)
            except CampaignError:
                self.damaged.add(thing.key)
        return None


class Imports(Session):
    def import_file(
        self, path: FileName, *, mapping: FileName | None = None, **how: Any
    ) -> Imported:
        """Takes the keywords of `import_bytes`, except that `mapping` names a file."""
        if mapping is not None:
            how |= {"mapping": read_text(real_path(mapping)), "mapping_name": Path(mapping).name}
        return self.import_bytes(read_file(path), Path(path).name, **how)

    @change(_IMPORT, "POST /import", replays=False)
    def import_bytes(
        self,
        data: bytes,
        file_name: _UploadName,
        *,
        ruleset: str | Game | None = None,
        method: str | None = None,
        options: Annotated[Sequence[str], Param("option")] = (),
        formulas: Annotated[Mapping[str, str] | None, LOCAL] = None,
        ignore: Sequence[str] = (),
        existing: IfExisting = "refuse",
        encoding: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        skip_bad: bool = False,
        seed: int | None = None,
        pools: PoolMeaning | None = None,
        mapping: Annotated[
            str | None, Param(about="A mapping's TOML, for records or prose.")
        ] = None,
        mapping_name: Annotated[str, LOCAL] = "the mapping",
        bestiary: bool = False,
        dry_run: bool = False,
        progress: Annotated[OnProgress, LOCAL] = lambda _done, _total: None,
    ) -> Imported:
        """The format follows `file_name`'s extension. Nothing in the data makes this read a file.

        `ruleset` is the game of a roster that names none, and `formulas` fill keys from columns.
        `existing` says what to do with a name that is taken, and `pools` what a lone pool's column
        holds. `mapping` is the TOML text of one for JSON records, in place of the game's own.
        With `skip_bad`, the sound rows are taken and the others are listed.
        """
        from statwright.documents.import_formats import read_characters
        from statwright.documents.mapping.shipped import MappingFile

        if existing not in get_args(IfExisting):
            raise UnknownNameError.among(
                "way to treat a name in use", existing, get_args(IfExisting)
            )
        if pools not in (None, *get_args(PoolMeaning)):
            raise UnknownNameError.among(
                "meaning of a pool's column", str(pools), get_args(PoolMeaning)
            )
        if bestiary and pools == "current":
            raise InputError("Creatures in the bestiary are unhurt, so a pool is their maximum.")
        kind: Kind = "creature" if bestiary else "character"
        with self.reading() as tx:
            old = _Replaced(tx.db.every(kind) if existing == "replace" else ())
        how = self._instructions(
            file_name,
            ruleset,
            method=method or "entered",
            options=options,
            formulas=formulas or {},
            ignore=ignore,
            pools="max" if bestiary else pools,
            seed=seed,
            encoding=encoding,
            sheet=sheet,
            header_row=header_row,
            mapping=None if mapping is None else MappingFile(mapping_name, mapping),
            progress=progress,
            replaced=old.record,
        )
        # The slow part is done before the campaign is locked, so that play can go on.
        parsed = read_characters(data, how)
        if bestiary:
            parsed.characters = [_as_creature(parsed, each) for each in parsed.characters]
        only_look = dry_run or parsed.questions or (parsed.problems and not skip_bad)
        with self.reading() if only_look else nullcontext(self.tx) as tx:
            placed = _plan_names(tx, parsed, existing, kind, old)
            if parsed.questions or (parsed.problems and not (skip_bad and placed)):
                raise _refusal(parsed, file_name, 0 if parsed.questions else len(placed))
            arriving = [record for each, record in placed if each.status != "skipped"]
            new_games = _new_games(tx, parsed, arriving)
            if not dry_run:
                for game in new_games:
                    rulesets.store_if_new(tx, game)
                _save(tx, placed, kind)
            for each, record in placed[:_PREVIEWED] if dry_run and parsed.mapping else ():
                each.understood = _understood(parsed.games[record.ruleset].restore(record))
            parsed.sample = None if encoding else parsed.sample
            return Imported(
                **{name: getattr(parsed, name) for name in ReadReport.__struct_fields__},
                file=file_name,
                dry_run=dry_run,
                step=None if dry_run else tx.step,
                characters=[each for each, _ in placed],
                bad_rows=parsed.problems,
                rulesets=[game.id for game in new_games],
                bestiary=bestiary,
            )

    @query("POST /import/columns")
    def import_columns(
        self,
        data: bytes,
        file_name: _UploadName,
        ruleset: str | Game | None = None,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
    ) -> "Columns":
        """A roster's sheets, first rows and columns, with the key that each column would fill."""
        from statwright.documents.import_formats import list_columns

        opening = {"encoding": encoding, "sheet": sheet, "header_row": header_row}
        return list_columns(data, self._instructions(file_name, ruleset, **opening))

    def _instructions(
        self, file_name: str, ruleset: str | Game | None, **how: Any
    ) -> "ImportOptions":
        from statwright.documents.import_options import ImportOptions

        find_game = self.detached().game
        game = None if ruleset is None else find_game(ruleset)
        return ImportOptions(file_name=file_name, find_game=find_game, game=game, **how)


def _refusal(parsed: ParsedFile, file_name: str, sound: int) -> BadImportError:
    read_as = f" (read as {parsed.encoding})" if parsed.sample else ""
    return BadImportError(
        f"Nothing was imported from {file_name}{read_as}:",
        parsed.questions + parsed.problems,
        remedy=Remedy("skip_bad", purpose=f"take the other {sound:,}") if sound else None,
    )


def _understood(character: Character) -> list[str]:
    lines = ((e, each.columns) for each in character.sheet().lists for e in each.entries)
    return [
        ": ".join(filter(None, [line.name, details]))
        for line, columns in lines
        if (details := line.details(columns)) or not line.notes
    ]


def _as_creature(parsed: ParsedFile, arrival: ParsedCharacter) -> ParsedCharacter:
    state = parsed.games[arrival.record.ruleset].restore(arrival.record).state
    return arrival._replace(record=fully_recovered(state).record)


def _plan_names(
    tx: Transaction, parsed: ParsedFile, existing: IfExisting, kind: Kind, old: _Replaced
) -> list[tuple[ImportedCharacter, Record]]:
    """What becomes of each arrival. A clash that `existing` does not settle is a problem."""
    taken = tx.db.keys(kind)
    names = FreeNames({*taken, *(fold(each.record.name) for each in parsed.characters)})
    places: dict[str, str] = {}
    placed = []
    for place, record, notices in parsed.characters:
        key, status = fold(record.name), "added"
        if existing == "rename" and (key in places or key in taken):
            record, status = structs.replace(record, name=names.after(record.name)), "renamed"
        elif key in places:
            twice = f"{record.name} is also in {places[key].lower()}."
            parsed.problems.append(_name_in_use(twice, "rename").with_prefix(place))
            continue
        elif key in taken and existing == "refuse":
            in_use = f"The name {record.name} is in use."
            parsed.problems.append(
                _name_in_use(in_use, "skip", "replace", "rename").with_prefix(place)
            )
            continue
        elif key in taken:
            status = "skipped" if existing == "skip" else "replaced"
        if status == "replaced" and tx.db.get(taken[key]) != old.things.get(key):
            raise ConflictError(f"{record.name} changed while the file was read. Import it again.")
        if key in old.damaged:
            notices = [*notices, "The one that it replaces was damaged, so nothing is kept."]
        places.setdefault(key, place)
        placed.append((ImportedCharacter(record.name, record.ruleset, status, notices), record))
    return placed


def _name_in_use(message: str, *ways_out: IfExisting) -> Problem:
    return Problem(message, "name", kind="conflict", remedy=Remedy("existing", ways_out))


def _new_games(tx: Transaction, parsed: ParsedFile, records: list[Record]) -> list[Game]:
    """The rulesets to store. An import never replaces the campaign's version."""
    stored, new = tx.db.keys("ruleset"), []
    for key in dict.fromkeys(record.ruleset for record in records):
        game = parsed.games[key]
        if game.ruleset.bundled:
            continue
        if key not in stored:
            new.append(game)
        elif (own := tx.game(key)).ruleset.text != game.ruleset.text:
            for record in (each for each in records if each.ruleset == key):
                if not game.restore(record).values.items() <= own.restore(record).values.items():
                    raise ConflictError(
                        f"The campaign has another version of {game.name}, which would change"
                        f" {record.name}. To use the file's version, store that ruleset first.",
                        remedy=Remedy("ruleset", (key,), "import under the campaign's"),
                    )
            parsed.notices.append(f"The campaign keeps its own version of {game.name}.")
    return new


def _save(tx: Transaction, placed: list[tuple[ImportedCharacter, Record]], kind: Kind) -> None:
    """Only records were kept, since 100,000 worked-out characters would fill the memory."""
    note = "added to the bestiary" if kind == "creature" else "imported"
    gone: list[Effect] = []
    for each, record in placed:
        stored = fold(each.name), encode(record), each.name
        if each.status == "replaced" and (old := tx.db.find(kind, fold(each.name))):
            with suppress(CampaignError):
                gone += decode(old, Record).effects
            each.id = tx.db.update(old, *stored, "replaced by an import").id
        elif each.status != "skipped":
            each.id = tx.db.insert(kind, *stored, note).id
    saved = (record for each, record in placed if each.status == "replaced")
    if end_hanging(tx, gone, (effect for record in saved for effect in record.effects)):
        tx.tell(*(Placed(each.id) for each, _ in placed if each.id))
