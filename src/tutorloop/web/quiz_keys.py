"""Who may see a quiz's questions and worked answers, while any class still has it to take.

A copy of a course has another name, so a quiz is known by the wording of its questions.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import lru_cache

from django.db.models import Q
from django.utils import timezone

from tutorloop.dialogue.quiz import GRACE
from tutorloop.web import catalogue
from tutorloop.web.models import Assignment, Classroom, Progress, Staff, Study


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
    own = _wordings(version, name)
    return any(not own.isdisjoint(_wordings(*other)) for other in others)


def _in_studies(studies: Q) -> Iterator[tuple[str, str, str]]:
    """The title, version and quiz of each open study's tests."""
    rows = Study.objects.filter(studies, status="open").distinct()
    for title, version, *tests in rows.values_list("title", "version", "pretest", "posttest"):
        yield from ((title, version, name) for name in tests)


def withheld_from_guests(slug: str, version: str, name: str) -> bool:
    """Whether any class that is not archived has been set this quiz, or a copy of it."""
    real = Q(classroom__archived=False, classroom__simulated=False)
    rows = Assignment.objects.filter(real).exclude(kind="lessons").order_by().distinct()
    quizzes = list(rows.values_list("classroom__course", "classroom__course__version", "lessons"))
    if any((course, lessons) == (slug, [name]) for course, _, lessons in quizzes):
        return True
    others = [(theirs, lesson) for _, theirs, lessons in quizzes for lesson in lessons]
    others += [test[1:] for test in _in_studies(real)]
    return _shares_a_question(version, name, others)


def still_taking(assignment: Assignment) -> list[str]:
    """Where this quiz has not closed for everyone, among all that its teachers teach."""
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
    for title, *test in _in_studies(Q(classrooms__in=rooms)):
        found += [title] * _shares_a_question(version, name, [(test[0], test[1])])
    return list(dict.fromkeys(found))


def readers(assignment: Assignment) -> int:
    """How many of its class have opened the worked answers, from any assignment of that quiz."""
    quizzes = assignment.classroom.assignments.filter(lessons=assignment.lessons)
    work = Progress.objects.filter(assignment__in=quizzes)
    opened = work.filter(conversation__event__question="", conversation__event__kind="revealed")
    return opened.values("student").distinct().count()


def are_released(assignment: Assignment) -> bool:
    """To the students who have handed it in."""
    if assignment.answers == Assignment.Answers.WHEN_CLOSED:
        return not still_taking(assignment)
    return assignment.answers == Assignment.Answers.RELEASED
