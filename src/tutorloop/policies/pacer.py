"""The table of pacing policies, and the code that runs one for the server and `PacingBandit`."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeVar

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.plugins import PluginTable
from tutorloop.policies import pacing
from tutorloop.policies.pacing import LEVELS, Outcomes
from tutorloop.policies.policy import PACING

L = TypeVar("L", bound=Hashable)
LessonChances = list[list[float]]  # by level, then by action in the order of PACING
FROZEN = "frozen"  # a study's setting: keep what the class had learned. No policy may take the name
_LEAST = 0.001  # of a learned chance, since a lesson may have gained an action since the fit


@dataclass(frozen=True, kw_only=True)
class PacingPolicy:
    """A way to choose how much of each lesson a student is taught.

    `fit(outcomes, allowed, worth)` returns weights by lesson, level and action, which are scaled
    into chances. `allowed` says, by lesson, which actions there are. It must depend on nothing but
    its arguments. For a lesson that nobody has taken, it is called with no outcomes.
    """

    title: str  # what a teacher chooses it by
    fit: Callable[[Outcomes, Array, float], Array]
    learns: bool = True  # if not, it is never given outcomes
    is_fixed: bool = False  # the same for every student from the first, so it learns nothing
    uses_answers: bool = True  # if not, a student's level comes from the pre-test alone


PACING_POLICIES = PluginTable(
    "tutorloop.pacing_policies",
    PacingPolicy,
    {
        "default": PacingPolicy(title="Learn what works", fit=pacing.fit_pooled),
        "fixed": PacingPolicy(
            title="Paused: always explain and practise", fit=pacing.teach_in_full, is_fixed=True
        ),
        "paper": PacingPolicy(
            title="Learn as MathBot does, after 30 students at random",
            fit=pacing.fit_thompson,
            uses_answers=False,
        ),
        "uniform": PacingPolicy(title="Choose at random", fit=pacing.choose_evenly, learns=False),
    },
    reserved=[FROZEN],
)


@dataclass(frozen=True)
class Pacer:
    """Runs the policy called `method`. The caller keeps the outcomes, and what `learn` returns."""

    method: str
    worth: float = pacing.WORTH  # of a right answer, in seconds
    warm_start: int = 0  # students who get uniform actions
    policy: PacingPolicy = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "policy", PACING_POLICIES.require(self.method))

    @property
    def learns(self) -> bool:
        return self.policy.learns and not self.policy.is_fixed

    def level(self, pretest: float | None, right: float, asked: float) -> int:
        """Returns a student's level, from the pre-test and how many answers since were right."""
        return pacing.level_of(pretest, *((right, asked) if self.policy.uses_answers else (0, 0)))

    def learn(
        self, outcomes: Outcomes, lessons: Mapping[L, Sequence[str]]
    ) -> dict[L, LessonChances]:
        """Fits the chances of each lesson that has outcomes, from those outcomes alone.

        `lessons` gives each one's actions, in the order that `outcomes.lesson` counts them.
        """
        if not (self.learns and len(outcomes.lesson)):
            return {}
        taken = np.flatnonzero(np.bincount(outcomes.lesson))
        names, actions = list(lessons), list(lessons.values())
        outcomes = outcomes._replace(lesson=np.searchsorted(taken, outcomes.lesson))
        table = _fit(self, outcomes, [actions[at] for at in taken])
        return dict(zip([names[at] for at in taken], table.round(5).tolist(), strict=True))

    def is_warming_up(self, arrival: float) -> bool:
        """Says whether a student gets uniform actions, given how many arrived before them."""
        return arrival < self.warm_start and not self.policy.is_fixed

    def chances(
        self,
        learned: LessonChances | None,
        level: int,
        allowed: Sequence[str],
        arrival: float = math.inf,
    ) -> list[float]:
        """Returns the chance of each allowed action, given what was learned for the lesson."""
        if self.is_warming_up(arrival):
            return [1 / len(allowed)] * len(allowed)
        row = (learned or _first_chances(self, tuple(allowed)))[level]
        weights = [max(row[PACING.index(action)], _LEAST if learned else 0) for action in allowed]
        total = sum(weights)
        return [weight / total for weight in weights]


@lru_cache(maxsize=64)
def _first_chances(pacer: Pacer, allowed: tuple[str, ...]) -> LessonChances:
    chances: LessonChances = _fit(pacer, Outcomes.of([]), [allowed])[0].tolist()
    return chances


def _fit(pacer: Pacer, outcomes: Outcomes, actions: Sequence[Sequence[str]]) -> Array:
    """Calls a policy's `fit`, checks its weights, and scales them into chances."""
    allowed = np.array([[action in own for action in PACING] for own in actions])
    with PACING_POLICIES.running(pacer.method) as policy:
        weights = policy.fit(outcomes, allowed.copy(), pacer.worth)
        weights = np.broadcast_to(weights, (len(allowed), LEVELS, len(PACING))) * allowed[:, None]
        totals = weights.sum(2, keepdims=True)
        if not (np.isfinite(totals).all() and weights.min() >= 0 and totals.min() > 0):
            raise ValueError("weights must be finite, from 0 up, and not all 0")
    chances: Array = weights / totals
    return chances
