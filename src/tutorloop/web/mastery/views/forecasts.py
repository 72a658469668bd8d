"""Exam forecasts, which only staff see."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop.course.skills import skills_of
from tutorloop.display import charts
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.core.fitted_models import Kind
from tutorloop.web.core.pages import bound_if_posted, form_page, page_of, whole_number
from tutorloop.web.mastery import exams, knowledge
from tutorloop.web.mastery.views.skills import title
from tutorloop.web.models import Classroom, Enrolment, FittedModel, Forecast

_ADVISED, _CHARTED = 3, 14  # skills


def _model(access: StaffAccess, kind: Kind = Kind.FORECASTER) -> FittedModel | None:
    return access.classroom.fitted.filter(kind=kind).defer("data").first()


def _others(access: StaffAccess) -> QuerySet[FittedModel]:
    """Finds the forecasters of this teacher's other classes, never mixing simulated and real."""
    room = access.classroom
    alike = Classroom.taught_by(access.staff.user).filter(
        course=room.course, simulated=room.simulated
    )
    found = FittedModel.objects.filter(
        kind=Kind.FORECASTER, classroom__in=alike.exclude(id=room.id)
    )
    return found.select_related("classroom")


def _summary(access: StaffAccess, found: Forecast, model: FittedModel) -> dict[str, Any]:
    margin = model.report["margin"]
    weak = knowledge.weaknesses(found.parts, skills_of(access.course))
    least, most = model.report["least"], model.report["most"]
    predicted = min(max(found.predicted, least), most)
    span = {"low": max(predicted - margin, least), "high": min(predicted + margin, most)}
    span["places"] = 0 if most - least >= 20 else 1 if most - least >= 2 else 2
    return {
        "student": found.student,
        "predicted": predicted,
        "finer": span["places"] + 1,
        **span,
        "advice": weak[:_ADVISED],
    }


@for_staff()
def forecast(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    model, students = _model(access), access.students().filter(active=True)
    forecasts = Forecast.objects.filter(student__in=students).select_related("student")
    page = page_of(request, forecasts.order_by("predicted", "student"))
    context = {
        "model": model,
        "source": model and exams.SOURCES[model.basis].lower(),
        "pending": _model(access, Kind.EXAM_SCORES),
        "page": page,
        "rows": [_summary(access, found, model) for found in page] if model else [],
        "without": students.count() - page.paginator.count,
        "others": _others(access).defer("data") if access.staff.teaches else (),
    }
    return render(request, "mastery/forecast.html", context)


def student_context(access: StaffAccess, student: Enrolment) -> dict[str, Any]:
    """Gathers a student's forecast, for their page."""
    found, model = Forecast.objects.filter(student=student).first(), _model(access)
    if not (found and model):
        return {}
    largest = sorted(found.parts, key=lambda part: -abs(part[2]))[:_CHARTED]
    bars = [(title(part[0]), part[2]) for part in found.parts if part in largest]
    if rest := [part[2] for part in found.parts if part not in largest]:
        bars.append((f"{len(rest)} other skills", sum(rest)))
    caption = gettext("What each skill adds to the forecast, which the table below lists")
    chart = charts.bars(bars, caption)
    shown = {"chart": chart, "parts": found.parts, "baseline": model.report["baseline"]}
    return {"forecast": _summary(access, found, model) | shown}


class ScoresForm(forms.Form):
    file = forms.FileField(
        help_text="CSV or XLSX, with a column called exam_score. For this class's own exam,"
        " add names"
        " or IDs. For a class from before tutorloop, add a column of percentages for each skill."
    )
    source = forms.ChoiceField(label=gettext_lazy("Forecast from"), choices=exams.SOURCES.items())


@for_staff(teacher=True, when_archived=True)
def upload_scores(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    def act(form: ScoresForm) -> HttpResponse:
        file, source = form.cleaned_data["file"], form.cleaned_data["source"]
        if strangers := exams.upload(access, file.name, file.read(exams.MAX_BYTES + 1), source):
            some = ", ".join(name[:40] for name in strangers[:10])
            news = gettext("Left out, since they match no one student: {strangers:,} ({some}).")
            messages.warning(request, news.format(strangers=len(strangers), some=some))
        return redirect("forecast", access.classroom.id)

    intro = gettext(
        "The tutor learns how skill scores led to an exam's marks, and then forecasts that exam"
        " for later classes. It keeps the model, and not the marks."
    )
    form = ScoresForm(**bound_if_posted(request))
    return form_page(
        request, form, act, title=gettext("Past exam scores"), intro=intro, submit=gettext("Upload")
    )


@require_POST
@for_staff(teacher=True)
def choose(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    chosen = whole_number(request.POST.get("model"))
    exams.adopt(access.classroom, get_object_or_404(_others(access), id=chosen) if chosen else None)
    return redirect("forecast", access.classroom.id)
