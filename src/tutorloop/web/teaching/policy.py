"""Gives the chance of each teaching action, from what a class has learned and its teacher chose."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from tutorloop.course import Course
from tutorloop.errors import InputError
from tutorloop.policies import FixedPolicy, Odds, Pacer, certain, uniform
from tutorloop.policies.pacer import FROZEN
from tutorloop.policies.rules import Tactic
from tutorloop.web.core import fitted_models, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.core.server_log import log
from tutorloop.web.mastery import knowledge


class StudentSettings(NamedTuple):
    student: int
    classroom: int  # that holds the models
    condition: int | None
    study: int | None
    pacing: str
    tactics: str
    format: str | None
    worth: int
    styles: bool | None  # nothing, outside a study


def has_tests(classroom: int) -> bool:
    """Says whether a class has been set both a pre-test and a post-test."""
    query = (
        "SELECT COUNT(DISTINCT kind) FROM web_assignment"
        " WHERE classroom_id = %s AND kind IN (%s, %s)"
    )
    return sql.one_row(query, classroom, "pretest", "posttest") == (2,)


def odds(
    settings: StudentSettings,
    course: Course,
    point: str,
    subject: str,
    allowed: Sequence[str],
    context: Mapping[str, float],
) -> Odds:
    """Gives the chance of each allowed action for one student, as `policies.Policy` does."""
    fixed = FixedPolicy().odds(point, subject, allowed, context)
    subject = course.sections[subject].topics[0] if point == "tactic" else subject
    query = "SELECT action FROM web_pin WHERE classroom_id = %s AND point = %s AND subject = %s"
    pin = None if settings.study else sql.one_row(query, settings.classroom, point, subject)
    if pin or point == "format":
        chosen = pin[0] if pin else settings.format or ""
        if chosen in allowed:
            return certain(chosen, allowed, "pinned/1")
        return uniform(allowed) if chosen == "uniform" else fixed  # a format may be left to chance
    if point == "tactic":
        return _ask_or_tell(settings, subject, context) or fixed
    # With no check to score it by, or on a student's own second run, there is nothing to learn.
    if context["run"] > 1 or not course.lessons[subject].has_check:
        return fixed
    try:
        return _pace(settings, subject, allowed, context)
    except InputError as error:  # its plug-in has been uninstalled, or is broken
        log.warning("Class %s teaches in full: %s", settings.classroom, error)
        return fixed


def _learned(settings: StudentSettings, kind: Kind, method: str, subject: str) -> tuple[Any, str]:
    """Returns what a method has learned about a lesson or skill, if any, and its name to log."""
    key = ModelKey(settings.classroom, kind, condition_id=settings.condition)
    pointer = fitted_models.find(key)
    if pointer and pointer.basis == method:
        if learned := fitted_models.report(pointer.version).get("learned", {}).get(subject):
            return learned, f"{method}/{pointer.version}"
    return None, f"{method}/0"


def _pace(
    settings: StudentSettings, lesson: str, allowed: Sequence[str], context: Mapping[str, float]
) -> Odds:
    # A frozen condition keeps the class's chances, and has the default's for any other lesson.
    pacer = Pacer("default" if settings.pacing == FROZEN else settings.pacing, settings.worth)
    if pacer.policy.is_fixed:  # so there is nothing to look up
        return Odds(pacer.chances(None, 0, allowed), f"{pacer.method}/1")
    query = (
        "SELECT COUNT(credit), COUNT(*) FILTER (WHERE credit = 1) FROM web_evidence"
        " WHERE student_id = %s"
    )
    asked, right = sql.one_row(query, settings.student) or (0, 0)
    level = pacer.level(context.get("pretest"), right, asked)
    learned, name = _learned(settings, Kind.PACING, settings.pacing, lesson)
    facts = {"level": level, "asked": asked, "right": right}
    return Odds(pacer.chances(learned, level, allowed), name, facts)


def _ask_or_tell(
    settings: StudentSettings, skill: str, context: Mapping[str, float]
) -> Odds | None:
    """Returns the chances of asking and of telling, or None where the tutor always asks."""
    if (method := settings.tactics) not in ("uniform", "default", "paper", FROZEN):
        return None
    learned, name = _learned(settings, Kind.TACTIC, method, skill)
    if method == "default" and not (settings.study or learned or has_tests(settings.classroom)):
        return None  # telling at random would teach the tutor nothing
    row = sql.one_row("SELECT mastery FROM web_knowledge WHERE student_id = %s", settings.student)
    facts = {"mastery": round(knowledge.loads(row[0] if row else "").value(skill), 3)}
    known = {**context, **facts}
    asking = msgspec.convert(learned, Tactic).chance_of_asking(known) if learned else 0.5
    return Odds([asking, 1 - asking], name, facts)
