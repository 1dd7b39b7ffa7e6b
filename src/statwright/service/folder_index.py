"""Find the data folder, and read what it notes about its campaigns."""

import os
import zlib
from pathlib import Path

import msgspec

from statwright.errors import FileError

INDEX_FILE = "statwright-campaigns.json"


class FolderIndex(msgspec.Struct):
    """A campaign is given by its file's name, or by its whole path if it lies elsewhere."""

    default: str = "default.campaign"
    # A name is only a label, so renaming moves no file from under a program that has it open.
    names: dict[str, str] = {}
    # The campaign that handed out each link, by a digest of its token.
    links: dict[str, str] = {}
    # The digests of the GM's revoked links, which campaigns that are not open may still hold.
    revoked: list[str] = []


def read_index(folder: Path) -> FolderIndex:
    path = folder / INDEX_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=FolderIndex)
    except (FileNotFoundError, NotADirectoryError):
        return FolderIndex()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise FileError(
            f"{path} is damaged. Delete it, and campaigns will go by their files' names."
        ) from None


def data_folder() -> Path:
    if named := os.environ.get("STATWRIGHT_CAMPAIGN"):
        return expand_home(named).parent
    from platformdirs import user_data_path

    return user_data_path("statwright", appauthor=False)


def default_path() -> Path:
    if named := os.environ.get("STATWRIGHT_CAMPAIGN"):
        return expand_home(named)
    folder = data_folder()
    return folder / Path(read_index(folder).default).name


def campaign_id(path: Path) -> str:
    """Tells campaigns apart, without telling a player where the file is."""
    return f"{zlib.crc32(os.fsencode(os.path.realpath(path))):08x}"


def expand_home(path: str | os.PathLike[str]) -> Path:
    # `Path.expanduser` raises for a name such as `~draft`, which is only a file's name.
    return Path(os.path.expanduser(path))  # noqa: PTH111
