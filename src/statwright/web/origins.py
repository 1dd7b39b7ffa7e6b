"""Which names the app answers to, and whose pages may ask."""

import re
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from statwright.errors import InputError
from statwright.web.site import Site

_HOST = re.compile(r"([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_ADDRESS = re.compile(r"[0-9.]+|\[.+\]")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_FORWARDING = ("forwarded", "via", "x-forwarded-", "x-real-ip")


def public_origin(url: str) -> str:
    """A proxy's address, as a browser will write it in `Origin`."""
    try:
        parts = urlsplit(url.strip())
        host = parts.netloc.encode("idna").decode().lower().removesuffix(":443")
        is_sound = parts.scheme == "https" and parts.port != 0 and _HOST.fullmatch(host)
    except ValueError:
        is_sound = False
    if not is_sound:
        raise InputError(f"'{url}' is not an address such as https://table.example.org.", key="url")
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise InputError(
            f"Statwright needs a host name to itself, so '{url}' cannot have a path.", key="url"
        )
    return f"https://{host}"


class Origins:
    def __init__(self, site: Site) -> None:
        self._site, self._public = site, urlsplit(site.address).hostname
        machine = socket.gethostname().lower()
        self._names = {self._public, machine, f"{machine}.local"}

    def refusal(self, headers: Headers, http_version: str | None) -> str | None:
        """Why this request gets no answer, whatever link it holds."""
        site, host = self._site, headers.get("host", "").lower()
        name = match[1] if (match := _HOST.fullmatch(host)) else ""
        # Another site can point its own name at this machine, but cannot be an address.
        known = site.shared and (name in self._names or _ADDRESS.fullmatch(name))
        if not (known or name in _LOOPBACK):
            return "Statwright does not answer to that host name."
        # Unshared, whoever comes from loopback is the GM, and that is where a proxy comes from.
        # One that adds no header, as nginx by default, still shows in its version of HTTP.
        if not site.shared and (
            http_version == "1.0" or any(each.startswith(_FORWARDING) for each in headers)
        ):
            return "This campaign is not shared, so Statwright does not answer through a proxy."
        # A proxy may pass on the public Host or write its own, and that name is only for HTTPS.
        own = {site.address} if site.is_proxied else set()
        if not (site.is_proxied and name == self._public) or name in _LOOPBACK:
            own.add(f"http://{host}")
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        embedded &= headers.get("sec-fetch-dest") != "document"
        if embedded or ("origin" in headers and headers["origin"].lower() not in own):
            return "Statwright does not answer other sites."
        return None
