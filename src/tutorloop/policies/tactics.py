"""Finds, for each skill, when asking teaches more than telling.

It adopts nothing without evidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from tutorloop.policies.rules import Condition, Rule, Tactic

Array = NDArray[Any]
ALPHA = 0.05  # the chance of adopting anything, for any skill, when nothing has an effect
MIN_STUDENTS = 20
# A live class is tested only as it passes these sizes, and each look spends a share of this.
_LIVE_ALPHA = 0.04
LOOKS = (24, 36, 54, 80, 120, 180, 270, 400, 600, 900, 1350, 1800)
_CONTRADICTS = -1.0  # a skill's own t, below which it does not take a rule that others share


@dataclass(frozen=True)
class Steps:
    """A row for each decision.

    A student's are in order, and students in the order they finished.
    """

    student: Array  # whole numbers from 0
    skill: Array  # likewise
    asked: Array
    propensity: Array  # of the action that was taken
    pretest: Array  # on that skill. NaN, if it is missing
    posttest: Array
    features: Array
    skills: Sequence[str]
    names: Sequence[str]  # of the features

    def rows(self, chosen: Array) -> "Steps":
        columns: dict[str, Any] = {
            k: v[chosen] for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        return replace(self, **columns)

    def tested(self) -> "Steps":
        return self.rows(~np.isnan(self.pretest + self.posttest))


class _Evidence(NamedTuple):
    gains: Array  # for each student, beyond what the pre-test foretold, in standard deviations
    matches: Array  # for each student and candidate rule, how far chance made the tutor follow it


def threshold_of(values: Array) -> float:
    """The roundest number that the median could be, and that parts the values."""
    values = np.sort(values[~np.isnan(values)])
    if not len(values):
        return 0.0
    middle, reach = (len(values) - 1) // 2, int(1.5 * len(values) ** 0.5)
    median, low, high = (
        values[middle],
        values[max(middle - reach, 0)],
        values[min(middle + reach, len(values) - 1)],
    )
    for digits in range(-6, 7):
        if low <= (rounded := round(float(median), digits) + 0.0) <= high and rounded < values[-1]:
            return rounded
    below = values[values < values[-1]]  # as when most of them are the largest
    return float(min(median, below[-1]) if len(below) else median)


def _evidence(steps: Steps, thresholds: Array) -> _Evidence:
    """The first candidate is always to ask, and each other to ask when its feature is high."""
    _, first, who = np.unique(steps.student, return_index=True, return_inverse=True)
    asking = np.where(steps.asked, steps.propensity, 1 - steps.propensity)
    sides = np.column_stack([asking * 0 + 1, np.where(steps.features > thresholds, 1.0, -1.0)])
    sides[:, 1:][np.isnan(steps.features)] = 0
    matches, spread = np.zeros((2, len(first), sides.shape[1]))
    np.add.at(matches, who, sides * (steps.asked - asking)[:, None])
    # Scaled by the spread that chance alone gives, so that long and short logs count alike.
    np.add.at(spread, who, sides**2 * (asking * (1 - asking))[:, None])
    known = np.column_stack([np.ones(len(first)), steps.pretest[first]])
    gains = steps.posttest[first] - known @ np.linalg.lstsq(known, steps.posttest[first])[0]
    return _Evidence(
        gains / gains.std() if gains.std() > 1e-9 else gains * 0, matches / np.sqrt(spread + 1e-12)
    )


def _t_values(parts: Sequence[_Evidence]) -> tuple[Array, int]:
    """Of each candidate, over one skill or several, with their degrees of freedom."""
    gains, matches = map(np.concatenate, zip(*parts, strict=True))
    freedom = len(gains) - 2 * len(parts) - 1
    match = gains @ matches / (np.sqrt((gains @ gains) * (matches**2).sum(0)) + 1e-12)
    return match * np.sqrt(freedom / np.maximum(1 - match**2, 1e-9)), freedom


def _best(parts: Sequence[_Evidence]) -> tuple[int, float, float]:
    """The strongest candidate, its t, and its p-value allowing for how many were tried."""
    values, freedom = _t_values(parts)
    best = int(np.abs(values).argmax())
    return best, values[best], 2 * stdtr(freedom, -abs(values[best])) * np.count_nonzero(values)


def _rules(steps: Steps, thresholds: Array, candidate: int, t: float) -> list[Rule]:
    high, low = ("ask", "tell") if t > 0 else ("tell", "ask")
    if not candidate:
        return [Rule([], high)]
    name, threshold = steps.names[candidate - 1], float(thresholds[candidate - 1])
    return [
        Rule([Condition(name, True, threshold)], high),
        Rule([Condition(name, False, threshold)], low),
    ]


def _by_skill(steps: Steps) -> Iterator[tuple[str, Steps]]:
    return ((name, steps.rows(steps.skill == at)) for at, name in enumerate(steps.skills))


def induce(steps: Steps, alpha: float = ALPHA) -> dict[str, Tactic]:
    """One analysis.

    A rule is adopted by its skill's own evidence, or by that of all skills together.
    """
    steps = steps.tested()
    sizes = {name: len(np.unique(own.student)) for name, own in _by_skill(steps)}
    usable = {name: own for name, own in _by_skill(steps) if sizes[name] >= MIN_STUDENTS}
    found = {
        name: Tactic(False, [], size, "No rule is clearly better than chance yet.")
        for name, size in sizes.items()
    }
    for name in sizes.keys() - usable.keys():
        found[name] = Tactic(
            False, [], sizes[name], f"It needs both tests from {MIN_STUDENTS} students."
        )

    def thresholds_in(part: Steps) -> Array:
        return np.array([threshold_of(column) for column in part.features.T])

    if len(usable) > 1:
        alpha, shared = alpha / 2, thresholds_in(steps)
        parts = {name: _evidence(own, shared) for name, own in usable.items()}
        candidate, t, p = _best(list(parts.values()))
        for name, part in parts.items():
            if t and p < alpha and _t_values([part])[0][candidate] * np.sign(t) > _CONTRADICTS:
                words = f"It holds across {len(parts)} skills (p = {p:.1g})."
                found[name] = Tactic(True, _rules(steps, shared, candidate, t), sizes[name], words)
    for name, own in usable.items():
        thresholds = thresholds_in(own)
        candidate, t, p = _best([_evidence(own, thresholds)])
        if t and p < alpha / len(usable):
            words = f"Students who happened to be taught this way gained more (p = {p:.1g})."
            found[name] = Tactic(True, _rules(own, thresholds, candidate, t), sizes[name], words)
    return found


def induce_live(steps: Steps) -> dict[str, Tactic]:
    """However often it is run as a class grows, one error rate covers all of the runs together."""
    steps = steps.tested()
    students = np.unique(steps.student)
    found = induce(steps, 0)
    for look in (size for size in LOOKS if size <= len(students)):
        tactics = induce(steps.rows(steps.student <= students[look - 1]), _LIVE_ALPHA / len(LOOKS))
        found |= {name: tactic for name, tactic in tactics.items() if tactic.adopted}
    return found
