"""A designer's report on a game, and on what a house rule changes."""
