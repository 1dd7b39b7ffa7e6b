"""Forecast a fight.

No rule is written here. A fighter passes through few states, so each is numbered as it is met, and
each transition is got once from the real engine (`rehearsal`), keyed by what the procedure read
(`watched`). A fight is then table look-ups (`tables`), over rows that are either a sample or every
way that it can go (`chance`).
"""
