"""Facts about a server's address."""

import ipaddress
import re
from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def origin(url: str) -> str:
    """Scheme, host and port, without credentials."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{re.split('[/?#]', rest)[0].rpartition('@')[2]}".lower()


def url_fault(url: str) -> str | None:
    """Never quotes the address, which may hold a secret."""
    if any(character.isspace() or not character.isprintable() for character in url):
        return "has a space or control character in it"
    if not url.lower().startswith(("http://", "https://")):
        return "must start with https:// or http://"
    try:
        parts = urlsplit(url)
        if parts.port == 0 or not parts.hostname:
            return "names no host and port to connect to"
    except ValueError:
        return "has a host or port that cannot be read"
    return "has its scheme twice" if parts.hostname in ("http", "https") else None
