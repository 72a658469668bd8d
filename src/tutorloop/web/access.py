"""Who may see what of a class. Every page for its staff goes through `for_staff`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate

from django import template
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.course import Course
from tutorloop.web.accounts.roles import View, user_of
from tutorloop.web.core.pages import whole_number
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Answer, Classroom, Enrolment, Flag, Progress, Staff

StaffView = Callable[Concatenate[HttpRequest, "StaffAccess", ...], HttpResponseBase]
register = template.Library()


@dataclass
class StaffAccess:
    """A class, as one member of its staff may see it."""

    classroom: Classroom
    staff: Staff
    names_hidden: bool

    @property
    def course(self) -> Course:
        return catalogue.load(self.classroom.course.version_id)

    def _limits(self, prefix: str) -> dict[str, Any]:
        limits: dict[str, Any] = {f"{prefix}classroom": self.classroom}
        if not (self.staff.teaches or self.staff.whole_class):
            limits[f"{prefix}section__in"] = self.staff.sections.all()
        return limits

    def students(self) -> QuerySet[Enrolment]:
        # In order of name, the list would give the names away even with them hidden.
        order = ("id",) if self.names_hidden else ("name", "id")
        return Enrolment.objects.filter(**self._limits("")).order_by(*order)

    def work(self) -> QuerySet[Progress]:
        return Progress.objects.filter(**self._limits("student__"))

    def counted_work(self) -> QuerySet[Progress]:
        return self.work().filter(counts=True, student__active=True)

    def flags(self) -> QuerySet[Flag]:
        return Flag.objects.filter(**self._limits("student__"))

    def answers(self) -> QuerySet[Answer]:
        limits = {k: v for k, v in self._limits("student__").items() if "section" in k}
        return self.classroom.answers.filter(**limits)

    def waiting(self) -> int:
        """Counts what is in the inbox."""
        unmarked = self.answers().filter(Answer.WAITING)
        return self.flags().filter(open=True).count() + unmarked.count()

    def name_of(self, student: Enrolment) -> str:
        return f"Student {student.id}" if self.names_hidden else student.name

    def file_name(self, name: str) -> str:
        """Names a download, saying so if its students are simulated."""
        return f"simulated-{name}" if self.classroom.simulated else name

    def audit(self, text: str, student: Enrolment | None = None) -> None:
        self.classroom.trail.create(by=self.staff.user, student=student, text=text)


def for_staff(*, teacher: bool = False, when_archived: bool = False) -> Callable[[StaffView], View]:
    """Opens a view only to the class's staff, and passes it their `StaffAccess`.

    To anyone else, the class is not found. An archived one is read-only, unless `when_archived`.
    """

    def decorate(view: StaffView) -> View:
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, classroom: int, **named: Any) -> HttpResponseBase:
            posts = Staff.objects.select_related("classroom__course", "user")
            post = get_object_or_404(posts, classroom_id=classroom, user=user_of(request))
            if teacher and not post.teaches:
                raise PermissionDenied(gettext("Only this class's teachers can do that."))
            if post.classroom.archived and request.method == "POST" and not when_archived:
                fault = gettext("This class is archived. Reopen it in its settings first.")
                raise PermissionDenied(fault)
            timezone.activate(post.classroom.time_zone)
            access = StaffAccess(post.classroom, post, request.session.get("names_hidden", False))
            vars(request)["staff_access"] = access
            try:
                return view(request, access, **named)
            finally:
                del vars(request)["staff_access"]  # so that an error page shows no class

        return guarded

    return decorate


def template_context(request: HttpRequest) -> dict[str, StaffAccess | None]:
    """Gives `access` to the templates of a class's pages."""
    return {"access": vars(request).get("staff_access")}


def chosen_students(request: HttpRequest, access: StaffAccess) -> QuerySet[Enrolment]:
    """Returns the students that the page's search box and section menu select."""
    students = access.students().select_related("section")
    if words := request.GET.get("q", "").strip()[:100]:
        students = students.filter(Q(name__icontains=words) | Q(school_id__iexact=words))
    section = whole_number(request.GET.get("section"))
    return students.filter(section_id=section) if section else students


@register.filter
def named(student: Enrolment, access: StaffAccess) -> str:
    return access.name_of(student)


def enrolment_in(request: HttpRequest, classroom: int) -> Enrolment:
    enrolments = Enrolment.objects.filter(active=True, classroom__archived=False)
    enrolment = get_object_or_404(enrolments, user=user_of(request), classroom_id=classroom)
    timezone.activate(enrolment.classroom.time_zone)
    return enrolment
