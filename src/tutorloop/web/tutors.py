"""A conversation's tutor: what its class has learned, and its teacher or study chose."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from tutorloop.course import Course
from tutorloop.course.posing import Posed
from tutorloop.dialogue import Records, Tutor, Voice
from tutorloop.dialogue.marker import Judged
from tutorloop.grading import Sheet
from tutorloop.policies import PACING, FixedPolicy, Odds, certain, pacing, uniform
from tutorloop.policies.rules import Tactic
from tutorloop.socratic.profiles import Profile
from tutorloop.web import fitted, knowledge, markers, quiz_keys, sql, turn_order, voices

MAX_OPEN_QUESTIONS = 20  # in the inbox, from one conversation
# Fewer than there are threads, so that maths and pages are served while these are busy.
_SLOTS = threading.BoundedSemaphore(2)
_PATIENCE = 1.5  # seconds, which is enough for a model to load
_SEAT = (
    "SELECT e.id, COALESCE(s.classroom_id, c.id), a.id, s.id, COALESCE(a.pacing, c.pacing),"
    " COALESCE(a.tactics, c.tactics), a.format, c.worth, a.styles FROM {} JOIN web_classroom c"
    " ON c.id = e.classroom_id LEFT JOIN web_condition a ON a.id = {}"
    " LEFT JOIN web_study s ON s.id = a.study_id WHERE {} = %s"
)


class Seat(NamedTuple):
    student: int
    classroom: int  # that holds the models
    condition: int | None
    study: int | None
    pacing: str
    tactics: str
    format: str | None
    worth: int
    styles: bool | None  # nothing, outside a study


def model_name(point: str, condition: int | None) -> str:
    return f"study condition {condition} {point}" if condition else point


@lru_cache(maxsize=64)
def first_chances(allowed: tuple[str, ...], worth: int) -> list[list[float]]:
    """By level, for a lesson that nobody has taken yet."""
    mask = np.array([[action in allowed for action in PACING]])
    table: list[list[float]] = pacing.chances("default", pacing.Outcomes.of([]), mask, worth)[
        0
    ].tolist()
    return table


class ClassTutor(Records):
    """It reads only what a turn comes to need."""

    def __init__(
        self,
        course: Course,
        query: str,
        values: Sequence[int | str],
        conversation: str = "",
        *,
        guest: bool = False,
    ) -> None:
        self.course, self._query, self._values = course, query, values
        self._conversation, self._guest = conversation, guest
        self._withheld: dict[str, bool] = {}

    @cached_property
    def seat(self) -> Seat | None:
        row = sql.one_row(self._query, *self._values) if self._query else None
        return Seat(*row) if row else None

    def odds(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Odds:
        fixed = FixedPolicy().odds(point, subject, allowed, context)
        if not (seat := self.seat):
            return fixed
        subject = self.course.sections[subject].topics[0] if point == "tactic" else subject
        query = "SELECT action FROM web_pin WHERE classroom_id = %s AND point = %s AND subject = %s"
        pin = None if seat.study else sql.one_row(query, seat.classroom, point, subject)
        method = (
            pin[0]
            if pin
            else {"pacing": seat.pacing, "tactic": seat.tactics}.get(point, seat.format)
        )
        if method and method in allowed:
            return certain(method, allowed, "pinned/1")
        # With no check to score it by, or on a student's own second run, there is nothing to learn.
        if point == "pacing" and (context["run"] > 1 or not self.course.lessons[subject].has_check):
            return fixed
        if method not in ("uniform", "default", "paper", "frozen"):
            return fixed
        if point == "format":
            return uniform(allowed)
        pointer = fitted.find(seat.classroom, model_name(point, seat.condition))
        pointer = pointer if pointer and pointer.basis == method else None
        learned = (
            fitted.report(pointer.version).get("learned", {}).get(subject) if pointer else None
        )
        name = f"{method}/{pointer.version if pointer and learned else 0}"
        if point == "pacing":
            return _pace(seat, method, learned, allowed, context)._replace(policy=name)
        if method == "default" and not (seat.study or learned or has_tests(seat.classroom)):
            return fixed  # telling at random would teach the tutor nothing
        mastery = sql.one_row(
            "SELECT mastery FROM web_knowledge WHERE student_id = %s", seat.student
        )
        facts = {"mastery": round(knowledge.loads(mastery[0] if mastery else "").value(subject), 3)}
        asking = (
            msgspec.convert(learned, Tactic).chance_of_asking({**context, **facts})
            if learned
            else 0.5
        )
        return Odds([asking, 1 - asking], name, facts)

    def judge(self, course: Course, posed: Posed, reply: str) -> Judged | None:
        with turn_order.stepping_aside():
            if not _SLOTS.acquire(timeout=_PATIENCE):
                return None
            try:
                return markers.judge(self._shelf(), course, posed, reply)
            finally:
                _SLOTS.release()

    def label(self, posed: Posed, reply: str) -> Judged | None:
        return markers.label(self._shelf(), self.course, posed, reply)

    def sheet(self) -> Sheet | None:
        query = "SELECT sheet FROM web_conversation WHERE id = %s AND sheet != ''"
        return Sheet.loads(row[0]) if (row := sql.one_row(query, self._conversation)) else None

    def ease(self, question: str) -> float:
        query = (
            "SELECT f.id FROM web_progress p JOIN web_enrolment e ON e.id = p.student_id"
            " JOIN web_fitted f ON f.classroom_id = e.classroom_id AND f.name = %s"
            " WHERE p.conversation_id = %s"
        )
        row = sql.one_row(query, knowledge.TRACER, self._conversation) if self._query else None
        return float(fitted.report(row[0]).get("ease", {}).get(question, 0)) if row else 0

    def withholds(self, quiz: str) -> bool:
        if self._guest and quiz not in self._withheld:
            query = "SELECT course_id FROM web_conversation WHERE id = %s"
            (slug,) = sql.one_row(query, self._conversation) or ("",)
            self._withheld[quiz] = quiz_keys.withheld_from_guests(slug, self.course.version, quiz)
        return self._withheld.get(quiz, False)

    def takes_questions(self) -> bool:
        query = "SELECT COUNT(*) FROM web_flag WHERE work_id = %s AND open AND reason = 'question'"
        (waiting,) = sql.one_row(query, self._conversation) or (0,)
        return bool(waiting < MAX_OPEN_QUESTIONS)

    def profile(self) -> Profile:
        seat = self.seat
        return (
            voices.profile_of(seat.student)
            if seat and (seat.styles or not seat.study)
            else Profile()
        )

    def _shelf(self) -> markers.Shelf | None:
        if not (seat := self.seat):
            return None
        query = (
            "SELECT s.classroom_id, s.id FROM web_visit v JOIN web_participant p"
            " ON p.id = v.participant_id JOIN web_study s ON s.id = p.study_id WHERE v.work_id = %s"
        )
        row = sql.one_row(query, self._conversation)
        return (
            markers.Shelf(row[0], f"study {row[1]} ") if row else markers.Shelf(seat.classroom, "")
        )


def has_tests(classroom: int) -> bool:
    query = (
        "SELECT COUNT(DISTINCT kind) FROM web_assignment"
        " WHERE classroom_id = %s AND kind IN (%s, %s)"
    )
    return sql.one_row(query, classroom, "pretest", "posttest") == (2,)


def _pace(
    seat: Seat,
    method: str,
    learned: list[list[float]] | None,
    allowed: Sequence[str],
    context: Mapping[str, float],
) -> Odds:
    query = (
        "SELECT COUNT(credit), COUNT(*) FILTER (WHERE credit = 1) FROM web_evidence"
        " WHERE student_id = %s"
    )
    asked, right = sql.one_row(query, seat.student) or (0, 0)
    level = pacing.level_of(
        context.get("pretest"), *((0, 0) if method == "paper" else (right, asked))
    )
    facts = {"level": level, "asked": asked, "right": right}
    if not learned and method in ("uniform", "paper"):
        return uniform(allowed)._replace(facts=facts)
    row = (learned or first_chances(tuple(allowed), seat.worth))[level]
    # The lesson may have changed since the table was fitted.
    odds = [max(row[PACING.index(action)], 0.001) for action in allowed]
    return Odds([odd / sum(odds) for odd in odds], "", facts)


def _tutor(parts: ClassTutor, voice: Voice | None = None) -> Tutor:
    return Tutor(parts, parts, parts.profile, voice, parts)


def tutor_for(course: Course, conversation: str, *, in_class: bool, guest: bool) -> Tutor:
    query = _SEAT.format(
        "web_progress p JOIN web_enrolment e ON e.id = p.student_id",
        "p.condition_id",
        "p.conversation_id",
    )
    parts = ClassTutor(course, query if in_class else "", [conversation], conversation, guest=guest)
    seat = voices.setup() and parts.seat
    return _tutor(parts, voices.voice_for(seat.student, conversation) if seat else None)


def first_tutor(course: Course, student: int, condition: int | None) -> Tutor:
    """For a first turn in a class, which is played in a transaction, so has no model."""
    query = _SEAT.format("web_enrolment e", "%s", "e.id")
    return _tutor(ClassTutor(course, query, [condition or 0, student]))
