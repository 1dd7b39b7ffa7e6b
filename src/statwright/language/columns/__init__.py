"""Formulas over NumPy columns, for many characters."""
