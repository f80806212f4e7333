"""What a page declares becomes its policy only if it is a domain."""

import pytest

from saarthi_mcp.policy.page_policy import policy_for


def directives(declared):
    return {name: sources for name, *sources in map(str.split, policy_for(declared).text.split(";"))}


@pytest.mark.parametrize("declared", [None, {}, [], "https://example.com", {"connectDomains": None}])
def test_without_domains_nothing_outside_is_allowed(declared):
    allowed = {source for sources in directives(declared).values() for source in sources}
    assert allowed == {"'none'", "'unsafe-inline'", "data:", "blob:"}


def test_each_list_opens_only_its_own_directives():
    lists = {
        "connectDomains": ["wss://live.example.com:8443"],
        "resourceDomains": ["https://*.example.com"],
        "frameDomains": ["player.example.com"],
        "baseUriDomains": ["https://example.com/app/"],
    }
    policy = directives(lists)
    assert policy["connect-src"] == ["wss://live.example.com:8443"]
    assert policy["frame-src"] == ["https://player.example.com"]
    assert policy["base-uri"] == ["https://example.com/app/"]
    with_files = {name for name, sources in policy.items() if "https://*.example.com" in sources}
    assert with_files == {"script-src", "style-src", "img-src", "media-src", "font-src"}


@pytest.mark.parametrize(
    "entry",
    [
        *("*", "https:", "https://*", "https://*.com", "'self'", "'unsafe-eval'", "data:", "file:///etc", ""),
        *("https://a.com; script-src *", "https://a.com https://b.com", "https://a.com,b.com", 'https://a.com">'),
        *("https://a.com\n", "https://user@a.com", "https://\u0430.com", "vscode-webview://a", 7, None, ["a.com"]),
    ],
)
def test_what_is_no_domain_is_left_out(entry):
    policy = policy_for({"connectDomains": [entry]})
    assert policy.left_out == [entry]
    assert policy.text == policy_for(None).text
