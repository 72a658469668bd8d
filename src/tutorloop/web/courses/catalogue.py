"""The courses on offer: publishing a folder, and loading a stored version."""

import gc
import re
import shutil
import tempfile
import threading
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.dispatch import Signal

from tutorloop.course import Course, build_course, read_course
from tutorloop.course.blocks import slug
from tutorloop.course.folder import read_folder, refuse_errors
from tutorloop.course.linking import MEDIA, media_path, version_of
from tutorloop.web import models
from tutorloop.web.core import sql

course_released = Signal()  # sent with `course`, in the transaction that gives it a new version
_LOADING = threading.Lock()


def slug_of(folder: Path) -> str:
    return slug(folder.resolve().name)[:90].strip(".") or "course"


def store(folder: Path, name: str, *, untitled: str = "", trusted: bool = False) -> str:
    """Stores a folder's text and media as a version, if it passes `check`, and returns its id."""
    files, media, findings = read_folder(folder)
    refuse_errors(name, findings)
    version = version_of(files, media)
    if not models.Version.objects.filter(id=version).exists():
        from tutorloop.authoring.check import check_course

        course = read_course(folder, untitled)
        refuse_errors(name, [] if trusted else check_course(course).errors)
        for path, stored in course.media.items():
            with tempfile.TemporaryDirectory(dir=settings.DATA) as scratch:  # so it appears whole
                Path(shutil.copy(folder / path, scratch)).replace(settings.MEDIA / stored)
        fields = {"title": course.title, "lessons": len(course.order)}
        fields |= {"files": course.files, "media": course.media}
        version = models.Version.objects.get_or_create(fields, id=course.version)[0].id
    return version


def editable_by(teacher: models.User) -> QuerySet[models.StoredCourse]:
    """Returns a teacher's own courses, and those that they teach a class on with the owner."""
    shared = models.Staff.objects.filter(
        user=teacher, teaches=True, classroom__staff__user=F("classroom__course__owner")
    )
    mine = Q(owner=teacher) | Q(slug__in=shared.values("classroom__course"))
    editable = mine | Q(owner=None) if teacher.role == "admin" else mine
    return models.StoredCourse.objects.filter(editable)


def offered_to(teacher: models.User, *, unwritten: bool = False) -> QuerySet[models.StoredCourse]:
    """Returns everyone's courses, a teacher's own, and those of the classes that they teach."""
    taught = models.Staff.objects.filter(user=teacher, teaches=True).values("classroom__course")
    offered = Q(owner=None) | Q(owner=teacher) | Q(slug__in=taught)
    courses = models.StoredCourse.objects.filter(offered)
    courses = courses if unwritten else courses.exclude(version__lessons=0)
    return courses.select_related("version").defer("version__files").order_by("version__title")


def load(version: str) -> Course:
    with _LOADING:  # or a whole class arriving at once would each build it
        return _load(version)


@lru_cache(maxsize=32)
def _load(version: str) -> Course:
    stored = models.Version.objects.get(id=version)
    gc.disable()  # or each full collection would walk a textbook, for a tenth of a second
    try:
        course = build_course(stored.files, stored.media, stored.title)
        gc.freeze()
    finally:
        gc.enable()
    return course


def with_media(course: Course, markdown: str) -> str:
    """Returns the text, with its images and videos at the addresses where they are served."""

    def served(found: re.Match[str]) -> str:
        name = course.media.get(media_path(found))
        return f"{found[1]}/media/{name})" if name else found[0]

    return MEDIA.sub(served, markdown) if "![" in markdown else markdown


def release(course: models.StoredCourse, version: str, by: models.User) -> None:
    """Gives a course a new version for new work. Work that has begun keeps its own."""
    with sql.writing():
        course.refresh_from_db()
        listed = course.releases.filter(version=course.version_id).exists()
        if course.version.lessons and not listed:
            course.releases.create(version_id=course.version_id)
        course.releases.create(version_id=version, by=by)
        models.StoredCourse.objects.filter(slug=course.slug).update(version=version, uploaded=True)
        course_released.send(None, course=course)
