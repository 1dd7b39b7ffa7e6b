"""Put a backup in place of a campaign."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from statwright.errors import CampaignError, FileError
from statwright.storage import campaign_file

# A character is the same one in two files if the same step made it, at the same time.
_ORIGIN = """SELECT step, at, new_key FROM changes JOIN steps ON steps.id = step
             WHERE thing = ? ORDER BY step LIMIT 1"""
_LAYOUT = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
_GARBLED = """
    SELECT quote(key) FROM things WHERE NOT json_valid(body)
    UNION ALL SELECT 'step ' || id FROM steps WHERE NOT (
        json_valid(fields) AND json_valid(ifnull(events, 0)) AND json_valid(ifnull(recording, 0)))
    UNION ALL SELECT 'step ' || step FROM changes WHERE NOT json_valid(ifnull(patch, 0))"""


def read_backup(path: Path, name: str) -> sqlite3.Connection:
    """A checked and upgraded copy in memory. The file is only read."""
    try:
        return _checked(path, name)
    except CampaignError as error:
        # Nothing is wrong with the campaign.
        raise FileError(str(error)) from None


def _checked(path: Path, name: str) -> sqlite3.Connection:
    if not path.stat().st_size:
        raise CampaignError(f"{name} is empty. Nothing was changed.")
    with campaign_file.translating_errors(path, name), ExitStack() as on_failure:
        backup = on_failure.enter_context(closing(campaign_file.in_memory(path, name)))
        campaign_file.check(backup)
        with closing(campaign_file.blank()) as blank:
            if set(backup.execute(_LAYOUT)) != set(blank.execute(_LAYOUT)):
                raise CampaignError(
                    f"{name} has other tables than a campaign. Nothing was changed."
                )
        if bad := backup.execute(_GARBLED).fetchone():
            raise CampaignError(f"{name} is damaged at {bad[0]}. Nothing was changed.")
        backup.execute("DELETE FROM answers")
        on_failure.pop_all()
        return backup


def replace(path: Path, backup: sqlite3.Connection, kept: Path) -> int:
    """Keep any campaign that is there as `kept`. Gives how many links could not be carried over.

    It is one commit, so others who have the campaign open see all of it or none.
    """
    try:
        return _overwrite(path, backup, kept)
    except CampaignError as error:
        if not campaign_file.is_damage(error):
            raise
        real = os.path.realpath(path)
        for ending in (*campaign_file.SIDE_FILES, ""):
            with suppress(FileNotFoundError):
                Path(real + ending).replace(f"{kept}{ending}")
        return _overwrite(path, backup, None)


def _overwrite(path: Path, backup: sqlite3.Connection, kept: Path | None) -> int:
    existed = path.exists()
    with campaign_file.translating_errors(path), closing(campaign_file.connect(path)) as campaign:
        # The lock lasts until it is closed, so no change falls between keeping and replacing.
        campaign.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT")
        campaign_file.check(campaign)
        if kept and existed:
            _keep(campaign, kept)
        dropped = _carry_links_over(campaign, backup)
        backup.backup(campaign)
        return dropped


def _keep(campaign: sqlite3.Connection, kept: Path) -> None:
    kept.touch(exist_ok=False)
    try:
        campaign_file.copy(campaign, kept)
        with kept.open("rb+") as written:
            os.fsync(written.fileno())
    except BaseException:
        kept.unlink()
        raise


def _carry_links_over(campaign: sqlite3.Connection, backup: sqlite3.Connection) -> int:
    """The links in use stay in use, but for those of characters whom the backup does not have."""
    # With the campaign's signature, a crash in this commit is recovered like any other.
    for table in ("last_commit", "revoked_links", "links"):
        backup.execute(f"DELETE FROM {table}")
        for row in campaign.execute(f"SELECT * FROM {table}").fetchall():
            backup.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
    played = backup.execute("SELECT character FROM links WHERE character IS NOT NULL").fetchall()
    gone = [
        who
        for who in played
        if not backup.execute("SELECT 1 FROM things WHERE id = ?", who).fetchone()
        or backup.execute(_ORIGIN, who).fetchone() != campaign.execute(_ORIGIN, who).fetchone()
    ]
    backup.executemany("DELETE FROM links WHERE character = ?", gone)
    return len(gone)
