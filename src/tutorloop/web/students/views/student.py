"""One student's page, and changing, merging, exporting or erasing their record."""

from itertools import chain

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy

from tutorloop.errors import InputError
from tutorloop.files.tables import csv_lines
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments import deadlines, homework
from tutorloop.web.assignments.time_notices import warn_of_lost_time
from tutorloop.web.assignments.views.gradebook import cell_for
from tutorloop.web.chat import conversations
from tutorloop.web.core import sql
from tutorloop.web.core.pages import BOM, bound_if_posted, confirm, download, form_page
from tutorloop.web.mastery.views import forecasts, skills
from tutorloop.web.models import Enrolment
from tutorloop.web.students import datashop, log_export, records
from tutorloop.web.students.views.enrolling import cards, resettable


class StudentForm(forms.ModelForm):  # type: ignore[type-arg]
    extra_time = forms.IntegerField(
        label=gettext_lazy("Extra time in quizzes (%)"),
        min_value=0,
        max_value=400,
        help_text=gettext_lazy("A quiz still stops when it closes, unless you extend it for them."),
    )

    class Meta:
        model = Enrolment
        fields = ["name", "school_id", "section", "extra_time", "active"]
        labels = {"school_id": gettext_lazy("School ID"), "active": gettext_lazy("In the class")}
        help_texts = {
            "active": gettext_lazy(
                "Untick to remove them. Their work is kept, and you can put them back."
            )
        }


def _student(access: StaffAccess, student: int) -> Enrolment:
    return get_object_or_404(access.students().select_related("user", "section"), id=student)


@for_staff()
def student(request: HttpRequest, access: StaffAccess, student: int) -> HttpResponse:
    found = _student(access, student)
    work = list(found.work.select_related("assignment").order_by("-active"))
    counted = {item.assignment_id: item for item in work if item.counts and item.assignment}
    rows = [
        (item, item.window(found)[1], cell_for(item, found, counted.get(item.id)))
        for item in homework.set_for(found)
    ]
    other = [item for item in work if item not in counted.values()][:50]
    context = {"student": found, "rows": rows, "other": other}
    context |= skills.student_context(access, found) | forecasts.student_context(access, found)
    return render(request, "students/student.html", context)


@for_staff(teacher=True)
def edit_student(request: HttpRequest, access: StaffAccess, student: int) -> HttpResponse:
    found = _student(access, student)
    if access.names_hidden:
        raise PermissionDenied(gettext("This page shows a name. Choose “Show names” first."))
    form = StudentForm(instance=found, **bound_if_posted(request))
    form.fields["section"].queryset = access.classroom.sections.all()  # type: ignore[attr-defined]

    @sql.writing()
    def act(form: StudentForm) -> HttpResponse:
        form.save()
        deadlines.refresh(found.work.all())
        if {"extra_time", "section"} & set(form.changed_data):
            warn_of_lost_time(request, access, access.classroom.assignments.all(), found)
        if "active" in form.changed_data:
            conversations.revoke_tokens(found.work.all())
            done = "Put back in the class." if found.active else "Removed from the class."
            access.audit(done, found)
        return redirect("student", access.classroom.id, student)

    return form_page(request, form, act, title=gettext("Edit {name}").format(name=found.name))


@for_staff(teacher=True)
def reset_password(request: HttpRequest, access: StaffAccess, student: int) -> HttpResponse:
    found = _student(access, student)

    def act() -> HttpResponse:
        if found.user.identities.exists():
            fault = gettext("They sign in through the school or its LMS, not by password.")
            raise InputError(fault)
        if not resettable(access, access.students().filter(id=student)).exists():
            raise InputError(
                gettext("They are in another teacher's class too, so only the admin can do this.")
            )
        access.audit("Reset the password.", found)
        return cards(request, access, [found])

    title = gettext("Give {found} a new password?").format(found=access.name_of(found))
    intro = gettext("The old one stops working.")
    return confirm(request, act, title=title, intro=intro, submit=gettext("Reset"))


class MergeForm(forms.Form):
    duplicate = forms.CharField(label=gettext_lazy("The duplicate's username"), max_length=40)


@for_staff(teacher=True)
def merge(request: HttpRequest, access: StaffAccess, student: int) -> HttpResponse:
    kept = _student(access, student)

    def act(form: MergeForm) -> HttpResponse:
        others = access.students().exclude(id=student)
        duplicate = others.filter(user__username=form.cleaned_data["duplicate"].casefold()).first()
        if duplicate is None:
            raise InputError(
                gettext("No other student in this class has that username. See the Students list.")
            )
        if duplicate.user.identities.exists() and not kept.user.identities.exists():
            fault = gettext("That one signs in through the school or its LMS. Merge the other way.")
            raise InputError(fault)
        with sql.writing():
            records.merge(kept, duplicate)
            access.audit("Merged a duplicate into this student.", kept)
        messages.success(request, gettext("Merged."))
        return redirect("student", access.classroom.id, student)

    intro = gettext(
        "All of the duplicate's work moves here, and the duplicate leaves the class. Where both"
        " did an assignment, the one begun first counts. This can't be undone."
    )
    title = gettext("Merge a duplicate into {kept}").format(kept=access.name_of(kept))
    form = MergeForm(**bound_if_posted(request))
    return form_page(request, form, act, title=title, intro=intro, submit=gettext("Merge"))


@for_staff(teacher=True)
def export(request: HttpRequest, access: StaffAccess, student: int) -> HttpResponseBase:
    user = _student(access, student).user
    record = records.export_student(user, access.students().filter(id=student))
    return download("student.json", record)


class EraseForm(forms.Form):
    sure = forms.BooleanField(label=gettext_lazy("I understand that this can't be undone"))


@for_staff(teacher=True, when_archived=True)
def erase(request: HttpRequest, access: StaffAccess, student: int) -> HttpResponse:
    found = _student(access, student)

    def act(form: EraseForm) -> HttpResponse:
        records.erase(access.students().filter(id=student))
        access.audit("Erased a student.")
        messages.success(request, gettext("Erased. Backups made before now still hold their work."))
        return redirect("students", access.classroom.id)

    intro = gettext(
        "Their conversations, marks and reviews in this class go for good, and so does their"
        " account unless they are in another class."
    )
    title = gettext("Erase {found}?").format(found=access.name_of(found))
    form = EraseForm(**bound_if_posted(request))
    return form_page(request, form, act, title=title, intro=intro, submit=gettext("Erase"))


@for_staff(teacher=True)
def export_log(request: HttpRequest, access: StaffAccess) -> HttpResponseBase:
    identified = request.GET.get("identified") == "on"
    if identified:
        access.audit("Exported the log with names and replies.")
    if "datashop" in request.GET:
        lines = datashop.lines(access.classroom, typed=identified)
        return download(access.file_name("datashop.txt"), lines)
    lines = csv_lines(log_export.log_rows(access.classroom, identified=identified))
    return download(access.file_name("log.csv"), chain([BOM], lines))
