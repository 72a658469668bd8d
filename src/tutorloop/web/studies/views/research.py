"""A researcher's pages: setting a study up, running it, and its report."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop.display import reports
from tutorloop.errors import InputError
from tutorloop.files.tables import csv_lines
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.core.pages import (
    bound_if_posted,
    download,
    form_page,
    full_link,
    page_of,
    whole_number,
)
from tutorloop.web.models import Classroom, Enrolment, Participant, Study
from tutorloop.web.studies import stages
from tutorloop.web.studies.forms import StudyForm
from tutorloop.web.studies.views.participation import guardian_key


def _study(access: StaffAccess, study: int) -> Study:
    """Finds a study, for a teacher who teaches all of the classes whose students it holds."""
    found = get_object_or_404(access.classroom.own_studies.all(), id=study)
    if found.classrooms.exclude(id__in=Classroom.taught_by(access.staff.user)).exists():
        raise PermissionDenied(gettext("This study includes classes that you don't teach."))
    return found


@for_staff(teacher=True)
def listing(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    studies = access.classroom.own_studies.order_by("-id")
    return render(request, "studies/studies.html", {"studies": studies})


@for_staff(teacher=True)
def edit(request: HttpRequest, access: StaffAccess, study: int = 0) -> HttpResponse:
    found = _study(access, study) if study else Study(classroom=access.classroom)

    def act(form: StudyForm) -> HttpResponse:
        return redirect("study", access.classroom.id, form.store().id)

    form = StudyForm(access, found, **bound_if_posted(request))
    intro = gettext(
        "Nothing is shown to students until you start it. It needs a course with a quiz."
    )
    template, title = "studies/study_form.html", gettext("Set up a study")
    return form_page(request, form, act, template=template, title=title, intro=intro)


class PowerForm(forms.Form):
    students = forms.IntegerField(
        label=gettext_lazy("Students who take part"), min_value=4, max_value=20_000
    )
    effect = forms.FloatField(
        label=gettext_lazy("Effect, in standard deviations"),
        min_value=0,
        max_value=3,
        help_text="0.2 is small, and 0.5 is large for a change in teaching.",
    )


@for_staff(teacher=True)
def study(request: HttpRequest, access: StaffAccess, study: int) -> HttpResponse:
    found = _study(access, study)
    context: dict[str, object] = {"study": found}
    if found.status == "draft":
        from tutorloop.studies import design

        size = Enrolment.objects.filter(classroom__studies=found, active=True).count()
        usual = {"students": min(max(size, 4), 20_000), "effect": 0.4}
        form = PowerForm(request.GET or usual, label_suffix="")
        classes = found.classrooms.count() * (found.design == "class")
        context |= {"form": form, "assumes": design}
        if form.is_valid():
            context["power"] = design.power(
                **form.cleaned_data, conditions=found.conditions.count(), classes=classes
            )
    else:
        waiting = found.participants.filter(study__guardian=True, guardian=None, left="")
        waiting = waiting.select_related("student").order_by("student__name", "id")
        page = page_of(request, waiting, 50)
        paths = ((p, reverse("guardian", args=[p.id, guardian_key(p.id)])) for p in page)
        links = [(person, full_link(request, path)) for person, path in paths]
        assigned = found.participants.exclude(condition=None).count()
        context |= {"page": page, "links": links, "assigned": assigned}
    return render(request, "studies/study.html", context)


@require_POST
@for_staff(teacher=True)
def change(request: HttpRequest, access: StaffAccess, study: int) -> HttpResponse:
    found, action = _study(access, study), request.POST.get("do", "")
    try:
        if action == "start":
            stages.start(found)
        elif action == "close" and found.status == "open":
            Study.objects.filter(id=found.id).update(status="closed")
        elif action == "delete" and found.status == "draft":
            found.delete()
            return redirect("studies", access.classroom.id)
        elif whole_number(action):
            person = get_object_or_404(found.participants.filter(left=""), id=action)
            Participant.objects.filter(id=person.id).update(guardian=True)
            done = f"Recorded a guardian's written consent to “{found.title}”."
            access.audit(done, person.student)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("study", access.classroom.id, study)


@for_staff(teacher=True)
def report(
    request: HttpRequest, access: StaffAccess, study: int, kind: str = ""
) -> HttpResponseBase:
    from tutorloop.studies.report import sections
    from tutorloop.web.studies.data import gather, unmarked

    if (found := _study(access, study)).status == "draft":
        raise Http404
    (data, log), name = gather(found), access.file_name(f"study.{kind}")
    if kind == "csv":
        return download(name, csv_lines(data.rows()))
    simulated = gettext("Simulated. These students were made by a program.")
    notes = [simulated] if access.classroom.simulated and kind else []
    if found.status == "open":
        notes.append(
            gettext(
                "This study is still running. Stopping it because of what you see here would"
                " make the p-values too small."
            )
        )
    if waiting := unmarked(found):
        notes.append(
            gettext(
                "Tests with answers still to be marked: {waiting:,}. They are left out below until"
                " you have marked them, in the inbox."
            ).format(waiting=waiting)
        )
    parts = [*(reports.element("p", note, kind="banner") for note in notes), *sections(data, log)]
    if kind:
        return download(name, reports.page(found.title, parts).encode())
    return render(request, "studies/study_report.html", {"study": found, "report": "".join(parts)})
