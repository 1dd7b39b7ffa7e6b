"""`serve`: the campaign in a browser."""

import gc
import signal
import threading
import time
import webbrowser
from contextlib import suppress

import click

from statwright.cli import option
from statwright.cli.command import command, open_campaign
from statwright.cli.output import emit
from statwright.cli.render.text import bold

_PORT = 8420
# Far fewer than for a command, since what a request leaves behind can hold a whole file.
_OBJECTS_BETWEEN_COLLECTIONS = 2_000


@command(
    "statwright serve",
    "statwright serve --share",
    "statwright serve --share --url https://table.example.org",
)
@option.integer(
    "--port",
    type=click.IntRange(0, 65_535),
    default=_PORT,
    help=f"{_PORT} unless given; 0 takes any that is free.",
)
@option.flag("--share", help="Let players in over the local network, by link.")
@click.option("--host", metavar="ADDRESS", help="With --share, listen on this one address.")
@click.option(
    "--url", metavar="https://…", help="With --share, the address of your tunnel or reverse proxy."
)
@option.flag("--no-browser", help="Print the address, and do not open it.")
def serve_command(
    port: int, share: bool, host: str | None, url: str | None, no_browser: bool
) -> None:
    """Play in the browser, on the same campaign as the command line.

    Only this machine can reach it, unless it is shared. Then nobody gets in without a link:
    yours is printed, and the Sharing page makes the players'.
    """
    from statwright.web.server import Server

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    campaign = open_campaign()
    server = Server(campaign, port, share=share, host=host, url=url)
    proxying = [f"Point the tunnel or proxy at {server.address}"] if url else []
    link = server.url
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), server.running():
        way_in = "Keep this link to yourself, since it is the GM's:" if share else "Open:"
        emit(
            {"url": link, "address": server.address, "campaign": str(campaign.path)},
            lambda: [
                f"Serving {campaign.path}. Ctrl-C stops it.",
                *proxying,
                way_in,
                f"  {bold(link)}",
            ],
        )
        if not no_browser:
            # Opening some browsers does not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        while True:
            time.sleep(60)
