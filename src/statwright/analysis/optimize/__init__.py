"""The best point buy for a goal."""
