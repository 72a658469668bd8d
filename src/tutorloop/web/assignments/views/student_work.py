"""A student's home page, and their assignments, practice and review."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop import events, grading
from tutorloop.course import Lesson
from tutorloop.course.skills import skills_of
from tutorloop.dialogue import drills
from tutorloop.errors import InputError
from tutorloop.web import projections
from tutorloop.web.access import enrolment_in
from tutorloop.web.accounts.roles import for_students, user_of
from tutorloop.web.assignments import deadlines, homework
from tutorloop.web.assignments.time_notices import time_allowed
from tutorloop.web.chat import quiz_clock, quiz_keys
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.courses.worked_answers import with_latest_key
from tutorloop.web.mastery import knowledge
from tutorloop.web.models import Assignment, Enrolment, Progress
from tutorloop.web.projections.event_log import Entry

_GROUPS = (
    (gettext_lazy("Carry on"), ("started",)),
    (gettext_lazy("To do"), ("to do",)),
    (gettext_lazy("Coming up"), ("upcoming",)),
    (gettext_lazy("Finished"), ("done", "missed")),
)


class StudentTask(NamedTuple):
    assignment: Assignment
    opens: datetime | None
    due: datetime | None
    work: Progress | None
    status: str  # "upcoming", "to do", "started", "done" or "missed"

    @property
    def overdue(self) -> bool:
        return bool(self.due and self.due < timezone.now())

    @property
    def score(self) -> grading.Score | None:
        return self.work.result(self.assignment) if self.work else None


def _task(assignment: Assignment, student: Enrolment, work: Progress | None) -> StudentTask:
    (opens, due), now = assignment.window(student), timezone.now()
    if work:
        status = "done" if work.is_over(assignment, student, time.time()) else "started"
    elif opens and now < opens:
        status = "upcoming"
    else:
        status = "missed" if assignment.is_quiz and due and now > due else "to do"
    return StudentTask(assignment, opens, due, work, status)


class NextStep(NamedTuple):
    skill: str
    lesson: Lesson
    task: StudentTask | None  # that has the lesson, and is the place to do it


def _tasks(enrolment: Enrolment) -> list[StudentTask]:
    counted = enrolment.work.filter(counts=True, assignment__isnull=False)
    work = {item.assignment_id: item for item in counted}
    tasks = [_task(item, enrolment, work.get(item.id)) for item in homework.set_for(enrolment)]
    return sorted(tasks, key=lambda task: (task.due is None, task.due))


def _next(enrolment: Enrolment, tasks: list[StudentTask]) -> NextStep | None:
    """Recommends a lesson, but not during a quiz, or if it is in homework that isn't open yet."""
    course = catalogue.load(enrolment.classroom.course.version_id)
    if any(task.assignment.is_quiz and task.status == "started" for task in tasks):
        return None
    if enrolment.participations.filter(
        study__status="open", left=""
    ).exists():  # it would blur the study
        return None
    if not (skill := knowledge.next_for(enrolment, skills_of(course))):
        return None
    lesson = course.lessons[skills_of(course).lesson_of[skill]]
    unfinished = (task for task in tasks if task.status != "done")
    task = next((t for t in unfinished if lesson.id in t.assignment.lessons), None)
    return None if task and task.status == "upcoming" else NextStep(skill, lesson, task)


def _unread(enrolment: Enrolment) -> list[tuple[str, str]]:
    """Returns the id and title of each chat that has something new from a teacher."""
    flags = enrolment.flags.filter(work__counts=True, unread=True).order_by("at")
    rows = flags.values_list("work", "work__assignment__title", "work__title")
    return list({work: assigned or own for work, assigned, own in rows}.items())


def home(request: HttpRequest) -> HttpResponse:
    enrolments = user_of(request).enrolment_set.filter(active=True, classroom__archived=False)
    classes, quiz = [], quiz_clock.running(user_of(request).id, time.time())
    for enrolment in enrolments.select_related("classroom__course"):
        course = catalogue.load(enrolment.classroom.course.version_id)
        tasks = _tasks(enrolment)
        dues = dict(enrolment.reviews.values_list("lesson", "due"))
        known = [course.lessons[name] for name in course.order if name in dues]
        known = [lesson for lesson in known if drills.drill_questions(lesson) and not quiz]
        classes.append(
            {
                "classroom": enrolment.classroom,
                "groups": [
                    (title, [t for t in tasks if t.status in kinds]) for title, kinds in _GROUPS
                ],
                "tasks": tasks,
                "studies": enrolment.classroom.studies.filter(status="open"),
                "next": None if quiz else _next(enrolment, tasks),
                "review": [lesson for lesson in known if dues[lesson.id] <= timezone.now()],
                "practice": known,
                "answers": _unread(enrolment),
            }
        )
    return render(request, "assignments/student_home.html", {"classes": classes, "quiz": quiz})


