"""The mastery that people are shown.

Unlike a model's prediction, it moves only as an answer does.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

# Beliefs are normal, on the log-odds scale: one for the student, and one more for each skill.
_GENERAL, _OWN = 0.6, 1.2  # their variances at first
_DRIFT = 0.12  # added to a skill's after each answer, since students learn
_Z = 1.2816  # for a range that holds 80%


class Estimate(NamedTuple):
    """The chance of getting a typical question on the skill right, unaided."""

    value: float
    low: float
    high: float
    answers: int


def _chance(odds: float) -> float:
    return 1 / (1 + math.exp(-max(min(odds, 30), -30)))


class Mastery(Struct, array_like=True):
    general: float = 0.0
    doubt: float = _GENERAL
    skills: dict[str, tuple[float, float, int]] = {}  # mean, variance and number of answers

    @classmethod
    def after(cls, answers: Iterable[tuple[Sequence[str], bool, float]]) -> "Mastery":
        mastery = cls()
        for answer in answers:
            mastery.observe(*answer)
        return mastery

    def value(self, skill: str) -> float:
        return _chance(self.general + self.skills.get(skill, (0,))[0])

    def of(self, skill: str) -> Estimate:
        own, doubt, count = self.skills.get(skill, (0, _OWN, 0))
        odds, reach = self.general + own, _Z * math.sqrt(self.doubt + doubt)
        return Estimate(_chance(odds), _chance(odds - reach), _chance(odds + reach), count)

    def observe(self, skills: Sequence[str], correct: bool, ease: float = 0) -> None:
        """`ease` is how much easier the question is than its skills' others, in log odds.

        Every mean moves the way that the answer points, and nothing else moves a mean.
        """
        beliefs = {skill: self.skills.get(skill, (0, _OWN, 0)) for skill in skills}
        share = 1 / len(beliefs)
        expected = _chance(self.general + share * sum(b[0] for b in beliefs.values()) + ease)
        spread = self.doubt + share**2 * sum(b[1] for b in beliefs.values())
        information = expected * (1 - expected)
        gain = 1 / (1 + spread * information)
        surprise, narrowing = (correct - expected) * gain, information * gain
        self.general += self.doubt * surprise
        self.doubt -= self.doubt**2 * narrowing
        for skill, (own, doubt, count) in beliefs.items():
            left = doubt - (share * doubt) ** 2 * narrowing
            self.skills[skill] = (
                own + share * doubt * surprise,
                min(left + _DRIFT, _OWN),
                count + 1,
            )
