"""Who may see a quiz's questions and worked answers, while any class still has it to take.

A copy of a course has another name, so a quiz is known by the wording of its questions.
"""

import json
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from tutorloop.dialogue.quiz import GRACE
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Assignment, Classroom, Progress, Staff, Study

_SET_ANYWHERE = (
    "SELECT k.slug, k.version_id, a.lessons, '', '' FROM web_assignment a"
    " JOIN web_classroom c ON c.id = a.classroom_id JOIN web_course k ON k.slug = c.course_id"
    " WHERE a.kind != 'lessons' AND NOT c.archived AND NOT c.simulated"
    " UNION SELECT c.course_id, s.version_id, '', s.pretest, s.posttest FROM web_study s"
    " JOIN web_classroom c ON c.id = s.classroom_id WHERE s.status = 'open' AND NOT c.simulated"
)


@lru_cache(maxsize=4096)
def _wordings(version: str, name: str) -> frozenset[int]:
    course = catalogue.load(version)
    lesson, found = course.lessons.get(name), set()
    for section in lesson.all_sections() if lesson and lesson.quiz else ():
        if question := section.question:
            choices = sorted(choice.text for choice in question.choices)
            texts = (*course.owner_of(section).prose, question.prompt, *choices)
            found.add(hash(" ".join(text.source for text in texts).casefold()))
    return frozenset(found)


def _shares_a_question(version: str, name: str, others: Iterable[tuple[str, str]]) -> bool:
    return any(not _wordings(version, name).isdisjoint(_wordings(*other)) for other in others)


def withheld_from_guests(slug: str, version: str, name: str) -> bool:
    """Says whether any class that is not archived has been set this quiz, or a copy of it."""
    with connection.cursor() as cursor:  # plain SQL, since every guest's start asks this
        cursor.execute(_SET_ANYWHERE)
        rows = cursor.fetchall()
    others = []
    for course, theirs, lessons, *tests in rows:
        names = json.loads(lessons) if lessons else tests
        if course == slug and name in names:
            return True
        others += [(theirs, other) for other in names]
    return _shares_a_question(version, name, others)


def still_taking(assignment: Assignment) -> list[str]:
    """Names its teachers' assignments and studies in which this quiz is not closed for all."""
    room, name = assignment.classroom, assignment.lessons[0]
    teachers = Staff.objects.filter(classroom=room, teaches=True).values("user")
    taught = Q(staff__user__in=teachers, staff__teaches=True, archived=False)
    rooms = Classroom.objects.filter(Q(id=room.id) | taught, simulated=room.simulated).values("id")
    quizzes = Assignment.objects.filter(classroom__in=rooms).exclude(kind="lessons")
    now, version = timezone.now() - timedelta(seconds=GRACE), room.course.version_id
    not_closed = quizzes.filter(Q(due=None) | Q(due__gt=now) | Q(dates__due__gt=now)).distinct()
    found = [
        f"{other.classroom.name}: {other.title}"
        for other in not_closed.select_related("classroom__course")
        if (other.classroom.course_id, other.lessons) == (room.course_id, [name])
        or _shares_a_question(
            version, name, [(other.classroom.course.version_id, other.lessons[0])]
        )
    ]
    for study in Study.objects.filter(classrooms__in=rooms, status="open"):
        tests = [(study.version_id or "", test) for test in (study.pretest, study.posttest)]
        found += [study.title] * _shares_a_question(version, name, tests)
    return list(dict.fromkeys(found))


def readers(assignment: Assignment) -> int:
    """Counts the class's students who have opened this quiz's worked answers, in any assignment."""
    quizzes = assignment.classroom.assignments.filter(lessons=assignment.lessons)
    work = Progress.objects.filter(assignment__in=quizzes)
    opened = work.filter(conversation__event__question="", conversation__event__kind="revealed")
    return opened.values("student").distinct().count()


def are_released(assignment: Assignment) -> bool:
    """Says whether students who have handed a quiz in may see its worked answers."""
    if assignment.answers == Assignment.Answers.WHEN_CLOSED:
        return not still_taking(assignment)
    return assignment.answers == Assignment.Answers.RELEASED
