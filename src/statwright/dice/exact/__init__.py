"""Exact odds: integer weights, by the fastest method that fits the dice."""
