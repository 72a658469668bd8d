"""The built-in pacing policies, which turn past lessons into chances of each action."""

import math
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from tutorloop.files.model_files import Array

LEVELS = 7
WORTH = 150.0  # seconds that a right answer to the check is worth
WARM_START = 30  # students
_EARLY_ROUNDS, _LAST_ROUNDS = 6, 2  # of fitting: on the earlier outcomes, and then on all
_MOST_EARLY = 2**14  # outcomes
_PRETEST_WEIGHT = 20  # answers
_FLOOR = 0.002  # so that no action is ever ruled out, and other policies can be evaluated
_OPTIMISM, _SOFTNESS = 0.5, 0.15  # in standard deviations of the reward

# Cells are levels by actions, in the order of PACING.
_Z = np.repeat(np.linspace(-1, 1, LEVELS), 4)
_EXPLAIN, _PRACTICE = np.tile([[0.5, 0.5, -0.5, -0.5], [0.5, -0.5, 0.5, -0.5]], LEVELS)


def _kernels() -> Array:
    """Builds the ways in which cells may differ, each flattened. Their spreads are learned."""
    factors = np.outer(_EXPLAIN, _EXPLAIN) + np.outer(_PRACTICE, _PRACTICE)
    action = np.tile(np.eye(4), (LEVELS, LEVELS))
    slope, nearby = np.outer(_Z, _Z), np.exp(-np.abs(_Z[:, None] - _Z) / 0.8)
    kernels = [slope * 0 + 1, slope, factors, factors * slope, action, action * nearby]
    return np.reshape(kernels, (len(kernels), -1))


_KERNELS, _IDENTITY = _kernels(), np.eye(len(_Z))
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
    """What came of each lesson taken, as columns. The first four are whole numbers from 0."""

    student: Array
    lesson: Array
    level: Array
    action: Array
    correct: Array
    seconds: Array

    @classmethod
    def of(cls, rows: Any) -> "Outcomes":
        table = np.array(rows, float).reshape(-1, 6).T
        student, lesson, level, action = table[:4].astype(np.int64)
        return cls(student, lesson, level, action, table[4], table[5])


def level_of(pretest: float | None, right: float, asked: float) -> int:
    """Returns a level from the pre-test, and the share of answers since that were right at once."""
    weight, start = (2, 0.5) if pretest is None else (_PRETEST_WEIGHT, pretest)
    # Answers that follow teaching are right more often than a pre-test's are.
    since = (right - (0.6 - 0.2 * (0.5 - start)) * asked) / (weight + asked)
    return min(max(round((start + since) * (LEVELS - 1)), 0), LEVELS - 1)


def teach_in_full(outcomes: Outcomes, allowed: Array, worth: float) -> Array:
    """Gives all of the weight to each lesson's fullest action."""
    weights: Array = np.eye(4)[allowed.argmax(1), None]
    return weights


def choose_evenly(outcomes: Outcomes, allowed: Array, worth: float) -> Array:
    """Gives every action the same weight."""
    return np.ones(4)


