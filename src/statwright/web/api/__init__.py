"""The JSON API. Each route checks whom the visitor may name, and calls one service function."""

from statwright.web.api import (
    analysis,
    bestiary,
    characters,
    entries,
    files,
    games,
    groups,
    history,
    imports,
    links,
    play,
    rolls,
)

ROUTERS = tuple(
    module.api.router
    for module in (
        characters,
        play,
        rolls,
        entries,
        groups,
        history,
        games,
        bestiary,
        imports,
        files,
        analysis,
        links,
    )
)
