"""Formulas as Python functions, for one character."""
