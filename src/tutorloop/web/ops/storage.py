"""Opens the data folder and the database, and brings them up to date."""

import os
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from tutorloop.errors import InputError
from tutorloop.web.core.environment import DATABASE, database_url

if TYPE_CHECKING:
    from django.db.backends.base.base import BaseDatabaseWrapper

FOLDERS = ("media", "models")
IN_POSTGRESQL = "in-postgresql"  # a file, so that a forgotten URL doesn't start an empty server


def default_data(name: str = "server") -> Path:
    return user_data_path("tutorloop", appauthor=False) / name


def require_data(data: Path) -> None:
    if not any((data / name).is_file() for name in (DATABASE, IN_POSTGRESQL)):
        raise InputError(f"There is no tutorloop data in {data}. Give the server's --data folder.")


def open_existing(data: Path | None) -> None:
    """Opens a server's data for a command, and never makes a new folder by mistake."""
    data = data or default_data()
    require_data(data)
    prepare(data)


def prepare(data: Path) -> None:
    """Makes the folder and the secret, starts Django, and brings the database up to date."""
    import django

    if (data / IN_POSTGRESQL).exists() and not database_url():
        raise InputError(f"The database for {data} is in PostgreSQL. Set TUTORLOOP_DATABASE_URL.")
    if (data / DATABASE).exists() and database_url():
        raise InputError(f"{data} has a SQLite database. Run tutorloop move-database first.")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in FOLDERS:
        (data / name).mkdir(exist_ok=True)
    os.environ["TUTORLOOP_SECRET"] = _secret(data / "secret")
    os.environ["TUTORLOOP_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutorloop.web.settings"
    django.setup()
    if not (database_url() or (data / DATABASE).exists()):
        (data / DATABASE).touch(mode=0o600)
    _open(data)
    if database_url() and not (data / IN_POSTGRESQL).exists():
        (data / IN_POSTGRESQL).touch()


def _secret(path: Path) -> str:
    """Reads or makes the secret. If servers start together, the first one's holds."""
    private = partial(os.open, mode=0o600)
    with suppress(FileExistsError), open(path, "x", encoding="ascii", opener=private) as new:
        new.write(secrets.token_urlsafe(48))
        new.flush()
        os.fsync(new.fileno())
    if not (secret := path.read_text(encoding="ascii")):
        raise InputError(f"{path} is empty. Restore it, or delete it if this server is new.")
    return secret


def _open(data: Path) -> None:
    from django.db import DatabaseError, connections

    from tutorloop.web.core import passwords, sql
    from tutorloop.web.models import Setting

    mine = passwords.keyed_digest("folder", "")
    try:
        with sql.named_lock("migrating"):
            migrate(connections["default"])
            theirs = Setting.objects.get_or_create({"value": mine}, name="folder")[0].value
            if theirs == mine and Setting.objects.filter(name=Setting.REBUILD).exists():
                from tutorloop.web.ops import upgrade

                upgrade.finish()
    except DatabaseError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"The database for {data} can't be opened: {reason}.") from None
    if theirs != mine:
        raise InputError(
            f"The secret in {data} is not this database's. Every server must use the one data"
            " folder that the database was made with."
        )


def migrate(connection: "BaseDatabaseWrapper") -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
        raise InputError("The database was written by a newer tutorloop. Upgrade to open it.")
    if executor.migration_plan(targets := executor.loader.graph.leaf_nodes()):
        executor.migrate(targets)
