"""The JSON API. Each route checks whom the visitor may name, and calls one service function."""

from statwright.web.api import analysis, characters, files, games, history, links, play, table

ROUTERS = tuple(
    module.api.router
    for module in (characters, play, table, history, games, files, analysis, links)
)
