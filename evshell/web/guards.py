"""Which requests a server will hear, and the headers that protect its replies."""

import ipaddress
from collections.abc import Collection, Mapping
from hmac import compare_digest
from urllib.parse import urlsplit

from evshell.web.layout import POLICY

HEADERS = {
    "Content-Security-Policy": f"{POLICY}; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # No shared cache may keep a page. With `no-store`, Back would fail where script is off.
    "Cache-Control": "private, no-cache",
}


def is_known_host(headers: Mapping[str, str], names: Collection[str]) -> bool:
    """Another site can point its own name at this server (DNS rebinding), but not an address."""
    host = _host_of(f"//{headers.get('host', '')}")
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host in names
    return True


def is_from_elsewhere(headers: Mapping[str, str], names: Collection[str]) -> bool:
    """Whether a browser sent this for a page of another site. Programs send neither header."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    if "origin" not in headers:
        return False
    place = headers["origin"].partition("://")[2]
    return place != headers.get("host") and place not in names  # a proxy may rewrite Host


def has_token(headers: Mapping[str, str], token: str | None) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if not token or scheme.lower() != "bearer":
        return False
    return compare_digest(given.encode(), token.encode())


def host_name(given: str) -> str:
    """From a name, or from an address as it is copied from a browser."""
    return _host_of(given if "//" in given else f"//{given}")


def _host_of(address: str) -> str:
    try:
        return urlsplit(address).hostname or ""
    except ValueError:
        return ""
