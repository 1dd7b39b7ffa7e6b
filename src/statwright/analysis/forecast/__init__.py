"""Forecast a fight.

No game's rule is written here. `play/compiled` compiles the rules for the fighters, `fights` plays
them, and `search` finds each side's tactics by playing. `simulator` puts those together.
"""
