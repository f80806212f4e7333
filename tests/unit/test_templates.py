"""Resource templates, those that the SDK refuses included."""

import pytest

from saarthi_mcp.host.catalog.offers import template_variables


@pytest.mark.parametrize(
    ("template", "names"),
    [
        ("repo://{owner}/contents{/path*}{?ref,depth}", ["owner", "path", "ref", "depth"]),
        ("file:///docs/{path*}", ["path"]),
        ("users://{user-id}/{hash:7}", ["user-id", "hash"]),
        ("plain://text", []),
    ],
)
def test_variables(template, names):
    assert template_variables(template) == names
