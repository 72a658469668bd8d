"""A student's way through a study, and their guardian's consent."""

import time
from random import Random

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare

from tutorloop.errors import InputError
from tutorloop.web.access import enrolment_in
from tutorloop.web.accounts.roles import for_students
from tutorloop.web.core.pages import bound_if_posted
from tutorloop.web.core.passwords import keyed_digest
from tutorloop.web.models import Participant, Study
from tutorloop.web.studies import stages, surveys


def guardian_key(participant: int) -> str:
    return keyed_digest("guardian", str(participant))[:32]


def _form(
    request: HttpRequest, study: Study, person: Participant, stage: str
) -> tuple[forms.Form, list[surveys.SurveyQuestion]]:
    items = surveys.screening(study.screening) if stage == "screening" else stages.questions(study)
    form = forms.Form(**bound_if_posted(request))
    random = Random(f"{study.seed}:{person.id}:{stage}")
    for at, item in enumerate(items):
        form.fields[f"q{at}"] = surveys.field_for(item, random, required=stage == "screening")
    return form, items


@for_students
def take_part(request: HttpRequest, classroom: int, study: int) -> HttpResponse:
    try:
        return _take_part(request, classroom, study)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")


def _take_part(request: HttpRequest, classroom: int, study: int) -> HttpResponse:
    enrolment = enrolment_in(request, classroom)
    found = get_object_or_404(enrolment.classroom.studies.exclude(status="draft"), id=study)
    person = found.participants.filter(student=enrolment).first()
    stage = stages.stage_of(found, person) if found.status == "open" else "closed"
    if person and stage == "material" and not person.condition_id:
        stages.enter(found, person)
        stage = stages.stage_of(found, person)
    # A button on a page that was drawn at an earlier stage does nothing.
    action = request.POST.get("do", "") if request.POST.get("stage") == stage else ""
    context: dict[str, object] = {"study": found, "stage": stage, "person": person}
    if action == "lessons" and stage in ("out", "guardian", "closed", "done"):
        return redirect("chat", stages.teach_anyway(found, enrolment))
    if stage == "consent" and action in ("agree", "decline"):
        left = "declined" if action == "decline" else ""
        found.participants.get_or_create(student=enrolment, defaults={"left": left})
    elif person and action == "withdraw":
        stages.leave(person, person.left or "withdrew")
    elif person and stage in ("screening", "survey"):
        context["form"], items = _form(request, found, person, stage)
        _answer(person, stage, items, context["form"], sent=action == "send")
    elif person and stage in (*stages.TESTS, *stages.MATERIALS):
        if action == "begin":
            stages.visit(found, person, stage, time.time())
        visit = person.visits.filter(stage=stage).first()
        if visit and visit.work_id and action == "begin":
            return redirect("chat", visit.work_id)
        if visit and action == "finish" and stage in stages.MATERIALS:
            person.visits.filter(id=visit.id).update(left=time.time())
        condition = stage in stages.MATERIALS and stages.condition_at(person, stage)
        context |= {"visit": visit, "condition": condition}
    elif person and stage == "wait":
        context["opens"] = stages.delayed_from(found, person)
    form = context.get("form")
    refused = action == "send" and isinstance(form, forms.Form) and form.errors
    if request.method == "POST" and not refused:
        return redirect(request.path)
    return render(request, "studies/take_part.html", context)


def _answer(
    person: Participant,
    stage: str,
    items: list[surveys.SurveyQuestion],
    form: object,
    *,
    sent: bool,
) -> None:
    if not (sent and isinstance(form, forms.Form) and form.is_valid()):
        return
    answers = dict(zip(items, form.cleaned_data.values(), strict=True))
    if stage == "survey":
        person.answers = {item.column: answer for item, answer in answers.items()}
    else:  # only the outcome is kept
        person.screened = all(answer in item.admits for item, answer in answers.items())
        person.left = "" if person.screened else "screened"
    person.save(update_fields=["answers", "screened", "left"])


def guardian(request: HttpRequest, participant: int, key: str) -> HttpResponse:
    """Asks a guardian's consent. Only the teacher gets the link, or a student could answer it."""
    if not constant_time_compare(key, guardian_key(participant)):
        raise Http404
    person = get_object_or_404(Participant.objects.filter(study__guardian=True), id=participant)
    if request.method == "POST" and not person.left:
        agrees = request.POST.get("do") == "agree"
        Participant.objects.filter(id=person.id).update(guardian=agrees)
        if not agrees:
            stages.leave(person, "refused")
        return redirect(request.path)
    return render(request, "studies/guardian.html", {"study": person.study, "person": person})
