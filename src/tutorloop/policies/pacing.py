"""Learns how much to teach: from past lessons, the chance of each action by lesson and level."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
METHODS = ("default", "paper", "uniform", "fixed")
LEVELS = 7
WORTH = 150.0  # seconds that a right answer to the check is worth
WARM_START = 30  # students
_PRETEST_WEIGHT = 20  # answers
_FLOOR = 0.002  # so that no action is ever ruled out, and other policies can be evaluated
_OPTIMISM, _SOFTNESS = 0.5, 0.15  # in standard deviations of the reward

# Cells are levels by actions, in the order of PACING.
_Z = np.repeat(np.linspace(-1, 1, LEVELS), 4)
_EXPLAIN, _PRACTICE = np.tile([[0.5, 0.5, -0.5, -0.5], [0.5, -0.5, 0.5, -0.5]], LEVELS)


def _kernels() -> Array:
    """Ways in which cells may differ. How much each does is learned."""
    factors = np.outer(_EXPLAIN, _EXPLAIN) + np.outer(_PRACTICE, _PRACTICE)
    action = np.tile(np.eye(4), (LEVELS, LEVELS))
    slope, nearby = np.outer(_Z, _Z), np.exp(-np.abs(_Z[:, None] - _Z) / 0.8)
    return np.array([slope * 0 + 1, slope, factors, factors * slope, action, action * nearby])


_KERNELS = _kernels()
# By outcome (right, log seconds), then for what all lessons share and for what each has alone.
_SPREADS = (
    np.array(
        [
            [[0.3, 0.15, 0.15, 0.05, 0.02, 0.02], [0.12, 0.03, 0.09, 0.05, 0.04, 0.06]],
            [[1.0, 0.15, 0.30, 0.05, 0.03, 0.03], [0.35, 0.03, 0.12, 0.04, 0.05, 0.08]],
        ]
    )
    ** 2
)
_NOISE = np.array([0.19, 0.4])
# Before any data, teaching is thought to help and to take time.
_EXPECTED = np.array(
    [
        0.6 + 0.1 * _Z + 0.2 * _EXPLAIN + 0.14 * _PRACTICE,
        math.log(50) + 0.3 * (_EXPLAIN + _PRACTICE),
    ]
)


class Outcomes(NamedTuple):
    """A row for each lesson taken. All but the last two are whole numbers from 0."""

    student: Array
    lesson: Array
    level: Array
    action: Array
    correct: Array
    seconds: Array

    @classmethod
    def of(cls, rows: Any) -> "Outcomes":
        table = np.asarray(rows, float).reshape(-1, 6).T
        student, lesson, level, action = table[:4].astype(np.int64)
        return cls(student, lesson, level, action, table[4], table[5])


def level_of(pretest: float | None, right: float, asked: float) -> int:
    """From the pre-test, and the share of answers since that were right at once."""
    weight, start = (2, 0.5) if pretest is None else (_PRETEST_WEIGHT, pretest)
    # Answers that follow teaching are right more often than a pre-test's are.
    since = (right - (0.6 - 0.2 * (0.5 - start)) * asked) / (weight + asked)
    return min(max(round((start + since) * (LEVELS - 1)), 0), LEVELS - 1)


class Pacer:
    """Bayesian models of being right and of log time, pooled over lessons as far as they agree."""

    def __init__(self, lessons: int, worth: float = WORTH) -> None:
        self.lessons, self.worth, self.spreads = lessons, worth, _SPREADS
        self.means = np.repeat(_EXPECTED[:, None], lessons, 1)

    def refit(self, outcomes: Outcomes, allowed: Array) -> Array:
        """Chances by lesson, level and action. Each call also refines how far lessons agree."""
        cells = outcomes.lesson * len(_Z) + outcomes.level * 4 + outcomes.action
        seen = np.array([outcomes.correct, np.log(np.maximum(outcomes.seconds, 1))])
        misses = seen - self.means.reshape(2, -1)[:, cells]
        taken = np.bincount(outcomes.student)
        # Some students are slower or stronger throughout, which says nothing of the actions.
        own = np.array(
            [
                np.bincount(outcomes.student, m) / (taken + k)
                for m, k in zip(misses, (8, 2.5), strict=True)
            ]
        )
        seen = seen - own[:, outcomes.student] - _EXPECTED[:, cells % len(_Z)]
        size, shape = self.lessons * len(_Z), (self.lessons, len(_Z))
        counts = np.bincount(cells, minlength=size).reshape(shape) + 1e-6
        totals = np.array([np.bincount(cells, row, size).reshape(shape) for row in seen])
        noise = (((misses - own[:, outcomes.student]) ** 2).sum(1) + 50 * _NOISE) / (
            len(cells) + 50
        )
        shift, variances = self._posterior(totals / counts, noise[:, None, None] / counts)
        self.means = _EXPECTED[:, None] + shift
        # The mean of times is more than the exponential of the mean of their logs.
        seconds = (
            np.exp(self.means[1]) * (np.exp(misses[1].clip(-3, 3)).sum() + 26) / (len(cells) + 20)
        )
        reward = (self.worth * self.means[0].clip(0, 1) - seconds).reshape(-1, LEVELS, 4)
        spread = np.sqrt(self.worth**2 * variances[0] + seconds**2 * variances[1]).reshape(
            reward.shape
        )
        scores = np.where(allowed[:, None], reward + _OPTIMISM * spread, -np.inf)
        odds = np.exp(
            (scores - scores.max(2, keepdims=True)) / (_SOFTNESS * spread.mean(2, keepdims=True))
        )
        return _floored(odds, allowed)

    def _posterior(self, observed: Array, noise: Array) -> tuple[Array, Array]:
        """A Gaussian process over all cells, solved one lesson at a time."""
        shared, own = np.tensordot(self.spreads, _KERNELS, 1).transpose(1, 0, 2, 3)[:, :, None]
        identity = np.eye(len(_Z))
        apart = np.linalg.inv(own + noise[..., None] * identity)
        together = apart.sum(1, keepdims=True)
        doubt = np.linalg.solve(identity + shared @ together, shared)
        common = doubt @ (apart @ observed[..., None]).sum(1, keepdims=True)
        pull = apart @ (observed[..., None] - common)
        carried = identity - own @ apart
        covariance = carried @ (own + doubt @ carried.swapaxes(2, 3))
        # One step towards the spreads that make the data likeliest, held back by the prior's.
        total = pull.sum(1, keepdims=True)
        seen = np.stack(
            [total @ total.swapaxes(2, 3), (pull @ pull.swapaxes(2, 3)).sum(1, keepdims=True)], 1
        )
        explained = np.stack(
            [together @ doubt @ together, (apart @ doubt @ apart).sum(1, keepdims=True)], 1
        )
        flat = _KERNELS.reshape(len(_KERNELS), -1).T
        fit, room = (
            part.reshape(2, 2, -1) @ flat for part in (seen, together[:, None] - explained)
        )
        self.spreads = (self.spreads**2 * fit + 2 * _SPREADS) / (self.spreads * room + 2)
        # Only how an action differs from the others matters.
        blocks = np.einsum("olbibj->olbij", covariance.reshape(2, -1, LEVELS, 4, LEVELS, 4))
        variances = (
            np.einsum("...ii->...i", blocks) - 2 * blocks.mean(4) + blocks.mean((3, 4))[..., None]
        )
        return (common + own @ pull)[..., 0], np.maximum(variances, 1e-9).reshape(observed.shape)


def _floored(odds: Array, allowed: Array) -> Array:
    floor = _FLOOR * allowed[:, None]
    chances: Array = odds / odds.sum(2, keepdims=True) * (1 - floor.sum(2, keepdims=True)) + floor
    return chances


def thompson(outcomes: Outcomes, allowed: Array, worth: float = WORTH) -> Array:
    """MathBot's: least squares for each lesson, and each action's chance of being best."""
    terms = np.column_stack([_Z * 0 + 1, _EXPLAIN, _PRACTICE])
    terms = np.hstack([terms, terms * _Z[:, None]])
    normal = np.random.default_rng(len(outcomes.lesson)).normal(size=(terms.shape[1], 500))
    odds = np.zeros((len(allowed), LEVELS, 4)) + allowed[:, None]
    for lesson in range(len(allowed)):
        rows = outcomes.lesson == lesson
        if rows.sum() < WARM_START:
            continue
        design = terms[outcomes.level[rows] * 4 + outcomes.action[rows]]
        reward = worth * outcomes.correct[rows] - outcomes.seconds[rows]
        inverse = np.linalg.inv(design.T @ design + 1e-3 * np.eye(len(normal)))
        weights = inverse @ design.T @ reward
        noise = np.sqrt(((reward - design @ weights) ** 2).sum() / (len(reward) - len(normal)))
        draws = (terms @ (weights[:, None] + noise * np.linalg.cholesky(inverse) @ normal)).reshape(
            LEVELS, 4, -1
        )
        odds[lesson] = np.eye(4)[np.where(allowed[lesson, :, None], draws, -np.inf).argmax(1)].mean(
            1
        )
    return _floored(odds, allowed)


def chances(method: str, outcomes: Outcomes, allowed: Array, worth: float = WORTH) -> Array:
    """A policy from nothing but its log. `allowed` says which actions each lesson has."""
    if method == "paper":
        return thompson(outcomes, allowed, worth)
    pacer = Pacer(len(allowed), worth)
    return [pacer.refit(outcomes, allowed) for _ in range(8)][-1]
