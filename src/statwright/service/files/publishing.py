"""Publish the web app as static files, with a game and its ready-made characters."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec import Struct

from statwright.character.unhurt import fully_recovered
from statwright.documents.files import FileName
from statwright.facade.character import Character, Game
from statwright.service.files.backups import Backups
from statwright.service.files.transfer import Exports
from statwright.service.games.additions import Additions
from statwright.service.games.rulesets import Games
from statwright.service.outcome import Outcome
from statwright.service.parameters import GameOrId, Who
from statwright.service.roster.characters import Characters

if TYPE_CHECKING:
    from statwright.publishing.site import Files, Start


class Published(Struct):
    folder: str
    bytes: int
    # The name of the game that it opens on.
    game: str | None
    characters: list[str]


class _StartCampaign(Exports, Additions, Backups):
    """The campaign that a site opens on."""


class Publishing(Games):
    def publish(
        self,
        out: FileName,
        ruleset: GameOrId | None = None,
        who: Who = (),
        *,
        force: bool = False,
        tell: Callable[[str], None] = lambda _stage: None,
    ) -> Published:
        """Write a folder for any static host. Of this campaign it has only `who`, unhurt.

        The first time, it gets what it needs with pip and npm, and says so to `tell`.
        """
        from statwright.publishing import site

        site.check_folder(out, force)
        game, characters = _chosen(self, ruleset, who)
        size = site.write_folder(_files(game, characters, tell), out)
        names = [each.name for each in characters]
        return Published(str(out), size, game.name if game else None, names)

    def publish_bytes(self, ruleset: GameOrId | None = None, who: Who = ()) -> bytes:
        """The same, as a zip file."""
        from statwright.publishing import site

        return site.as_zip(_files(*_chosen(self, ruleset, who), lambda _stage: None))


def add_ready_made(campaign: Characters, characters: Iterable[Character]) -> Outcome:
    """Keep them unhurt, under the campaign's own version of their game if it has one."""
    with campaign.reading() as tx:
        games = {key: tx.game(key) for key in tx.db.keys("ruleset")}
    restored = (games.get(each.game.id, each.game).restore(each.record) for each in characters)
    return campaign.keep(*(Character(each.game, fully_recovered(each.state)) for each in restored))


def _chosen(
    campaign: Publishing, ruleset: GameOrId | None, who: Who
) -> tuple[Game | None, list[Character]]:
    game = None if ruleset is None else campaign.resolve(ruleset)
    return game, [each.character for each in campaign.snapshot(who)] if who else []


def _files(game: Game | None, characters: list[Character], tell: Callable[[str], None]) -> "Files":
    from statwright.publishing import app_files, site

    start = _start(game, characters) if game or characters else None
    return site.site_files(app_files.app_files(tell), start)


def _start(game: Game | None, characters: list[Character]) -> "Start":
    """A new campaign, so that nothing else of the publisher's own can be in it."""
    from statwright.publishing.site import Start

    with TemporaryDirectory() as folder, _StartCampaign(Path(folder, "start.campaign")) as start:
        # A bundled game stores nothing, and the file must exist.
        with start.locked():
            if game:
                start.add_game(game)
        if characters:
            add_ready_made(start, characters)
        campaign = b"".join(start.backup_stream())
        if not game:
            return Start(campaign)
        return Start(campaign, game.id, game.name, start.export_book_bytes("html", game).data)
