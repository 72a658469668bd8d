"""The teacher's pages about students: the list, the roster, cards and one student's record."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop.errors import InputError
from tutorloop.web import accounts, homework, records, roster, sql, terms
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.models import Enrolment, Staff
from tutorloop.web.views import forecasts, skills
from tutorloop.web.views.joining import full_link, join_path
from tutorloop.web.views.shared import (
    chosen_students,
    confirm,
    download,
    form_page,
    page_of,
    posted,
)

_PREVIEW_ROWS = 200


@at_desk()
def students(request: HttpRequest, desk: Desk) -> HttpResponse:
    classroom = desk.classroom
    context = {
        "desk": desk,
        "page": page_of(request, chosen_students(request, desk).select_related("user")),
        "joinable": classroom.code_expires > timezone.now() and not classroom.archived,
        "code": f"{classroom.code[:4]}-{classroom.code[4:]}".upper(),
        "link": full_link(request, join_path(classroom.code)),
        "site": full_link(request, "/join"),
    }
    return render(request, "students.html", context)


@require_POST
@at_desk(teacher=True)
def change_code(request: HttpRequest, desk: Desk) -> HttpResponse:
    terms.renew_code(desk.classroom)
    if "close" in request.POST:
        desk.classroom.code_expires = timezone.now()
    desk.classroom.save(update_fields=["code", "code_expires"])
    return redirect("students", desk.classroom.id)


class RosterForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Roster (CSV or XLSX)"),
        help_text=gettext_lazy(
            "From Canvas, Moodle or a spreadsheet. It needs a Name column, or First name and"
            " Last name. An ID and a Section column are used too. E-mail addresses are not kept."
        ),
    )


@at_desk(teacher=True)
def upload_roster(request: HttpRequest, desk: Desk) -> HttpResponse:
    def act(form: RosterForm) -> HttpResponse:
        upload = form.cleaned_data["file"]
        rows = roster.read_roster(upload.name, upload.read(roster.MAX_BYTES + 1))
        changes = roster.compare(desk.classroom, rows)
        context = {
            "desk": desk,
            "totals": Counter(change.what for change in changes).most_common(),
            "changes": sorted(changes, key=lambda c: (c.what == "unchanged", c.what == "new"))[
                :_PREVIEW_ROWS
            ],
            "more": max(len(changes) - _PREVIEW_ROWS, 0),
            "rows": signing.dumps(rows, salt=f"roster {desk.classroom.id}", compress=True),
        }
        return render(request, "roster.html", context)

    form = RosterForm(**posted(request))
    return form_page(
        request, form, act, desk=desk, title=gettext("Upload a roster"), submit=gettext("Preview")
    )


@require_POST
@at_desk(teacher=True)
def apply_roster(request: HttpRequest, desk: Desk) -> HttpResponse:
    try:
        rows = signing.loads(
            request.POST.get("rows", ""), salt=f"roster {desk.classroom.id}", max_age=86400
        )
        changes = roster.enrol(desk.classroom, [roster.Row(*row) for row in rows])
    except (signing.BadSignature, InputError) as error:
        known = isinstance(error, InputError)
        messages.error(
            request, str(error) if known else gettext("That preview is too old. Upload it again.")
        )
        return redirect("roster", desk.classroom.id)
    added = sum(change.what == "new" for change in changes)
    messages.success(
        request,
        gettext("{added:,} added. Print their sign-in cards next.").format(added=added)
        if added
        else gettext("Saved."),
    )
    return redirect("students", desk.classroom.id)


def _ours_alone(desk: Desk, chosen: QuerySet[Enrolment]) -> QuerySet[Enrolment]:
    """A new password would open a student's other classes too, so those must be this teacher's."""
    taught = Staff.objects.filter(user=desk.post.user, teaches=True).values("classroom")
    elsewhere = Enrolment.objects.filter(classroom__archived=False).exclude(classroom__in=taught)
    chosen = chosen.filter(user__identities=None)  # or it would open those that they join later
    return chosen.exclude(user__in=elsewhere.values("user")).select_related("user")


def _cards(request: HttpRequest, desk: Desk, chosen: list[Enrolment]) -> HttpResponse:
    made = accounts.reset_passwords([student.user for student in chosen])
    cards = [(s.name, s.user.username, password) for s, password in zip(chosen, made, strict=True)]
    return render(
        request, "cards.html", {"desk": desk, "cards": cards, "site": full_link(request, "/")}
    )


class CardsForm(forms.Form):
    again = forms.BooleanField(
        label=gettext_lazy("Also replace the cards of students who have not signed in yet"),
        required=False,
    )


@at_desk(teacher=True)
def print_cards(request: HttpRequest, desk: Desk) -> HttpResponse:
    def act(form: CardsForm) -> HttpResponse:
        chosen = desk.students().filter(active=True, user__last_login=None)
        if not form.cleaned_data["again"]:
            chosen = chosen.filter(user__password__startswith="!")
        if not (found := list(_ours_alone(desk, chosen).order_by("section__name", "name"))):
            raise InputError(
                gettext(
                    "Everyone has a card or a password. To replace one, open that student's page."
                )
            )
        return _cards(request, desk, found)

    intro = gettext(
        "Each student without a password gets one. It is shown only once, so print straight away."
    )
    form = CardsForm(**posted(request))
    return form_page(
        request,
        form,
        act,
        desk=desk,
        title=gettext("Sign-in cards"),
        intro=intro,
        submit=gettext("Make cards"),
    )


class StudentForm(forms.ModelForm):  # type: ignore[type-arg]
    extra_time = forms.IntegerField(
        label=gettext_lazy("Extra time in quizzes (%)"), min_value=0, max_value=400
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
    rows = [(item, item.window(found)[1], counted.get(item.id)) for item in homework.set_for(found)]
    context = {
        "desk": desk,
        "student": found,
        "rows": [(item, due, done, done and done.score(item)) for item, due, done in rows],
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
        homework.refresh_deadlines(found.work.all())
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
        if not _ours_alone(desk, desk.students().filter(id=student)).exists():
            raise InputError(
                gettext("They are in another teacher's class too, so only the admin can do this.")
            )
        desk.note("Reset the password.", found)
        return _cards(request, desk, [found])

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
