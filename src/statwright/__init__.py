"""A character engine for tabletop role-playing games.

>>> import statwright as sw
>>> sw.odds("2d6").at_least(10)
Fraction(1, 6)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from statwright.analysis.api import balance as balance
    from statwright.analysis.api import convert as convert
    from statwright.analysis.api import forecast as forecast
    from statwright.analysis.api import generate as generate
    from statwright.analysis.api import optimize as optimize
    from statwright.authoring.load import ruleset as ruleset
    from statwright.dice import Odds as Odds
    from statwright.dice import Roll as Roll
    from statwright.dice import odds as odds
    from statwright.dice import roll as roll
    from statwright.errors import BadImportError as BadImportError
    from statwright.errors import BuildError as BuildError
    from statwright.errors import CampaignError as CampaignError
    from statwright.errors import ConflictError as ConflictError
    from statwright.errors import ExpressionError as ExpressionError
    from statwright.errors import FileError as FileError
    from statwright.errors import InputError as InputError
    from statwright.errors import LimitError as LimitError
    from statwright.errors import RefusedError as RefusedError
    from statwright.errors import RulesetError as RulesetError
    from statwright.errors import StatwrightError as StatwrightError
    from statwright.errors import UnknownNameError as UnknownNameError
    from statwright.facade.character import Character as Character
    from statwright.facade.character import Game as Game
    from statwright.language.values import plain as plain
    from statwright.service.campaign import Campaign as Campaign
    from statwright.service.parameters import ALL as ALL

# Each name is imported on first use, so that rolling dice does not pay for loading rulesets.
_EXPORTS = {
    "analysis.api": "balance convert forecast generate optimize",
    "facade.character": "Character Game",
    "authoring.load": "ruleset",
    "dice": "Odds Roll odds roll",
    "errors": "BadImportError BuildError CampaignError ConflictError ExpressionError FileError"
    " InputError LimitError RefusedError RulesetError StatwrightError UnknownNameError",
    "language.values": "plain",
    "service.campaign": "Campaign",
    "service.parameters": "ALL",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'statwright' has no attribute '{name}'")
    globals()[name] = found = getattr(import_module(f"statwright.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return sorted(_HOMES)
