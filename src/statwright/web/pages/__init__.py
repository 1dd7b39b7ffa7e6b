"""The pages. They only read: every change is a request to the API."""

from statwright.web.pages import (
    bestiary,
    characters,
    files,
    forecast,
    games,
    history,
    odds,
    sharing,
    tracker,
)

ROUTERS = tuple(
    module.pages.router
    for module in (characters, bestiary, tracker, forecast, history, odds, games, files, sharing)
)
