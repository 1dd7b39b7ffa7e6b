"""The forms that open over a page. Each is filled in from the ruleset, and posts to the API."""

from statwright.web.dialogs import belongings, entries, fights, gm, play, sheet

__all__ = ["belongings", "entries", "fights", "gm", "play", "sheet"]
