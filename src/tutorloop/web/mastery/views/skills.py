"""Who knows what: the heat map, groups with one need, the concept map and one student's path."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext

from tutorloop.course.skills import skills_of
from tutorloop.display.reports import Html
from tutorloop.tracing import pictures
from tutorloop.tracing.mastery import Mastery
from tutorloop.web.access import StaffAccess, chosen_students, for_staff
from tutorloop.web.core import fitted_models
from tutorloop.web.core.filters import words
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.core.pages import page_of
from tutorloop.web.mastery import knowledge
from tutorloop.web.mastery.knowledge import groups_by_need
from tutorloop.web.models import Enrolment, Evidence, FittedModel

_CELLS = 2400  # on a page of the heat map
_NAMED = 30  # students, in a group


def title(skill: str) -> str:
    return words(skill).capitalize()


def link_to(access: StaffAccess, student: Enrolment) -> Html:
    url = reverse("student", args=[access.classroom.id, student.id])
    return Html(format_html('<a href="{}#skills">{}</a>', url, access.name_of(student)))


@for_staff()
def heat_map(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    students = chosen_students(request, access).filter(active=True)
    everyone = knowledge.masteries_of(students)
    met = {skill for mastery in everyone.values() for skill in mastery.skills}
    skills = [skill for skill in skills_of(access.course).names if skill in met]
    page = page_of(request, students, min(max(_CELLS // (len(skills) or 1), 10), 100))
    shown = [(link_to(access, student), everyone.get(student.id, Mastery())) for student in page]
    table = pictures.heat_map(skills, shown, list(everyone.values()), title) if skills else ""
    context = {"page": page, "table": table, "key": pictures.KEY}
    return render(request, "mastery/heat_map.html", context)


@for_staff()
def groups(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    found = sorted(groups_by_need(access).items(), key=lambda item: -len(item[1]))
    named = access.students().in_bulk([number for _, ids in found for number in ids[:_NAMED]])
    lesson_of = skills_of(access.course).lesson_of
    rows = [
        {
            "skill": skill,
            "size": len(ids),
            "names": [link_to(access, named[number]) for number in ids[:_NAMED]],
            "more": max(len(ids) - _NAMED, 0),
            "lesson": access.course.lessons[lesson_of[skill]].title,
        }
        for skill, ids in found
    ]
    return render(request, "mastery/groups.html", {"rows": rows, "secure": knowledge.SECURE})


@for_staff()
def concept_map(request: HttpRequest, access: StaffAccess) -> HttpResponse:
    report = fitted_models.live_report(ModelKey(access.classroom.id, Kind.TRACER))
    skills = skills_of(access.course)
    links, names = report.get("links", []), skills.names
    if len(names) > 60:  # a textbook's would be a wall, so only those that the class has linked
        linked = {skill for link in links[:60] for skill in link[:2]}
        names = [name for name in names if name in linked]
    picture = pictures.concept_map(names, links, skills.links, title)
    return render(request, "mastery/concept_map.html", {"report": report, "picture": picture})


def student_context(access: StaffAccess, student: Enrolment) -> dict[str, Any]:
    """Gathers a student's path through each skill, for their page."""
    answers = knowledge.answers_of(student.id)
    if not answers:
        return {}
    skills = skills_of(access.course)
    chances = _next_chances(access, student)
    return {
        "trajectories": pictures.trajectories(answers, title, gettext("Skills"), chances),
        "needed": knowledge.most_needed(Mastery.after(answers), skills),
        "key": pictures.MEANING,
    }


def _next_chances(access: StaffAccess, student: Enrolment) -> dict[str, float]:
    """Predicts a student's chance on a new question of each skill, by the class's model."""
    from tutorloop.tracing.models import loads

    stored = FittedModel.objects.filter(classroom=access.classroom, kind=Kind.TRACER).first()
    marked = Evidence.objects.filter(student=student).exclude(credit=None).order_by("id")
    stored_rows = marked.values_list("question", "skills", "credit")
    rows = [(question, skills.split("\n"), credit == 1) for question, skills, credit in stored_rows]
    return loads(bytes(stored.data)).outlook(rows[-500:]) if stored else {}
