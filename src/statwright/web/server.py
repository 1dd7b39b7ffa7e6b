"""Listen on a socket and run the app."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import ifaddr
import uvicorn
from starlette.types import ASGIApp

from statwright.errors import InputError, Remedy
from statwright.service.campaign import Campaign
from statwright.service.sharing import links
from statwright.web.app import make_app
from statwright.web.origins import public_origin
from statwright.web.site import Site

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"

# How long requests are given to finish, once the server is told to stop.
_GRACE_SECONDS = 3


class Server:
    """Listening from the moment that it is made. Port 0 takes any that is free."""

    def __init__(
        self,
        campaign: Campaign,
        port: int = 0,
        *,
        share: bool = False,
        host: str | None = None,
        url: str | None = None,
    ) -> None:
        """`url` is where a tunnel or a reverse proxy offers it."""
        if (host or url is not None) and not share:
            raise InputError(
                "Unshared, it has no links, so it stays on loopback.",
                key="host" if host else "url",
                remedy=Remedy("share", purpose="let others in"),
            )
        origin = None if url is None else public_origin(url)
        # A campaign that cannot be opened is reported here, rather than on every page.
        campaign.sequence()
        host = host or (EVERY_ADDRESS if share and not origin else LOOPBACK)
        reached_at = network_address() if host == EVERY_ADDRESS else host
        self._socket = listen(host, port)
        # Without any proxy in between.
        self.address = f"http://{reached_at}:{self._socket.getsockname()[1]}"
        self.site = Site(campaign, share, origin or self.address)

    @property
    def url(self) -> str:
        """The GM's way in, which is a secret if the campaign is shared."""
        site = self.site
        return site.url(links.gm_link(site.campaign)) if site.shared else f"{site.address}/"

    @contextmanager
    def running(self) -> Iterator[None]:
        with serve_in_thread(make_app(self.site), self._socket):
            try:
                yield
            finally:
                self.site.stopping.set()


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((str(ipaddress.IPv4Address(host)), port))
    except ValueError:
        raise InputError(f"'{host}' is not an address such as 192.168.1.20.") from None
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        remedy = Remedy("port", purpose="try another")
        raise InputError(f"Cannot listen on {host}:{port}: {reason}.", remedy=remedy) from None
    # Connections inherit this. Without it a reply sent in two parts waits 40 ms for the second.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def serve_in_thread(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    """Answer requests on another thread until the block ends."""
    # No access log: it would print the links.
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        # Work that takes longer cannot be interrupted, so it is left to end with the process.
        thread.join(_GRACE_SECONDS)
        listener.close()


def network_address() -> str:
    """The address that others on the network most likely reach, read from the adapters."""
    found = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips]
    return pick_lan_address([each for each in found if isinstance(each, str)])


def pick_lan_address(addresses: list[str]) -> str:
    """Home routers hand out 192.168.x.x; containers and VPNs tend to take the other ranges."""
    usable = [each for each in addresses if not each.startswith(("127.", "169.254."))]
    if not usable:
        raise InputError("This machine is not on a network, so there is no one to share with.")
    return min(usable, key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))
