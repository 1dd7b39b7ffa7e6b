"""Characters out to files, and the whole campaign to a backup. `imports` is the way in."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from statwright.documents.files import FileName, real_path, whole_file
from statwright.errors import ConflictError
from statwright.facade.game import Game
from statwright.service.games import rulesets
from statwright.service.ledger import ALL, Session, Who
from statwright.service.roster.bestiary import creatures
from statwright.storage.campaign_file import SIDE_FILES

if TYPE_CHECKING:
    from statwright.documents.export_formats import Document

_PIECE = 1 << 20


class Exported(Struct):
    file: str
    format: str
    names: list[str]
    # What the file could not carry or show.
    notices: list[str]


class Backup(Struct):
    file: str
    bytes: int


def export(
    session: Session,
    path: FileName,
    who: Who = ALL,
    *,
    paper: str = "a4",
    cards: bool = False,
    bestiary: bool = False,
    force: bool = False,
) -> Exported:
    """The format follows the extension. Only with `force` is a file replaced."""
    return _write(
        session,
        path,
        force,
        lambda kind: export_bytes(session, kind, who, paper=paper, cards=cards, bestiary=bestiary),
    )


def export_bytes(
    session: Session,
    format: str,
    who: Who = ALL,
    *,
    paper: str = "a4",
    cards: bool = False,
    bestiary: bool = False,
) -> "Document":
    """`format` is an extension, such as `pdf`. This touches no file but the campaign."""
    from statwright.documents.export_formats import render

    chosen = creatures(session, who) if bestiary else session.snapshot(who)
    characters = [saved.character for saved in chosen]
    return render(characters, format, paper=paper, cards=cards)


def export_blank(
    session: Session,
    path: FileName,
    ruleset: str | Game,
    *,
    options: Sequence[str] = (),
    paper: str = "a4",
    force: bool = False,
) -> Exported:
    """A sheet to fill in by hand, or a roster with only its header."""
    return _write(
        session,
        path,
        force,
        lambda kind: export_blank_bytes(session, kind, ruleset, options=options, paper=paper),
    )


def export_blank_bytes(
    session: Session,
    format: str,
    ruleset: str | Game,
    *,
    options: Sequence[str] = (),
    paper: str = "a4",
) -> "Document":
    from statwright.documents.export_formats import render_blank

    game = rulesets.game(session, ruleset) if isinstance(ruleset, str) else ruleset
    return render_blank(game, format, options=options, paper=paper)


def backup(session: Session, path: FileName, *, force: bool = False) -> Backup:
    """A campaign file of its own, history and all. Others may go on playing meanwhile."""
    with whole_file(path, campaign=session.path, force=force) as draft:
        # SQLite would lay a side file over the new one, and so damage it.
        if any(Path(f"{real_path(path)}{ending}").exists() for ending in SIDE_FILES):
            raise ConflictError(f"{path} is open as a campaign. Close it, or choose another name.")
        session.store.copy_to(draft)
        return Backup(str(path), draft.stat().st_size)


def backup_stream(session: Session) -> Iterator[bytes]:
    """A backup in pieces, since a long history is large. A fault is raised before the first."""
    from tempfile import TemporaryDirectory

    def pieces() -> Iterator[bytes]:
        with TemporaryDirectory() as folder:
            copy = Path(folder, "backup.campaign")
            backup(session, copy)
            with copy.open("rb") as file:
                yield from iter(lambda: file.read(_PIECE), b"")

    stream = pieces()
    return chain([next(stream)], stream)


def _write(
    session: Session, path: FileName, force: bool, draw: Callable[[str], "Document"]
) -> Exported:
    from statwright.documents.export_formats import format_of

    with whole_file(path, campaign=session.path, force=force) as draft:
        document = draw(format_of(path))
        draft.write_bytes(document.data)
    return Exported(str(path), document.format, document.names, document.notices)
