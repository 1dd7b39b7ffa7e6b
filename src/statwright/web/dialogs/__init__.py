"""The forms that open over a page. Each is filled in from the ruleset, and posts to the API."""

from statwright.web.dialogs import entries, gm, play, sheet

__all__ = ["entries", "gm", "play", "sheet"]
