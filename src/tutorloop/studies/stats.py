"""Computes a study's statistics. Where classes were assigned, classes are what is counted."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from tutorloop.files.model_files import Array


class Mean(NamedTuple):
    n: int
    value: float | None
    low: float | None = None  # of its 95% interval
    high: float | None = None


class Contrast(NamedTuple):
    effect: float
    standard_error: float
    low: float
    high: float
    p: float
    freedom: int
    size: Mean  # Hedges' g


class Ancova(NamedTuple):
    n: int
    f: float
    freedom: tuple[int, int]
    p: float
    contrasts: dict[int, Contrast]  # each condition against the first that has any scores


def _by_cluster(clusters: Array, *columns: Array) -> list[Array]:
    at = np.unique(clusters, return_inverse=True)[1]
    return [np.bincount(at, column) / np.bincount(at) for column in columns]


def mean(values: Array, clusters: Array | None = None) -> Mean:
    known = np.isfinite(values)
    units = values[known] if clusters is None else _by_cluster(clusters[known], values[known])[0]
    if len(units) < 2:
        return Mean(int(known.sum()), float(units[0]) if len(units) else None)
    reach = stdtrit(len(units) - 1, 0.975) * units.std(ddof=1) / np.sqrt(len(units))
    return Mean(int(known.sum()), *(float(units.mean() + x) for x in (0, -reach, reach)))


def learning_gain(before: Array, after: Array, out_of: float = 1) -> Array:
    """Returns the share of the possible gain that was made, or NaN after a perfect pre-test."""
    gains: Array = (after - before) / np.where(before < out_of, out_of - before, np.nan)
    return gains


def ancova(
    outcome: Array, condition: Array, covariate: Array | None = None, clusters: Array | None = None
) -> Ancova | None:
    """Compares conditions, adjusting for any covariate. Returns None if there is too little."""
    covariate = np.zeros(len(outcome)) if covariate is None else covariate
    known = np.isfinite(outcome) & np.isfinite(covariate)
    outcome, covariate, n = outcome[known].astype(float), covariate[known], int(known.sum())
    present, group = np.unique(condition[known], return_inverse=True)
    if len(present) < 2 or n <= len(present):
        return None
    within = outcome - _by_cluster(group, outcome)[0][group]
    deviation = np.sqrt(within @ within / (n - len(present)))
    extra = [covariate] if covariate.std() > 1e-12 else []
    if clusters is not None:
        # Students are adjusted for the covariate, and then each class counts once.
        centred = covariate - _by_cluster(group, covariate)[0][group]
        adjusted = outcome - covariate * (centred @ within) / (centred @ centred + 1e-12)
        (outcome, means), extra = _by_cluster(clusters[known], adjusted, group), []
        group = means.round().astype(int)
    dummies = (group == at for at in range(1, len(present)))
    design = np.column_stack([np.ones(len(group)), *dummies, *extra])
    freedom, others = len(outcome) - design.shape[1], slice(1, len(present))
    if freedom < 1 or np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    inverse = np.linalg.inv(design.T @ design)
    weights = inverse @ design.T @ outcome
    if (variance := ((outcome - design @ weights) ** 2).sum() / freedom) < 1e-18:
        return None
    effects, covariance = weights[others], variance * inverse[others, others]
    f = effects @ np.linalg.solve(covariance, effects) / len(effects)
    contrasts = {
        int(number): _contrast(effect, np.sqrt(spread), freedom, deviation, n)
        for number, effect, spread in zip(present[1:], effects, np.diag(covariance), strict=True)
    }
    p = fdtrc(len(effects), freedom, f)
    return Ancova(n, float(f), (len(effects), freedom), float(p), contrasts)


def _contrast(effect: float, error: float, freedom: int, deviation: float, n: int) -> Contrast:
    t, size = stdtrit(freedom, 0.975), effect / deviation * (1 - 3 / (4 * n - 9))
    reach = t * np.sqrt((error / deviation) ** 2 + size**2 / (2 * n))
    hedges = Mean(n, float(size), float(size - reach), float(size + reach))
    low, high = float(effect - t * error), float(effect + t * error)
    p = float(2 * stdtr(freedom, -abs(effect / error)))
    return Contrast(float(effect), float(error), low, high, p, freedom, hedges)


def crossover(before: Array, between: Array, after: Array, first: Array) -> Mean:
    """Estimates how much more is gained under condition 1 than 0, when each student takes both.

    Comparing the two orders cancels whatever makes the first half differ from the second.
    """
    found = ancova(((between - before) - (after - between)) / 2, first)
    if not found:
        return Mean(0, None)
    contrast = found.contrasts[1]
    return Mean(found.n, contrast.effect, contrast.low, contrast.high)