def fit_pooled(outcomes: Outcomes, allowed: Array, worth: float) -> Array:
    """Models being right and log time, pooling lessons as far as they agree, and picks the best."""
    # How far lessons agree changes slowly, so most rounds read only the first 2, 4, 8… outcomes.
    # That part can be cached between refits, and the result still depends on the log alone.
    early = min(2 ** len(outcomes.lesson).bit_length() // 2, _MOST_EARLY)
    start = _early_fit(np.column_stack([c[:early] for c in outcomes]).tobytes(), len(allowed))
    posterior, misses = _refine(outcomes, len(allowed), _LAST_ROUNDS, start)
    right, log_seconds = _EXPECTED[:, None] + posterior.shift
    # The mean of times is more than the exponential of the mean of their logs.
    skew = (np.exp(misses[1].clip(-3, 3)).sum() + 26) / (len(outcomes.lesson) + 20)
    seconds = np.exp(log_seconds) * skew
    reward = (worth * right.clip(0, 1) - seconds).reshape(-1, LEVELS, 4)
    variances = posterior.variances()
    spread = np.sqrt(worth**2 * variances[0] + seconds**2 * variances[1]).reshape(reward.shape)
    scores = np.where(allowed[:, None], reward + _OPTIMISM * spread, -np.inf)
    softness = _SOFTNESS * spread.mean(2, keepdims=True)
    return _floored(np.exp((scores - scores.max(2, keepdims=True)) / softness), allowed)


class _Posterior:
    """A Gaussian process over all cells, solved one lesson at a time. Arrays start by outcome."""

    def __init__(self, spreads: Array, observed: Array, noise: Array) -> None:
        self.spreads, self.noise = spreads, noise
        shared, self.own = (spreads @ _KERNELS).reshape(2, 2, *_IDENTITY.shape).swapaxes(0, 1)
        noisy = self.own[:, None].repeat(noise.shape[1], 1)
        np.einsum("...ii->...i", noisy)[:] += noise
        self.apart = np.linalg.inv(noisy)  # by lesson
        self.together = self.apart.sum(1)
        self.doubt = np.linalg.solve(_IDENTITY + shared @ self.together, shared)
        common = (self.doubt @ (self.apart @ observed[..., None]).sum(1)).mT
        self.pull = (self.apart @ (observed - common)[..., None])[..., 0]
        self.shift = common + self.pull @ self.own  # of each cell's mean from what was expected

    @cached_property
    def likelier_spreads(self) -> Array:
        """Steps towards the spreads that make the data likeliest, held back by the prior's."""
        total, stacked = self.pull.sum(1, keepdims=True), (2, -1, len(_Z))
        seen = [total.mT @ total, self.pull.mT @ self.pull]
        explained = [
            self.together @ self.doubt @ self.together,
            self.apart.reshape(stacked).mT @ (self.doubt[:, None] @ self.apart).reshape(stacked),
        ]
        parts = np.array([seen, self.together - np.array(explained)])
        fit, room = (parts.reshape(2, 2, 2, -1) @ _KERNELS.T).swapaxes(1, 2)
        spreads: Array = (self.spreads**2 * fit + 2 * _SPREADS) / (self.spreads * room + 2)
        return spreads

    def variances(self) -> Array:
        """Returns the variance of how each action differs from the others at its level."""
        carried = self.noise[..., None] * self.apart
        rest = self.own[:, None] + carried @ self.doubt[:, None]
        by_level = (2, -1, LEVELS, 4, len(_Z))
        blocks = carried.reshape(by_level) @ rest.reshape(by_level).mT  # of the covariance
        mean = blocks.mean((3, 4))[..., None]
        variances: Array = np.einsum("...ii->...i", blocks) - 2 * blocks.mean(4) + mean
        return np.maximum(variances, 1e-9).reshape(self.shift.shape)


@lru_cache(maxsize=8)
def _early_fit(rows: bytes, lessons: int) -> _Posterior:
    return _refine(Outcomes.of(np.frombuffer(rows)), lessons, _EARLY_ROUNDS, None)[0]


def _refine(
    outcomes: Outcomes, lessons: int, rounds: int, fit: _Posterior | None
) -> tuple[_Posterior, Array]:
    """Improves a fit, or the prior. Returns it, and the errors that its last round began with."""
    student, place = outcomes.student, outcomes.level * 4 + outcomes.action
    cells, size = outcomes.lesson * len(_Z) + place, lessons * len(_Z)
    seen = np.array([outcomes.correct, np.log(np.maximum(outcomes.seconds, 1))])
    seen -= _EXPECTED.take(place, 1)
    counts = np.bincount(cells, minlength=size).reshape(lessons, -1) + 1e-6
    taken = np.bincount(student)
    for _ in range(rounds):
        misses = seen - fit.shift.reshape(2, -1).take(cells, 1) if fit else seen
        # Some students are slower or stronger throughout, which says nothing of the actions.
        habits = [np.bincount(student, misses[at]) / (taken + k) for at, k in enumerate((8, 2.5))]
        own = np.take(habits, student, 1)
        totals = np.reshape([np.bincount(cells, row, size) for row in seen - own], (2, lessons, -1))
        noise = (((misses - own) ** 2).sum(1) + 50 * _NOISE) / (len(cells) + 50)
        spreads = fit.likelier_spreads if fit else _SPREADS
        fit = _Posterior(spreads, totals / counts, noise[:, None, None] / counts)
    assert fit
    return fit, misses


def _floored(odds: Array, allowed: Array) -> Array:
    floor = _FLOOR * allowed[:, None]
    chances: Array = odds / odds.sum(2, keepdims=True) * (1 - floor.sum(2, keepdims=True)) + floor
    return chances


def fit_thompson(outcomes: Outcomes, allowed: Array, worth: float) -> Array:
    """Fits MathBot's least squares for each lesson, to get each action's chance of being best."""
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
        draws = terms @ (weights[:, None] + noise * np.linalg.cholesky(inverse) @ normal)
        best = np.where(allowed[lesson, :, None], draws.reshape(LEVELS, 4, -1), -np.inf).argmax(1)
        odds[lesson] = np.eye(4)[best].mean(1)
    return _floored(odds, allowed)
