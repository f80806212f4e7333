import os

import pytest

from tests.agents.real_agents import FOLDER
from tests.support.third_party import node_modules


@pytest.fixture
def world(world):
    """With the agents on the PATH, and none of the developer's own variables, which may hold real accounts."""
    path = os.pathsep.join([str(node_modules(FOLDER) / ".bin"), world.env["PATH"]])
    world.env = {name: world.env[name] for name in ("HOME", "SAARTHI_HOME")} | {"PATH": path}
    return world
