"""The history, and going back through it."""
