"""Reads and writes files of JSON lines."""

import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from tutorloop.errors import InputError

T = TypeVar("T")


def read_lines(path: Path, kind: type[T]) -> list[T]:
    """Reads a value from each line, ignoring a last line that was cut short, as by a killed run."""
    data = path.read_bytes()
    try:
        data = gzip.decompress(data) if path.suffix == ".gz" else data
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path} is not a whole gzip file. Save it again.") from None
    lines, rows = data.removeprefix(b"\xef\xbb\xbf").split(b"\n"), []
    for number, line in enumerate(lines, 1):
        try:
            rows += [msgspec.json.decode(line, type=kind)] if line.strip() else []
        except msgspec.ValidationError as error:
            raise InputError(f"{path}, line {number}: {error}. Correct it.") from None
        except msgspec.DecodeError as error:
            if number < len(lines) or not rows:
                fix = "Give one JSON object a line."
                raise InputError(f"{path}, line {number}: {error}. {fix}") from None
    return rows


def as_lines(rows: Iterable[object]) -> bytes:
    return b"".join(msgspec.json.encode(row) + b"\n" for row in rows)
