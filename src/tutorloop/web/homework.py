"""Who is set what and when, and the conversations that students start for it."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.dialogue import Plan, drills
from tutorloop.errors import InputError
from tutorloop.web import catalogue, conversations, sql
from tutorloop.web.models import Assignment, Conversation, Enrolment, Progress

MAX_REVIEW = 8  # lessons in one sitting


def set_for(student: Enrolment) -> QuerySet[Assignment]:
    chosen = Q(everyone=True) | Q(id__in=student.chosen_for.values("id"))
    return student.classroom.assignments.filter(chosen).prefetch_related("dates")


def closes(assignment: Assignment, student: Enrolment, started: float) -> float | None:
    """When a quiz stops taking this student's answers."""
    if not assignment.is_quiz:
        return None
    due = assignment.window(student)[1]
    ends = [due.timestamp()] if due else []
    if minutes := assignment.minutes_for(student):
        ends.append(started + minutes * 60)
    return min(ends, default=None)


def refresh_deadlines(work: QuerySet[Progress]) -> None:
    """After a change of dates, section or extra time."""
    running = work.filter(finished=None, counts=True).exclude(assignment__kind="lessons")
    running = running.filter(assignment__isnull=False).select_related("student")
    rows = [
        (closes(item.assignment, item.student, item.started), item.pk)
        for item in running.prefetch_related("assignment__dates")
        if item.assignment
    ]
    with sql.writing() as cursor:
        cursor.executemany("UPDATE web_conversation SET closes = %s WHERE id = %s", rows)


def keys_are_out(assignment: Assignment) -> bool:
    """Whether a quiz has closed for everyone, also where it is set again, as for a post-test."""
    dues: list[datetime | None] = []
    for other in assignment.classroom.assignments.prefetch_related("dates"):
        if other.lessons == assignment.lessons:
            dues += [other.due, *(dates.due for dates in other.dates.all() if dates.due)]
    return all(due and due < timezone.now() for due in dues)


def start(assignment: Assignment, student: Enrolment, now: float, seed: int | None = None) -> str:
    """The conversation that counts, begun if there is none yet."""
    course = student.classroom.course
    loaded = catalogue.load(course.version_id)
    with sql.writing(only=student.user_id):
        opens, due = assignment.window(student)
        if opens and now < opens.timestamp():
            raise InputError(gettext("This isn't open yet."))
        if work := assignment.work.filter(student=student, counts=True).first():
            return work.conversation_id
        if assignment.is_quiz and due and now > due.timestamp():
            raise InputError(
                gettext("This quiz has closed. Ask your teacher if you need more time.")
            )
        # A lesson that has become a quiz since it was set would give its keys away.
        lessons = tuple(
            name
            for name in assignment.lessons
            if name in loaded.order and loaded.lessons[name].quiz == assignment.is_quiz
        )
        if not lessons:
            raise InputError(
                gettext("Its lessons are no longer in the course. Please tell your teacher.")
            )
        pretests = student.work.filter(assignment__kind="pretest", counts=True).order_by("started")
        return conversations.begin(
            course.slug,
            course.version_id,
            Plan(lessons, graded=True, sealed=True, teacher=True),
            user=student.user_id,
            work=Progress(student=student, assignment=assignment, started=now, active=now),
            closes=closes(assignment, student, now),
            pretest=pretests.exclude(finished=None).values_list("first", flat=True).last(),
            seed=seed,
        )[0]


def drill(student: Enrolment, mode: Literal["practice", "review"], names: Sequence[str]) -> str:
    """Practice or review of lessons that the student has finished. One left open is resumed."""
    loaded = catalogue.load(student.classroom.course.version_id)
    finished = set(student.reviews.values_list("lesson", flat=True))
    lessons = tuple(
        name
        for name in loaded.order
        if name in names and name in finished and drills.pool(loaded.lessons[name])
    )[:MAX_REVIEW]
    if not lessons:
        raise InputError(
            gettext("There is nothing to {mode} yet.").format(
                mode="review" if mode == "review" else "practise"
            )
        )
    title = "Review" if mode == "review" else f"Practice: {loaded.lessons[lessons[0]].title}"
    return resume_or_begin(student, title, Plan(lessons, mode, teacher=True))


def study(student: Enrolment, lesson: str) -> str:
    """A recommended lesson: practice if it has been taken, and else the lesson itself."""
    course = student.classroom.course
    if student.reviews.filter(lesson=lesson).exists():
        return drill(student, "practice", [lesson])
    title = f"Recommended: {catalogue.load(course.version_id).lessons[lesson].title}"
    return resume_or_begin(student, title, Plan((lesson,), teacher=True))


def resume_or_begin(student: Enrolment, title: str, plan: Plan) -> str:
    course, now = student.classroom.course, time.time()
    with sql.writing(only=student.user_id):
        recent = student.work.filter(title=title, finished=None, active__gt=now - 86400)
        if work := recent.first():
            return work.conversation_id
        work = Progress(student=student, title=title, started=now, active=now)
        return conversations.begin(
            course.slug, course.version_id, plan, user=student.user_id, work=work
        )[0]


def open_to(user: int) -> QuerySet[Conversation]:
    """The conversations that someone may still take part in."""
    in_class = Q(progress__student__active=True, progress__student__classroom__archived=False)
    owned = Conversation.objects.filter(user_id=user).defer("sheet")
    return owned.filter(Q(progress=None) | (in_class & Q(progress__counts=True)))
