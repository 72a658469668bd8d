"""Runs a study: starts it, and takes each participant from one stage to the next."""

import secrets
import time

from django.utils.translation import gettext

from tutorloop import grading
from tutorloop.course import Course
from tutorloop.dialogue import Plan
from tutorloop.errors import InputError
from tutorloop.web.assignments import homework
from tutorloop.web.chat import conversations, quiz_clock
from tutorloop.web.core import fitted_models, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Condition, Enrolment, Participant, Progress, Study, Visit
from tutorloop.web.studies import surveys

TESTS = ("pretest", "posttest", "second_posttest", "delayed")
MATERIALS = ("material", "second_material")
PREFERENCE = "Which way of learning did you prefer?"


def start(study: Study) -> None:
    """Opens a study, and freezes its courses, its markers and any policy that is to stay fixed."""
    conditions, room = list(study.conditions.select_related("course")), study.classroom
    course = catalogue.load(room.course.version_id)
    if not {study.pretest, study.posttest, *study.lessons} <= set(course.order):
        raise InputError(
            gettext("The course has lost a lesson or quiz that this study uses. Edit the study.")
        )
    with sql.writing():
        fields = {"status": "open", "version": room.course.version_id, "seed": secrets.randbits(60)}
        if not Study.objects.filter(id=study.id, status="draft").update(**fields):
            raise InputError(gettext("It has already started."))
        for model in room.fitted.filter(kind__in=(Kind.MARKER, Kind.ENTAILMENT), study=None):
            key = ModelKey(room.id, Kind(model.kind), model.question, study_id=study.id)
            fitted_models.save(key, basis=model.basis, data=bytes(model.data), report=model.report)
        for condition in conditions:
            condition.version_id = condition.course.version_id
            condition.save()
            for kind, method in ((Kind.PACING, condition.pacing), (Kind.TACTIC, condition.tactics)):
                if method == "frozen":
                    _freeze(ModelKey(room.id, kind), condition)


def _freeze(key: ModelKey, condition: Condition) -> None:
    if not (learned := fitted_models.live_report(key)):
        fault = gettext("This class has learned nothing yet for “{name}” to freeze.")
        raise InputError(fault.format(name=condition.name))
    fitted_models.save(key._replace(condition_id=condition.id), basis="frozen", report=learned)


def questions(study: Study) -> list[surveys.SurveyQuestion]:
    items = surveys.survey(study.survey)
    if study.design == "both":
        names = tuple(condition.name for condition in study.conditions.all())
        items.insert(0, surveys.SurveyQuestion("choice", PREFERENCE, (*names, "No preference")))
    return items


def is_over(visit: Visit | None) -> bool:
    return bool(visit and (visit.left or (visit.work and visit.work.finished)))


def stage_of(study: Study, person: Participant | None) -> str:
    """Names the stage that a student does next.

    `out` is not taking part, `marking` waits for marks that could exclude them, and `wait` is
    before the delayed test.
    """
    if person is None:
        return "consent"
    if person.left:
        return "out"
    if study.guardian and not person.guardian:
        return "guardian"
    if study.screening and not person.screened:
        return "screening"
    visits = {visit.stage: visit for visit in person.visits.select_related("work")}
    stages = ["pretest", "material", "posttest", "second_material", "second_posttest"]
    stages = stages if study.design == "both" else stages[:3]
    if stage := next((stage for stage in stages if not is_over(visits.get(stage))), ""):
        if stage == "material" and not person.condition_id and _is_undecided(study, person):
            return "marking"
        return stage
    if person.answers is None and questions(study):
        return "survey"
    if study.delay_days and not is_over(visits.get("delayed")):
        return "delayed" if time.time() > delayed_from(study, person) else "wait"
    return "done"


def _is_undecided(study: Study, person: Participant) -> bool:
    if not (study.ceiling and (work := _pretest(person)).waiting):
        return False
    stored = work.conversation
    questions = grading.scored(catalogue.load(stored.version_id), stored.lessons)
    return study.excludes(grading.best_possible(grading.Sheet.loads(stored.sheet), questions))


def delayed_from(study: Study, person: Participant) -> float:
    latest = person.visits.filter(stage__endswith="posttest").latest("started")
    return latest.started + 86400 * (study.delay_days or 0)


def enter(study: Study, person: Participant) -> None:
    """Excludes a student who has taken the pre-test, or gives them their condition for good."""
    from tutorloop.studies.design import assign, assign_class  # it brings SciPy

    with sql.writing():
        person.refresh_from_db()
        if person.condition_id or person.left or _is_undecided(study, person):
            return
        study, conditions = Study.objects.get(id=study.id), list(study.conditions.all())
        if study.excludes(_pretest(person).first):
            person.left = "excluded"
        elif study.design == "class":
            rooms = sorted(study.classrooms.values_list("id", flat=True))
            place = rooms.index(person.student.classroom_id)
            chosen = assign_class(study.seed, place, len(rooms), len(conditions))
            person.condition = conditions[chosen]
        else:
            person.condition = conditions[assign(study.seed, study.assigned, len(conditions))]
            Study.objects.filter(id=study.id).update(assigned=study.assigned + 1)
        person.save()


def _pretest(person: Participant) -> Progress:
    return Progress.objects.get(visit__participant=person, visit__stage="pretest")


def condition_at(person: Participant, stage: str) -> Condition:
    assert person.condition
    others = person.study.conditions.exclude(id=person.condition.id)
    return person.condition if stage == "material" else others.get()


def lessons_in(study: Study, course: Course) -> tuple[str, ...]:
    """Returns the study's lessons, or the whole of a variant course that lacks any of them."""
    return tuple(study.lessons if set(study.lessons) <= course.teaching.keys() else course.teaching)


def visit(
    study: Study, person: Participant, stage: str, now: float, seed: int | None = None
) -> Visit:
    """Begins a test or the material, unless it has been begun."""
    with sql.writing():
        if found := person.visits.filter(stage=stage).first():
            return found
        quiz_clock.refuse_while_running(person.student.user_id, now)
        if stage in TESTS:
            homework.refuse_if_unapproved(person.student)
        condition = condition_at(person, stage) if stage in MATERIALS else None
        if condition and condition.link:
            return person.visits.create(stage=stage, started=now)
        version = (condition or study).version_id or ""
        quiz = study.pretest if stage == "pretest" else study.posttest
        lessons = lessons_in(study, catalogue.load(version)) if condition else (quiz,)
        work = Progress(
            student=person.student, title=study.title, condition=condition, started=now, active=now
        )
        before = _pretest(person) if condition else None
        conversations.begin(
            condition.course_id if condition else study.classroom.course_id,
            version,
            Plan(lessons, graded=not condition, sealed=True, teacher=True),
            user=person.student.user_id,
            work=work,
            pretest=before.first if before and not before.waiting else None,
            seed=seed,
        )
        return person.visits.create(stage=stage, work=work, started=now)


def leave(person: Participant, why: str) -> None:
    """Takes a student out. The report keeps only their condition, and their chats stay theirs."""
    with sql.writing():
        Participant.objects.filter(id=person.id).update(left=why, answers=None)
        Progress.objects.filter(visit__participant=person).update(condition=None)
        person.visits.all().delete()


def teach_anyway(study: Study, student: Enrolment) -> str:
    course = catalogue.load(student.classroom.course.version_id)
    plan = Plan(lessons_in(study, course), teacher=True)
    title = f"Lessons: {study.title}"
    earlier = student.work.filter(title=title, counts=True).first()
    return earlier.pk if earlier else homework.resume_or_begin(student, title, plan)
