import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from django.db import connection
from helpers import POSTGRES, Server, environment
from playwright.sync_api import sync_playwright

from tutorloop.web.ops.storage import prepare

# Tests of pages run Django in this process, on one database. Each makes its own class in it.
DATA = Path(tempfile.mkdtemp(), "data")
atexit.register(shutil.rmtree, DATA.parent, ignore_errors=True)
os.environ.update(environment(DATA))
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in this thread
prepare(DATA)
if not POSTGRES:  # a copy saves each new server the second or two that the migrations take
    connection.close()
    Server.migrated = Path(shutil.copytree(DATA, DATA.with_name("migrated")))

# Each window would otherwise load pages for its address bar, at more cost than most tests. This
# list replaces Playwright's, so it repeats those that change timing or call other hosts.
FEATURES_OFF = """
    WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
    AimEnabled AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
    HttpsFirstBalancedModeAutoEnable MediaRouter NetworkTimeServiceQuerying OptimizationHints
    PaintHolding PreconnectToSearch ThirdPartyStoragePartitioning Translate
""".split()
BROWSER_OPTIONS = [
    "--disable-quic",
    "--disable-gpu",
    f"--disable-features={','.join(FEATURES_OFF)}",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*",
]


@pytest.fixture(scope="session", autouse=True)
def checking_in_own_process():
    """An upload is checked in this process, which saves a second each. Gives the real way."""
    from tutorloop.web.courses import uploads

    with pytest.MonkeyPatch.context() as patch:
        real = uploads._in_own_process
        patch.setattr(uploads, "_in_own_process", lambda work, *arguments: work(*arguments))
        yield real


@pytest.fixture
def school(tmp_path):
    from school import School

    from tutorloop.web.models import FailedAttempt

    FailedAttempt.objects.all().delete()  # or one test's wrong guesses would throttle the next
    return School(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("demo") / "data", "demo")
    server.migrated = None  # this one starts from nothing, as a user's does
    with server:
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
        yield playwright.chromium.launch(executable_path=path, args=BROWSER_OPTIONS)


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
