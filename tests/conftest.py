import os

import pytest
from hypothesis import settings

from tests.support.meaning import downloaded_model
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


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """Parallel workers share one download."""
    base = tmp_path_factory.getbasetemp()
    return downloaded_model((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "search-model")
