"""Who may take a course without an account, and how much of it."""

from functools import cache

from django.conf import settings
from django.db.models import Q, QuerySet

from tutorloop.course.folder import bundled_courses
from tutorloop.dialogue import Plan
from tutorloop.web.chat import quiz_keys
from tutorloop.web.core import sql
from tutorloop.web.core.refusals import Refusal
from tutorloop.web.courses import catalogue
from tutorloop.web.models import StoredCourse, Token


@cache
def _bundled() -> list[str]:
    return [folder.name for folder in bundled_courses()]


def _on_show() -> list[str]:
    """Lists the courses that the demo opens. It stores none of that, so its data stays safe."""
    return _bundled() if settings.DEMO else []


def open_courses() -> QuerySet[StoredCourse]:
    return StoredCourse.objects.filter(Q(guests=True) | Q(slug__in=_on_show()))


@sql.writing()
def allow(slug: str, allowed: bool) -> None:
    """Opens a course to guests, or closes it and ends their conversations in it."""
    StoredCourse.objects.filter(slug=slug).update(guests=allowed)
    if not allowed:
        Token.objects.filter(conversation__course=slug, conversation__user=None).delete()


def offer(slug: str) -> tuple[str, Plan]:
    """Returns the version and plan for a guest, without any quiz that a class has been set."""
    row = sql.one_row("SELECT version_id, guests FROM web_course WHERE slug = %s", slug)
    if row is None:
        raise Refusal(404, f"There is no course “{slug[:100]}”.")
    version, allowed = row
    if allowed or slug in _on_show():
        course = catalogue.load(version)
        withheld = [q for q in course.quizzes if quiz_keys.withheld_from_guests(slug, version, q)]
        if not withheld:
            return version, Plan()
        if lessons := tuple(name for name in course.order if name not in withheld):
            return version, Plan(lessons)
    raise Refusal(403, "This course is not open to guests.")
