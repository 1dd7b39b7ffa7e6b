"""The campaign that the library hands out, which has every operation."""

from statwright.service.analysis import Analysis
from statwright.service.files.backups import Backups
from statwright.service.files.imports import Imports
from statwright.service.files.publishing import Publishing
from statwright.service.files.transfer import Exports
from statwright.service.games.additions import Additions
from statwright.service.games.catalogues import Catalogues
from statwright.service.games.editing import Editing
from statwright.service.games.settings import TableSettings
from statwright.service.past.history import History
from statwright.service.past.undo import Undo
from statwright.service.past.undo_preview import UndoPreview
from statwright.service.play.belongings import Belongings
from statwright.service.play.checks import Checks
from statwright.service.play.follow_ups import FollowUps
from statwright.service.play.forecast import Forecasts
from statwright.service.play.table import TableValues
from statwright.service.roster.builder import Builder
from statwright.service.roster.removed import Removals
from statwright.service.roster.samples import SampleParties
from statwright.service.sharing.players import Players


class Campaign(
    SampleParties,
    Builder,
    Removals,
    Belongings,
    Checks,
    FollowUps,
    TableValues,
    Forecasts,
    Players,
    History,
    Undo,
    UndoPreview,
    Additions,
    TableSettings,
    Catalogues,
    Editing,
    Imports,
    Exports,
    Publishing,
    Backups,
    Analysis,
):
    """Each method that changes anything is one step: all or nothing, saved, and open to undo."""
