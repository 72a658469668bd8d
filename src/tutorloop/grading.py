"""Marks and grades, as a function of one conversation's events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tutorloop import events
from tutorloop.course import Course, Section
from tutorloop.course.parameters import fingerprint

Counting = Literal["first", "latest", "best"]  # which run of a lesson gives the score
STUCK = 3  # setbacks since a question was last solved
_JUDGED = ("correct", "incorrect", "unsure")
_KEPT_WRONG, _KEPT_DRAWS = 4, 50


class Wrong(Struct, array_like=True):
    reading: str
    tag: str
    values: dict[str, str]


class Line(Struct, omit_defaults=True):
    """How one question has gone."""

    # Whether it was right at the first attempt, unaided. Nothing, if that is not known.
    first: bool | None = None
    latest: bool | None = None
    best: bool = False
    earned: bool = False  # solved, on a draw whose answer had not been shown
    pending: bool = False  # waiting for a teacher's mark
    excused: bool = False  # a miss on the first run doesn't count
    partial: float = 0  # for a first answer that was partly right
    override: float | None = None
    outcome: str = ""  # of the first run: "open", "unaided", "helped", or how it was closed
    wrong: list[Wrong] = []
    seen: list[int] = []  # the draws whose answers the student has seen
    values: dict[str, str] = {}  # the latest draw, and its order of choices
    order: list[int] = []
    reply: str = ""

    # The asking in progress
    role: str = ""
    counts: bool = False
    attempts: int = 0
    solved: bool = False

    @property
    def complete(self) -> bool:
        return bool(self.override) or self.earned

    def credit(self, counting: Counting) -> float | None:
        if self.override is not None:
            return self.override
        earned = {"first": self.first, "latest": self.latest, "best": self.best}[counting]
        return (
            None
            if (self.pending or self.excused) and not earned
            else 1.0
            if earned
            else self.partial
        )


class Sheet(Struct, omit_defaults=True):
    lines: dict[str, Line] = {}
    runs: dict[str, int] = {}
    finished: list[str] = []
    struggle: int = 0
    question: str = ""  # the one that the student is on

    def dumps(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def loads(text: str) -> "Sheet":
        return _DECODER.decode(text or "{}")

    def add(self, event: events.Event, course: Course) -> None:
        if isinstance(event, events.Entered):
            self.runs[event.lesson] = event.run
        elif isinstance(event, events.Finished):
            self.finished = sorted({*self.finished, event.lesson})
            self.struggle, self.question = 0, ""
        elif isinstance(event, events.Overridden):
            self.lines.setdefault(event.question, Line()).override = event.credit
        elif isinstance(event, events.Excused):
            self.lines[event.question].excused |= self.runs[event.lesson] == 1
        elif isinstance(event, events.Helped):
            self.struggle += event.help == "dont_know"
        elif isinstance(event, (events.Asked, events.Answered, events.Closed)):
            self._track_struggle(event)
            if event.role != "detour":
                line = self.lines.setdefault(event.question, Line())
                quiz, first_run = course.lessons[event.lesson].quiz, self.runs[event.lesson] == 1
                if isinstance(event, events.Asked):
                    _asked(line, event, quiz, first_run)
                elif isinstance(event, events.Answered):
                    _answered(line, event, quiz, first_run)
                else:
                    _closed(line, event, quiz, first_run)

    def _track_struggle(self, event: events.Asked | events.Answered | events.Closed) -> None:
        if isinstance(event, events.Asked):
            self.question = self.question if event.role == "detour" else event.question
        elif isinstance(event, events.Answered):
            self.struggle += event.verdict == "incorrect"
        elif event.role != "detour":
            self.struggle = 0 if event.outcome in ("solved", "passed") else self.struggle + 1


_DECODER = msgspec.json.Decoder(Sheet)


def _asked(line: Line, event: events.Asked, quiz: bool, first_run: bool) -> None:
    line.role, line.attempts, line.solved = event.role, 0, False
    line.values, line.order = event.values, event.order
    line.counts = event.role != "practice" and (quiz or fingerprint(event.values) not in line.seen)
    if event.role == "main" and first_run:
        line.outcome = line.outcome or "open"


def _answered(line: Line, event: events.Answered, quiz: bool, first_run: bool) -> None:
    if event.verdict not in _JUDGED or line.solved:
        return
    line.attempts += 1
    line.solved, line.reply = event.verdict == "correct", event.reply[:200]
    if event.verdict == "incorrect" and len(line.wrong) < _KEPT_WRONG:
        line.wrong.append(Wrong(event.reading[:80], event.tag, event.values))
    if not line.counts:
        return
    line.pending = event.verdict == "unsure"
    if line.attempts == 1 and line.role == "main":
        line.partial = 0 if event.helped else event.credit
    line.earned = line.earned or line.solved or line.pending or quiz
    if line.role == "main":
        unaided = line.solved and line.attempts == 1 and not event.helped
        _score(line, unaided, first_run)
        if first_run and (line.solved or quiz):
            line.outcome = "unaided" if unaided else "helped" if line.solved else "missed"
            line.outcome = "unsure" if line.pending else line.outcome


def _closed(line: Line, event: events.Closed, quiz: bool, first_run: bool) -> None:
    if line.counts and line.role == "main":
        if event.outcome == "taught":  # the tutor's choice, so it must not cost the student
            line.earned = True
            _score(line, True, first_run)
        elif event.outcome == "passed":
            line.earned = True
            _score(line, event.unaided, first_run)
        elif not (line.attempts or quiz):
            _score(line, False, first_run)
        if line.outcome == "open":
            # Closed as solved or unsure, but still open here: it has since been marked wrong.
            line.outcome = "missed" if event.outcome in ("solved", "unsure") else event.outcome
    if not quiz and (line.role != "practice" or not line.solved):
        line.seen = [*line.seen[-_KEPT_DRAWS:], fingerprint(line.values)]


def _score(line: Line, right: bool, first_run: bool) -> None:
    line.first = right if first_run else line.first
    line.latest = right
    # In a quiz that allows going back, a changed answer replaces the one before.
    line.best = right if first_run else line.best or right


def rebuild(log: Iterable[tuple[int, events.Event]], course: Course) -> Sheet:
    """The sheet for a whole log of turns and events, with its regrades applied."""
    log = list(log)
    regrades = {event.turn: event for _, event in log if isinstance(event, events.Regraded)}
    sheet = Sheet()
    for turn, event in log:
        if isinstance(event, events.Answered) and (regrade := regrades.get(turn)):
            sheet.add(replace(event, verdict=regrade.verdict, tag=regrade.tag, credit=0), course)
            if regrade.credit and event.role == "main":
                sheet.lines[event.question].partial = regrade.credit
        else:
            sheet.add(event, course)
    return sheet


class Grade(NamedTuple):
    """Each is from 0 to 1."""

    completion: float
    first: float
    latest: float
    best: float


@lru_cache(maxsize=256)
def scored(course: Course, lessons: tuple[str, ...]) -> tuple[Section, ...]:
    found = (course.lessons[name] for name in lessons if name in course.lessons)
    return tuple(question for lesson in found for question in lesson.scored())


def score(sheet: Sheet, questions: Sequence[Section], counting: Counting) -> float:
    """Weighted by difficulty. What was not reached earns nothing, and what is pending waits."""
    earned = possible = 0.0
    for question in questions:
        line = sheet.lines.get(question.address)
        credit = line.credit(counting) if line else 0
        if credit is not None:
            earned, possible = earned + credit * question.difficulty, possible + question.difficulty
    # If every question is excused, there is nothing that they got wrong.
    return earned / possible if possible else float(any(x.excused for x in sheet.lines.values()))


def grade(sheet: Sheet, course: Course, lessons: tuple[str, ...]) -> Grade:
    questions = scored(course, lessons)
    if not questions:  # there is only reading to do
        done = len(set(sheet.finished) & set(lessons)) / len(lessons)
        return Grade(done, done, done, done)
    lines = [line for question in questions if (line := sheet.lines.get(question.address))]
    return Grade(
        sum(line.complete for line in lines) / len(questions),
        score(sheet, questions, "first"),
        score(sheet, questions, "latest"),
        score(sheet, questions, "best"),
    )


def by_skill(questions: Sequence[Section]) -> dict[str, list[Section]]:
    groups = defaultdict(list)
    for question in questions:
        for skill in question.skills:
            groups[skill].append(question)
    return groups
