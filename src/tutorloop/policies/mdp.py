"""Computes expected cumulative reward (ECR), for the greedy search of Chi et al. (2009)."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tutorloop.files.model_files import Array
from tutorloop.policies.rules import FEATURES, FeatureSplit, Rule, Tactic
from tutorloop.policies.tactics import Steps

DISCOUNT = 0.9
_SWEEPS = 250  # of value iteration, which leave an error of 4e-12 times the largest value


class Transitions(NamedTuple):
    """Moves between rows of a table of states, with their actions and rewards."""

    origin: Array
    action: Array  # 0 or 1
    reward: Array
    target: Array  # -1 ends the student's episode
    starts: Array  # each student's first row


def solve(moves: Transitions, states: Array) -> tuple[Array, Array]:
    """Runs value iteration on many problems at once, each a row of state numbers in `states`.

    Gives each one's ECR, and its values by action and state. What was never tried stays put.
    """
    count, size = len(states), int(states.max()) + 1
    states = states + size * np.arange(count)[:, None]
    total, going = count * size, moves.target >= 0
    pairs = states[:, moves.origin] + total * moves.action
    tried = np.bincount(pairs.ravel(), minlength=2 * total)
    tries = np.maximum(tried, 1)
    rewards = np.bincount(pairs.ravel(), np.tile(moves.reward, count), 2 * total) / tries
    untried = np.flatnonzero(tried == 0)
    rows = np.append(pairs[:, going], untried)
    columns = np.append(states[:, moves.target[going]], untried % total)
    step = sparse.csr_array((DISCOUNT / tries[rows], (rows, columns)), (2 * total, total))
    values = np.zeros(total)
    for _ in range(_SWEEPS):
        worths = rewards + step @ values
        values = np.maximum(worths[:total], worths[total:])
    worths[untried] = np.nan
    return values[states[:, moves.starts]].mean(1), worths.reshape(2, count, size).swapaxes(0, 1)


def above_median(features: Array) -> Array:
    above: Array = features > np.median(features, 0)
    return above


def between_rows(student: Array, action: Array, reward: Array) -> Transitions:
    """Builds transitions for a log in which each row's action and reward led to its own state."""
    first = np.append(True, student[1:] != student[:-1])
    rows = np.flatnonzero(~first)
    targets = np.where(np.append(first[1:], True)[rows], -1, rows)
    return Transitions(rows - 1, action[rows], reward[rows], targets, np.flatnonzero(first))


def select_features(moves: Transitions, features: Array, count: int) -> list[tuple[int, float]]:
    """Picks median splits by forward selection. Returns each feature added, and the ECR with it."""
    splits, state = above_median(features).T, np.zeros(len(features), np.int64)
    chosen: list[tuple[int, float]] = []
    for _ in range(min(count, len(splits))):
        worth = solve(moves, 2 * state + splits)[0]
        worth[[at for at, _ in chosen]] = -np.inf
        chosen.append((best := int(worth.argmax()), float(worth.max())))
        state = np.unique(2 * state + splits[best], return_inverse=True)[1]
    return chosen


def _groups(names: Sequence[str]) -> list[Array]:
    """Sorts features into the paper's four groups by name, or else into four in order."""
    known = [np.flatnonzero(np.isin(names, list(group))) for group in FEATURES.values()]
    all_known = sum(map(len, known)) == len(names)
    groups = known if all_known else np.array_split(np.arange(len(names)), 4)
    return [group for group in groups if len(group)]


def greedy_ecr(steps: Steps) -> dict[str, Tactic]:
    """Finds each skill's rules as the paper does. It adopts some even if nothing has an effect."""
    steps = steps.tested()
    return {name: _greedy(steps.rows(steps.skill == at)) for at, name in enumerate(steps.skills)}


def _greedy(steps: Steps) -> Tactic:
    steps = steps.rows(np.argsort(steps.student, kind="stable"))
    starts = np.flatnonzero(np.diff(steps.student, prepend=-1))
    if len(starts) < 2 or not steps.names:
        words = "It needs features, and both tests from two students."
        return Tactic(False, [], len(starts), words)
    rows, ends = np.arange(len(steps.student)), np.append(starts[1:], len(steps.student)) - 1
    before, after = steps.pretest[starts], steps.posttest[starts]
    # A perfect pre-test leaves nothing to gain, so only a loss shows.
    gains = (after - before) / np.where(before < 1, 1 - before, 1)
    rewards, targets = np.zeros(len(rows)), rows + 1
    rewards[ends], targets[ends] = np.where(gains > np.median(gains), 100, -100), -1
    moves = Transitions(rows, steps.asked.astype(np.int64), rewards, targets, starts)
    medians = np.array([np.median(c[c == c]) if (c == c).any() else 0 for c in steps.features.T])
    splits = (steps.features > medians).T.astype(np.int64)
    singles, tables = solve(moves, splits)
    four = [int(group[singles[group].argmax()]) for group in _groups(steps.names)]
    (together,), (table,) = solve(moves, (2 ** np.arange(len(four))[::-1] @ splits[four])[None])
    best = int(singles.argmax())
    chosen, worth = four, together
    if together <= singles[best]:
        chosen, table, worth = [best], tables[best], singles[best]
    rules = []
    for state, sides in enumerate(product((False, True), repeat=len(chosen))):
        tell, ask = np.nan_to_num(table[:, state]) if state < table.shape[1] else (0, 0)
        chosen_sides = zip(chosen, sides, strict=True)
        when = [
            FeatureSplit(steps.names[at], side, float(medians[at])) for at, side in chosen_sides
        ]
        action = "either" if abs(ask - tell) < 1e-6 else "ask" if ask > tell else "tell"
        rules.append(Rule(when, action))
    words = f"Its expected cumulative reward is {worth:.1f}. That is not a test."
    return Tactic(True, rules, len(starts), words)
