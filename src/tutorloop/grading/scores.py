"""Totals a sheet. Every score that is shown, downloaded or sent to an LMS comes from `score`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tutorloop.course import Course, Section
from tutorloop.grading.sheet import Counting, Line, Sheet


def percentage(share: float) -> int:
    """Rounds a share to a percentage. Halves round up, and only everything shows as 100."""
    return min(int(share * 100 + 0.5), 100 if share > 1 - 1e-9 else 99)


class Score(NamedTuple):
    share: float  # from 0 to 1
    waiting: int = 0  # questions still to be marked, which earn nothing so far


class Grade(NamedTuple):
    """A student's results on some lessons. All but the last are from 0 to 1."""

    completion: float
    first: float
    latest: float
    best: float
    waiting: int


@lru_cache(maxsize=256)
def scored(course: Course, lessons: tuple[str, ...]) -> tuple[Section, ...]:
    found = (course.lessons[name] for name in lessons if name in course.lessons)
    return tuple(question for lesson in found for question in lesson.scored())


def score(sheet: Sheet, questions: Sequence[Section], counting: Counting = "first") -> Score:
    """Totals a sheet by difficulty. What was not reached, or waits for a mark, earns nothing."""
    earned, possible, waiting = 0.0, 0, 0
    for question in questions:
        line = sheet.lines.get(question.address)
        credit = line.credit(counting) if line else 0
        if credit is not None:
            earned, possible = earned + credit * question.difficulty, possible + question.difficulty
        waiting += bool(line and line.waiting)
    if possible or not questions:
        return Score(earned / (possible or 1), waiting)
    # Every question is excused, so all that is known is what they went on to solve.
    solved = sum(sheet.lines[question.address].complete for question in questions)
    return Score(solved / len(questions), waiting)


def best_possible(sheet: Sheet, questions: Sequence[Section]) -> float:
    """Returns the first run's score, if every answer that is waiting turns out to be right."""
    hopeful = {name: Line(first=1) if line.waiting else line for name, line in sheet.lines.items()}
    return score(Sheet(hopeful), questions).share


def grade(sheet: Sheet, course: Course, lessons: tuple[str, ...]) -> Grade:
    questions = scored(course, lessons)
    if not questions:  # there is only reading to do
        done = len(sheet.finished.keys() & lessons) / len(lessons)
        return Grade(done, done, done, done, 0)
    lines = [line for question in questions if (line := sheet.lines.get(question.address))]
    first = latest = best = score(sheet, questions, "first")
    if any(run > 1 for run in sheet.runs.values()):
        latest, best = score(sheet, questions, "latest"), score(sheet, questions, "best")
    completion = sum(line.complete for line in lines) / len(questions)
    return Grade(completion, first.share, latest.share, best.share, first.waiting)


def by_skill(questions: Sequence[Section]) -> dict[str, list[Section]]:
    groups = defaultdict(list)
    for question in questions:
        for skill in question.skills:
            groups[skill].append(question)
    return groups


class RightAtOnce(NamedTuple):
    """How many first attempts were right, out of those that have been marked."""

    right: int
    marked: int

    @property
    def share(self) -> float | None:
        return self.right / self.marked if self.marked else None
