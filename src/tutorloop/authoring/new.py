"""Starts a course, and writes a course's files without touching what is already there."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from tutorloop.errors import InputError

_STARTER = Path(__file__).with_name("starter")


def new_course(folder: Path) -> None:
    title = folder.resolve().name.replace("-", " ").replace("_", " ").capitalize()
    files = {path.name: path.read_text(encoding="utf-8") for path in _STARTER.glob("*.md")}
    files["course.md"] = files["course.md"].replace("TITLE", title)
    write_course(folder, {name: text.encode() for name, text in files.items()})


def refuse_to_overwrite(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Choose a new or empty folder.")


def write_course(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes a course. No file appears until all are written, so a full disk leaves no half one."""
    refuse_to_overwrite(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        for name, content in files.items():
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        for path in Path(scratch).iterdir():
            path.rename(folder / path.name)
