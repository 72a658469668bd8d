import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def outside_data():
    """Data that is not part of the project. Tests that need it are skipped without it."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TUTORLOOP_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("the outside data is absent")
    return folder
