"""Marks past replies again after a key is fixed. It only adds to the log."""

import time
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from tutorloop import events, grading
from tutorloop.course import Course, Section
from tutorloop.course.findings import Mistake
from tutorloop.course.parameters import Values
from tutorloop.course.posing import pose
from tutorloop.dialogue.marker import MARKER
from tutorloop.dialogue.replies import GUIDE
from tutorloop.grading.corrections import JUDGED, override_in, regrades_in
from tutorloop.maths import MathsError
from tutorloop.web import projections
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.courses.worked_answers import redraw
from tutorloop.web.models import Progress
from tutorloop.web.projections import event_log
from tutorloop.web.projections.event_log import Entry


class RegradedWork(NamedTuple):
    conversation: str
    turn: int  # its next
    history: grading.Log  # of the question, with the regrades at the end
    regrades: list[events.Regraded]
    replies: list[str]


class Proposal(NamedTuple):
    changes: list[RegradedWork]
    unmarkable: int  # replies that the question as it now stands can't judge
    reworded: bool  # so the old replies may have answered something else
    unfinished: int  # students who are still on an older version


class _Mark(NamedTuple):
    verdict: str
    tag: str
    credit: float

    @property
    def worth(self) -> float:
        return 1 if self.verdict == "correct" else self.credit


def propose(
    work: QuerySet[Progress], course: Course, section: Section, *, by: int, lower: bool
) -> Proposal:
    """Marks past replies with the key that `course` has. With `lower`, marks may also go down."""
    rows = list(work.values_list("pk", "conversation__version", "conversation__turn", "finished"))
    with connection.cursor() as cursor:
        histories = event_log.histories(cursor, section.address, [row[0] for row in rows])
    regrader = _Regrader(course, section, by, lower)
    changes, reworded, unfinished = [], False, 0
    for conversation_id, version, turn, finished in rows:
        asked = catalogue.load(version).sections.get(section.address)
        if not (asked and asked.question and section.question):
            continue
        reworded |= asked.question.prompt.source != section.question.prompt.source
        unfinished += version != course.version and finished is None
        # A choice's letter belongs to the old order, but its text still means the same.
        chosen = bool(asked.question.choices or asked.question.can_switch)
        if found := regrader.regrade(histories[conversation_id], chosen=chosen):
            regrades, replies = [event for event, _ in found], [reply for _, reply in found]
            history = [*histories[conversation_id], *((turn, event) for event in regrades)]
            changes.append(RegradedWork(conversation_id, turn, history, regrades, replies))
    return Proposal(changes, regrader.unmarkable, reworded, unfinished)


def apply(proposal: Proposal) -> None:
    """Records a proposal. Make that in the same transaction, since students go on answering."""
    new = {c.conversation: [Entry(c.turn, event) for event in c.regrades] for c in proposal.changes}
    with sql.writing() as cursor:
        projections.record(cursor, new)


def score_after(change: RegradedWork, work: Progress) -> grading.Score:
    stored, address = work.conversation, change.regrades[0].question
    course, sheet = catalogue.load(stored.version_id), grading.Sheet.loads(stored.sheet)
    if line := grading.rebuild(change.history, course).lines.get(address):
        sheet.lines[address] = line
    assert work.assignment
    return grading.score(sheet, grading.scored(course, stored.lessons), work.assignment.counting)


class _Regrader:
    def __init__(self, course: Course, section: Section, by: int, lower: bool) -> None:
        self.course, self.section, self.by, self.lower = course, section, by, lower
        self.quiz = course.lessons[section.lesson].quiz
        self.unmarkable = 0
        self._marks: dict[object, _Mark | None] = {}  # many students give the same reply

    def regrade(self, history: grading.Log, *, chosen: bool) -> list[tuple[events.Regraded, str]]:
        """Returns the new verdicts for one conversation, each with its reply."""
        earlier, found = regrades_in(history), []
        for turn, answer in history:
            if not isinstance(answer, events.Answered) or answer.tag == "carried-forward":
                continue
            now = earlier.get(turn, answer)
            # No key overrules a person, and a quiz took only the reply that ended the question.
            if isinstance(now, events.Regraded) and (now.label or now.upheld):
                continue
            if now.course == self.course.version and now is answer:
                continue
            if self.quiz and answer.verdict not in JUDGED:
                continue
            reply = answer.reading if chosen or answer.marker == GUIDE else answer.reply
            new, was = self._mark(answer.values, reply), _Mark(now.verdict, now.tag, now.credit)
            if new is None:
                self.unmarkable += answer.verdict in JUDGED
            elif self._matters(answer, was, new):
                told = self._news(reply, was, new) if override_in(history) is None else ""
                event = events.Regraded(
                    time=time.time(),
                    course=self.course.version,
                    lesson=answer.lesson,
                    question=answer.question,
                    turn=turn,
                    by=self.by,
                    told=told,
                    **new._asdict(),
                )
                found.append((event, reply))
        return found

    def _matters(self, answer: events.Answered, was: _Mark, new: _Mark) -> bool:
        if "correct" not in (was.verdict, new.verdict):
            # Only a first attempt earns part of a mark.
            if was.verdict != "incorrect" or answer.attempt > 1 or answer.helped:
                return False
        if new.worth >= was.worth:
            return new.worth > was.worth
        # Own words were judged by a model, and failing to match a key doesn't make them wrong.
        return self.lower and answer.marker in (MARKER, GUIDE) and new.verdict != "unsure"

    def _news(self, reply: str, was: _Mark, new: _Mark) -> str:
        name = "right" if new.worth == 1 else "wrong" if was.worth == 1 else "part"
        fields = {"reply": "; ".join(reply.splitlines())}
        fields["percent"] = f"{grading.percentage(new.worth)}%"
        return "" if self.quiz else self.course.language.say(f"marked.{name}", **fields)

    def _mark(self, drawn: Values, reply: str) -> _Mark | None:
        if (key := (reply, *drawn.items())) not in self._marks:
            try:
                self._marks[key] = self._mark_afresh(drawn, reply)
            except (KeyError, Mistake, MathsError):  # the question no longer has those numbers
                self._marks[key] = None
        return self._marks[key]

    def _mark_afresh(self, drawn: Values, reply: str) -> _Mark | None:
        posed = pose(self.section, redraw(self.course, self.section, drawn))
        mark, branch = posed.mark(reply, quiz=self.quiz)
        if posed.choices and not mark.reading:
            return None
        # It is too late to ask again, so what is not right is wrong.
        verdict = mark.verdict if mark.verdict in ("correct", "unsure") else "incorrect"
        credit = branch.worth if branch and verdict == "incorrect" else 0
        return _Mark(verdict, branch.tag if branch else mark.note, credit)
