"""A class as a whole: making it, its overview, its settings, and the end of its term."""

import time
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib import messages
from django.db.models import Avg, Case, Count, Q, Sum, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop import grading
from tutorloop.errors import InputError
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.accounts.roles import for_roles, for_teachers, user_of
from tutorloop.web.assignments import deadlines
from tutorloop.web.chat import conversations, language_model
from tutorloop.web.classes import classrooms
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, confirm, form_page, page_of, redirect_within
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Assignment, Progress, UnsentGrade

STUCK_WITHIN = 15 * 60  # seconds since the last reply


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


class ClassForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Class name"), max_length=100)
    time_zone = forms.ChoiceField(
        choices=_zones, initial="UTC", help_text=gettext_lazy("For open and due dates.")
    )


@for_teachers
def new_class(request: HttpRequest) -> HttpResponse:
    teacher, form = user_of(request), ClassForm(**bound_if_posted(request))
    courses = {course.slug: course for course in catalogue.offered_to(teacher)}
    choices = [(slug, course.version.title) for slug, course in courses.items()]
    form.fields["course"] = forms.ChoiceField(
        choices=choices, help_text=gettext("Add your own under Courses.")
    )
    form.fields["time_zone"].widget.attrs["data-guess-zone"] = not form.is_bound

    def act(form: ClassForm) -> HttpResponse:
        typed = form.cleaned_data
        course = courses[typed["course"]]
        made = classrooms.create_class(teacher, typed["name"], course, typed["time_zone"])
        return redirect("class", made.id)

    return form_page(
        request, form, act, title=gettext("New class"), submit=gettext("Make the class")
    )


