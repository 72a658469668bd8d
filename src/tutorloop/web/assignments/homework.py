"""Who is set what and when, and the conversations that students start for it."""

import time
from collections.abc import Sequence
from typing import Literal

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from tutorloop import grading
from tutorloop.course import Course
from tutorloop.dialogue import Plan, drills
from tutorloop.errors import InputError
from tutorloop.web.chat import conversations, quiz_clock
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Assignment, Enrolment, Progress

MAX_REVIEW = 8  # lessons in one sitting
MAX_QUESTIONS = 300  # in an assignment, since every reply rewrites the marks for all of them


def set_for(student: Enrolment) -> QuerySet[Assignment]:
    """Returns a student's assignments. Whoever has begun one keeps it, as they keep its marks."""
    begun = student.work.filter(counts=True).values("assignment")
    chosen = Q(everyone=True) | Q(id__in=student.chosen_for.values("id")) | Q(id__in=begun)
    return student.classroom.assignments.filter(chosen).prefetch_related("dates")


def refuse_if_too_long(course: Course, lessons: Sequence[str]) -> None:
    if (count := len(grading.scored(course, tuple(lessons)))) > MAX_QUESTIONS:
        advice = gettext("That is {count:,} questions, which is over {most}. Set it in parts.")
        raise InputError(advice.format(count=count, most=MAX_QUESTIONS))


def refuse_if_unapproved(student: Enrolment) -> None:
    if not student.approved:
        raise InputError(gettext("Your teacher needs to approve you before you can take a quiz."))


def start(assignment: Assignment, student: Enrolment, now: float, seed: int | None = None) -> str:
    """Returns the id of the conversation that counts, and begins it if there is none yet."""
    course = student.classroom.course
    loaded = catalogue.load(course.version_id)
    with sql.writing(only=student.user_id):
        opens, due = assignment.window(student)
        if opens and now < opens.timestamp():
            raise InputError(gettext("This isn't open yet."))
        if not assignment.is_quiz:
            quiz_clock.refuse_while_running(student.user_id, now)
        if work := assignment.work.filter(student=student, counts=True).first():
            return work.conversation_id
        if assignment.is_quiz:
            refuse_if_unapproved(student)
        if assignment.is_quiz and due and now > due.timestamp():
            fault = gettext("This quiz has closed. Ask your teacher if you need more time.")
            raise InputError(fault)
        # A lesson that has become a quiz since it was set would give its keys away.
        alike = loaded.quizzes if assignment.is_quiz else loaded.teaching
        lessons = tuple(name for name in assignment.lessons if name in alike)
        if not lessons:
            fault = gettext("Its lessons are no longer in the course. Please tell your teacher.")
            raise InputError(fault)
        pretests = student.work.filter(assignment__kind="pretest", counts=True, waiting=0)
        marked = pretests.exclude(finished=None).order_by("started")
        work = Progress(student=student, assignment=assignment, started=now, active=now)
        return conversations.begin(
            course.slug,
            course.version_id,
            Plan(lessons, graded=True, sealed=True, teacher=True),
            user=student.user_id,
            work=work,
            closes=work.closes(assignment, student),
            pretest=marked.values_list("first", flat=True).last(),
            seed=seed,
        )[0]


def drill(student: Enrolment, mode: Literal["practice", "review"], names: Sequence[str]) -> str:
    """Begins or resumes practice or review of lessons that the student has finished."""
    loaded = catalogue.load(student.classroom.course.version_id)
    finished = set(student.reviews.values_list("lesson", flat=True))
    lessons = tuple(
        name
        for name in loaded.order
        if name in names and name in finished and drills.drill_questions(loaded.lessons[name])
    )[:MAX_REVIEW]
    if not lessons:
        fault = gettext("There is nothing to {mode} yet.")
        raise InputError(fault.format(mode="review" if mode == "review" else "practise"))
    title = "Review" if mode == "review" else f"Practice: {loaded.lessons[lessons[0]].title}"
    return resume_or_begin(student, title, Plan(lessons, mode, teacher=True))


def study(student: Enrolment, lesson: str) -> str:
    """Begins a recommended lesson, or practice of it if it has been taken already."""
    course = student.classroom.course
    if student.reviews.filter(lesson=lesson).exists():
        return drill(student, "practice", [lesson])
    title = f"Recommended: {catalogue.load(course.version_id).lessons[lesson].title}"
    return resume_or_begin(student, title, Plan((lesson,), teacher=True))


def resume_or_begin(student: Enrolment, title: str, plan: Plan) -> str:
    course, now = student.classroom.course, time.time()
    with sql.writing(only=student.user_id):
        quiz_clock.refuse_while_running(student.user_id, now)
        recent = student.work.filter(title=title, finished=None, active__gt=now - 86400)
        if work := recent.first():
            return work.conversation_id
        work = Progress(student=student, title=title, started=now, active=now)
        return conversations.begin(
            course.slug, course.version_id, plan, user=student.user_id, work=work
        )[0]
