"""How an assignment's questions went."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from statistics import fmean
from typing import Any

from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy

from tutorloop import grading
from tutorloop.course import Section
from tutorloop.course.findings import Mistake
from tutorloop.course.posing import draw, pose
from tutorloop.grading.scores import RightAtOnce
from tutorloop.maths import MathsError
from tutorloop.web.access import StaffAccess, for_staff
from tutorloop.web.assignments.time_notices import lost_time, yet_to_start
from tutorloop.web.chat import quiz_keys
from tutorloop.web.courses.worked_answers import as_asked
from tutorloop.web.models import Assignment, Progress

OUTCOMES = {
    "unaided": gettext_lazy("Right at once"),
    "helped": gettext_lazy("Right with help or another try"),
    "passed": gettext_lazy("Went straight to a later step"),
    "taught": gettext_lazy("Told by the tutor's choice"),
    "unsure": gettext_lazy("Waiting for a mark"),
    "missed": gettext_lazy("Wrong"),
    "told": gettext_lazy("Shown the answer"),
    "skipped": gettext_lazy("Skipped"),
    "open": gettext_lazy("Still on it, or stopped here"),
}


def _sheets(work: QuerySet[Progress]) -> Iterator[grading.Sheet]:
    """Loads sheets one at a time, since holding them all would keep the garbage collector busy."""
    return map(grading.Sheet.loads, work.values_list("conversation__sheet", flat=True))


def _assignment(access: StaffAccess, assignment: int) -> tuple[Assignment, tuple[Section, ...]]:
    found = get_object_or_404(access.classroom.assignments.all(), id=assignment)
    return found, grading.scored(access.course, tuple(found.lessons))


@for_staff()
def assignment(request: HttpRequest, access: StaffAccess, assignment: int) -> HttpResponse:
    found, questions = _assignment(access, assignment)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    firsts: dict[str, Counter[bool | None]] = defaultdict(Counter)
    waiting: Counter[str] = Counter()
    skills = grading.by_skill(questions) if found.is_quiz else {}
    scores = defaultdict(list)
    for sheet in _sheets(access.counted_work().filter(assignment=found)):
        for address, line in sheet.lines.items():
            outcomes[address][line.outcome] += 1
            firsts[address][line.right_at_once] += 1
            waiting[address] += line.waiting
            for tag in {wrong.tag for wrong in line.mistakes if wrong.tag} if line.wrong else ():
                tags[address][tag] += 1
        for name, group in skills.items():
            scores[name].append(grading.score(sheet, group))
    rows = []
    for question in questions:
        counts, first = outcomes[question.address], firsts[question.address]
        reached = counts.total() - counts[""]
        rows.append(
            {
                "question": question,
                "lesson": access.course.lessons[question.lesson].title,
                "reached": reached,
                "right": RightAtOnce(first[True], first[True] + first[False]),
                "waiting": waiting[question.address],
                "stopped": counts["open"],
                "tag": next(iter(tags[question.address].most_common(1)), None),
            }
        )
    by_skill = [
        (name, grading.Score(fmean(s.share for s in own), sum(s.waiting for s in own)))
        for name, own in scores.items()
    ]
    context = {"assignment": found, "rows": rows, "skills": by_skill}
    return render(request, "assignments/assignment.html", context | _arrangements(access, found))


def _arrangements(access: StaffAccess, assignment: Assignment) -> dict[str, Any]:
    """Gathers who has an assignment and when, and whether a quiz's answers are out."""
    prefetch_related_objects([assignment], "dates")
    students = access.students().filter(active=True)
    extended = {dates.student_id: dates.due for dates in assignment.dates.all()}
    sections = access.classroom.sections.filter(dates__assignment=assignment)
    found: dict[str, Any] = {
        "chosen": list(students.filter(chosen_for=assignment)),
        "sections": [(section, *assignment.section_window(section.id)) for section in sections],
        "extensions": [
            (student, extended[student.id], assignment.window(student)[1])
            for student in students.filter(dates__assignment=assignment)
        ],
    }
    if assignment.is_quiz:
        found["still_taking"] = quiz_keys.still_taking(assignment)
        found["lost_time"] = lost_time(access, assignment, yet_to_start(access, assignment))
        found["extra_time"] = assignment.minutes and students.filter(extra_time__gt=0).count()
    return found


def find_question(
    access: StaffAccess, assignment: int, lesson: str, name: str
) -> tuple[Assignment, Section]:
    found, questions = _assignment(access, assignment)
    for question in questions:
        if (question.lesson, question.id) == (lesson, name):
            return found, question
    raise Http404


@for_staff()
def question(
    request: HttpRequest, access: StaffAccess, assignment: int, lesson: str, name: str
) -> HttpResponse:
    found, section = find_question(access, assignment, lesson, name)
    work, course = access.counted_work().filter(assignment=found), access.course
    lines = [line for sheet in _sheets(work) if (line := sheet.lines.get(section.address))]
    outcomes = Counter(line.outcome for line in lines if line.outcome)
    # Students have their own numbers, so a wrong answer only means something beside its draw.
    answers: Counter[tuple[Any, ...]] = Counter()
    for line in lines:  # each student counts once
        answers.update({(w.reading, w.tag, *w.values.items()) for w in line.mistakes})
    wrong = []
    for (reading, tag, *pairs), count in answers.most_common(12):
        with suppress(Mistake, MathsError):  # the question has changed since
            right = pose(section, dict(pairs)).unlettered_answer
            wrong.append({"reading": reading, "tag": tag, "count": count, "right": right})
    tags = Counter(tag for line in lines for tag in {w.tag for w in line.mistakes if w.tag})
    values = draw(course.owner_of(section), {}, Random(0), first=True)
    context = {
        "assignment": found,
        "question": section,
        "sample": as_asked(course, section, grading.Line(values=dict(values))),
        "begun": work.count(),
        "reached": outcomes.total(),
        "funnel": [(label, outcomes[key]) for key, label in OUTCOMES.items() if outcomes[key]],
        "wrong": wrong,
        "tags": tags.most_common(10),
    }
    return render(request, "assignments/question.html", context)
