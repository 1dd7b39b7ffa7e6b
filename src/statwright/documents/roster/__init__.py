"""Rosters: spreadsheets with one character to a row."""
