"""Courses to and from the browser, as the same files that work on the command line."""

import io
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from tutorloop.authoring.new import write_course
from tutorloop.errors import InputError
from tutorloop.importers.archive import read_files
from tutorloop.importers.oatutor import import_oatutor
from tutorloop.web import catalogue
from tutorloop.web.models import Version

MAX_UNPACKED = 300_000_000


def files_of(version: Version) -> dict[str, bytes]:
    media = {path: (settings.MEDIA / name).read_bytes() for path, name in version.media.items()}
    return {name: text.encode() for name, text in version.files.items()} | media


def as_zip(version: Version) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_of(version).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def store_upload(upload: "UploadedFile[bytes]", base: Version | None) -> tuple[str, list[str]]:
    """The new version, and any remarks. A single lesson joins `base`, or replaces its namesake."""
    name, remarks = upload.name or "upload", []
    with tempfile.TemporaryDirectory(dir=settings.DATA) as scratch:
        if name.lower().endswith(".md"):
            files = (files_of(base) if base else {}) | {name: upload.read()}
        else:
            packed = Path(scratch, name)
            with packed.open("wb") as stream:
                stream.writelines(upload.chunks())
            try:
                files = read_files(packed, lambda path: "__MACOSX" not in path, MAX_UNPACKED)
                if any("content-pool/" in path for path in files):
                    result = import_oatutor(packed)
                    files = result.files
                    remarks = [f"Skipped {r.source}: {r.reason}" for r in result.skipped]
                    remarks += [f"{r.source}: {r.reason}" for r in result.notes]
            except InputError as error:
                raise InputError(str(error).replace(str(packed), name)) from None
        folder = Path(scratch, "unpacked", "course")
        try:
            write_course(folder, _within_course(name, files))
        except OSError as error:
            raise InputError(f"{name} could not be unpacked: {error.strerror}.") from None
        return catalogue.store(
            folder, name, untitled=base.title if base else name.partition(".")[0]
        ), remarks


def _within_course(name: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """Paths from the folder that holds the lessons, however deep in the archive that is."""
    paths = {PurePosixPath(path): content for path, content in files.items()}
    if any(path.is_absolute() or ".." in path.parts or ":" in str(path) for path in paths):
        raise InputError(f"{name} has a path that leads out of its folder. Zip the folder again.")
    lessons = [
        path for path in paths if path.suffix.lower() == ".md" and path.stem.lower() != "readme"
    ]
    if not lessons:
        raise InputError(f"{name} holds no lessons. Zip the folder that has the .md files.")
    root = min((path.parent for path in lessons), key=lambda folder: len(folder.parts))
    return {str(p.relative_to(root)): data for p, data in paths.items() if p.is_relative_to(root)}
