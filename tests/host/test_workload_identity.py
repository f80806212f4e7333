"""The JWT bearer grant, with a token that the platform gives the workload."""

import pytest

from tests.servers.assertion_servers import JWT_BEARER, AssertionServer, signed
from tests.support.world import refused


@pytest.fixture
def server(world):
    return world.enter_context(AssertionServer())


def configure(world, server, **source):
    world.configure(a={"url": server.url, "oauth": {"grant": "jwt_bearer", "issuer": server.issuer, **source}})


def test_an_assertion_from_a_variable(world, server):
    world.env["GIVEN"] = signed(aud=server.issuer)
    configure(world, server, assertion="${env:GIVEN}")
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert server.grants == [JWT_BEARER]


def test_a_file_is_read_anew_for_each_token_and_masked(world, server):
    file = world.project / "token"
    file.write_text(signed(aud=server.issuer, sub="first") + "\n")
    configure(world, server, assertionFile="token")
    editor = world.editor()
    editor.value("a", "echo")
    file.write_text(rotated := signed(aud=server.issuer, sub="second"))
    server.expire_access_tokens()
    assert editor.value("a", "echo") == {}
    assert [each["sub"] for each in server.accepted] == ["first", "second"]
    with refused("serverError", r"bad \*\*\* token"):
        editor.call("a", "fail", {"message": f"bad {rotated} token"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [("some other secret", "holds no JWT"), (signed(seconds=-5), "has expired"), (None, "holds no JWT")],
    ids=["no JWT", "expired", "missing"],
)
def test_an_unfit_file_is_not_sent(world, server, content, cause):
    if content:
        (world.project / "token").write_text(content)
    configure(world, server, assertionFile="token")
    assert f"token {cause}" in world.cli("call", "a", "echo", status=1).stderr
    assert server.assertions == []


def test_a_refusal_is_explained_and_not_repeated(world, server):
    world.env["GIVEN"] = signed(aud="https://other.example")
    configure(world, server, assertion="${env:GIVEN}")
    said = world.cli("call", "a", "echo", status=1).stderr
    assert f"{server.issuer} refused the workload's assertion (invalid_grant). Check that" in said
    assert server.grants == ["refused"]
