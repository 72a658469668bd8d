"""The operator's language model, as a class may use it: within its caps, and with no names."""

import re
import threading
import time
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
from django.db import connection
from django.db.models import F, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop import llm
from tutorloop.authoring import drafting
from tutorloop.dialogue import Voice
from tutorloop.socratic.profiles import Profile, without_names
from tutorloop.web import models
from tutorloop.web.core import sql, turn_order
from tutorloop.web.core.server_log import log

HISTORY = 6  # turns
NAMES_KEPT = 2  # seconds


class ModelSetup(NamedTuple):
    model: llm.Model
    slots: threading.BoundedSemaphore
    per_student: int
    per_class: int


@cache
def setup() -> ModelSetup | None:
    if not (model := llm.configured()):
        return None
    per_student = llm.setting("TUTORLOOP_LLM_STUDENT_CAP", 100)
    per_class = llm.setting("TUTORLOOP_LLM_CLASS_CAP", 5000)
    return ModelSetup(model, threading.BoundedSemaphore(llm.slots()), per_student, per_class)


def warm_up() -> None:
    """Loads a local model in the background, since that takes longer than a turn may wait."""

    def load(model: llm.LocalModel) -> None:
        try:
            model.chat([{"role": "user", "content": "Hello."}], 1)
        except llm.Unavailable as error:
            log.error("%s", error)

    if (found := setup()) and isinstance(found.model, llm.LocalModel):
        threading.Thread(target=load, args=[found.model], daemon=True).start()


class MeteredModel(NamedTuple):
    """The model within a student's caps. Its slots have their own threads, so it delays nobody."""

    setup: ModelSetup
    student: int
    classroom: int

    @property
    def name(self) -> str:
        return self.setup.model.name

    def chat(
        self,
        messages: Sequence[llm.Message],
        tokens: int = 120,
        temperature: float = llm.TEMPERATURE,
    ) -> str:
        if connection.in_atomic_block or not self.setup.slots.acquire(blocking=False):
            raise llm.Unavailable(gettext("The model is busy."))
        try:
            self._charge()
            with turn_order.letting_others_pass():
                return self._ask(messages, tokens, temperature)
        finally:
            self.setup.slots.release()

    def _ask(self, messages: Sequence[llm.Message], tokens: int, temperature: float) -> str:
        try:
            return self.setup.model.chat(messages, tokens, temperature)
        except llm.Unavailable as error:
            log.error("%s", error)
            raise

    def _charge(self) -> None:
        day = timezone.now().date()
        today = models.Usage.objects.filter(classroom_id=self.classroom, day=day)
        mine = today.filter(student_id=self.student)
        with sql.named_lock(f"usage {self.classroom}"), sql.writing(only=0):
            spent, shared = (r.aggregate(n=Sum("calls", default=0))["n"] for r in (mine, today))
            if spent >= self.setup.per_student or shared >= self.setup.per_class:
                fault = gettext("The model has been used as much as it may be today.")
                raise llm.Unavailable(fault)
            if not mine.update(calls=F("calls") + 1):
                today.create(classroom_id=self.classroom, student_id=self.student, day=day)


def _words(rows: Iterable[Sequence[str]]) -> frozenset[str]:
    text = " ".join(field for row in rows for field in row).casefold()
    # Initials and short numbers would take the algebra with them.
    words = re.findall(r"[^\W_]+", text)
    return frozenset(word for word in words if len(word) > (4 if word.isdecimal() else 1))


def names_in(rooms: QuerySet[models.Classroom]) -> frozenset[str]:
    """Returns every word that names or identifies someone in these classes."""
    students = models.Enrolment.objects.filter(classroom__in=rooms)
    staff = models.Staff.objects.filter(classroom__in=rooms)
    accounts = ("user__name", "user__username")
    rows = [*students.values_list("name", "school_id", *accounts), *staff.values_list(*accounts)]
    return _words(rows)


@lru_cache(maxsize=64)
def _class_names(classroom: int, period: float) -> frozenset[str]:
    return names_in(models.Classroom.objects.filter(id=classroom))


def _history(conversation: str) -> list[tuple[str, str]]:
    """Returns the latest messages, without what a student wrote for a person to read."""
    turns = models.StoredTurn.objects.filter(conversation_id=conversation)
    rows = turns.order_by("-number")[:HISTORY]
    private = set(models.Flag.objects.filter(work_id=conversation).values_list("text", flat=True))
    said = []
    for text, response in reversed(rows.values_list("text", "response")):
        if text not in private:
            said += [("student", text)] if text else []
            messages = msgspec.json.decode(response)["messages"]
            said += [("tutor", message["text"]) for message in messages]
    return said


def voice_for(student: int, conversation: str = "") -> Voice | None:
    query = (
        "SELECT c.id, e.name, e.school_id, u.name, u.username FROM web_enrolment e"
        " JOIN web_classroom c ON c.id = e.classroom_id JOIN web_user u ON u.id = e.user_id"
        " WHERE e.id = %s AND c.worded AND NOT c.simulated"
    )
    if not ((found := setup()) and (row := sql.one_row(query, student))):
        return None

    def names() -> frozenset[str]:
        # A large class's take ten times as long to read as a turn takes, so are kept a while.
        return _class_names(row[0], time.time() // NAMES_KEPT) | _words([row[1:]])

    model = MeteredModel(found, student, row[0])
    return Voice(model, llm.is_capable(), names, lambda: _history(conversation))


def draft_for(teacher: models.User, notes: str) -> tuple[str, list[str]]:
    found, model = setup(), llm.configured(drafting.SECONDS)
    if not (found and model and found.slots.acquire(blocking=False)):
        raise llm.Unavailable(gettext("The language model is busy. Try again in a minute."))
    try:
        rooms = models.Classroom.objects.filter(staff__user=teacher, simulated=False)
        return drafting.draft_lesson(model, without_names(notes, names_in(rooms)))
    finally:
        found.slots.release()


def profile_of(student: int) -> Profile:
    row = sql.one_row(
        "SELECT p.interests, p.styles, p.strategy FROM web_profile p"
        " JOIN web_enrolment e ON e.user_id = p.user_id WHERE e.id = %s",
        student,
    )
    return Profile(row[0], tuple(row[1].split()), row[2]) if row else Profile()
