"""Reads and writes files: users' tables, JSON lines and models."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Wraps a list as it is worked through, so that a command can show a bar. `iter` shows nothing.
Progress = Callable[[Sequence[Any]], Iterable[Any]]
