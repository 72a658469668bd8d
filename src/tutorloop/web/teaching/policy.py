"""Gives the chance of each teaching action, from what a class has learned and its teacher chose."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from tutorloop.course import Course
from tutorloop.policies import PACING, FixedPolicy, Odds, certain, pacing, uniform
from tutorloop.policies.rules import Tactic
from tutorloop.web.core import fitted_models, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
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


@lru_cache(maxsize=64)
def first_chances(allowed: tuple[str, ...], worth: int) -> list[list[float]]:
    """By level, for a lesson that nobody has taken yet."""
    mask = np.array([[action in allowed for action in PACING]])
    table: list[list[float]] = pacing.chances("default", pacing.Outcomes.of([]), mask, worth)[
        0
    ].tolist()
    return table


def has_tests(classroom: int) -> bool:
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
    method = (
        pin[0]
        if pin
        else {"pacing": settings.pacing, "tactic": settings.tactics}.get(point, settings.format)
    )
    if method and method in allowed:
        return certain(method, allowed, "pinned/1")
    # With no check to score it by, or on a student's own second run, there is nothing to learn.
    if point == "pacing" and (context["run"] > 1 or not course.lessons[subject].has_check):
        return fixed
    if method not in ("uniform", "default", "paper", "frozen"):
        return fixed
    if point == "format":
        return uniform(allowed)
    pointer = fitted_models.find(
        ModelKey(settings.classroom, Kind(point), condition_id=settings.condition)
    )
    pointer = pointer if pointer and pointer.basis == method else None
    learned = (
        fitted_models.report(pointer.version).get("learned", {}).get(subject) if pointer else None
    )
    name = f"{method}/{pointer.version if pointer and learned else 0}"
    if point == "pacing":
        return _pace(settings, method, learned, allowed, context)._replace(policy=name)
    if method == "default" and not (settings.study or learned or has_tests(settings.classroom)):
        return fixed  # telling at random would teach the tutor nothing
    mastery = sql.one_row(
        "SELECT mastery FROM web_knowledge WHERE student_id = %s", settings.student
    )
    facts = {"mastery": round(knowledge.loads(mastery[0] if mastery else "").value(subject), 3)}
    asking = (
        msgspec.convert(learned, Tactic).chance_of_asking({**context, **facts}) if learned else 0.5
    )
    return Odds([asking, 1 - asking], name, facts)


def _pace(
    settings: StudentSettings,
    method: str,
    learned: list[list[float]] | None,
    allowed: Sequence[str],
    context: Mapping[str, float],
) -> Odds:
    query = (
        "SELECT COUNT(credit), COUNT(*) FILTER (WHERE credit = 1) FROM web_evidence"
        " WHERE student_id = %s"
    )
    asked, right = sql.one_row(query, settings.student) or (0, 0)
    level = pacing.level_of(
        context.get("pretest"), *((0, 0) if method == "paper" else (right, asked))
    )
    facts = {"level": level, "asked": asked, "right": right}
    if not learned and method in ("uniform", "paper"):
        return uniform(allowed)._replace(facts=facts)
    row = (learned or first_chances(tuple(allowed), settings.worth))[level]
    # The lesson may have changed since the table was fitted.
    chances = [max(row[PACING.index(action)], 0.001) for action in allowed]
    return Odds([chance / sum(chances) for chance in chances], "", facts)
