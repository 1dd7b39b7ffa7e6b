"""List, make, rename, delete and switch between the campaigns of one folder."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import chain, count
from pathlib import Path, PurePath

import msgspec

from statwright.documents.files import explain_os_errors, real_path, write_bytes
from statwright.errors import CampaignError, ConflictError, UnknownNameError
from statwright.language.values import fold
from statwright.rules.model.inputs import read_name
from statwright.service.campaign import Campaign
from statwright.service.folder_index import INDEX_FILE, FolderIndex, campaign_id, read_index
from statwright.service.roster.free_names import FreeNames
from statwright.service.sharing import links
from statwright.storage.links import Link

_SUFFIX = ".campaign"
# At four bytes a letter, this leaves room for the endings of side files and kept copies.
_LONGEST_STEM = 40
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt).")


class ListedCampaign(msgspec.Struct):
    id: str
    name: str
    # Its name in the folder, or its whole path if it lies elsewhere.
    file: str


class CampaignFolder:
    """Callers choose by id among files that are there, so no text of theirs is ever a path."""

    def __init__(self, folder: Path, first: Path) -> None:
        """`first` is listed too, wherever it lies and even if nothing has yet been saved in it."""
        self.path, self._first = real_path(folder), real_path(first.parent) / first.name
        self._editing = threading.Lock()

    def campaigns(self) -> list[ListedCampaign]:
        found = (x for x in self.path.glob(f"*{_SUFFIX}") if x.is_file() and x.name.isprintable())
        paths = {campaign_id(path): path for path in (*found, self._first)}
        listed = (
            ListedCampaign(key, self.name_of(path), self._entry(path))
            for key, path in paths.items()
        )
        return sorted(listed, key=lambda each: fold(each.name))

    def name_of(self, path: Path) -> str:
        return read_index(self.path).names.get(self._entry(path), path.stem)

    def find(self, campaign: str) -> ListedCampaign:
        for each in self.campaigns():
            if each.id == campaign:
                return each
        raise UnknownNameError("There is no such campaign. Its file may have been moved.")

    def make(self, name: str) -> ListedCampaign:
        with self._index() as index:
            name = self._unused(name)
            with Campaign(path := self._free_path(name)) as made, made.locked():
                index.names[path.name] = name
        return self.find(campaign_id(path))

    def add_backup(self, data: bytes, file_name: str) -> ListedCampaign:
        """A copy becomes a campaign of its own, named after the file."""
        with self._index() as index:
            taken = FreeNames(fold(each.name) for each in self.campaigns())
            stem = PurePath(file_name).stem[:_LONGEST_STEM]
            name = taken.like(read_name(stem, "The file's name"))
            with Campaign(path := self._free_path(name)) as made:
                made.restore_backup_bytes(data, file_name)
            index.names[path.name] = name
        return self.find(campaign_id(path))

    def rename(self, campaign: str, name: str) -> ListedCampaign:
        with self._index() as index:
            index.names[self.find(campaign).file] = self._unused(name, besides=campaign)
        return self.find(campaign)

    def delete(self, campaign: str, *, keeping: Path) -> ListedCampaign:
        """`keeping` is the one that is open."""
        with self._index() as index:
            found = self.find(campaign)
            if campaign == campaign_id(keeping):
                raise ConflictError(f"{found.name} is open. Open another campaign first.")
            if (path := self.path / found.file).parent != self.path:
                raise ConflictError(f"{found.name} is not in the data folder. Delete its file.")
            with explain_os_errors("delete", path):
                path.unlink(missing_ok=True)
            # Its entry stays, so that no new campaign gets its path, and with that its id.
            index.names[path.name] = path.stem
            if path == self._first:
                self._first = keeping
        return found

    @contextmanager
    def switching(self, former: Campaign, campaign: str) -> Iterator[Campaign]:
        """Open another. If the block succeeds, it is the default campaign from then on."""
        with self._index() as index:
            with type(former)(self.path / self.find(campaign).file) as opened:
                self._end_copied_links(index, former, opened)
                yield opened
            if opened.path.parent == self.path:
                index.default = opened.path.name

    def note_revoked(self, gm: Link) -> None:
        """A GM's link that has followed a switch is in other campaigns too, and must end there."""
        if _digest(gm) in read_index(self.path).links:
            with self._index() as index:
                index.revoked.append(_digest(gm))

    def end_revoked_links(self, campaign: Campaign) -> None:
        if revoked := read_index(self.path).revoked:
            for link in links.links(campaign):
                if _digest(link) in revoked:
                    links.revoke(campaign, link.id)

    def _end_copied_links(self, index: FolderIndex, former: Campaign, opened: Campaign) -> None:
        """A file that was copied by hand has its original's links, which must not admit to it."""
        others = {each.file for each in self.campaigns()} - {self._entry(opened.path)}
        try:
            handed_out = links.links(former)
        except CampaignError:
            # A damaged campaign can still be left.
            handed_out = []
        index.links |= {_digest(link): self._entry(former.path) for link in handed_out}
        for link in links.links(opened):
            if link.role != "gm" and index.links.get(_digest(link)) in others:
                links.revoke(opened, link.id)

    @contextmanager
    def _index(self) -> Iterator[FolderIndex]:
        with self._editing:
            yield (index := read_index(self.path))
            with explain_os_errors("make", self.path):
                self.path.mkdir(parents=True, exist_ok=True)
            text = msgspec.json.format(msgspec.json.encode(index))
            write_bytes(self.path / INDEX_FILE, text, campaign=None, force=True)

    def _entry(self, path: Path) -> str:
        folder = real_path(path.parent)
        return path.name if folder == self.path else str(folder / path.name)

    def _unused(self, typed: str, besides: str = "") -> str:
        name = read_name(typed, "A campaign's name")
        if any(fold(each.name) == fold(name) and each.id != besides for each in self.campaigns()):
            raise ConflictError(f"There is already a campaign called {name}.", key="name")
        return name

    def _free_path(self, name: str) -> Path:
        stem = "-".join(re.findall(r"\w+", name.lower()))[:_LONGEST_STEM] or "campaign"
        plain = [] if _WINDOWS_DEVICE.fullmatch(stem) else [stem]
        stems = chain(plain, (f"{stem}-{number}" for number in count(2)))
        paths = (self.path / f"{each}{_SUFFIX}" for each in stems)
        # Pages of a campaign that has been deleted may still be open, and its id is its path's.
        used = {self._entry(self._first), *read_index(self.path).names}
        return next(path for path in paths if not (path.name in used or os.path.lexists(path)))


def _digest(link: Link) -> str:
    return sha256(link.token.encode()).hexdigest()[:16]
