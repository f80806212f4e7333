import pytest
from hypothesis import settings

from tests.support.world import World

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture
def world(tmp_path):
    with World(tmp_path.resolve()) as made:
        yield made


@pytest.fixture
def anyio_backend():
    return "asyncio"
