"""Estimates what another policy would have earned, from logged decisions and propensities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from tutorloop.errors import InputError
from tutorloop.files.model_files import Array

LEARNED = ("constant", "regression", "lasso")
FOLDS = 5
MIN_EFFECTIVE, MIN_STUDENTS = 20, 10
MAX_CELLS = 50_000_000  # decisions times actions


@dataclass(frozen=True)
class Decisions:
    """Logged decisions in order, as columns. The first three are whole numbers from 0."""

    student: Array
    subject: Array
    action: Array
    reward: Array
    propensity: Array
    context: Array  # a column for each thing known beforehand, the pre-test first
    actions: Sequence[str]
    chances: Array | None = None  # of every action, where the log has them

    @property
    def offered(self) -> Array:
        """Marks, for each decision, the actions that the log ever took on its subject."""
        taken = np.zeros((self.subject.max() + 1, len(self.actions)), bool)
        taken[self.subject, self.action] = True
        offered: Array = taken[self.subject]
        return offered


class RewardEstimate(NamedTuple):
    value: float
    low: float  # of its 95% interval
    high: float


class Evaluation(NamedTuple):
    replay: RewardEstimate | None  # only where the log was uniform
    inverse_propensity: RewardEstimate
    self_normalised: RewardEstimate
    doubly_robust: RewardEstimate
    effective_sample_size: float


def clustered_ratio(student: Array, top: Array, bottom: Array) -> RewardEstimate:
    """Estimates a ratio of two sums. Its interval counts students, whose decisions go together."""
    value, count = top.sum() / bottom.sum(), len(np.unique(student))
    parts = np.bincount(student, top - value * bottom) / bottom.sum()
    reach = stdtrit(count - 1, 0.975) * np.sqrt(parts @ parts * count / max(count - 1, 1))
    return _around(value, reach)


def _around(value: float, reach: float) -> RewardEstimate:
    return RewardEstimate(float(value), float(value - reach), float(value + reach))


def evaluate(log: Decisions, target: Array) -> Evaluation:
    """Estimates a policy's mean reward. `target` has its chance of each action, by decision."""
    if len(np.unique(log.student)) < MIN_STUDENTS:
        raise InputError(f"The log has under {MIN_STUDENTS} students, too few for an interval.")
    rows, ones = np.arange(len(log.reward)), np.ones(len(log.reward))
    matched = target[rows, log.action]
    weights = matched / log.propensity
    # Where the log had no choice, it can say nothing of the choices that it did not make.
    blind = np.where(log.propensity == 1, 1 - matched, (target * ~log.offered).sum(1))
    if blind.mean() > 0.01 or not 0.5 < weights.mean() < 2:
        raise InputError(
            "The log can't support that policy: it takes actions that the log never or"
            " hardly ever tried."
        )
    if (effective := weights.sum() ** 2 / (weights @ weights)) < MIN_EFFECTIVE:
        raise InputError(
            f"The log can't support that policy: it is worth only {effective:.0f} decisions."
        )
    guesses = held_out_rewards(log, "regression")
    robust = (target * guesses).sum(1) + weights * (log.reward - guesses[rows, log.action])
    is_uniform = np.allclose(log.propensity * log.offered.sum(1), 1, atol=0.02)
    return Evaluation(
        clustered_ratio(log.student, matched * log.reward, matched) if is_uniform else None,
        clustered_ratio(log.student, weights * log.reward, ones),
        clustered_ratio(log.student, weights * log.reward, weights),
        clustered_ratio(log.student, robust, ones),
        float(effective),
    )


