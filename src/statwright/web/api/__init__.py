"""The JSON API. Each route checks whom the visitor may name, and calls one service function."""

from statwright.web.api import (
    actions,
    analysis,
    bestiary,
    characters,
    entries,
    fights,
    files,
    forecast,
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
        actions,
        play,
        rolls,
        entries,
        groups,
        fights,
        history,
        games,
        bestiary,
        imports,
        files,
        analysis,
        forecast,
        links,
    )
)
