"""Previewing and applying a regrade."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy

from tutorloop.course import Section
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments import regrading
from tutorloop.web.assignments.views.results import find_question
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, form_page
from tutorloop.web.models import Assignment, Classroom

_PREVIEWED = 200  # students


class RegradeForm(forms.Form):
    lower = forms.BooleanField(
        label=gettext_lazy("Also take away marks that the old key gave wrongly"),
        required=False,
        help_text=gettext_lazy(
            "Those students were told that they were right, and had no second try."
        ),
    )


def _also_set_in(
    access: StaffAccess, assignment: Assignment, question: Section
) -> list[Assignment]:
    """Returns this teacher's other assignments that have the question."""
    rooms = Classroom.taught_by(access.staff.user).filter(
        course=access.classroom.course, archived=False
    )
    others = Assignment.objects.filter(classroom__in=rooms).exclude(id=assignment.id)
    return [item for item in others.select_related("classroom") if question.lesson in item.lessons]


def _preview(assignment: Assignment, proposal: regrading.Proposal) -> list[dict[str, Any]]:
    shown = {change.conversation: change for change in proposal.changes[:_PREVIEWED]}
    work = assignment.work.filter(pk__in=shown).select_related("student", "conversation")
    return [
        {
            "student": item.student,
            "change": shown[item.pk],
            "before": item.result(assignment),
            "after": regrading.score_after(shown[item.pk], item),
        }
        for item in work.order_by("student")
    ]


@for_staff(teacher=True)
def regrade(
    request: HttpRequest, access: StaffAccess, assignment: int, lesson: str, name: str
) -> HttpResponse:
    found, section = find_question(access, assignment, lesson, name)
    context = {"assignment": found, "question": section}
    work, by = access.work().filter(assignment=found), access.staff.user_id

    def act(form: RegradeForm) -> HttpResponse:
        lower, others = form.cleaned_data["lower"], _also_set_in(access, found, section)
        if "apply" not in request.POST:
            proposal = regrading.propose(work, access.course, section, by=by, lower=lower)
            preview = {"proposal": proposal, "rows": _preview(found, proposal), "others": others}
            return render(request, "assignments/regrade.html", context | preview | {"lower": lower})
        with sql.writing():
            proposal = regrading.propose(work, access.course, section, by=by, lower=lower)
            regrading.apply(proposal)
            changed = len(proposal.changes)
            access.audit(f"Regraded {section.address} in “{found.title}”: {changed} changed.")
        done = gettext("Regraded. Students whose answers changed: {changed:,}.")
        messages.success(request, done.format(changed=changed))
        if others:
            reminder = gettext("This question is also set in {others}. Regrade it there too.")
            titles = ", ".join(f"“{other.title}” ({other.classroom.name})" for other in others)
            messages.warning(request, reminder.format(others=titles))
        return redirect("question", access.classroom.id, assignment, lesson, name)

    intro = gettext(
        "First fix the key and publish the lesson, under Courses. Past answers are then marked"
        " again with the new key. You will see what changes before anything does."
    )
    form = RegradeForm(**bound_if_posted(request))
    context |= {"title": gettext("Regrade"), "intro": intro, "submit": gettext("Preview")}
    return form_page(request, form, act, **context)
