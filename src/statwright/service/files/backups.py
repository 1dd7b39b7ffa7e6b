"""Copy the whole campaign to a backup, and go back to one."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from statwright.documents.files import FileName, atomic_write, explain_os_errors, real_path
from statwright.errors import ConflictError
from statwright.phrases import plural
from statwright.service.session import Session
from statwright.storage import restoring
from statwright.storage.campaign_file import SIDE_FILES

_PIECE = 1 << 20


class Backup(Struct):
    file: str
    bytes: int


class RestoredBackup(Struct):
    file: str
    characters: int
    # Where the campaign that it replaced now is, if there was one.
    kept: str | None
    # How many players' links ended, because the backup does not have their characters.
    links_ended: int

    @property
    def said(self) -> Iterator[str]:
        yield f"Restored {self.file}, with {plural(self.characters, 'character')}."
        if self.kept:
            yield f"The campaign that it replaced is kept as {self.kept}"
        if self.links_ended:
            yield f"Ended {plural(self.links_ended, 'link')} to characters who are not in it."


class Backups(Session):
    def backup(self, path: FileName, *, force: bool = False) -> Backup:
        """A campaign file of its own, history and all. Others may go on playing meanwhile."""
        with atomic_write(path, campaign=self.path, force=force) as draft:
            # SQLite would lay a side file over the new one, and so damage it.
            if any(Path(f"{real_path(path)}{ending}").exists() for ending in SIDE_FILES):
                raise ConflictError(
                    f"{path} is open as a campaign. Close it, or choose another name."
                )
            self.store.copy_to(draft)
            return Backup(str(path), draft.stat().st_size)

    def backup_stream(self) -> Iterator[bytes]:
        """A backup in pieces, since a long history is large. A fault is raised before the first."""

        def pieces() -> Iterator[bytes]:
            with TemporaryDirectory() as folder:
                copy = Path(folder, "backup.campaign")
                self.backup(copy)
                with copy.open("rb") as file:
                    yield from iter(lambda: file.read(_PIECE), b"")

        stream = pieces()
        return chain([next(stream)], stream)

    def restore_backup(self, path: FileName) -> RestoredBackup:
        """Check a backup and put a copy of it in place of the campaign, which is kept beside it."""
        return _restore(self, real_path(path), str(path))

    def restore_backup_bytes(self, data: bytes, name: str = "The file") -> RestoredBackup:
        """As `restore_backup`. The `name` is only for messages."""
        with explain_os_errors("read", name), TemporaryDirectory() as folder:
            (path := Path(folder, "backup.campaign")).write_bytes(data)
            return _restore(self, path, name)


def _restore(session: Session, path: Path, name: str) -> RestoredBackup:
    with explain_os_errors("read", name):
        if session.path.exists() and path.samefile(session.path):
            raise ConflictError(f"{name} is the campaign itself. Name a backup of it.")
        checked = restoring.read_backup(path, name)
    kept = _free_name(real_path(session.path))
    with closing(checked), explain_os_errors("write", kept):
        links_ended = restoring.replace(session.path, checked, kept)
    with session.reading() as tx:
        characters = len(tx.db.keys("character"))
    return RestoredBackup(name, characters, str(kept) if kept.exists() else None, links_ended)


def _free_name(campaign: Path) -> Path:
    stem = f"{campaign.stem}-replaced-{time.strftime('%Y-%m-%d')}"
    names = (campaign.with_stem(f"{stem}-{number}") for number in count(1))
    return next(each for each in names if not each.exists())
