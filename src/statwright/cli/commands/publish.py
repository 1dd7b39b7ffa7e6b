"""`publish`: the web app as static files."""

from collections.abc import Iterator, Sequence

import click

from statwright.cli import option, suggestions
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.text import wrap_all
from statwright.phrases import abbreviate_names
from statwright.service.files.publishing import Published
from statwright.shell import quote


@command(
    "statwright publish --out site",
    "statwright publish my-game.toml --out site --with @party",
)
@click.argument("ruleset", required=False, shell_complete=suggestions.games)
@option.file("--out", metavar="FOLDER", required=True, help="The folder to write.")
@click.option(
    "--with",
    "who",
    metavar="WHO",
    multiple=True,
    help="A ready-made character or a @group. May be repeated.",
)
@option.flag("--force", help="Write to a folder that is not empty.")
def publish_command(ruleset: str | None, out: str, who: Sequence[str], force: bool) -> None:
    """Write the web app as files for any static host, to be played with nothing installed.

    With a ruleset, it opens on that game. Each visitor's campaigns stay in their own browser.
    This needs Node.js, and the first time it gets Python for the browser with npm and pip.
    """
    campaign = open_campaign()
    game = None if ruleset is None else campaign.load_game(ruleset)
    done = campaign.publish(out, game, who, force=force, tell=_tell)
    emit(done, lambda: [*wrap_all(_said(done)), f"  python3 -m http.server -d {quote(out)}"])


def _tell(stage: str) -> None:
    click.echo(f"{stage}…", err=True)


def _said(done: Published) -> Iterator[str]:
    yield f"Wrote {done.game or 'the app'} to {done.folder}, in {done.bytes / 1e6:.0f} MB."
    if done.characters:
        yield f"Anyone who opens it can read all of {abbreviate_names(done.characters)}, notes too."
    yield "Upload the folder to any static host. To try it first:"
