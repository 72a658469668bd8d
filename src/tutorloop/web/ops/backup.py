"""Copies a whole data folder into one file while the server runs, and back again."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from tutorloop.errors import InputError
from tutorloop.web.core.environment import DATABASE
from tutorloop.web.ops.storage import FOLDERS, IN_POSTGRESQL, require_data


def back_up(data: Path, target: Path) -> None:
    require_data(data)
    if (data / IN_POSTGRESQL).exists():
        raise InputError(f"The database is in PostgreSQL. Use pg_dump, and then copy {data}.")
    if target.exists():
        raise InputError(f"{target} already exists. Choose a new name.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        copy, packed = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        # The database first: media is written before the version that names it.
        try:
            with closing(sqlite3.connect(data / DATABASE, timeout=60)) as database:
                database.execute("VACUUM INTO ?", [str(copy)])
        except sqlite3.Error as error:
            raise InputError(f"The database in {data} could not be copied: {error}.") from None
        packed.touch(mode=0o600)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(copy, DATABASE)
            archive.write(data / "secret", "secret")
            for path in (path for name in FOLDERS for path in (data / name).glob("[!.]*")):
                with suppress(FileNotFoundError):  # a model that has just been replaced
                    archive.write(path, path.relative_to(data))
        packed.rename(target)


def restore(source: Path, data: Path) -> None:
    if data.exists() and any(data.iterdir()):
        raise InputError(f"{data} is not empty. Restore into a new folder, then serve from there.")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=data, prefix=".") as scratch:
        try:
            with zipfile.ZipFile(source) as archive:
                if not {DATABASE, "secret"} <= set(archive.namelist()):
                    raise zipfile.BadZipFile("it holds no database")
                size = sum(item.file_size for item in archive.infolist())
                if size > shutil.disk_usage(data).free:
                    raise InputError(f"There isn't room for {source} in {data}. Free some space.")
                archive.extractall(scratch)
            with closing(sqlite3.connect(Path(scratch, DATABASE))) as database:
                if (verdict := database.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(verdict)
        except (zipfile.BadZipFile, zlib.error, EOFError, sqlite3.Error) as error:
            raise InputError(f"{source} is not a whole backup ({error}). Try another.") from None
        for name in (DATABASE, "secret"):
            Path(scratch, name).chmod(0o600)
        for path in Path(scratch).iterdir():
            path.rename(data / path.name)
