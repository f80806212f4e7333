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


def issuer_fault(url: str) -> str | None:
    """An issuer is sent credentials, and is compared as it is written."""
    if fault := url_fault(url):
        return fault
    parts = urlsplit(url)
    if re.search("[?#]", url) or "@" in parts.netloc:
        return "must have no query, fragment or user name"
    return None if parts.scheme == "https" or is_loopback(parts.hostname or "") else "must start with https://"


def redirect_fault(url: str) -> str | None:
    """A sign-in must return to this machine, where Saarthi listens."""
    parts = None if url_fault(url) else urlsplit(url)
    local = parts and parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if parts and local and parts.port and not re.search("[?#@{}]", url):
        return None
    return (
        '"redirectUri" must be http://localhost, http://127.0.0.1 or http://[::1] with a port and no query, '
        "such as http://localhost:8080/callback."
    )
