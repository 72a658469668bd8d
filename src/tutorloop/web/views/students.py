"""One student's page, and changing, merging, exporting or erasing their record."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy

from tutorloop.errors import InputError
from tutorloop.web import deadlines, homework, records, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.models import Enrolment
from tutorloop.web.views import forecasts, skills
from tutorloop.web.views.enrolling import cards, ours_alone
from tutorloop.web.views.gradebook import cell_for
from tutorloop.web.views.shared import (
    confirm,
    download,
    form_page,
    posted,
)
from tutorloop.web.views.timing import warn_of_lost_time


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


def _student(desk: Desk, student: int) -> Enrolment:
    return get_object_or_404(desk.students().select_related("user", "section"), id=student)


@at_desk()
def student(request: HttpRequest, desk: Desk, student: int) -> HttpResponse:
    found = _student(desk, student)
    work = list(found.work.select_related("assignment").order_by("-active"))
    counted = {item.assignment_id: item for item in work if item.counts and item.assignment}
    rows = [
        (item, item.window(found)[1], cell_for(item, found, counted.get(item.id)))
        for item in homework.set_for(found)
    ]
    context = {
        "desk": desk,
        "student": found,
        "rows": rows,
        "other": [item for item in work if item not in counted.values()][:50],
    }
    context |= skills.about(desk, found) | forecasts.about(desk, found)
    return render(request, "student.html", context)


@at_desk(teacher=True)
def edit_student(request: HttpRequest, desk: Desk, student: int) -> HttpResponse:
    found = _student(desk, student)
    if desk.names_hidden:
        raise PermissionDenied(gettext("This page shows a name. Choose “Show names” first."))
    form = StudentForm(instance=found, **posted(request))
    form.fields["section"].queryset = desk.classroom.sections.all()  # type: ignore[attr-defined]

    @sql.writing()
    def act(form: StudentForm) -> HttpResponse:
        form.save()
        deadlines.refresh(found.work.all())
        if {"extra_time", "section"} & set(form.changed_data):
            warn_of_lost_time(request, desk, desk.classroom.assignments.all(), found)
        if "active" in form.changed_data:
            records.revoke(found.work.all())
            desk.note(
                "Put back in the class." if found.active else "Removed from the class.", found
            )
        return redirect("student", desk.classroom.id, student)

    return form_page(
        request,
        form,
        act,
        desk=desk,
        title=gettext("Edit {name}").format(name=found.name),
        submit=gettext("Save"),
    )


@at_desk(teacher=True)
def reset_password(request: HttpRequest, desk: Desk, student: int) -> HttpResponse:
    found = _student(desk, student)

    def act() -> HttpResponse:
        if found.user.identities.exists():
            raise InputError(
                gettext("They sign in through the school or its LMS, not by password.")
            )
        if not ours_alone(desk, desk.students().filter(id=student)).exists():
            raise InputError(
                gettext("They are in another teacher's class too, so only the admin can do this.")
            )
        desk.note("Reset the password.", found)
        return cards(request, desk, [found])

    title = gettext("Give {found} a new password?").format(found=desk.name(found))
    return confirm(
        request,
        act,
        desk=desk,
        title=title,
        intro=gettext("The old one stops working."),
        submit=gettext("Reset"),
    )


class MergeForm(forms.Form):
    duplicate = forms.CharField(label=gettext_lazy("The duplicate's username"), max_length=40)


@at_desk(teacher=True)
def merge(request: HttpRequest, desk: Desk, student: int) -> HttpResponse:
    kept = _student(desk, student)

    def act(form: MergeForm) -> HttpResponse:
        others = desk.students().exclude(id=student)
        duplicate = others.filter(user__username=form.cleaned_data["duplicate"].casefold()).first()
        if duplicate is None:
            raise InputError(
                gettext("No other student in this class has that username. See the Students list.")
            )
        if duplicate.user.identities.exists() and not kept.user.identities.exists():
            raise InputError(
                gettext("That one signs in through the school or its LMS. Merge the other way.")
            )
        with sql.writing():
            records.merge(kept, duplicate)
            desk.note("Merged a duplicate into this student.", kept)
        messages.success(request, gettext("Merged."))
        return redirect("student", desk.classroom.id, student)

    intro = gettext(
        "All of the duplicate's work moves here, and the duplicate leaves the class. Where both"
        " did an assignment, the one begun first counts. This can't be undone."
    )
    title, form = (
        gettext("Merge a duplicate into {kept}").format(kept=desk.name(kept)),
        MergeForm(**posted(request)),
    )
    return form_page(
        request, form, act, desk=desk, title=title, intro=intro, submit=gettext("Merge")
    )


@at_desk(teacher=True)
def export(request: HttpRequest, desk: Desk, student: int) -> HttpResponseBase:
    user = _student(desk, student).user
    return download(
        "student.json", records.export_student(user, desk.students().filter(id=student))
    )


class EraseForm(forms.Form):
    sure = forms.BooleanField(label=gettext_lazy("I understand that this can't be undone"))


@at_desk(teacher=True, when_archived=True)
def erase(request: HttpRequest, desk: Desk, student: int) -> HttpResponse:
    found = _student(desk, student)

    def act(form: EraseForm) -> HttpResponse:
        records.erase(desk.students().filter(id=student))
        desk.note("Erased a student.")
        messages.success(request, gettext("Erased. Backups made before now still hold their work."))
        return redirect("students", desk.classroom.id)

    intro = gettext(
        "Their conversations, marks and reviews in this class go for good, and so does their"
        " account unless they are in another class."
    )
    title, form = (
        gettext("Erase {found}?").format(found=desk.name(found)),
        EraseForm(**posted(request)),
    )
    return form_page(
        request, form, act, desk=desk, title=title, intro=intro, submit=gettext("Erase")
    )
