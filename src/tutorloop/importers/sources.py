"""Chooses the importer for a file or folder."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from tutorloop.importers.gsm8k import import_gsm8k
from tutorloop.importers.oatutor import import_oatutor
from tutorloop.importers.result import Imported


def import_source(
    path: Path, progress: Callable[[Sequence[Any]], Iterable[Any]] = iter
) -> Imported:
    if path.name.lower().endswith((".jsonl", ".jsonl.gz")):
        return import_gsm8k(path)
    return import_oatutor(path, progress)
