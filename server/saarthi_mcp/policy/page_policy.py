"""The content security policy of a tool's page, from the domains that it declares."""

import re
from dataclasses import dataclass

from saarthi_mcp.wire import Json

_PURPOSES = {
    "connectDomains": "exchange data with",
    "resourceDomains": "load scripts, styles and media from",
    "frameDomains": "embed pages from",
    "baseUriDomains": "resolve its links against",
}
_LABEL = r"[a-z0-9_-]+"
# One host, or the hosts below one domain. Anything else could be a keyword, a whole scheme or another directive.
_SOURCE = re.compile(
    rf"(?P<scheme>(https?|wss?)://)?(\*\.{_LABEL}\.)?{_LABEL}(\.{_LABEL})*(:(\d{{1,5}}|\*))?(/[\w.~%@+/-]*)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class PagePolicy:
    sources: dict[str, list[str]]
    # What was declared, and is no domain.
    left_out: list[object]

    @property
    def text(self) -> str:
        """It has no 'self', which in a frame without an address would mean the editor's own origin."""
        files = self.sources["resourceDomains"]
        directives = {
            "default-src": [],
            "script-src": ["'unsafe-inline'", *files],
            "style-src": ["'unsafe-inline'", *files],
            "img-src": ["data:", "blob:", *files],
            "media-src": ["data:", "blob:", *files],
            "font-src": ["data:", *files],
            "connect-src": self.sources["connectDomains"],
            "frame-src": self.sources["frameDomains"],
            "base-uri": self.sources["baseUriDomains"],
            "worker-src": [],
            "object-src": [],
            "form-action": [],
        }
        return "; ".join(" ".join([name, *(sources or ["'none'"])]) for name, sources in directives.items())

    @property
    def wishes(self) -> list[str]:
        """Each ends the sentence "The page wants to"."""
        return [f"{_PURPOSES[key]} {', '.join(sources)}" for key, sources in self.sources.items() if sources]


def policy_for(declared: object) -> PagePolicy:
    """Takes a page's `_meta.ui.csp`, whatever that is."""
    lists: Json = declared if isinstance(declared, dict) else {}
    policy = PagePolicy({key: [] for key in _PURPOSES}, [] if declared in (None, lists) else [declared])
    for key, sources in policy.sources.items():
        entries = lists.get(key) or []
        for entry in entries if isinstance(entries, list) else [entries]:
            if not (isinstance(entry, str) and (found := _SOURCE.fullmatch(entry))):
                policy.left_out.append(entry)
            elif (source := entry if found["scheme"] else f"https://{entry}") not in sources:
                sources.append(source)
    return policy
