"""Reads a folder, zip or tar archive into memory. Nothing is ever unpacked onto the disk."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tutorloop.errors import InputError

MAX_FILES = 300_000
MAX_BYTES = 1_000_000_000
MAX_FILE_BYTES = 20_000_000

_Entry = tuple[str, int, Callable[[], bytes]]


def list_files(source: Path, limit: int = 0) -> list[str]:
    """Lists the paths within a folder or archive."""
    return [name for name, _ in _walk(source, lambda _: False, limit or MAX_BYTES)]


def read_files(source: Path, wanted: Callable[[str], bool], limit: int = 0) -> dict[str, bytes]:
    """Reads the wanted files, by their paths within a folder or archive."""
    found = _walk(source, wanted, limit or MAX_BYTES)
    return {name: data for name, data in found if data is not None}


def _walk(
    source: Path, wanted: Callable[[str], bool], limit: int
) -> Iterator[tuple[str, bytes | None]]:
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    total = 0
    try:
        for count, (name, size, read) in enumerate(_entries(source, limit)):
            name = name.replace("\\", "/")
            if name.startswith("/") or ".." in name.split("/") or re.match("[A-Za-z]:", name):
                fault = "has a path that leads out of its folder"
                raise InputError(f"{source} {fault}. Pack it again.")
            keep = wanted(name) and not name.rpartition("/")[2].startswith(".")
            # Even an unwanted member of a tar archive has to be unpacked to get past it.
            total += size if keep or source.is_file() else 0
            if count > MAX_FILES or total > limit:
                raise _too_large(source, limit)
            if keep and size > MAX_FILE_BYTES:
                megabytes = MAX_FILE_BYTES // 10**6
                raise InputError(f"{source}: {name} is over {megabytes} MB. Shrink it.")
            yield name, read() if keep else None
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        fix = "Give a folder, a whole .zip or .tar.gz file, or a format that the manual lists."
        raise InputError(f"{source} is not a readable archive. {fix}") from None


def _too_large(source: Path, limit: int) -> InputError:
    return InputError(
        f"{source} holds over {MAX_FILES:,} files or {limit // 10**6:,} MB. Import it in parts."
    )


def _entries(source: Path, limit: int) -> Iterator[_Entry]:
    if source.is_dir():
        for path in source.rglob("*"):
            if path.is_file() and not path.is_symlink():
                name = path.relative_to(source).as_posix()
                yield f"{source.resolve().name}/{name}", path.stat().st_size, path.read_bytes
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            if sum(info.file_size for info in archive.infolist()) > limit:
                raise _too_large(source, limit)
            for info in archive.infolist():
                if not info.is_dir():
                    yield info.filename, info.file_size, partial(archive.read, info)
    else:
        with tarfile.open(source) as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield member.name, member.size, stream.read
