"""Formulas in the words of a rulebook, with this character's numbers written in."""
