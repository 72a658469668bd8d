"""Fills a class with simulated students, who take it through the same code as real ones."""

import time
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from tutorloop.course import Course
from tutorloop.dialogue import State
from tutorloop.errors import InputError
from tutorloop.simulation import SimulatedStudent
from tutorloop.web import models
from tutorloop.web.accounts import users
from tutorloop.web.assignments import homework
from tutorloop.web.chat import conversations
from tutorloop.web.classes import classrooms
from tutorloop.web.core import jobs, sql
from tutorloop.web.courses import catalogue
from tutorloop.web.mastery.training import refit_tracer
from tutorloop.web.students import roster
from tutorloop.web.studies import stages
from tutorloop.web.teaching.training import refit_pacing, refit_tactics

_DAY = 86400

ShowProgress = Callable[[Sequence[models.Enrolment]], Iterable[models.Enrolment]]


def simulate_for(
    username: str, slug: str, count: int, seed: int, progress: ShowProgress
) -> dict[str, object]:
    teacher = users.find(username)
    if not teacher.teaches:
        raise InputError(f"{teacher.username} is not a teacher. Give a teacher's username.")
    offered = catalogue.offered_to(teacher).filter(slug=Path(slug).name).first()
    if offered is None:
        raise InputError(f"That teacher has no course “{slug}”. Serve or upload it first.")
    classroom = simulate_class(teacher, offered, count, seed, progress)
    log = models.Event.objects.filter(conversation__progress__student__classroom=classroom)
    return {"simulated": True, "class": classroom.id, "students": count, "events": log.count()}


def simulate_class(
    teacher: models.User,
    offered: models.StoredCourse,
    count: int,
    seed: int,
    progress: ShowProgress = iter,
) -> models.Classroom:
    course = catalogue.load(offered.version_id)
    with sql.writing():
        classroom = classrooms.create_class(teacher, "Simulated class", offered, "UTC")
        classroom.simulated, classroom.code_expires = True, timezone.now()
        classroom.save()
        names = [f"Simulated {number:0{len(str(count))}}" for number in range(1, count + 1)]
        rows = [roster.RosterRow(name, "", "", "AB"[at % 2]) for at, name in enumerate(names)]
        roster.enrol(classroom, rows)
        assignments = _set_work(classroom, course)
    for number, student in enumerate(progress(list(classroom.enrolments.order_by("id")))):
        simulated = SimulatedStudent(f"{seed}:{number}")
        with sql.writing():
            for assignment in assignments:
                _take(simulated, student, assignment)
    jobs.soon(refit_tracer, classroom.id, queue=jobs.SLOW)
    for job in (refit_pacing, refit_tactics):
        jobs.soon(job, classroom.id, None, queue=jobs.SLOW)
    return classroom


def _set_work(classroom: models.Classroom, course: Course) -> list[models.Assignment]:
    """Sets a pre-test, the lessons in up to three parts, and a post-test, a few days apart."""
    lessons, quizzes = list(course.teaching), list(course.quizzes)
    size = -(-len(lessons) // 3) or 1
    parts = [lessons[at : at + size] for at in range(0, len(lessons), size)]
    plan = [(f"Homework {n}", "lessons", part) for n, part in enumerate(parts, 1)]
    if quizzes:
        plan.insert(0, ("Pre-test", "pretest", quizzes[:1]))
        plan.append(("Post-test", "posttest", quizzes[-1:]))
    noon = timezone.now().replace(hour=12, minute=0, second=0, microsecond=0)
    made = []
    for at, (title, kind, names) in enumerate(plan):
        opens = noon - timedelta(days=3 * (len(plan) - at) - 1)
        due = opens + timedelta(days=4)
        fields = {"title": title, "kind": kind, "lessons": names, "opens": opens, "due": due}
        made.append(classroom.assignments.create(**fields))
    return made


def _take(
    simulated: SimulatedStudent,
    student: models.Enrolment,
    assignment: models.Assignment,
) -> None:
    if simulated.gone and simulated.random.random() < 0.6:
        return
    simulated.gone = False
    assert assignment.opens
    span = 3.9 if assignment.is_quiz else 4.3  # so that some homework is late
    now = assignment.opens.timestamp() + simulated.random.uniform(0, span) * _DAY
    if now > time.time() - 3600:
        return
    conversation_id = homework.start(assignment, student, now, simulated.random.getrandbits(52) + 1)
    _converse(simulated, conversation_id, now)


def _converse(simulated: SimulatedStudent, conversation_id: str, now: float) -> float:
    """Plays a conversation through, and returns the time at which the student finished or left."""
    stored = models.Conversation.objects.get(id=conversation_id)
    course = catalogue.load(stored.version_id)
    state = State.loads(stored.state)
    while not (state.done or simulated.gone):
        now += simulated.seconds()
        snapshot = conversations.Snapshot.of(stored)._replace(turn=state.turn, state=state.dumps())
        reply = simulated.reply(course, state)
        if state.disputable and simulated.random.random() < 0.01:
            reply = "I think I was right"
        played = conversations.play(snapshot, reply, "", now)
        assert played
        _, state, log = played
        simulated.notice(course, log)
    return now


def simulate_study(study: models.Study, progress: ShowProgress = iter) -> int:
    """Takes a simulated class through a study, to show what its report will look like."""
    students = models.Enrolment.objects.filter(classroom__studies=study, classroom__simulated=True)
    if study.status != "open" or not students.exists():
        raise InputError("Only a study that is open, in simulated classes, can be simulated.")
    waiting = list(students.exclude(participations__study=study).order_by("id"))
    for number, student in enumerate(progress(waiting), 1):
        simulated, now = SimulatedStudent(f"{study.seed}:{student.id}"), time.time() - 400 * _DAY
        with sql.writing():
            person = study.participants.create(
                student=student, guardian=True, screened=True, answers={}
            )
            while (stage := stages.stage_of(study, person)) in stages.TESTS + stages.MATERIALS:
                if stage == "material" and not person.condition_id:
                    stages.enter(study, person)
                    continue
                seed = simulated.random.getrandbits(52) + 1
                visit = stages.visit(study, person, stage, now, seed)
                now = _converse(simulated, visit.work_id, now) if visit.work_id else now + 900
                if simulated.gone and simulated.random.random() < 0.5:
                    break
                person.visits.filter(id=visit.id).update(left=now)
                simulated.gone = False
        if number % 10 == 0:
            for condition in study.conditions.all():
                refit_pacing(study.classroom_id, condition.id)
    return len(waiting)
