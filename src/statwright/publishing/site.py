"""Lay out a site: the app, what it opens on, and the page that names them."""

import re
import shutil
from collections.abc import Iterable, Iterator
from html import escape
from io import BytesIO
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from msgspec import json

from statwright.documents.files import FileName, explain_os_errors, real_path
from statwright.errors import ConflictError, FileError, Remedy
from statwright.publishing.app_files import App, digest

Files = Iterable[tuple[str, bytes]]

RULEBOOK = "rulebook.html"
_INDEX = "index.html"
# Every site has this, so it tells one from a folder of other things.
_SERVICE_WORKER = "statwright-offline.js"
_VERSIONED = re.compile("(app|python|start)-[0-9a-f]{12}")


class Start(NamedTuple):
    """What a site opens on: a campaign that has its game and its ready-made characters."""

    campaign: bytes
    # The game's id and name. A site with no game has neither, and no rulebook.
    game: str = ""
    title: str = ""
    rulebook: bytes = b""


def site_files(app: App, start: Start | None) -> Iterator[tuple[str, bytes]]:
    """Each path with its contents. The page that names the others comes last."""
    yield from ((path, app.read(path)) for path in app.sizes)
    extras = {_SERVICE_WORKER: app.read(f"{app.own}/shell/offline-worker.js")}
    texts = (f"{app.own}/license.txt", f"{app.python}/licenses.txt")
    extras["LICENSES.txt"] = b"".join(map(app.read, texts))
    site: dict[str, object] = {"own": app.own, "python": app.python, "sizes": app.sizes}
    if start:
        path = f"start-{digest([start.campaign])}/start.campaign"
        site |= {"start": path, "game": start.game}
        extras |= {path: start.campaign} | ({RULEBOOK: start.rulebook} if start.rulebook else {})
    yield from extras.items()
    page = Template(app.read(f"{app.own}/shell/{_INDEX}").decode()).substitute(
        own=app.own,
        title=escape(start.title if start and start.title else "Statwright"),
        site=escape(json.encode(site | {"extras": list(extras)}).decode()),
    )
    yield _INDEX, page.encode()


def check_folder(out: FileName, force: bool) -> None:
    folder = real_path(out)
    with explain_os_errors("write", out):
        if not folder.exists():
            return
        if not folder.is_dir():
            raise FileError(f"Cannot write {out}: it is a file, and a site is a folder.")
        if not force and any(folder.iterdir()):
            was_a_site = (folder / _SERVICE_WORKER).exists()
            purpose = "replace the site in it" if was_a_site else "put the site among its files"
            raise ConflictError(f"{out} is not empty.", remedy=Remedy("force", purpose=purpose))


def write_folder(files: Files, out: FileName) -> int:
    """Gives the size. An earlier site's files go, and anything else, such as `.git`, stays."""
    folder, size = real_path(out), 0
    with explain_os_errors("write", out):
        folder.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".statwright-") as draft:
            for path, data in files:
                (file := Path(draft, path)).parent.mkdir(parents=True, exist_ok=True)
                size += file.write_bytes(data)
            if (folder / _SERVICE_WORKER).exists():
                (folder / RULEBOOK).unlink(missing_ok=True)
            for old in [each for each in folder.iterdir() if _VERSIONED.fullmatch(each.name)]:
                shutil.rmtree(old)
            for new in list(Path(draft).iterdir()):
                new.replace(folder / new.name)
    return size


def as_zip(files: Files) -> bytes:
    whole = BytesIO()
    with ZipFile(whole, "w") as archive:
        for path, data in files:
            archive.writestr(path, data, ZIP_STORED if path.endswith(".pack") else ZIP_DEFLATED, 1)
    return whole.getvalue()
