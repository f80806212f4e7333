"""The registries that the settings name."""

import re

from saarthi_mcp.config.format.models import Settings
from saarthi_mcp.config.values.urls import issuer_fault

OFFICIAL = "https://registry.modelcontextprotocol.io"


def base_url(written: str) -> str:
    """Other products are given the address of the list itself."""
    return re.sub(r"(?:/v0(?:\.1)?(?:/servers)?)?/*$", "", written.strip(), count=1)


def address_fault(written: str) -> str | None:
    """A registry says what to run, so nobody on the way may be able to change its answers."""
    return (fault := issuer_fault(base_url(written))) and f"A registry's address {fault}."


def registries_in(settings: Settings) -> list[str]:
    return [OFFICIAL] if settings.registries is None else list(dict.fromkeys(map(base_url, settings.registries)))
