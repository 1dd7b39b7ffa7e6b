"""The forms that open over a page. Each is filled in from the ruleset, and posts to the API."""

from statwright.web.dialogs import belongings, bestiary, entries, fights, play, sheet, table

ROUTERS = tuple(
    module.router for module in (play, belongings, entries, sheet, table, fights, bestiary)
)
