"""Paces lessons for programs that keep their own students."""

import math
from array import array
from bisect import bisect
from collections.abc import Hashable, Iterable
from random import Random
from typing import NamedTuple

from tutorloop.errors import InputError
from tutorloop.policies import pacing
from tutorloop.policies.pacer import LessonChances, Pacer
from tutorloop.policies.policy import PACING

_GROWTH = 1.08  # of the log between refits, which keeps the cost of an update constant


class Decision(NamedTuple):
    explain: bool
    practice: bool
    propensity: float
    student: Hashable
    lesson: Hashable
    level: int


class PacingBandit:
    """Chooses how much to teach, and learns from outcomes that come in any order, or never."""

    def __init__(
        self,
        lessons: Iterable[Hashable],
        *,
        seed: int,
        method: str = "default",
        worth: float = pacing.WORTH,
        warm_start: int = pacing.WARM_START,
    ) -> None:
        """Sets up the policy called `method`, with a right answer `worth` so many seconds.

        The first `warm_start` students get uniform actions.
        """
        self._lessons = {name: at for at, name in enumerate(dict.fromkeys(lessons))}
        if not self._lessons:
            raise InputError("Give at least one lesson.")
        self._pacer, self._random = Pacer(method, worth=worth, warm_start=warm_start), Random(seed)
        self._students: dict[Hashable, list[int]] = {}  # order of arrival, right, asked
        self._rows, self._fitted = array("d"), 0
        self._learned: dict[Hashable, LessonChances] = {}
        self._chances: dict[tuple[Hashable, int, bool], list[float]] = {}  # since the last refit

    def choose(self, student: Hashable, lesson: Hashable, pretest: float | None) -> Decision:
        if lesson not in self._lessons:
            raise InputError(f"{lesson!r} is not one of the lessons that this bandit was given.")
        if pretest is not None and not 0 <= pretest <= 1:
            raise InputError(f"A pre-test score is from 0 to 1, or None. This is {pretest!r}.")
        arrival, right, asked = self._students.setdefault(student, [len(self._students), 0, 0])
        warming_up = self._pacer.is_warming_up(arrival)
        if len(self._rows) > _GROWTH * self._fitted and not warming_up:
            self.refit()
        level = self._pacer.level(pretest, right, asked)
        if not (odds := self._chances.get(case := (lesson, level, warming_up))):
            odds = self._pacer.chances(self._learned.get(lesson), level, PACING, arrival)
            self._chances[case] = odds
        action = bisect((odds[0], odds[0] + odds[1], 1 - odds[3]), self._random.random())
        return Decision(action < 2, action % 2 == 0, odds[action], student, lesson, level)

    def observe(self, decision: Decision, *, correct: bool, seconds: float) -> None:
        if not 0 <= seconds < math.inf:
            raise InputError(f"Seconds must be a number from 0 up. This is {seconds!r}.")
        record = self._students.setdefault(decision.student, [len(self._students), 0, 0])
        record[1], record[2] = record[1] + bool(correct), record[2] + 1
        action = len(PACING) - 1 - 2 * decision.explain - decision.practice
        lesson = self._lessons[decision.lesson]
        self._rows.extend((record[0], lesson, decision.level, action, bool(correct), seconds))

    def refit(self) -> None:
        """Learns from every outcome so far. `choose` does this by itself as outcomes mount up."""
        actions = dict.fromkeys(self._lessons, PACING)
        self._learned = self._pacer.learn(pacing.Outcomes.of(self._rows), actions)
        self._fitted, self._chances = len(self._rows), {}
