"""A conversation's tutor: what its class has learned, and its teacher or study chose."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property

from tutorloop.course import Course
from tutorloop.course.posing import Posed
from tutorloop.dialogue import Records, Tutor, Voice
from tutorloop.dialogue.marker import Judged
from tutorloop.grading import Sheet
from tutorloop.policies import FixedPolicy, Odds
from tutorloop.socratic.profiles import Profile
from tutorloop.web.chat import language_model, quiz_keys
from tutorloop.web.core import fitted_models, sql, turn_order
from tutorloop.web.core.fitted_models import Kind
from tutorloop.web.labelling import markers
from tutorloop.web.teaching import policy
from tutorloop.web.teaching.policy import StudentSettings

MAX_OPEN_QUESTIONS = 20  # in the inbox, from one conversation
# Fewer than there are threads, so that maths and pages are served while these are busy.
_SLOTS = threading.BoundedSemaphore(2)
_PATIENCE = 1.5  # seconds, which is enough for a model to load
_SETTINGS = (
    "SELECT e.id, COALESCE(s.classroom_id, c.id), a.id, s.id, COALESCE(a.pacing, c.pacing),"
    " COALESCE(a.tactics, c.tactics), a.format, c.worth, a.styles FROM {} JOIN web_classroom c"
    " ON c.id = e.classroom_id LEFT JOIN web_condition a ON a.id = {}"
    " LEFT JOIN web_study s ON s.id = a.study_id WHERE {} = %s"
)


class ClassTutor(Records):
    """The policy, marker and records for one conversation, each read only if a turn needs it."""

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
    def settings(self) -> StudentSettings | None:
        row = sql.one_row(self._query, *self._values) if self._query else None
        return StudentSettings(*row) if row else None

    def odds(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> Odds:
        if not self.settings:
            return FixedPolicy().odds(point, subject, allowed, context)
        return policy.odds(self.settings, self.course, point, subject, allowed, context)

    def judge(self, course: Course, posed: Posed, reply: str) -> Judged | None:
        with turn_order.letting_others_pass():
            if not _SLOTS.acquire(timeout=_PATIENCE):
                return None
            try:
                return markers.judge(self._marker_location(), course, posed, reply)
            finally:
                _SLOTS.release()

    def label(self, posed: Posed, reply: str) -> Judged | None:
        return markers.label(self._marker_location(), self.course, posed, reply)

    def sheet(self) -> Sheet | None:
        query = "SELECT sheet FROM web_conversation WHERE id = %s AND sheet != ''"
        return Sheet.loads(row[0]) if (row := sql.one_row(query, self._conversation)) else None

    def ease(self, question: str) -> float:
        query = (
            "SELECT f.id FROM web_progress p JOIN web_enrolment e ON e.id = p.student_id"
            " JOIN web_fitted f ON f.classroom_id = e.classroom_id AND f.kind = %s"
            " WHERE p.conversation_id = %s"
        )
        row = sql.one_row(query, Kind.TRACER.value, self._conversation) if self._query else None
        return float(fitted_models.report(row[0]).get("ease", {}).get(question, 0)) if row else 0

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
        settings = self.settings
        if settings and (settings.styles or not settings.study):
            return language_model.profile_of(settings.student)
        return Profile()

    def _marker_location(self) -> markers.ModelLocation | None:
        if not (settings := self.settings):
            return None
        query = (
            "SELECT s.classroom_id, s.id FROM web_visit v JOIN web_participant p"
            " ON p.id = v.participant_id JOIN web_study s ON s.id = p.study_id WHERE v.work_id = %s"
        )
        row = sql.one_row(query, self._conversation)
        return markers.ModelLocation(*row or (settings.classroom, None))


def _tutor(parts: ClassTutor, voice: Voice | None = None) -> Tutor:
    return Tutor(parts, parts, parts.profile, voice, parts)


def tutor_for(course: Course, conversation: str, *, in_class: bool, guest: bool) -> Tutor:
    tables = "web_progress p JOIN web_enrolment e ON e.id = p.student_id"
    query = _SETTINGS.format(tables, "p.condition_id", "p.conversation_id")
    parts = ClassTutor(course, query if in_class else "", [conversation], conversation, guest=guest)
    settings = language_model.setup() and parts.settings
    voice = language_model.voice_for(settings.student, conversation) if settings else None
    return _tutor(parts, voice)


def first_tutor(course: Course, student: int, condition: int | None) -> Tutor:
    """Makes the tutor for a class's first turn. That is in a transaction, so it has no model."""
    query = _SETTINGS.format("web_enrolment e", "%s", "e.id")
    return _tutor(ClassTutor(course, query, [condition or 0, student]))
