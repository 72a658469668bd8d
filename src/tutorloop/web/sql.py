"""Plain SQL, for the path that every reply takes. The ORM would triple the cost of a turn."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connections, transaction
from django.db.backends.utils import CursorWrapper

# SQLite makes a waiting writer sleep and retry. Queueing here wakes it at once.
_WRITING = threading.RLock()


def one_row(query: str, *values: str | int | float) -> Sequence[Any] | None:
    with connections["default"].cursor() as cursor:
        cursor.execute(query, values)
        row: Sequence[Any] | None = cursor.fetchone()
        return row


@contextmanager
def writing() -> Iterator[CursorWrapper]:
    """One transaction, which is on the disk when the block ends."""
    with _WRITING, transaction.atomic(), connections["default"].cursor() as cursor:
        yield cursor
