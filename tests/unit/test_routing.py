"""A read reaches the server that owns the URI, or is refused."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.routing import Claims, Router

# Few of each, so that they clash often.
names = st.sampled_from(["a", "b", "c/d", "é %41"])
starts = st.sampled_from(
    ["file:///", "file:///x/", "ui://", "db://", "saarthi://servers/a/", "ui://saarthi-servers/b/"]
)
uris = st.builds(str.__add__, starts, st.sampled_from(["x", "y", "x/y", "x?q=1"]))
templates = st.builds(str.__add__, starts, st.sampled_from(["{id}", "{key}", "{+path}", "{id}/y", "{path*}"]))
servers = st.dictionaries(names, st.builds(Claims, st.lists(uris, max_size=3), st.lists(templates, max_size=2)))
links = st.dictionaries(uris, st.sets(names, min_size=1), max_size=4)


def named(claims, linked_by):
    listed = [(server, uri) for server, each in claims.items() for uri in [*each.uris, *each.templates]]
    return listed + [(server, uri) for uri, each in linked_by.items() for server in each]


@given(servers, links)
def test_every_address_given_out_leads_back_to_its_server(claims, linked_by):
    router = Router(claims, linked_by)
    for server, uri in named(claims, linked_by):
        address = router.address(server, uri)
        assert router.route(address) == (server, uri)
        assert address.startswith("ui://") == uri.startswith("ui://")


@given(servers, links, servers, links)
def test_an_address_never_leads_to_another_server_whatever_comes_later(claims, linked_by, later, later_links):
    before = Router(claims, linked_by)
    after = Router(
        later | claims, later_links | {uri: each | later_links.get(uri, set()) for uri, each in linked_by.items()}
    )
    for server, uri in named(claims, linked_by):
        address = before.address(server, uri)
        with suppress(SaarthiError):
            assert after.route(address) == (server, uri)


@given(servers, links, uris)
def test_the_order_of_servers_decides_nothing(claims, linked_by, uri):
    def outcome(ordered):
        try:
            return Router(dict(ordered), linked_by).route(uri)
        except SaarthiError as error:
            return error.message

    assert outcome(claims.items()) == outcome(reversed(claims.items()))


@pytest.mark.parametrize(
    ("a", "b", "uri"),
    [
        (Claims(["file:///x"]), Claims([], ["file:///{+path}"]), "file:///x"),
        (Claims([], ["r://{o}/{n}/commits"]), Claims([], ["r://acme/{n}/issues"]), "r://acme/x/commits"),
        (Claims([], ["file:///docs/{name}"]), Claims(), "file:///docs/x/y"),
        (Claims(["db://one"]), Claims(["other://one"]), "db://unlisted"),
    ],
)
def test_the_better_claim_wins(a, b, uri):
    assert Router({"b": b, "a": a}, {}).route(uri) == ("a", uri)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (Claims(["file:///x"]), Claims(["file:///x"])),
        (Claims([], ["file:///{id}"]), Claims([], ["file:///{+path}"])),
        (Claims(["file:///other"]), Claims()),
    ],
)
def test_equal_claims_are_refused_with_the_ways_to_choose(a, b):
    with pytest.raises(SaarthiError, match=r"ambiguous.*saarthi://servers/a/file:///x, saarthi://servers/b/file:///x"):
        Router({"a": a, "b": b}, {}).route("file:///x")


def test_the_only_server_gets_any_uri():
    assert Router({"a": Claims()}, {}).route("file:///x") == ("a", "file:///x")
