"""The campaign that the library hands out: every service function, as a method."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

from statwright.service.ledger import Session
from statwright.service.on_demand import services

if TYPE_CHECKING:
    from statwright.service import analysis
    from statwright.service.files import backups, import_preview, imports, transfer
    from statwright.service.games import additions, catalogues, ruleset_files, rulesets, settings
    from statwright.service.past import history, undo, undo_preview
    from statwright.service.play import actions, belongings, checks, fights, follow_ups, forecast
    from statwright.service.roster import bestiary, characters, groups, removed, samples
    from statwright.service.sharing import players
else:
    globals().update(services())


class Campaign(Session):
    """Each method that changes anything is one step: all or nothing, saved, and open to undo."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        super().__init__(_expanded(path) if path else default_path())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    new = characters.new
    draft = characters.draft
    keep = characters.keep
    get = __getitem__ = characters.get
    lookup = characters.lookup
    select = characters.select
    roster = characters.roster
    edit = characters.edit
    rename = characters.rename
    copy = characters.copy
    remove = characters.remove
    restore = removed.restore
    removed = removed.removed

    creature = bestiary.creature
    keep_creature = bestiary.keep_creature
    spawn = bestiary.spawn
    remove_creatures = bestiary.remove_creatures
    bestiary = bestiary.bestiary

    do = actions.do
    attack = actions.attack
    rest = actions.rest
    action_odds = actions.action_odds
    attack_odds = actions.attack_odds
    give = belongings.give
    effect = belongings.effect
    remove_effect = belongings.remove_effect
    check = checks.check
    follow = follow_ups.follow
    chance = checks.chance
    roll = checks.roll
    add = belongings.add
    catalogue = catalogues.catalogue
    catalogue_for = catalogues.catalogue_for
    drop = belongings.drop
    track = belongings.track
    untrack = belongings.untrack

    group = groups.group
    ungroup = groups.ungroup
    groups = groups.groups

    fight = fights.fight
    start_fight = fights.start_fight
    join_fight = fights.join_fight
    leave_fight = fights.leave_fight
    move_in_fight = fights.move_in_fight
    hide_fighters = fights.hide_fighters
    reveal_fighters = fights.reveal_fighters
    allow_out_of_turn = fights.allow_out_of_turn
    seen_fight = players.seen_fight
    next_turn = fights.next_turn
    end_fight = fights.end_fight
    stage_fight = forecast.stage_fight
    forecast = forecast.forecast

    sequence = history.sequence
    log = history.log
    explain = history.explain
    prospects = undo_preview.prospects
    redo = undo.redo
    undo = undo.undo
    history = history.history

    games = rulesets.games
    game = rulesets.game
    load_game = rulesets.load_game
    upload_game = rulesets.upload_game
    add_game = additions.add_game
    configure = settings.configure
    settings = settings.settings
    add_samples = samples.add_samples
    export_game = ruleset_files.export_game

    export = transfer.export
    export_bytes = transfer.export_bytes
    export_blank = transfer.export_blank
    export_blank_bytes = transfer.export_blank_bytes
    backup = backups.backup
    backup_stream = backups.backup_stream
    restore_backup = backups.restore_backup
    restore_backup_bytes = backups.restore_backup_bytes
    import_file = imports.import_file
    import_bytes = imports.import_bytes
    import_columns = import_preview.import_columns

    generate = analysis.generate
    generate_csv = analysis.generate_csv
    generate_file = analysis.generate_file
    optimize = analysis.optimize
    convert = analysis.convert
    balance = analysis.balance


def default_path() -> Path:
    if named := os.environ.get("STATWRIGHT_CAMPAIGN"):
        return _expanded(named)
    from platformdirs import user_data_path

    return user_data_path("statwright", appauthor=False) / "default.campaign"


def _expanded(path: str | os.PathLike[str]) -> Path:
    # `Path.expanduser` raises for a name such as `~draft`, which is only a file's name.
    return Path(os.path.expanduser(path))  # noqa: PTH111
