"""The pages. They only read: every change is a request to the API."""

from statwright.web.pages import bestiary, characters, files, games, history, odds, sharing, tracker

ROUTERS = tuple(
    module.pages.router
    for module in (characters, bestiary, tracker, history, odds, games, files, sharing)
)
