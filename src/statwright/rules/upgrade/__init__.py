"""Bring rulesets of formats 1 and 2 to format 3, after they are read and before they are merged."""
