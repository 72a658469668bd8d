"""Who knows what: the heat map, groups with one need, the concept map and one student's path."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from tutorloop.course.skills import skills_of
from tutorloop.display.reports import Html
from tutorloop.errors import InputError
from tutorloop.tracing import pictures
from tutorloop.tracing.mastery import Mastery
from tutorloop.web import fitted, homework, knowledge, sql
from tutorloop.web.access import Desk, at_desk
from tutorloop.web.filters import words
from tutorloop.web.models import Enrolment, Evidence, Fitted
from tutorloop.web.views.shared import chosen_students, page_of, redirect_within

_CELLS = 2400  # on a page of the heat map
_NAMED = 30  # students, in a group


def title(skill: str) -> str:
    return words(skill).capitalize()


def link_to(desk: Desk, student: Enrolment) -> Html:
    url = reverse("student", args=[desk.classroom.id, student.id])
    return Html(format_html('<a href="{}#skills">{}</a>', url, desk.name(student)))


@at_desk()
def heat_map(request: HttpRequest, desk: Desk) -> HttpResponse:
    students = chosen_students(request, desk).filter(active=True)
    everyone = knowledge.of_all(students)
    met = {skill for mastery in everyone.values() for skill in mastery.skills}
    skills = [skill for skill in skills_of(desk.course).names if skill in met]
    page = page_of(request, students, min(max(_CELLS // (len(skills) or 1), 10), 100))
    shown = [(link_to(desk, student), everyone.get(student.id, Mastery())) for student in page]
    table = pictures.heat_map(skills, shown, list(everyone.values()), title) if skills else ""
    context = {"desk": desk, "page": page, "table": table, "key": pictures.KEY}
    return render(request, "heat_map.html", context)


def _groups(desk: Desk) -> dict[str, list[int]]:
    skills, members = skills_of(desk.course), defaultdict(list)
    for student, mastery in knowledge.of_all(desk.students().filter(active=True)).items():
        if skill := knowledge.needed(mastery, skills):
            members[skill].append(student)
    return members


@at_desk()
def groups(request: HttpRequest, desk: Desk) -> HttpResponse:
    found = sorted(_groups(desk).items(), key=lambda item: -len(item[1]))
    named = desk.students().in_bulk([number for _, ids in found for number in ids[:_NAMED]])
    lesson_of = skills_of(desk.course).lesson_of
    rows = [
        {
            "skill": skill,
            "size": len(ids),
            "names": [link_to(desk, named[number]) for number in ids[:_NAMED]],
            "more": max(len(ids) - _NAMED, 0),
            "lesson": desk.course.lessons[lesson_of[skill]].title,
        }
        for skill, ids in found
    ]
    return render(request, "groups.html", {"desk": desk, "rows": rows, "secure": knowledge.SECURE})


@require_POST
@at_desk(teacher=True)
def assign(request: HttpRequest, desk: Desk) -> HttpResponse:
    """The lessons for some skills, in order: to one student, or to those who need the first."""
    lesson_of, student = skills_of(desk.course).lesson_of, request.POST.get("student", "")
    skills = [skill for skill in request.POST.getlist("skill") if skill in lesson_of]
    chosen = _groups(desk).get(skills[0], []) if skills and not student else []
    if student.isdecimal() and len(student) < 13:
        chosen = list(desk.students().filter(id=student).values_list("id", flat=True))
    lessons = [*dict.fromkeys(lesson_of[skill] for skill in skills)]
    try:
        homework.refuse_if_too_long(desk.course, lessons)
    except InputError as error:
        messages.error(request, str(error))
        return redirect_within(request.POST.get("next", ""))
    if skills and chosen:
        name = f"Practice: {', '.join(map(words, skills))}"[:100]
        with sql.writing():
            same = {"title": name, "kind": "lessons", "everyone": False}
            made = desk.classroom.assignments.filter(**same).first()
            (made or desk.classroom.assignments.create(lessons=lessons, **same)).students.add(
                *chosen
            )
        messages.success(request, f"“{name}” is set. You can give it a due date from the overview.")
    else:
        messages.error(request, gettext("Nobody needs that any more, so nothing was set."))
    return redirect_within(request.POST.get("next", ""))


@at_desk()
def concept_map(request: HttpRequest, desk: Desk) -> HttpResponse:
    pointer, skills = fitted.find(desk.classroom.id, knowledge.TRACER), skills_of(desk.course)
    report = fitted.report(pointer.version) if pointer else {}
    links, names = report.get("links", []), skills.names
    if len(names) > 60:  # a textbook's would be a wall, so only those that the class has linked
        linked = {skill for link in links[:60] for skill in link[:2]}
        names = [name for name in names if name in linked]
    picture = pictures.concept_map(names, links, skills.links, title)
    return render(request, "concept_map.html", {"desk": desk, "report": report, "picture": picture})


def about(desk: Desk, student: Enrolment) -> dict[str, Any]:
    """For a student's page."""
    answers = knowledge.answers_of(student.id)
    if not answers:
        return {}
    skills = skills_of(desk.course)
    return {
        "trajectories": pictures.trajectories(
            answers, title, gettext("Skills"), _next_chances(desk, student)
        ),
        "needed": knowledge.needed(Mastery.after(answers), skills),
        "key": pictures.MEANING,
    }


def _next_chances(desk: Desk, student: Enrolment) -> dict[str, float]:
    """By the class's model: their chance on a new question of each skill."""
    from tutorloop.tracing.models import loads

    stored = Fitted.objects.filter(classroom=desk.classroom, name=knowledge.TRACER).first()
    marked = Evidence.objects.filter(student=student).exclude(credit=None).order_by("id")
    rows = [
        (question, skills.split("\n"), credit == 1)
        for question, skills, credit in marked.values_list("question", "skills", "credit")
    ]
    return loads(bytes(stored.data)).outlook(rows[-500:]) if stored else {}