def target_chances(log: Decisions, policy: str) -> Array:
    """Returns the chances under `uniform`, one of LEARNED, or an action that is always taken."""
    if len(log.reward) * len(log.actions) > MAX_CELLS:
        raise InputError(f"There are {len(log.actions):,} different actions. Check that column.")
    offered, names = log.offered, [name.casefold() for name in log.actions]
    if policy == "uniform":
        uniform: Array = offered / offered.sum(1, keepdims=True)
        return uniform
    if policy in LEARNED:
        chosen = np.where(offered, held_out_rewards(log, policy), -np.inf).argmax(1)
    elif policy.casefold() in names:
        chosen = np.full(len(offered), names.index(policy.casefold()))
    else:
        options = ", ".join(["uniform", *LEARNED, *log.actions[:8]])
        raise InputError(f"There is no policy or action “{policy}”. Choose from: {options}.")
    return np.asarray(chosen[:, None] == np.arange(len(names)), float)


def held_out_rewards(log: Decisions, model: str) -> Array:
    """Predicts each action's reward, by a model that never saw that student.

    MathBot's three: by subject and action alone, with the pre-test too, or a lasso on all.
    """
    context = log.context[:, : {"constant": 0, "regression": 1}.get(model)]
    context = np.ma.masked_invalid(context)
    context = np.ma.filled((context - context.mean(0)) / context.std(0), 0)
    terms = np.column_stack([np.ones(len(context)), context])
    guesses, folds = np.zeros((len(terms), len(log.actions))), log.student % FOLDS
    solve: Callable[[Array, Array], Array] = _lasso if model == "lasso" else _ridge
    for subject in np.unique(log.subject):
        rows = np.flatnonzero(log.subject == subject)
        taken = np.eye(len(log.actions))[log.action[rows], :, None]
        design = (taken * terms[rows, None]).reshape(len(rows), -1)
        for fold in np.unique(folds[rows]):
            train, test = folds[rows] != fold, rows[folds[rows] == fold]
            if train.sum() > FOLDS:
                mean = log.reward[rows[train]].mean()
                weights = solve(design[train], log.reward[rows[train]] - mean)
                guesses[test] = mean + terms[test] @ weights.reshape(len(log.actions), -1).T
    return guesses


def _ridge(design: Array, reward: Array) -> Array:
    """Fits least squares, with just enough penalty to keep an action with two rows in bounds."""
    return np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ reward)


def _lasso(design: Array, reward: Array) -> Array:
    from sklearn.linear_model import LassoCV

    model = LassoCV(alphas=15, eps=0.05, cv=3, tol=0.01, max_iter=5000, fit_intercept=False)
    weights: Array = model.fit(design, reward).coef_
    return weights


def compare_actions(log: Decisions, one: int, other: int) -> tuple[RewardEstimate, float] | None:
    """Estimates how much more one action earns than another, with a p-value valid for a bandit.

    A bandit favours what was lucky early, and gives different students different actions, so plain
    means find differences that are not there. This weighs by propensity, sets each reward against
    earlier ones only, and leans on the decisions at which both actions had a real chance.
    It needs every action's chance, and returns None without enough.
    """
    if log.chances is None:
        return None
    both = log.chances[:, [one, other]]
    weights = np.sqrt(both.prod(1) / np.maximum(both.sum(1), 1e-12))
    sign = (log.action == one) * 1.0 - (log.action == other)
    sides = (log.student[weights * sign * side > 0] for side in (1, -1))
    if min(len(np.unique(students)) for students in sides) < MIN_STUDENTS:
        return None
    earlier = np.zeros(len(sign))
    for subject in np.unique(log.subject):
        rewards = log.reward[rows := np.flatnonzero(log.subject == subject)]
        earlier[rows] = (rewards.cumsum() - rewards) / np.maximum(np.arange(len(rows)), 1)
    used = weights > 0
    surprises, student = (log.reward - earlier)[used], log.student[used]
    scores = (weights * sign / log.propensity)[used] * surprises
    freedom = len(np.unique(student)) - 1
    found, t = clustered_ratio(student, scores, weights[used]), stdtrit(freedom, 0.975)
    # A rare action that happened not to come up would make the spread look smaller than it is.
    error = max((found.high - found.value) / t, np.sqrt(surprises @ surprises) / weights.sum())
    p = 2 * stdtr(freedom, -abs(found.value) / (error or np.inf))
    return _around(found.value, t * error), float(p)
