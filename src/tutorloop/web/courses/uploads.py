"""Uploads and downloads courses, as the same files that work on the command line."""

import io
import multiprocessing
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TypeVar

import django
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext

from tutorloop.authoring.importing import import_source
from tutorloop.authoring.new import write_course
from tutorloop.errors import InputError
from tutorloop.importers.formats import importer_for, open_source
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Version

T = TypeVar("T")
MAX_UNPACKED = 300_000_000
MAX_SECONDS = 180


def files_of(version: Version) -> dict[str, bytes]:
    media = {path: (settings.MEDIA / name).read_bytes() for path, name in version.media.items()}
    return {name: text.encode() for name, text in version.files.items()} | media


def as_zip(version: Version) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files_of(version).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _in_own_process(work: Callable[..., T], *arguments: object) -> T:
    """Runs work in a new process, so that it holds up no student.

    Checking a textbook takes seconds and 100 MB.
    """
    with multiprocessing.get_context("spawn").Pool(1, django.setup) as pool:
        try:
            return pool.apply_async(work, arguments).get(MAX_SECONDS)
        except multiprocessing.TimeoutError:
            raise InputError(gettext("It took too long to check. Split it into parts.")) from None


def store_files(files: Mapping[str, str], media: Mapping[str, str], title: str) -> str:
    with tempfile.TemporaryDirectory(dir=settings.DATA) as scratch:
        write_course(Path(scratch), files_of(Version(files=files, media=media)))
        store = partial(catalogue.store, untitled=title)
        return _in_own_process(store, Path(scratch), "The course")


def store_upload(upload: "UploadedFile[bytes]", base: str | None) -> tuple[str, list[str]]:
    """Stores an upload, and returns its version and any remarks.

    A single lesson joins the version `base`, or replaces its namesake there.
    """
    with tempfile.TemporaryDirectory(dir=settings.DATA) as scratch:
        packed = Path(scratch, upload.name or "upload")
        with packed.open("wb") as stream:
            stream.writelines(upload.chunks())
        try:
            return _in_own_process(_store, packed, base)
        except InputError as error:
            raise InputError(str(error).replace(str(packed), packed.name)) from None


def _store(packed: Path, base: str | None) -> tuple[str, list[str]]:
    name, remarks = packed.name, []
    old = Version.objects.get(id=base) if base else None
    if name.lower().endswith(".md"):
        files = (files_of(old) if old else {}) | {name: packed.read_bytes()}
    elif not (files := _course_files(packed)):
        result = import_source(packed, limit=MAX_UNPACKED)
        files = result.files
        remarks = [f"Skipped {r.source}: {r.reason}" for r in result.skipped]
        remarks += [f"{r.source}: {r.reason}" for r in result.notes]
    folder = Path(tempfile.mkdtemp(dir=packed.parent))
    try:
        write_course(folder, _within_course(files))
    except OSError as error:
        fault = gettext("{name} could not be unpacked: {strerror}.")
        raise InputError(fault.format(name=name, strerror=error.strerror)) from None
    title = old.title if old else name.partition(".")[0]
    return catalogue.store(folder, name, untitled=title), remarks


def _course_files(packed: Path) -> dict[str, bytes]:
    """Reads an archive that holds a course. It returns nothing for what must be imported."""
    source = open_source(packed, limit=MAX_UNPACKED)
    if source.is_lone_file or importer_for(source):
        return {}
    files = source.files(lambda path: "__MACOSX" not in path)
    return files if any(_is_lesson(PurePosixPath(path)) for path in files) else {}


def _is_lesson(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".md" and path.stem.lower() != "readme"


def _within_course(files: dict[str, bytes]) -> dict[str, bytes]:
    """Makes paths relative to the folder that holds the lessons, however deep that is."""
    paths = {PurePosixPath(path): content for path, content in files.items()}
    lessons = filter(_is_lesson, paths)
    root = min((path.parent for path in lessons), key=lambda folder: len(folder.parts))
    return {str(p.relative_to(root)): data for p, data in paths.items() if p.is_relative_to(root)}
