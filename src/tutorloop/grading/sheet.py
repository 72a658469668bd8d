"""Keeps a conversation's sheet of marks, with a line for each question."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from tutorloop import events
from tutorloop.course import Course
from tutorloop.course.parameters import fingerprint
from tutorloop.grading.corrections import JUDGED, corrected, credit_of

Counting = Literal["first", "latest", "best"]  # which run of a lesson gives the score
STUCK = 3  # setbacks since a question was last solved
_KEPT_WRONG, _KEPT_DRAWS = 4, 50


class Wrong(Struct, array_like=True):
    reading: str
    tag: str
    values: dict[str, str]


class Line(Struct, omit_defaults=True):
    """How one question has gone."""

    # What the first attempt earned unaided, from 0 to 1. None until that is known.
    first: float | None = None
    latest: float | None = None
    best: float | None = None
    earned: bool = False  # solved, on a draw whose answer had not been shown
    unsure: bool = False  # an answer that counts has no verdict yet
    excused: bool = False  # a miss on the first run doesn't count
    override: float | None = None
    ending: str = ""  # of the first run: "open", "unaided", "helped", or how it was closed
    tallies: dict[int, tuple[float, int]] = {}  # by run: earned unaided, and times asked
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
    unaided: float | None = None

    @property
    def waiting(self) -> bool:
        return self.unsure and self.override is None

    @property
    def complete(self) -> bool:
        """Whether it is solved. Part of a mark from a teacher neither solves it nor undoes that."""
        return self.override == 1 or (self.earned and self.override != 0)

    @property
    def outcome(self) -> str:
        """How the first run ended, once a teacher's own mark is allowed for."""
        if self.override is None:
            return self.ending
        if self.override >= 1:
            return "unaided"
        return "helped" if self.complete else "missed"

    @property
    def right_at_once(self) -> bool | None:
        """Whether the very first attempt was right. None if unmarked, or the step was told."""
        credit = self.first if self.override is None else self.override
        return None if credit is None or self.outcome == "taught" else credit >= 1

    @property
    def mistakes(self) -> list[Wrong]:
        """Its wrong answers, unless the teacher has found that the student was right."""
        return [] if self.override == 1 else self.wrong

    def credit(self, counting: Counting) -> float | None:
        """Returns what it earns, which is 0 while it waits, or None if it is not scored."""
        if self.override is not None:
            return self.override
        earned: float = getattr(self, counting) or 0.0
        return None if self.excused and earned < 1 and not self.unsure else earned


