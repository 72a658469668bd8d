"""Pacing for programs that hold their own students."""

import math
from array import array
from bisect import bisect
from collections.abc import Hashable, Iterable
from random import Random
from typing import NamedTuple

import numpy as np

from tutorloop.errors import InputError
from tutorloop.policies import pacing
from tutorloop.policies.odds import PACING

_GROWTH = 1.08  # of the log between refits, which keeps the cost of an update constant


class Decision(NamedTuple):
    explain: bool
    practice: bool
    propensity: float
    student: Hashable
    lesson: Hashable
    level: int


class PacingBandit:
    """Outcomes may come late, in any order, or never."""

    def __init__(
        self,
        lessons: Iterable[Hashable],
        *,
        seed: int,
        method: str = "default",
        worth: float = pacing.WORTH,
        warm_start: int = pacing.WARM_START,
    ) -> None:
        """The first `warm_start` students get uniform actions.

        `worth` is a right answer's, in seconds.
        """
        self._lessons = {name: at for at, name in enumerate(dict.fromkeys(lessons))}
        if method not in pacing.METHODS or not self._lessons:
            raise InputError(
                f"Give at least one lesson, and a method from: {', '.join(pacing.METHODS)}."
            )
        self._method, self._warm_start, self._random = method, warm_start, Random(seed)
        self._pacer = pacing.Pacer(len(self._lessons), worth)
        self._students: dict[Hashable, list[int]] = {}  # number, right, asked
        self._rows, self._fitted = array("d"), -1
        self._table: list[list[list[float]]] = []

    def choose(self, student: Hashable, lesson: Hashable, pretest: float | None) -> Decision:
        if lesson not in self._lessons:
            raise InputError(f"{lesson!r} is not one of the lessons that this bandit was given.")
        if pretest is not None and not 0 <= pretest <= 1:
            raise InputError(f"A pre-test score is from 0 to 1, or None. This is {pretest!r}.")
        number, right, asked = self._students.setdefault(student, [len(self._students), 0, 0])
        level = pacing.level_of(pretest, *((right, asked) if self._method == "default" else (0, 0)))
        if self._method == "fixed":
            odds = [1.0, 0, 0, 0]
        elif self._method == "uniform" or number < self._warm_start:
            odds = [0.25] * 4
        else:
            if len(self._rows) > _GROWTH * self._fitted:
                self._refit()
            odds = self._table[self._lessons[lesson]][level]
        action = bisect((odds[0], odds[0] + odds[1], 1 - odds[3]), self._random.random())
        return Decision(action < 2, action % 2 == 0, odds[action], student, lesson, level)

    def observe(self, decision: Decision, *, correct: bool, seconds: float) -> None:
        if not 0 <= seconds < math.inf:
            raise InputError(f"Seconds must be a number from 0 up. This is {seconds!r}.")
        record = self._students.setdefault(decision.student, [len(self._students), 0, 0])
        record[1], record[2] = record[1] + bool(correct), record[2] + 1
        action = len(PACING) - 1 - 2 * decision.explain - decision.practice
        self._rows.extend(
            (
                record[0],
                self._lessons[decision.lesson],
                decision.level,
                action,
                bool(correct),
                seconds,
            )
        )

    def _refit(self) -> None:
        outcomes, allowed = (
            pacing.Outcomes.of(np.array(self._rows)),
            np.ones((len(self._lessons), 4), bool),
        )
        if self._method == "paper":
            table = pacing.thompson(outcomes, allowed, self._pacer.worth)
        else:
            table = [self._pacer.refit(outcomes, allowed) for _ in range(1 if self._table else 3)][
                -1
            ]
        self._table, self._fitted = table.tolist(), len(self._rows)
