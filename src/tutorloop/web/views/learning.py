"""The student's pages."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.http import require_POST, require_safe
from msgspec.structs import replace

from tutorloop import events, grading
from tutorloop.course import Course, Lesson, Section
from tutorloop.course.findings import Mistake
from tutorloop.course.posing import pose
from tutorloop.course.skills import skills_of
from tutorloop.course.template import fill
from tutorloop.dialogue import drills
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.errors import InputError
from tutorloop.maths import MathsError
from tutorloop.web import (
    catalogue,
    deadlines,
    guests,
    homework,
    knowledge,
    projections,
    quiz_clock,
    quiz_keys,
    regrading,
    sql,
)
from tutorloop.web.access import for_students, user_of
from tutorloop.web.event_log import Entry
from tutorloop.web.models import Assignment, Enrolment, Progress
from tutorloop.web.views.shared import in_language
from tutorloop.web.views.timing import time_allowed


class Task(NamedTuple):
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


def _task(assignment: Assignment, student: Enrolment, work: Progress | None) -> Task:
    (opens, due), now = assignment.window(student), timezone.now()
    if work:
        status = "done" if work.is_over(assignment, student, time.time()) else "started"
    elif opens and now < opens:
        status = "upcoming"
    else:
        status = "missed" if assignment.is_quiz and due and now > due else "to do"
    return Task(assignment, opens, due, work, status)


def seat_in(request: HttpRequest, classroom: int) -> Enrolment:
    seats = Enrolment.objects.filter(active=True, classroom__archived=False)
    seat = get_object_or_404(seats, user=user_of(request), classroom_id=classroom)
    timezone.activate(seat.classroom.time_zone)
    return seat


class Next(NamedTuple):
    skill: str
    lesson: Lesson
    task: Task | None  # that has the lesson, and is the place to do it


def _tasks(seat: Enrolment) -> list[Task]:
    work = {w.assignment_id: w for w in seat.work.filter(counts=True, assignment__isnull=False)}
    tasks = [_task(item, seat, work.get(item.id)) for item in homework.set_for(seat)]
    return sorted(tasks, key=lambda task: (task.due is None, task.due))


def _next(seat: Enrolment, tasks: list[Task]) -> Next | None:
    """Nothing during a quiz, where it would hint at the marks, or for homework that is not open."""
    course = catalogue.load(seat.classroom.course.version_id)
    if any(task.assignment.is_quiz and task.status == "started" for task in tasks):
        return None
    if seat.participations.filter(
        study__status="open", left=""
    ).exists():  # it would blur the study
        return None
    if not (skill := knowledge.next_for(seat, skills_of(course))):
        return None
    lesson = course.lessons[skills_of(course).lesson_of[skill]]
    task = next(
        (t for t in tasks if t.status != "done" and lesson.id in t.assignment.lessons), None
    )
    return None if task and task.status == "upcoming" else Next(skill, lesson, task)


def _unread(seat: Enrolment) -> list[tuple[str, str]]:
    """The id and title of each chat that has something new from a teacher."""
    flags = seat.flags.filter(work__counts=True, unread=True).order_by("at")
    rows = flags.values_list("work", "work__assignment__title", "work__title")
    return list({name: assigned or own for name, assigned, own in rows}.items())


def home(request: HttpRequest) -> HttpResponse:
    seats = user_of(request).enrolment_set.filter(active=True, classroom__archived=False)
    classes, quiz = [], quiz_clock.running(user_of(request).id, time.time())
    for seat in seats.select_related("classroom__course"):
        course = catalogue.load(seat.classroom.course.version_id)
        tasks = _tasks(seat)
        dues = dict(seat.reviews.values_list("lesson", "due"))
        known = [course.lessons[name] for name in course.order if name in dues]
        known = [lesson for lesson in known if drills.pool(lesson) and not quiz]
        classes.append(
            {
                "classroom": seat.classroom,
                "groups": [
                    (title, [task for task in tasks if task.status in statuses])
                    for title, statuses in (
                        (gettext("Carry on"), ("started",)),
                        (gettext("To do"), ("to do",)),
                        (gettext("Coming up"), ("upcoming",)),
                        (gettext("Finished"), ("done", "missed")),
                    )
                ],
                "tasks": tasks,
                "studies": seat.classroom.studies.filter(status="open"),
                "next": None if quiz else _next(seat, tasks),
                "review": [lesson for lesson in known if dues[lesson.id] <= timezone.now()],
                "practice": known,
                "answers": _unread(seat),
            }
        )
    return render(request, "student_home.html", {"classes": classes, "quiz": quiz})


def _go(request: HttpRequest, begin: Callable[[], str]) -> HttpResponse:
    try:
        return redirect("chat", begin())
    except InputError as error:
        messages.error(request, str(error))
        return redirect("home")


@for_students
def assignment(request: HttpRequest, classroom: int, assignment: int) -> HttpResponse:
    seat = seat_in(request, classroom)
    found = get_object_or_404(homework.set_for(seat), id=assignment)
    if request.method == "POST":
        return _go(request, lambda: homework.start(found, seat, time.time()))
    task = _task(found, seat, seat.work.filter(assignment=found, counts=True).first())
    context: dict[str, object] = {"task": task, "approved": seat.approved}
    if found.is_quiz and task.status != "done":
        context["time"] = time_allowed(found, seat, task.work)
    elif found.is_quiz and task.work:
        deadlines.hand_in(task.work.pk)  # or more time could reopen it after the answers are read
        context |= _results(seat, found, task.work)
    elif task.work and task.status == "done":
        context["can_retry"] = _can_retry(task.work)
    return render(request, "task.html", context)


def _can_retry(work: Progress) -> bool:
    """Only new numbers can complete a question whose answer has been shown."""
    stored = work.conversation
    course, lines = catalogue.load(stored.version_id), grading.Sheet.loads(stored.sheet).lines
    return any(
        course.owner_of(question).parameters and not (line.complete or line.waiting)
        for question in grading.scored(course, stored.lessons)
        if (line := lines.get(question.address))
    )


def _results(seat: Enrolment, quiz: Assignment, work: Progress) -> dict[str, object]:
    stored = work.conversation
    course, sheet = catalogue.load(stored.version_id), grading.Sheet.loads(stored.sheet)
    questions = grading.scored(course, stored.lessons)
    skills = grading.by_skill(questions).items()
    results: dict[str, object] = {
        "skills": [(name, grading.score(sheet, group)) for name, group in skills],
        "next": _next(seat, _tasks(seat)),
        "classroom": seat.classroom,
    }
    if not quiz_keys.are_released(quiz) or quiz_clock.running(seat.user_id, time.time()):
        return results
    if not sheet.read_answers:
        with sql.writing(only=seat.user_id) as cursor:
            event = events.Revealed(time.time(), course.version, stored.lessons[0])
            projections.record(cursor, {stored.id: [Entry(stored.turn, event)]})
    latest = catalogue.load(seat.classroom.course.version_id)
    lines = ((q.address, sheet.lines.get(q.address)) for q in questions)
    return results | {
        "answers": [as_marked(latest, course, q, line) for q, line in lines if line and line.role]
    }


def as_marked(latest: Course, own: Course, address: str, line: grading.Line) -> dict[str, object]:
    """As `worked`, but with the latest answer if only that has changed, as when a key is fixed."""
    asked, now = own.sections[address], latest.sections.get(address)
    shown = worked(own, asked, line)
    if now and now.question and latest is not own:
        with suppress(KeyError, IndexError, Mistake, MathsError):  # it is another question now
            values = regrading.redraw(latest, now, line.values)
            fixed = worked(latest, now, replace(line, values=values))
            return fixed if fixed["prompt"] == shown["prompt"] else shown
    return shown


def worked(course: Course, question: Section, line: grading.Line) -> dict[str, object]:
    """A question as the student last saw it, with its answer."""
    posed, tell = (
        pose(question, line.values, line.order),
        question.question and question.question.tell,
    )
    opening = [fill(text.source, line.values) for text in course.owner_of(question).prose]
    return {
        "prompt": catalogue.with_media(course, "\n\n".join([*opening, posed.prompt])),
        "answer": catalogue.with_media(
            course, fill(tell.source, line.values) if tell else posed.answer
        ),
        "reply": line.reply,
        "credit": line.credit("first"),
        "waiting": line.waiting,
    }


@require_POST
@for_students
def practise(request: HttpRequest, classroom: int) -> HttpResponse:
    seat = seat_in(request, classroom)
    return _go(request, lambda: homework.drill(seat, "practice", [request.POST.get("lesson", "")]))


@require_POST
@for_students
def recommended(request: HttpRequest, classroom: int) -> HttpResponse:
    seat = seat_in(request, classroom)
    if not (found := _next(seat, _tasks(seat))):
        return redirect("home")
    if task := found.task:
        return _go(request, lambda: homework.start(task.assignment, seat, time.time()))
    return _go(request, lambda: homework.study(seat, found.lesson.id))


@require_POST
@for_students
def review(request: HttpRequest, classroom: int) -> HttpResponse:
    seat = seat_in(request, classroom)
    due = list(seat.reviews.filter(due__lte=timezone.now()).values_list("lesson", flat=True))
    return _go(request, lambda: homework.drill(seat, "review", due))


@require_safe
@login_required
def chat(request: HttpRequest, conversation: str) -> HttpResponse:
    stored = get_object_or_404(homework.open_to(user_of(request).id), id=conversation)
    course = catalogue.load(stored.version_id)
    work = Progress.objects.filter(pk=stored.id).select_related("assignment").first()
    title = (work.assignment.title if work.assignment else work.title) if work else course.title
    return chat_page(request, course, title, conversation=stored.id)


@require_safe
def guest_chat(request: HttpRequest, slug: str) -> HttpResponse:
    course = catalogue.load(get_object_or_404(guests.open_courses(), slug=slug).version_id)
    return chat_page(request, course, course.title, slug=slug)


def chat_page(request: HttpRequest, course: Course, title: str, **opens: object) -> HttpResponse:
    context = {"title": title, "credits": course.credits, "max_reply": MAX_REPLY, **opens}
    with in_language(course.language.code):
        return render(request, "chat.html", context | {"spoken": course.language.code})
