"""Who may see what. Every page for a class goes through `at_desk`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.course import Course
from tutorloop.web import catalogue
from tutorloop.web.models import Answer, Classroom, Enrolment, Flag, Progress, Staff, Trail, User

View = Callable[..., HttpResponseBase]
DeskView = Callable[Concatenate[HttpRequest, "Desk", ...], HttpResponseBase]


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


@dataclass
class Desk:
    """A class, as one member of its staff may see it."""

    classroom: Classroom
    post: Staff
    names_hidden: bool

    @property
    def course(self) -> Course:
        return catalogue.load(self.classroom.course.version_id)

    def _limits(self, prefix: str) -> dict[str, Any]:
        limits: dict[str, Any] = {f"{prefix}classroom": self.classroom}
        if not (self.post.teaches or self.post.whole_class):
            limits[f"{prefix}section__in"] = self.post.sections.all()
        return limits

    def students(self) -> QuerySet[Enrolment]:
        # In order of name, the list would give the names away even with them hidden.
        order = ("id",) if self.names_hidden else ("name", "id")
        return Enrolment.objects.filter(**self._limits("")).order_by(*order)

    def work(self) -> QuerySet[Progress]:
        return Progress.objects.filter(**self._limits("student__"))

    def counted(self) -> QuerySet[Progress]:
        return self.work().filter(counts=True, student__active=True)

    def flags(self) -> QuerySet[Flag]:
        return Flag.objects.filter(**self._limits("student__"))

    def answers(self) -> QuerySet[Answer]:
        limits = {k: v for k, v in self._limits("student__").items() if "section" in k}
        return self.classroom.answers.filter(**limits)

    def waiting(self) -> int:
        """What is in the inbox."""
        unmarked = self.answers().filter(Answer.WAITING)
        return self.flags().filter(open=True).count() + unmarked.count()

    def name(self, student: Enrolment) -> str:
        return f"Student {student.id}" if self.names_hidden else student.name

    def note(self, text: str, student: Enrolment | None = None) -> None:
        Trail.objects.create(
            classroom=self.classroom, by=self.post.user, student=student, text=text
        )


def at_desk(*, teacher: bool = False, when_archived: bool = False) -> Callable[[DeskView], View]:
    """Another teacher's class is not found. An archived one is read-only, unless allowed."""

    def decorate(view: DeskView) -> View:
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, classroom: int, **named: Any) -> HttpResponseBase:
            posts = Staff.objects.select_related("classroom__course", "user")
            post = get_object_or_404(posts, classroom_id=classroom, user=user_of(request))
            if teacher and not post.teaches:
                raise PermissionDenied(gettext("Only this class's teachers can do that."))
            if post.classroom.archived and request.method == "POST" and not when_archived:
                raise PermissionDenied(
                    gettext("This class is archived. Reopen it in its settings first.")
                )
            timezone.activate(post.classroom.time_zone)
            desk = Desk(post.classroom, post, request.session.get("names_hidden", False))
            return view(request, desk, **named)

        return guarded

    return decorate


def for_roles(*roles: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, **named: Any) -> HttpResponseBase:
            if user_of(request).role not in roles:
                raise PermissionDenied(gettext("Your account can't open this page."))
            return view(request, **named)

        return guarded

    return decorate


for_admins = for_roles("admin")
for_teachers = for_roles("admin", "teacher")
for_students = for_roles("student")
