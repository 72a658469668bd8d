"""Prepares the data folder, then supervises the web processes."""

import ipaddress
import os
import secrets
import socket
from pathlib import Path

import django
from platformdirs import user_data_path

from tutorloop.errors import InputError

THREADS = 4


def default_data(name: str) -> Path:
    return user_data_path("tutorloop", appauthor=False) / name


def prepare(data: Path) -> None:
    """Make the folder and the secret, start Django, and bring the database up to date."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    (data / "media").mkdir(exist_ok=True)
    for name in ("secret", "tutorloop.sqlite3"):
        (data / name).touch(mode=0o600)
    if not (data / "secret").read_text(encoding="ascii"):
        (data / "secret").write_text(secrets.token_urlsafe(48), encoding="ascii")
    os.environ["TUTORLOOP_SECRET"] = (data / "secret").read_text(encoding="ascii")
    os.environ["TUTORLOOP_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutorloop.web.settings"
    django.setup()
    _migrate(data)


def _migrate(data: Path) -> None:
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        executor = MigrationExecutor(connection)
        if executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
            raise InputError(f"{data} was written by a newer tutorloop. Upgrade to open it.")
        if executor.migration_plan(targets := executor.loader.graph.leaf_nodes()):
            executor.migrate(targets)
    except DatabaseError as error:
        raise InputError(f"The database in {data} can't be opened: {error}.") from None


def run(
    folders: list[Path], data: Path, host: str, port: int, workers: int, *, guests: bool
) -> None:
    address = _claim(host, port)
    if not ipaddress.ip_address(address).is_loopback:
        os.environ.setdefault("TUTORLOOP_HOSTNAMES", "*")
    elif address not in ("127.0.0.1", "::1"):
        os.environ.setdefault("TUTORLOOP_HOSTNAMES", address)
    prepare(data)

    from django.db import connection
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from tutorloop.web import catalogue, models

    if len({catalogue.slug_of(folder) for folder in folders}) < len(folders):
        raise InputError("Two of those folders have the same name. Rename one of them.")
    for folder in folders:
        catalogue.publish(folder, guests=guests)
    if not models.Course.objects.filter(guests=True).exists():
        print("No course is open yet. To open one: tutorloop serve COURSE --guests")
    connection.close()
    shown = f"[{address}]" if ":" in address else address
    print(f"tutorloop is at http://{shown}:{port}/ (data in {data}). Ctrl+C stops it.", flush=True)
    Granian(
        "tutorloop.web.wsgi:application",
        address,
        port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=THREADS,
        websockets=False,
        backlog=4096,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
    ).serve()


def _claim(host: str, port: int) -> str:
    """The address for `host`. Granian would quietly share a port with another of its servers."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return str(probe.getsockname()[0])
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        message = f"Can't listen on {host}:{port}: {reason}. Choose another --port or --host."
        raise InputError(message) from None
