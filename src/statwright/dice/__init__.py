"""Rolling dice, and their exact odds.

Every function takes text, or a tree whose names have been replaced by their values.
"""

from statwright.dice.bounds import bounds
from statwright.dice.chances import Odds, joint_odds, odds
from statwright.dice.describe import describe
from statwright.dice.expression import Expression
from statwright.dice.record import Change, Die, NamedRoll, Roll, Throw
from statwright.dice.roller import roll
from statwright.dice.side_by_side import (
    Cell,
    Column,
    OddsTable,
    Row,
    odds_of_each,
    odds_table,
    percent,
)
from statwright.dice.work import Work

__all__ = [
    "Cell",
    "Change",
    "Column",
    "Die",
    "Expression",
    "NamedRoll",
    "Odds",
    "OddsTable",
    "Roll",
    "Row",
    "Throw",
    "Work",
    "bounds",
    "describe",
    "joint_odds",
    "odds",
    "odds_of_each",
    "odds_table",
    "percent",
    "roll",
]
