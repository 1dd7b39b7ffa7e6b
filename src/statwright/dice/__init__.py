"""Rolling dice, and their exact odds.

Every function takes text, or a tree whose names have been replaced by their values.
"""

from statwright.dice.bounds import bounds as bounds
from statwright.dice.chances import Odds as Odds
from statwright.dice.chances import joint_odds as joint_odds
from statwright.dice.chances import odds as odds
from statwright.dice.comparison_table import Cell as Cell
from statwright.dice.comparison_table import Column as Column
from statwright.dice.comparison_table import OddsTable as OddsTable
from statwright.dice.comparison_table import Row as Row
from statwright.dice.comparison_table import odds_of_each as odds_of_each
from statwright.dice.comparison_table import odds_table as odds_table
from statwright.dice.comparison_table import percent as percent
from statwright.dice.describe import describe as describe
from statwright.dice.expression import Expression as Expression
from statwright.dice.odds_budget import OddsBudget as OddsBudget
from statwright.dice.record import Change as Change
from statwright.dice.record import Die as Die
from statwright.dice.record import NamedRoll as NamedRoll
from statwright.dice.record import Roll as Roll
from statwright.dice.record import Throw as Throw
from statwright.dice.roller import roll as roll
