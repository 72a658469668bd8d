"""Supervises the web processes."""

import ipaddress
import os
import socket
import ssl
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from tutorloop import llm
from tutorloop.errors import InputError
from tutorloop.web.core import environment
from tutorloop.web.ops.storage import prepare

THREADS = 4
CONNECTIONS = 20_000
DEMO_STUDENTS = 24
PATIENCE = 20  # seconds that requests under way get to finish, when it is told to stop


@dataclass(frozen=True)
class Options:
    data: Path
    port: int
    host: str = "127.0.0.1"
    workers: int = 1
    guests: bool | None = None  # nothing leaves each course as it was
    public_url: str = ""
    certificate: Path | None = None
    key: Path | None = None
    jobs: bool = True
    demo: bool = False


def run(folders: list[Path], options: Options) -> None:
    if not (options.jobs or environment.database_url()):
        raise InputError("--no-jobs needs PostgreSQL, so that tutorloop work can run them.")
    address = _claim(options.host, options.port)
    url = _configure(options, address)
    prepare(options.data)

    from django.conf import settings
    from django.db import connection
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from tutorloop.web import models
    from tutorloop.web.chat import language_model
    from tutorloop.web.core import passwords, server_log, sql
    from tutorloop.web.ops import workers

    with sql.named_lock("publishing"):
        _publish(folders, options)
    if found := language_model.setup():
        print(f"Students' turns in classes may be worded by {found.model.name}.", flush=True)
    print(f"tutorloop is at {url}/ (data in {options.data}). Ctrl+C stops it.", flush=True)
    if not (options.demo or models.User.objects.filter(role="admin").exists()):
        link = f"{url}/setup/{passwords.setup_key()}"
        print(f"To make the first teacher's account, open this private link:\n  {link}", flush=True)
    connection.close()
    make_server = partial(
        Granian,
        "tutorloop.web.wsgi:application",
        address,
        options.port,
        interface=Interfaces.WSGI,
        workers=options.workers,
        blocking_threads=THREADS + llm.slots(),
        websockets=False,
        backlog=4096,
        backpressure=_room_for_connections(),
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        ssl_cert=options.certificate,
        ssl_key=options.key,
        log_dictconfig=server_log.CONFIGURATION,
        workers_kill_timeout=PATIENCE,
    )
    with ExitStack() as stack:
        if settings.METRICS_TOKEN:
            counts = stack.enter_context(tempfile.TemporaryDirectory(prefix="tutorloop-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = counts
        if options.jobs:
            stack.enter_context(workers.supervised())
        while True:
            server = make_server()
            with suppress(SystemExit):  # which is how granian gives up
                server.serve()
            if not server.interrupt_signal:
                server_log.log.error("A web process died twice in a row. Starting them all again.")
                time.sleep(0.5)
            if server.interrupt_signal:  # perhaps during that pause
                return


def _configure(options: Options, address: str) -> str:
    """Tells the web processes how they are reached, and returns the address to show."""
    if options.certificate or options.key:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(options.certificate or "", options.key or "")
        except OSError as error:
            fix = "Give --certificate and --key a matching pair of PEM files."
            raise InputError(f"The certificate can't be used: {error.strerror}. {fix}") from None
    scheme = "https" if options.certificate else "http"
    url = f"{scheme}://{f'[{address}]' if ':' in address else address}:{options.port}"
    if options.public_url:
        url, parts = options.public_url.rstrip("/").lower(), urlsplit(options.public_url.lower())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise InputError(f"--public-url is “{url}”. Write it like https://tutor.example.org")
    elif not ipaddress.ip_address(address).is_loopback:
        os.environ.setdefault("TUTORLOOP_HOSTNAMES", "*")
    elif address not in ("127.0.0.1", "::1"):
        os.environ.setdefault("TUTORLOOP_HOSTNAMES", address)
    os.environ["TUTORLOOP_PUBLIC_URL"] = url if options.public_url else ""
    # Or glibc would keep the 19 MB of a password hash for every thread, long after it is freed.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", "4000000")
    os.environ.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")  # and this maps it quickly
    os.environ["TUTORLOOP_DEMO"] = "1" if options.demo else ""
    return url


def _room_for_connections() -> int:
    """Raises the limit on open files, often 1,024, and returns how many browsers then fit."""
    if sys.platform == "win32":
        return CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = CONNECTIONS if hard == resource.RLIM_INFINITY else min(CONNECTIONS, hard)
    with suppress(ValueError):  # macOS may allow fewer than it says
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(min(soft, CONNECTIONS) - 200, 1)  # some are for files


def _publish(folders: list[Path], options: Options) -> None:
    from tutorloop.course.folder import BUNDLED, bundled_courses
    from tutorloop.web import models
    from tutorloop.web.chat import guests
    from tutorloop.web.courses import catalogue

    named = {catalogue.slug_of(folder): folder for folder in folders}
    if len(named) < len(folders):
        raise InputError("Two of those folders have the same name. Rename one of them.")
    changed = set(models.StoredCourse.objects.filter(uploaded=True).values_list("slug", flat=True))
    bundled = {folder.name: folder for folder in bundled_courses() if folder.name not in changed}
    for slug, folder in (bundled | named).items():
        teachers_own = models.StoredCourse.objects.filter(slug=slug, owner__isnull=False)
        if slug in named and teachers_own.exists():
            raise InputError(f"A teacher has a course called {slug}. Rename the folder {folder}.")
        ours = folder.parent == BUNDLED
        if not ours:
            print(f"Reading {folder}…", flush=True)
        fields: dict[str, object] = {"uploaded": not ours}
        fields["version_id"] = catalogue.store(folder, str(folder), trusted=ours)
        models.StoredCourse.objects.update_or_create(fields, slug=slug)
        if slug in named and options.guests is not None:
            guests.allow(slug, options.guests)
    if options.demo and not models.Classroom.objects.filter(simulated=True).exists():
        from tutorloop.web.accounts.users import demo_teacher
        from tutorloop.web.ops.simulated_class import simulate_class

        print("Simulating a class for the teacher's view…", flush=True)
        course = models.StoredCourse.objects.get(slug="sequences")
        simulate_class(demo_teacher(), course, DEMO_STUDENTS, seed=1)


def _claim(host: str, port: int) -> str:
    """Returns the address for `host`, if the port is free. Granian would quietly share it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return str(probe.getsockname()[0])
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        message = f"Can't listen on {host}:{port}: {reason}. Choose another --port or --host."
        raise InputError(message) from None
