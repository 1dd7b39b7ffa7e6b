"""Write a user's file whole or not at all, and never over the campaign."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from statwright.errors import ConflictError, FileError, Remedy

FileName: TypeAlias = str | os.PathLike[str]

# SQLite keeps part of a campaign in files beside it.
_CAMPAIGN_ENDINGS = ("", "-wal", "-shm", "-journal")


@contextmanager
def atomic_write(path: FileName, *, campaign: Path | None, force: bool = False) -> Iterator[Path]:
    """An empty file to fill, which becomes `path` only if the block ends without an error.

    `path` is checked before the block runs, so do slow work inside it. A link is written through.
    """
    with explain_os_errors("write", path):
        target = real_path(path)
        _check_replaceable(target, path, campaign, force)
        draft = target.with_name(f".statwright-{os.urandom(8).hex()}.part")
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            _check_replaceable(target, path, campaign, force)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def real_path(path: FileName) -> Path:
    """With `~` and every link followed. Unlike the methods of `Path`, this takes any name."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def write_bytes(path: FileName, data: bytes, *, campaign: Path | None, force: bool = False) -> None:
    with atomic_write(path, campaign=campaign, force=force) as draft:
        draft.write_bytes(data)


@contextmanager
def explain_os_errors(verb: str, path: FileName) -> Iterator[None]:
    """Turn the system's refusal to `verb` a file into a message for the user."""
    try:
        yield
    except OSError as error:
        lacks_folder = verb == "write" and isinstance(error, FileNotFoundError)
        reason = "its folder does not exist" if lacks_folder else error.strerror or str(error)
        raise FileError(f"Cannot {verb} {path}: {reason[0].lower()}{reason[1:]}.") from None


def _check_replaceable(target: Path, typed: FileName, campaign: Path | None, force: bool) -> None:
    if campaign and _is_campaign_file(campaign, target):
        raise ConflictError(f"{typed} is the campaign itself, which is never replaced.")
    if not target.exists():
        return
    if not target.is_file():
        kind = "a folder" if target.is_dir() else "not an ordinary file"
        raise FileError(f"Cannot write {typed}: it is {kind}.")
    if not force:
        raise ConflictError(
            f"{typed} already exists.", remedy=Remedy("force", purpose="replace it")
        )


def _is_campaign_file(campaign: Path, target: Path) -> bool:
    parts = (Path(os.path.realpath(campaign) + ending) for ending in _CAMPAIGN_ENDINGS)
    return any(
        part == target or (part.exists() and target.exists() and part.samefile(target))
        for part in parts
    )
