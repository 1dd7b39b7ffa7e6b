"""The pages. They only read: every change is a request to the API."""

from statwright.web.pages import characters, files, games, history, odds, sharing, tracker

ROUTERS = tuple(
    module.pages.router for module in (characters, tracker, history, odds, games, files, sharing)
)