def _open_chat(request: HttpRequest, begin: Callable[[], str]) -> HttpResponse:
    try:
        return redirect("chat", begin())
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")


@for_students
def assignment(request: HttpRequest, classroom: int, assignment: int) -> HttpResponse:
    enrolment = enrolment_in(request, classroom)
    found = get_object_or_404(homework.set_for(enrolment), id=assignment)
    if request.method == "POST":
        return _open_chat(request, lambda: homework.start(found, enrolment, time.time()))
    task = _task(found, enrolment, enrolment.work.filter(assignment=found, counts=True).first())
    context: dict[str, object] = {"task": task, "approved": enrolment.approved}
    if found.is_quiz and task.status != "done":
        context["time"] = time_allowed(found, enrolment, task.work)
    elif found.is_quiz and task.work:
        deadlines.hand_in(task.work.pk)  # or more time could reopen it after the answers are read
        context |= _results(enrolment, found, task.work)
    elif task.work and task.status == "done":
        context["can_retry"] = _can_retry(task.work)
    return render(request, "assignments/task.html", context)


def _can_retry(work: Progress) -> bool:
    """Says whether an incomplete question could still be completed, which takes new numbers."""
    stored = work.conversation
    course, lines = catalogue.load(stored.version_id), grading.Sheet.loads(stored.sheet).lines
    return any(
        course.owner_of(question).parameters and not (line.complete or line.waiting)
        for question in grading.scored(course, stored.lessons)
        if (line := lines.get(question.address))
    )


def _results(enrolment: Enrolment, quiz: Assignment, work: Progress) -> dict[str, object]:
    stored = work.conversation
    course, sheet = catalogue.load(stored.version_id), grading.Sheet.loads(stored.sheet)
    questions = grading.scored(course, stored.lessons)
    skills = grading.by_skill(questions).items()
    results: dict[str, object] = {
        "skills": [(name, grading.score(sheet, group)) for name, group in skills],
        "next": _next(enrolment, _tasks(enrolment)),
        "classroom": enrolment.classroom,
    }
    if not quiz_keys.are_released(quiz) or quiz_clock.running(enrolment.user_id, time.time()):
        return results
    if not sheet.read_answers:
        with sql.writing(only=enrolment.user_id) as cursor:
            event = events.Revealed(
                time=time.time(), course=course.version, lesson=stored.lessons[0]
            )
            projections.record(cursor, {stored.id: [Entry(stored.turn, event)]})
    latest = catalogue.load(enrolment.classroom.course.version_id)
    lines = ((q.address, sheet.lines.get(q.address)) for q in questions)
    shown = [with_latest_key(latest, course, q, line) for q, line in lines if line and line.role]
    return results | {"answers": shown}


@require_POST
@for_students
def practise(request: HttpRequest, classroom: int) -> HttpResponse:
    enrolment = enrolment_in(request, classroom)
    lesson = request.POST.get("lesson", "")
    return _open_chat(request, lambda: homework.drill(enrolment, "practice", [lesson]))


@require_POST
@for_students
def recommended(request: HttpRequest, classroom: int) -> HttpResponse:
    enrolment = enrolment_in(request, classroom)
    if not (found := _next(enrolment, _tasks(enrolment))):
        return redirect("home")
    if task := found.task:
        return _open_chat(request, lambda: homework.start(task.assignment, enrolment, time.time()))
    return _open_chat(request, lambda: homework.study(enrolment, found.lesson.id))


@require_POST
@for_students
def review(request: HttpRequest, classroom: int) -> HttpResponse:
    enrolment = enrolment_in(request, classroom)
    due = list(enrolment.reviews.filter(due__lte=timezone.now()).values_list("lesson", flat=True))
    return _open_chat(request, lambda: homework.drill(enrolment, "review", due))
