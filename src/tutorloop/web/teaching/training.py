"""The jobs that refit how a class, or a study's condition, is paced and when it is told.

Each starts from the log. It imports what it fits with, so that queueing it doesn't load SciPy.
"""

import msgspec

from tutorloop.course import Course
from tutorloop.dialogue.pacing import actions_of
from tutorloop.policies import PACING_POLICIES, Pacer, pacing
from tutorloop.web.core import fitted_models
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Classroom, Condition, Progress


def _load(classroom: int, condition: int | None) -> tuple[Classroom, Condition | None, Course]:
    room = Classroom.objects.get(id=classroom)
    arm = Condition.objects.get(id=condition) if condition else None
    return room, arm, catalogue.load((arm or room.course).version_id or "")


def refit_pacing(classroom: int, condition: int | None) -> None:
    from tutorloop.web.teaching import decisions

    room, arm, course = _load(classroom, condition)
    if (method := (arm or room).pacing) not in PACING_POLICIES:  # frozen, or no longer installed
        return
    if not (pacer := Pacer(method, pacing.WORTH if arm else room.worth)).learns:
        return
    work = Progress.objects.filter(condition=arm) if arm else decisions.class_work(room)
    taken = decisions.lessons_taken(work, course)
    actions = {name: actions_of(course.lessons[name]) for name in course.order}
    if not (learned := pacer.learn(decisions.outcomes(taken, course.order), actions)):
        return
    report = {"learned": learned, "decisions": len(taken)}
    key = ModelKey(classroom, Kind.PACING, condition_id=condition)
    fitted_models.save(key, basis=method, report=report)


def refit_tactics(classroom: int, condition: int | None) -> None:
    from tutorloop.policies import mdp
    from tutorloop.policies.tactics import MIN_STUDENTS, induce_live
    from tutorloop.web.teaching import decisions

    room, arm, course = _load(classroom, condition)
    if (method := (arm or room).tactics) not in ("default", "paper"):
        return
    if arm:
        taking_part = Progress.objects.filter(visit__participant__left="")
        tests = taking_part.filter(visit__participant__condition=arm)
        before, after = (tests.filter(visit__stage=stage) for stage in ("pretest", "posttest"))
        steps = decisions.steps_taken(Progress.objects.filter(condition=arm), course, before, after)
    else:
        steps = decisions.class_steps(room, course)
    found = induce_live(steps) if method == "default" else mdp.greedy_ecr(steps)
    if method == "paper":  # which explores with a first group, and then stops
        found = {skill: one for skill, one in found.items() if one.students >= MIN_STUDENTS}
    report = {"learned": msgspec.to_builtins(found)}
    key = ModelKey(classroom, Kind.TACTIC, condition_id=condition)
    fitted_models.save(key, basis=method, report=report)
