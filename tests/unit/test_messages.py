"""Stdio does without the SDK, and must still agree with it."""

import mcp_types
import mcp_types.version
import pytest
from mcp.shared import subscriptions
from pydantic import BaseModel

from saarthi_mcp.messages import shapes, spec

SHAPES = [
    name
    for name, each in vars(shapes).items()
    if isinstance(each, type) and issubclass(each, BaseModel) and hasattr(mcp_types, name)
]


@pytest.mark.parametrize("name", [name for name in vars(spec) if name.isupper()])
def test_a_constant_is_the_sdks(name):
    module = next(each for each in (mcp_types, mcp_types.version, subscriptions) if hasattr(each, name))
    assert getattr(spec, name) == getattr(module, name)


def _constraints(schema):
    if not isinstance(schema, dict):
        return schema
    return {
        key: sorted(value) if key == "required" else _constraints(value)
        for key, value in schema.items()
        if not (key == "description" and isinstance(value, str))
    }


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_is_the_sdks(name):
    ours, theirs = (getattr(module, name).model_json_schema() for module in (shapes, mcp_types))
    assert _constraints(ours) == _constraints(theirs)


def test_every_public_shape_is_compared():
    assert len(SHAPES) == 16
