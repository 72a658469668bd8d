"""The courses on offer: publishing a folder, and loading a stored version."""

import shutil
import threading
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from tutorloop.course import Course, build_course, read_course
from tutorloop.course.blocks import slug
from tutorloop.course.folder import read_folder, refuse_errors
from tutorloop.course.linking import version_of
from tutorloop.web import models

_LOADING = threading.Lock()


def slug_of(folder: Path) -> str:
    return slug(folder.resolve().name)[:100].strip(".") or "course"


def publish(folder: Path, *, guests: bool) -> None:
    """Make the folder's text the version that new conversations get, if it passes `check`."""
    files, media, findings = read_folder(folder)
    refuse_errors(folder, findings)
    version = version_of(files, media)
    for path, name in media.items():
        if not (stored := settings.MEDIA / name).exists():
            shutil.copyfile(folder / path, partial := stored.with_name(f".{name}"))
            partial.replace(stored)
    if not models.Version.objects.filter(id=version).exists():
        from tutorloop.authoring.check import check_course

        print(f"Checking {folder.resolve().name}…", flush=True)
        course = read_course(folder)
        refuse_errors(folder, check_course(course).errors)
        fields = {"title": course.title, "lessons": len(course.order)}
        fields |= {"files": course.files, "media": course.media}
        version = models.Version.objects.get_or_create(fields, id=course.version)[0].id
    current = {"version_id": version, "guests": guests}
    models.Course.objects.update_or_create(current, slug=slug_of(folder))


def load(version: str) -> Course:
    with _LOADING:  # or a whole class arriving at once would each build it
        return _load(version)


@lru_cache(maxsize=32)
def _load(version: str) -> Course:
    stored = models.Version.objects.get(id=version)
    return build_course(stored.files, stored.media, stored.title)
