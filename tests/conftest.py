import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings
from platformdirs import user_cache_path

from tutorloop.files.model_files import has_ml
from tutorloop.marking.freetext.reading import MINILM

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("quick")

# The small model, but not the entailment model, so that the extras installed change no verdict.
os.environ["TUTORLOOP_MODELS"] = str(user_cache_path("tutorloop-tests"))


def pytest_collection_modifyitems(items):
    """Starts with the long files, so that the cores finish together."""
    items.sort(
        key=lambda item: (item.path.name != "test_histories.py", "tests/web" not in item.nodeid)
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("ml") and not has_ml():
        pytest.skip("the ml extra is not installed")


def pytest_collection_finish():
    """Keeps the garbage collector from walking every imported module, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _embedding_model():
    if not MINILM.present:
        MINILM.download()


@pytest.fixture(scope="session")
def outside_data():
    """Data that is not part of the project. Tests that need it are skipped without it."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TUTORLOOP_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("the outside data is absent")
    return folder
