"""Getting students into a class: the list, its code, rosters and sign-in cards."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.core import signing
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop.errors import InputError
from tutorloop.web.access import StaffAccess, chosen_students, for_staff
from tutorloop.web.accounts import users
from tutorloop.web.classes import classrooms
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, form_page, full_link, page_of, whole_number
from tutorloop.web.mastery import exams
from tutorloop.web.models import Enrolment, Staff
from tutorloop.web.students import roster
from tutorloop.web.students.views.joining import join_path

_PREVIEW_ROWS = 200


def _newcomers(access: StaffAccess) -> list[tuple[Enrolment, bool]]:
    """Lists who waits for approval, each with whether someone else in the class has their name."""
    waiting = list(access.students().filter(active=True, approved=False).select_related("user"))
    names = access.students().values_list("name", flat=True) if waiting else ()
    counts = Counter(map(exams.plain_name, names))
    return [(student, counts[exams.plain_name(student.name)] > 1) for student in waiting]


@require_POST
@for_staff(teacher=True)
def approve(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    ticked = [*map(whole_number, request.POST.getlist("student"))]
    with sql.writing():
        chosen = list(access.students().filter(id__in=ticked, approved=False))
        Enrolment.objects.filter(id__in=[student.id for student in chosen]).update(approved=True)
        for student in chosen:
            access.audit("Approved for quizzes.", student)
    messages.success(request, gettext("Approved: {count:,}.").format(count=len(chosen)))
    return redirect("students", access.classroom.id)


@for_staff()
def students(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    classroom = access.classroom
    context = {
        "page": page_of(request, chosen_students(request, access).select_related("user")),
        "newcomers": _newcomers(access) if access.staff.teaches else [],
        "joinable": classroom.code_expires > timezone.now() and not classroom.archived,
        "code": f"{classroom.code[:4]}-{classroom.code[4:]}".upper(),
        "link": full_link(request, join_path(classroom.code)),
        "site": full_link(request, "/join"),
    }
    return render(request, "students/students.html", context)


@require_POST
@for_staff(teacher=True)
def change_code(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    classrooms.renew_code(access.classroom)
    if "close" in request.POST:
        access.classroom.code_expires = timezone.now()
    access.classroom.save(update_fields=["code", "code_expires"])
    return redirect("students", access.classroom.id)


class RosterForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Roster (CSV or XLSX)"),
        help_text=gettext_lazy(
            "From Canvas, Moodle or a spreadsheet. It needs a Name column, or First name and"
            " Last name. An ID and a Section column are used too. E-mail addresses are not kept."
        ),
    )


@for_staff(teacher=True)
def upload_roster(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    def act(form: RosterForm) -> HttpResponse:
        upload = form.cleaned_data["file"]
        rows = roster.read_roster(upload.name, upload.read(roster.MAX_BYTES + 1))
        changes = roster.compare(access.classroom, rows)
        updates_first = sorted(changes, key=lambda c: (c.what == "unchanged", c.what == "new"))
        context = {
            "totals": Counter(change.what for change in changes).most_common(),
            "changes": updates_first[:_PREVIEW_ROWS],
            "more": max(len(changes) - _PREVIEW_ROWS, 0),
            "rows": signing.dumps(rows, salt=f"roster {access.classroom.id}", compress=True),
        }
        return render(request, "students/roster.html", context)

    form = RosterForm(**bound_if_posted(request))
    return form_page(
        request, form, act, title=gettext("Upload a roster"), submit=gettext("Preview")
    )


@require_POST
@for_staff(teacher=True)
def apply_roster(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    try:
        salt = f"roster {access.classroom.id}"
        rows = signing.loads(request.POST.get("rows", ""), salt=salt, max_age=86400)
        changes = roster.enrol(access.classroom, [roster.RosterRow(*row) for row in rows])
    except (signing.BadSignature, InputError) as error:
        known = isinstance(error, InputError)
        fault = str(error) if known else gettext("That preview is too old. Upload it again.")
        messages.error(request, fault)
        return redirect("roster", access.classroom.id)
    added = sum(change.what == "new" for change in changes)
    news = gettext("{added:,} added. Print their sign-in cards next.").format(added=added)
    messages.success(request, news if added else gettext("Saved."))
    return redirect("students", access.classroom.id)


def resettable(access: StaffAccess, chosen: QuerySet[Enrolment]) -> QuerySet[Enrolment]:
    """Keeps the students whose new password would open only this teacher's classes."""
    taught = Staff.objects.filter(user=access.staff.user, teaches=True).values("classroom")
    elsewhere = Enrolment.objects.filter(classroom__archived=False).exclude(classroom__in=taught)
    chosen = chosen.filter(user__identities=None)  # or it would open those that they join later
    return chosen.exclude(user__in=elsewhere.values("user")).select_related("user")


def cards(request: HttpRequest, access: StaffAccess, chosen: list[Enrolment]) -> HttpResponse:
    made = users.reset_passwords([student.user for student in chosen])
    cards = [(s.name, s.user.username, password) for s, password in zip(chosen, made, strict=True)]
    return render(request, "students/cards.html", {"cards": cards, "site": full_link(request, "/")})


class CardsForm(forms.Form):
    again = forms.BooleanField(
        label=gettext_lazy("Also replace the cards of students who have not signed in yet"),
        required=False,
    )


@for_staff(teacher=True)
def print_cards(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    def act(form: CardsForm) -> HttpResponse:
        chosen = access.students().filter(active=True, user__last_login=None)
        if not form.cleaned_data["again"]:
            chosen = chosen.filter(user__password__startswith="!")
        if not (found := list(resettable(access, chosen).order_by("section__name", "name"))):
            fault = gettext(
                "Everyone has a card or a password. To replace one, open that student's page."
            )
            raise InputError(fault)
        return cards(request, access, found)

    intro = gettext(
        "Each student without a password gets one. It is shown only once, so print straight away."
    )
    form = CardsForm(**bound_if_posted(request))
    title, submit = gettext("Sign-in cards"), gettext("Make cards")
    return form_page(request, form, act, title=title, intro=intro, submit=submit)
