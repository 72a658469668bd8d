"""Runs turns one at a time, since threads that fight for the interpreter's lock are slower."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tutorloop.web.core import sql

_LOCK = threading.Lock()
_holder: list[int] = []  # the thread whose turn it is


@contextmanager
def in_order() -> Iterator[None]:
    if sql.IS_POSTGRESQL:  # most of a turn is then spent waiting for the network
        yield
        return
    with _LOCK:
        _holder[:] = [threading.get_ident()]
        try:
            yield
        finally:
            _holder.clear()


@contextmanager
def letting_others_pass() -> Iterator[None]:
    """Lets other turns go by while this one waits for a model."""
    if _holder != [threading.get_ident()]:
        yield
        return
    _holder.clear()
    _LOCK.release()
    try:
        yield
    finally:
        _LOCK.acquire()
        _holder[:] = [threading.get_ident()]
