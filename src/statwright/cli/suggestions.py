"""What the Tab key offers for each kind of argument."""

from click import Context, Parameter


def games(context: Context, _: Parameter, typed: str) -> list[str]:
    from statwright.cli.command import open_campaign

    return [game.id for game in open_campaign(context).games() if game.id.startswith(typed)]


def characters(context: Context, _: Parameter, typed: str) -> list[str]:
    from statwright.cli.command import open_campaign

    return [row.name for row in open_campaign(context).roster(typed, details=False).rows]


inputs = methods = options = None
