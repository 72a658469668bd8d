"""Moves a SQLite installation's database into PostgreSQL, whole or not at all."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from django.db import DatabaseError, connections, transaction

from tutorloop.errors import InputError
from tutorloop.web.core import environment
from tutorloop.web.ops import storage

KEPT = "before-postgresql.sqlite3"


def move(data: Path, progress: Callable[[Sequence[str]], Iterable[str]]) -> int:
    """Copies every table into PostgreSQL, and returns the number of rows."""
    if not (url := os.environ.pop("TUTORLOOP_DATABASE_URL", "")):
        raise InputError("Set TUTORLOOP_DATABASE_URL to an empty PostgreSQL database.")
    if (data / storage.IN_POSTGRESQL).exists():
        raise InputError(f"The database for {data} is in PostgreSQL already.")
    described = environment.postgresql(url.strip())
    storage.open_existing(data)
    connections.settings["new"] = connections.configure_settings({"default": described})["default"]
    old, new = connections["default"], connections["new"]
    source = old.connection
    _shut_others_out(source)
    import psycopg

    try:
        with transaction.atomic("new"):
            if new.introspection.table_names():
                raise InputError("That PostgreSQL database has tables in it. Give an empty one.")
            storage.migrate(new)
            new.connection.execute("SET CONSTRAINTS ALL DEFERRED")
            tables = [name for name in old.introspection.table_names() if "migrations" not in name]
            rows = sum(_copy(source, new.connection, table) for table in progress(tables))
            # From SQLite's own counters, since an id that was once used must not come again.
            for table, last in source.execute("SELECT name, seq FROM sqlite_sequence"):
                if table in tables and last:
                    query = "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)"
                    new.connection.execute(query, [table, last])
        new.connection.execute("ANALYZE")
    except (DatabaseError, psycopg.Error) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"PostgreSQL refused: {reason}. Nothing was moved.") from None
    (data / storage.IN_POSTGRESQL).touch()
    old.close()
    (data / environment.DATABASE).rename(data / KEPT)
    return rows


def _shut_others_out(source: Any) -> None:
    try:
        source.executescript(
            "PRAGMA busy_timeout=1000; PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT"
        )
    except source.OperationalError:
        raise InputError("The database is in use. Stop the server, and try again.") from None


def _copy(source: Any, target: Any, table: str) -> int:
    rows = source.execute(f'SELECT * FROM "{table}"')
    columns = ", ".join(f'"{column[0]}"' for column in rows.description)
    with target.cursor() as cursor:
        with cursor.copy(f'COPY "{table}" ({columns}) FROM STDIN') as copy:
            for row in rows:
                copy.write_row(row)
        return int(cursor.rowcount)