class Sheet(Struct, omit_defaults=True):
    lines: dict[str, Line] = {}
    runs: dict[str, int] = {}
    finished: dict[str, float] = {}  # when each lesson first was
    corrected: list[str] = []  # the questions on which a teacher has changed something
    read_answers: bool = False  # a quiz's worked answers have been shown
    struggle: int = 0
    question: str = ""  # the one that the student is on

    def dumps(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def loads(text: str) -> "Sheet":
        return _DECODER.decode(text or "{}")

    def add(self, event: events.Event, course: Course) -> None:
        """Applies an event. A regrade changes the past, so its line then needs `rebuild`."""
        if isinstance(event, (events.Asked, events.Answered, events.Closed)):
            self._track_struggle(event)
            if event.role != "detour":
                line = self.lines.setdefault(event.question, Line())
                quiz, run = course.lessons[event.lesson].quiz, self.runs[event.lesson]
                if isinstance(event, events.Asked):
                    _asked(line, event, quiz, run)
                elif isinstance(event, events.Answered):
                    _answered(line, event, quiz, run)
                else:
                    _closed(line, event, quiz, run)
        elif isinstance(event, events.Entered):
            self.runs[event.lesson] = event.run
        elif isinstance(event, events.Finished):
            self.finished.setdefault(event.lesson, event.time)
            self.struggle, self.question = 0, ""
        elif isinstance(event, events.Reopened):
            del self.finished[event.lesson]
        elif isinstance(event, events.Revealed):
            self.read_answers = True
        elif isinstance(event, events.Excused):
            self.lines[event.question].excused |= self.runs[event.lesson] == 1
        elif isinstance(event, events.Helped):
            self.struggle += event.help == "dont_know"
        elif isinstance(event, events.Correction):
            self.corrected = sorted({*self.corrected, event.question})
            if isinstance(event, events.Overridden):
                self.lines.setdefault(event.question, Line()).override = event.credit

    def _track_struggle(self, event: events.Asked | events.Answered | events.Closed) -> None:
        if isinstance(event, events.Asked):
            self.question = self.question if event.role == "detour" else event.question
        elif isinstance(event, events.Answered):
            self.struggle += event.verdict == "incorrect"
        elif event.role != "detour":
            self.struggle = 0 if event.outcome in ("solved", "passed") else self.struggle + 1


_DECODER = msgspec.json.Decoder(Sheet)


def _asked(line: Line, event: events.Asked, quiz: bool, run: int) -> None:
    line.role, line.attempts, line.solved, line.unaided = event.role, 0, False, None
    line.values, line.order = event.values, event.order
    line.counts = event.role != "practice" and (quiz or fingerprint(event.values) not in line.seen)
    if event.role == "main" and run == 1:
        line.ending = line.ending or "open"


def _answered(line: Line, event: events.Answered, quiz: bool, run: int) -> None:
    if event.verdict not in JUDGED or line.solved:
        return
    unsure = event.verdict == "unsure"
    line.attempts += 1
    line.solved, line.reply = event.verdict == "correct", event.reply[:200]
    if quiz:  # an answer that was changed is no longer a mistake
        line.wrong = []
    if event.verdict == "incorrect" and len(line.wrong) < _KEPT_WRONG:
        line.wrong.append(Wrong(event.reading[:80], event.tag, event.values))
    if line.attempts == 1:
        _first_attempt(line, 0 if event.helped else credit_of(event.verdict, event.credit), run)
    if not line.counts:
        return
    # In a quiz that allows going back, a changed answer replaces the one before.
    line.unsure = unsure or (line.unsure and not quiz)
    line.earned = line.solved or (line.earned and not quiz)
    if line.role == "main" and run == 1 and (line.solved or unsure or quiz):
        ending = "unaided" if line.unaided == 1 else "helped" if line.solved else "missed"
        line.ending = "unsure" if unsure else ending


def _closed(line: Line, event: events.Closed, quiz: bool, run: int) -> None:
    # A step that the tutor chose to tell must not cost the student.
    free = event.outcome == "taught" or (event.outcome == "passed" and event.unaided)
    # Skipping a quiz question that was gone back to keeps the earlier answer.
    if not line.attempts and (not quiz or line.ending == "open"):
        _first_attempt(line, float(free), run)
    if line.role == "main" and not quiz and event.outcome != "taught":
        earned, asked = line.tallies.get(run, (0, 0))
        line.tallies[run] = (earned + (line.unaided or 0), asked + 1)
    if line.counts and line.role == "main":
        line.earned |= event.outcome in ("taught", "passed")
        if line.ending == "open":
            # Closed as solved or unsure, but still open here: it has since been marked wrong.
            line.ending = "missed" if event.outcome in ("solved", "unsure") else event.outcome
    if not quiz and (line.role != "practice" or not line.solved):
        line.seen = [*line.seen[-_KEPT_DRAWS:], fingerprint(line.values)]


def _first_attempt(line: Line, credit: float | None, run: int) -> None:
    line.unaided = credit
    if line.counts and line.role == "main":
        line.latest = credit
        if run == 1:
            line.first = line.best = credit
        else:
            line.best = max(line.best or 0, credit or 0)


def rebuild(log: Iterable[tuple[int, events.Event]], course: Course) -> Sheet:
    """Returns the sheet for a whole log of turns and events, with its regrades applied."""
    sheet = Sheet()
    for _, event in corrected(list(log)):
        sheet.add(event, course)
    return sheet
