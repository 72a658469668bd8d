"""Computes the mastery that people are shown.

Unlike a model's prediction, it moves only as an answer does. It is made of sums of whole numbers,
so one answer can be corrected exactly, without going through the others again.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

# In answers: the weight of an even start in a student's general level, the weight of that level in
# each skill, and the most that a skill's own answers can weigh, since students go on learning.
_START, _GENERAL, _MOST = 6, 4, 20
_HEAD_START = 5  # a skill's nth answer weighs (n + this)², so that later ones count for more
_UNIT = 1000  # one answer
_Z = 1.2816  # for a range that holds 80%


class Estimate(NamedTuple):
    """The chance of getting a typical question on the skill right, unaided."""

    value: float
    low: float
    high: float
    answers: int


class SkillResult(NamedTuple):
    skills: Sequence[str]
    credit: float  # from 0 to 1
    ease: float = 0  # how much easier the question is than its skills' others, in log odds
    places: Sequence[int] = ()  # among the answers on each of its skills. By default, the next


def _chance(odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(odds, 30), -30)))


class Mastery(Struct, array_like=True):
    right: int = 0
    total: int = 0
    # For each skill: right and total, weighted by place; total unweighted; the number of answers.
    skills: dict[str, tuple[int, int, int, int]] = {}
    places: dict[str, int] = {}  # how many have been given out

    @classmethod
    def after(cls, answers: Iterable[SkillResult]) -> "Mastery":
        mastery = cls()
        for answer in answers:
            mastery.observe(*answer)
        return mastery

    def value(self, skill: str) -> float:
        return self._belief(skill)[0]

    def of(self, skill: str) -> Estimate:
        value, weight = self._belief(skill)
        odds, reach = math.log(value / (1 - value)), _Z / math.sqrt(weight * value * (1 - value))
        answers = self.skills[skill][3] if skill in self.skills else 0
        return Estimate(value, _chance(odds - reach), _chance(odds + reach), answers)

    def _belief(self, skill: str) -> tuple[float, float]:
        """Returns the mean of a beta distribution, and how many answers it is worth."""
        general = (self.right + _START * _UNIT / 2) / (self.total + _START * _UNIT)
        right, total, amount, _ = self.skills.get(skill, (0, 1, 0, 0))
        own = _MOST * amount / (_MOST * _UNIT + amount)
        return (own * right / total + _GENERAL * general) / (own + _GENERAL), own + _GENERAL

    def next_places(self, skills: Sequence[str]) -> list[int]:
        """Gives out the next place in each skill. An answer awaiting its mark fills it later."""
        for skill in skills:
            self.places[skill] = self.places.get(skill, 0) + 1
        return [self.places[skill] for skill in skills]

    def observe(
        self, skills: Sequence[str], credit: float, ease: float = 0, places: Sequence[int] = ()
    ) -> None:
        self._add(SkillResult(skills, credit, ease, places or self.next_places(skills)), 1)

    def forget(self, answer: SkillResult) -> None:
        """Takes back an answer that was observed in those places."""
        self._add(answer, -1)

    def _add(self, answer: SkillResult, sign: int) -> None:
        # Being right says more on a hard question, and being wrong on an easy one. With these
        # weights, right to wrong estimates the odds on a typical question.
        easy, share = _chance(answer.ease), 2 * _UNIT / len(answer.skills)
        right = sign * math.ceil(share * answer.credit * (1 - easy))
        total = right + sign * math.ceil(share * (1 - answer.credit) * easy)
        for skill, place in zip(answer.skills, answer.places, strict=True):
            weight, was = (place + _HEAD_START) ** 2, self.skills.pop(skill, (0, 0, 0, 0))
            now = (was[0] + weight * right, was[1] + weight * total, was[2] + total, was[3] + sign)
            if now[3]:
                self.skills[skill] = now
            self.right, self.total = self.right + right, self.total + total