@for_staff()
def overview(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    chosen = Count("students", filter=Q(students__active=True))
    assignments = access.classroom.assignments.annotate(chosen=chosen)
    page = page_of(request, assignments.order_by(*Assignment._meta.ordering or ()), 20)
    counted = access.counted_work().filter(assignment__in=[item.id for item in page])
    score = Case(*(When(assignment__counts=run, then=run) for run in Assignment.Counts.values))
    figures = counted.values("assignment").annotate(
        begun=Count("pk"),
        ended=Count("finished"),
        done=Avg("completion"),
        unaided=Avg(score),
        unmarked=Sum("waiting"),
    )
    totals: dict[int, dict[str, Any]] = {row["assignment"]: dict(row) for row in figures}
    # A quiz is over when its time is up, which may be a little before it is handed in.
    open_still = counted.filter(finished=None).exclude(assignment__kind="lessons")
    for work in open_still.select_related("student").prefetch_related("assignment__dates"):
        assert work.assignment
        if work.assignment.id in totals:
            over = work.is_over(work.assignment, work.student, time.time())
            totals[work.assignment.id]["ended"] += over
    rows = [(item, totals.get(item.id)) for item in page]
    # From the few who are active, since SQLite would otherwise start from all of the class's work.
    since = time.time() - STUCK_WITHIN
    recent = Progress.objects.filter(active__gt=since, struggle__gte=grading.STUCK)
    stuck = access.counted_work().filter(pk__in=list(recent.values_list("pk", flat=True)[:20_000]))
    context = {
        "page": page,
        "rows": rows,
        "size": access.students().filter(active=True).count(),
        "stuck": stuck.select_related("student").order_by("-struggle", "student", "started")[:30],
        "stuck_count": stuck.count(),
        "newcomers": access.students().filter(active=True, approved=False).count(),
        "unsent": UnsentGrade.objects.filter(
            link__context=access.classroom.id, tries__gt=0
        ).count(),
        "distress": access.flags().filter(open=True, reason="distress").count(),
    }
    return render(request, "classes/overview.html", context)


@require_POST
@for_roles("admin", "teacher", "assistant")
def toggle_names(request: HttpRequest) -> HttpResponse:
    request.session["names_hidden"] = not request.session.get("names_hidden")
    return redirect_within(request.POST.get("next", ""))


@for_staff(teacher=True)
def settings(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    classroom = access.classroom

    def act(form: ClassForm) -> HttpResponse:
        classroom.name, zone = form.cleaned_data["name"], form.cleaned_data["time_zone"]
        classroom.worded = form.cleaned_data.get("worded", classroom.worded)
        classroom.save(update_fields=["name", "worded"])
        messages.success(request, gettext("Saved."))
        if zone != classroom.time_zone:
            on_the_clock, others = classrooms.change_time_zone(classroom, zone)
            access.audit(f"Changed the time zone to {zone}.")
            news = gettext(
                "The class is now in {zone} time. Dates that keep their time on the clock, so that"
                " 9:00 is still 9:00: {on_the_clock}. Dates that are past or too near to move, and"
                " so now show another time: {others}."
            )
            facts = {"on_the_clock": on_the_clock, "others": others}
            messages.warning(request, news.format(zone=zone.replace("_", " "), **facts))
        return redirect("class-settings", classroom.id)

    form = ClassForm(initial=vars(classroom), **bound_if_posted(request))
    form.fields["time_zone"].help_text = gettext(
        "If you change it, dates still to come keep their time on the clock."
    )
    if found := language_model.setup():
        form.fields["worded"] = forms.BooleanField(
            label=gettext("Let the language model ({name}) word the tutor's feedback").format(
                name=found.model.name
            ),
            required=False,
            help_text=gettext(
                "It never marks, and you can read all that it says in each transcript."
            ),
        )
    return form_page(
        request,
        form,
        act,
        template="classes/settings.html",
        staff=classroom.staff.select_related("user").prefetch_related("sections"),
        sections=classroom.sections.annotate(
            size=Count("enrolment", filter=Q(enrolment__active=True))
        ),
        page=page_of(request, classroom.trail.select_related("by", "student").order_by("-id"), 30),
    )


class SectionForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Section name"), max_length=100)


@for_staff(teacher=True)
def edit_section(
    request: HttpRequest, access: StaffAccess, section: int | None = None
) -> HttpResponse:
    sections = access.classroom.sections
    found = get_object_or_404(sections.all(), id=section) if section else None

    def act(form: SectionForm) -> HttpResponse:
        name = form.cleaned_data["name"]
        if found and "delete" in request.POST:
            with sql.writing():
                found.delete()
                deadlines.refresh(access.work())
        elif sections.filter(name__iexact=name).exclude(id=section or 0).exists():
            raise InputError(gettext("There is already a section of that name."))
        elif found:
            sections.filter(id=found.id).update(name=name)
        else:
            sections.create(name=name)
        return redirect("class-settings", access.classroom.id)

    return form_page(
        request,
        SectionForm(initial={"name": found.name} if found else {}, **bound_if_posted(request)),
        act,
        title=gettext("Section") if found else gettext("New section"),
        intro=gettext(
            "It has its own dates and assistants. Deleting it keeps its students and their work."
        ),
        delete=found and gettext("Delete the section"),
    )


class CopyForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("New class's name"), max_length=100)
    weeks = forms.IntegerField(
        label=gettext_lazy("Move every date later by (weeks)"),
        initial=52,
        min_value=0,
        max_value=520,
    )
    archive = forms.BooleanField(label=gettext_lazy("Archive this class"), required=False)


@for_staff(teacher=True, when_archived=True)
def copy_class(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    def act(form: CopyForm) -> HttpResponse:
        typed = form.cleaned_data
        with sql.writing():
            days = 7 * typed["weeks"]
            new = classrooms.copy_class(access.classroom, access.staff.user, typed["name"], days)
            if typed["archive"]:
                _set_archived(access, True)
        return redirect("class", new.id)

    intro = gettext(
        "The copy has the same course, teachers, sections and assignments, and no students. Work"
        " that was for chosen students is for nobody, until you choose again."
    )
    form = CopyForm(**bound_if_posted(request))
    return form_page(
        request, form, act, title=gettext("Copy to next term"), intro=intro, submit=gettext("Copy")
    )


@sql.writing()
def _set_archived(access: StaffAccess, archived: bool) -> None:
    access.classroom.archived = archived
    access.classroom.save(update_fields=["archived"])
    conversations.revoke_tokens(access.work())
    access.audit("Archived the class." if archived else "Reopened the class.")


@for_staff(teacher=True, when_archived=True)
def archive(request: HttpRequest, access: StaffAccess, action: str) -> HttpResponse:
    def act() -> HttpResponse:
        _set_archived(access, action == "archive")
        return redirect("class", access.classroom.id)

    intro = gettext(
        "Students can't open an archived class. You can still read it, export it and reopen it."
    )
    title = gettext("{action} this class?").format(action=action.title())
    return confirm(request, act, title=title, intro=intro, submit=action.title())
