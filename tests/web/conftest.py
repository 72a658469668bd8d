import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from helpers import Server, environment
from playwright.sync_api import sync_playwright

from tutorloop.web.ops.storage import prepare

# Tests of pages run Django in this process, on one database. Each makes its own class in it.
DATA = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, DATA, ignore_errors=True)
os.environ.update(environment(DATA))
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in this thread
prepare(DATA)


@pytest.fixture
def school(tmp_path):
    from school import School

    return School(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("demo") / "data", "demo") as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    names = (
        os.environ.get("TUTORLOOP_TEST_BROWSER", "chromium"),
        "chromium-browser",
        "google-chrome",
    )
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def device(browser):
    """Makes browser profiles, and fails the test on any script error or blocked resource."""
    contexts, errors = [], []

    def make(width=390, motion="reduce", **options):
        viewport = {"width": width, "height": 780}
        context = browser.new_context(viewport=viewport, reduced_motion=motion, **options)
        context.set_default_timeout(15_000)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert errors == []
