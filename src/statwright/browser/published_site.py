"""The site that a browser serves to itself: what it opens on, and when it was last backed up."""

import time
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, NamedTuple, cast

from msgspec import Struct, json

from statwright.browser.site_files import SiteFiles
from statwright.errors import StatwrightError, UnknownNameError
from statwright.facade.character import Character, Game
from statwright.language.values import fold
from statwright.service.campaign import Campaign
from statwright.service.files.publishing import add_ready_made
from statwright.service.folder_index import campaign_id, read_index
from statwright.service.games.additions import Addition
from statwright.service.outcome import Outcome
from statwright.service.roster.free_names import FreeNames
from statwright.web.api.routes import ApiRoutes
from statwright.web.site import OpenCampaign, Site
from statwright.web.web_user import GM

api = ApiRoutes("Published")


class _Notes(Struct):
    """Sites at one origin share a data folder, so each is known here by its game."""

    last_visited: str | None = None
    # By a campaign's id: the time of its last backup, and its last step then.
    backups: dict[str, tuple[float, int]] = {}


class Welcome(NamedTuple):
    """What the first page says of the site's game, and offers of it to the open campaign."""

    game: Game | None
    # `same`, `other` or `none`: the version of it that the campaign has.
    version: str
    # The ready-made characters whom the campaign lacks.
    absent: list[str]


class PublishedSite(Site):
    is_published = True
    chart_format = "svg"

    def __init__(self, files: SiteFiles, folder: Path) -> None:
        self.files, self._notes_file = files, folder / "statwright-sites.json"
        super().__init__(Campaign(folder / read_index(folder).default), False, "", folder)
        # An event stream then ends at once. It would keep the only thread for ever.
        self.stopping.set()

    def reopen(self) -> None:
        """Another tab may have switched campaigns, or a change may have been taken back."""
        self.campaign.close()
        folder = self.folder.path
        path = folder / read_index(folder).default
        self.folder = type(self.folder)(folder, path)
        self.open = OpenCampaign(Campaign(path), campaign_id(path), None)

    @cached_property
    def start(self) -> Campaign:
        """It is only read."""
        (path := Path(mkdtemp(), "start")).write_bytes(self.files.read(self.files.start))
        return Campaign(path)

    def arrive(self) -> None:
        """Open the game's own campaign, unless this site was also the last to be visited."""
        notes, game = self._notes(), self.files.game
        if not self.files.start or notes.last_visited == game:
            return
        # No campaign that a user makes has a dot in its stem.
        path = self.folder.path / f"site.{zlib.crc32(game.encode()):08x}.campaign"
        if not path.exists():
            name = self.start.game(game).name if game else "Ready-made"
            taken = FreeNames(fold(each.name) for each in self.folder.campaigns())
            path.write_bytes(self.start.path.read_bytes())
            self.folder.rename(campaign_id(path), taken.like(name))
        self.switch(campaign_id(path), None)
        self.reopen()
        notes.last_visited = game
        self._notes_file.write_bytes(json.encode(notes))

    def welcome(self) -> Welcome | None:
        if not self.files.start:
            return None
        game, version = None, "same"
        if self.files.game:
            game = self.start.game(self.files.game)
            try:
                is_same = self.campaign.game(game.id).ruleset.text == game.ruleset.text
                version = "same" if is_same else "other"
            except UnknownNameError:
                version = "none"
        return Welcome(game, version, [each.name for each in self.absent()])

    def absent(self) -> list[Character]:
        with self.campaign.reading() as tx:
            present = tx.db.keys("character")
        rows = self.start.roster(details=False).rows
        return [self.start.get(row.id) for row in rows if fold(row.name) not in present]

    def note_backup(self) -> None:
        notes = self._notes()
        notes.backups[self.open.id] = time.time(), self.campaign.sequence()
        self._notes_file.write_bytes(json.encode(notes))

    def status(self) -> dict[str, Any]:
        """For `shell/status.js`. The version is any text that moves when a page should."""
        when, step = self._notes().backups.get(self.open.id, (None, 0))
        latest = None
        with suppress(StatwrightError):
            latest = self.campaign.sequence()
        return {
            "version": f"{self.open.id}.{latest}",
            "name": self.folder.name_of(self.campaign.path),
            "backedUp": when,
            "isDue": latest != step,
            "isEmpty": not self.campaign.path.exists(),
        }

    def _notes(self) -> _Notes:
        is_there = self._notes_file.exists()
        return json.decode(self._notes_file.read_bytes(), type=_Notes) if is_there else _Notes()


@api("POST /published/game")
def add_game(user: GM) -> Addition:
    """Store the site's version of its game."""
    site = cast(PublishedSite, user.site)
    return user.campaign.add_game(site.start.game(site.files.game))


@api("POST /published/characters")
def add_characters(user: GM) -> Outcome:
    """Add the ready-made characters whom the campaign lacks."""
    site = cast(PublishedSite, user.site)
    return add_ready_made(user.campaign, site.absent())
