"""Transactions and locks, and plain SQL for the path that every reply takes.

The ORM would triple the cost of a turn. SQLite has one writer at a time, and the code counts on
that. In PostgreSQL, locks give the same promise while letting different students write together.
"""

import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from django.db import Error, connections, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import Manager, QuerySet

T = TypeVar("T")
IS_POSTGRESQL = connections["default"].vendor == "postgresql"  # so other servers may be at work
_EVERYONE, _ACCOUNT, _NAMED = range(3)  # kinds of advisory lock
# SQLite makes a waiting writer sleep and retry. Queueing here wakes it at once.
_QUEUE: AbstractContextManager[object] = nullcontext() if IS_POSTGRESQL else threading.RLock()


def one_row(query: str, *values: str | int | float) -> Sequence[Any] | None:
    with connections["default"].cursor() as cursor:
        cursor.execute(query, values)
        row: Sequence[Any] | None = cursor.fetchone()
        return row


def ids(rows: QuerySet[Any] | Manager[Any]) -> list[Any]:
    return list(rows.values_list("pk", flat=True))


def chunks(items: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Splits items into groups that are small enough for one statement."""
    return (items[start : start + size] for start in range(0, len(items), size))


def rows_in(cursor: CursorWrapper, query: str, keys: Sequence[Any], *first: Any) -> list[Any]:
    """Runs a query for any number of keys. It has `IN ({})` for them, after its other values."""
    rows = []
    for some in chunks(keys):
        cursor.execute(query.format(", ".join(["%s"] * len(some))), [*first, *some])
        rows += cursor.fetchall()
    return rows


def execute_each(cursor: CursorWrapper, statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if len(rows) == 1:  # which is quicker in PostgreSQL
        cursor.execute(statement, rows[0])
    elif rows:
        cursor.executemany(statement, rows)


def insert(cursor: CursorWrapper, into: str, rows: Sequence[Sequence[Any]], end: str = "") -> None:
    """Inserts rows `into` a table, which is given with its columns."""
    for some in chunks(rows, 100):
        places = ", ".join([f"({', '.join(['%s'] * len(some[0]))})"] * len(some))
        values = [value for row in some for value in row]
        cursor.execute(f"INSERT INTO {into} VALUES {places} {end}", values)


@contextmanager
def writing(only: int | None = None) -> Iterator[CursorWrapper]:
    """Runs a block as the only writing transaction, which is on the disk when the block ends.

    With `only`, it changes nothing but that account's own work (0 for a guest's), so it may run
    beside those of other accounts.
    """
    connection = connections["default"]
    outermost = not connection.in_atomic_block
    with _QUEUE, transaction.atomic(), connection.cursor() as cursor:
        if IS_POSTGRESQL and outermost:
            mode = "" if only is None else "_shared"
            own = f", pg_advisory_xact_lock({_ACCOUNT}, {only % 2**31})" if only else ""
            cursor.execute(f"SELECT pg_advisory_xact_lock{mode}({_EVERYONE}, 0){own}")
        yield cursor


@contextmanager
def named_lock(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Holds a lock among all servers, and yields whether it got it. It ends with its process."""
    if not IS_POSTGRESQL:
        yield True
        return
    key = f"{_NAMED}, {zlib.crc32(name.encode()) >> 1}"
    got = one_row(f"SELECT pg_{'' if wait else 'try_'}advisory_lock({key})") != (False,)
    try:
        yield got
    finally:
        if got:
            with suppress(Error):  # a lost connection has let it go
                one_row(f"SELECT pg_advisory_unlock({key})")
