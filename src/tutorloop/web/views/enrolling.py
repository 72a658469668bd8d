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
from tutorloop.web import accounts, exams, roster, sql, terms
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.models import Enrolment, Staff
from tutorloop.web.views.joining import full_link, join_path
from tutorloop.web.views.shared import (
    chosen_students,
    form_page,
    page_of,
    posted,
)

_PREVIEW_ROWS = 200


def _newcomers(desk: Desk) -> list[tuple[Enrolment, bool]]:
    """Those who wait for approval, each with whether someone else in the class has their name."""
    waiting = list(desk.students().filter(active=True, approved=False).select_related("user"))
    names = desk.students().values_list("name", flat=True) if waiting else ()
    counts = Counter(map(exams.plain_name, names))
    return [(student, counts[exams.plain_name(student.name)] > 1) for student in waiting]


@require_POST
@at_desk(teacher=True)
def approve(request: HttpRequest, desk: Desk) -> HttpResponse:
    ticked = [int(n) for n in request.POST.getlist("student") if n.isdecimal() and len(n) < 13]
    with sql.writing():
        chosen = list(desk.students().filter(id__in=ticked, approved=False))
        Enrolment.objects.filter(id__in=[student.id for student in chosen]).update(approved=True)
        for student in chosen:
            desk.note("Approved for quizzes.", student)
    messages.success(request, gettext("Approved: {count:,}.").format(count=len(chosen)))
    return redirect("students", desk.classroom.id)


@at_desk()
def students(request: HttpRequest, desk: Desk) -> HttpResponse:
    classroom = desk.classroom
    context = {
        "desk": desk,
        "page": page_of(request, chosen_students(request, desk).select_related("user")),
        "newcomers": _newcomers(desk) if desk.post.teaches else [],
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


def ours_alone(desk: Desk, chosen: QuerySet[Enrolment]) -> QuerySet[Enrolment]:
    """A new password would open a student's other classes too, so those must be this teacher's."""
    taught = Staff.objects.filter(user=desk.post.user, teaches=True).values("classroom")
    elsewhere = Enrolment.objects.filter(classroom__archived=False).exclude(classroom__in=taught)
    chosen = chosen.filter(user__identities=None)  # or it would open those that they join later
    return chosen.exclude(user__in=elsewhere.values("user")).select_related("user")


def cards(request: HttpRequest, desk: Desk, chosen: list[Enrolment]) -> HttpResponse:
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
        if not (found := list(ours_alone(desk, chosen).order_by("section__name", "name"))):
            raise InputError(
                gettext(
                    "Everyone has a card or a password. To replace one, open that student's page."
                )
            )
        return cards(request, desk, found)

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
