"""Forecast a fight.

No game's rule is written here. A fighter passes through few states, so each transition is got once
from the real engine, keyed by what the procedure read (`rehearsal`). A fight is then look-ups over
rows that are either a sample or every way that it can go (`tables`).
"""
