"""The tutor that a conversation gets: what its class has learned and its teacher has chosen."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property

from tutorloop.course import Course
from tutorloop.course.posing import Posed
from tutorloop.dialogue import Tutor
from tutorloop.dialogue.marker import Judged
from tutorloop.policies import FixedPolicy, Odds, certain, uniform
from tutorloop.web import markers, sql, turn_order

# Fewer than there are threads, so that maths and pages are served while these are busy.
_SLOTS = threading.BoundedSemaphore(2)
_PATIENCE = 1.5  # seconds, which is enough for a model to load


class ClassTutor:
    """It reads only what a turn comes to need."""

    def __init__(self, conversation: str, classroom: int | None = None) -> None:
        self.conversation = conversation
        if classroom:
            self.classroom = classroom

    @cached_property
    def classroom(self) -> int | None:
        row = sql.one_row(
            "SELECT e.classroom_id FROM web_progress p JOIN web_enrolment e ON e.id = p.student_id"
            " WHERE p.conversation_id = %s",
            self.conversation,
        )
        return row[0] if row else None

    def odds(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Odds:
        query = "SELECT action FROM web_pin WHERE classroom_id = %s AND point = %s AND subject = %s"
        pin = sql.one_row(query, self.classroom, point, subject) if self.classroom else None
        if pin and pin[0] == "uniform":
            return uniform(allowed)
        if pin and pin[0] in allowed:
            return certain(pin[0], allowed, "pinned/1")
        return FixedPolicy().odds(point, subject, allowed, context)

    def judge(self, course: Course, posed: Posed, reply: str) -> Judged | None:
        with turn_order.stepping_aside():
            if not _SLOTS.acquire(timeout=_PATIENCE):
                return None
            try:
                return markers.judge(self.classroom, course, posed, reply)
            finally:
                _SLOTS.release()


def tutor_for(conversation: str, classroom: int | None = None) -> Tutor:
    parts = ClassTutor(conversation, classroom)
    return Tutor(policy=parts, marker=parts)
