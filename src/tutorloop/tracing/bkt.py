"""Bayesian knowledge tracing (Corbett and Anderson, 1994): each skill is known or not."""

import numpy as np

from tutorloop.files import Progress
from tutorloop.files.model_files import Array
from tutorloop.tracing.log import SPARE, Log
from tutorloop.tracing.tracer import Rows, State, Tracer

_START = np.array([0.4, 0.15, 0.25, 0.1])  # known at first, learning, guessing, slipping
_ROUNDS, _PRIOR = 20, 3  # of EM; answers' worth of belief in those


def _after(known: Array, chances: Array, correct: Array) -> tuple[Array, Array]:
    """Returns the chance that a skill was known, given the answer, and that it is known now."""
    learning, guess, slip = chances[..., 1], chances[..., 2], chances[..., 3]
    if_known = known * np.where(correct, 1 - slip, slip)
    was = if_known / (if_known + (1 - known) * np.where(correct, guess, 1 - guess))
    return was, (was + (1 - was) * learning).clip(max=1 - 1e-6)


class BKT(Tracer):
    method = "bkt"

    def initial_state(self, students: int) -> State:
        return {"known": np.tile(self.weights["chances"][:, 0], (students, 1))}

    def signals(self, state: State, rows: Rows) -> Array:
        known = np.take_along_axis(state["known"], rows.places, 1)
        chances = self.weights["chances"][rows.places]
        right: Array = known * (1 - chances[..., 3]) + (1 - known) * chances[..., 2]
        return np.sum(right * rows.weights, 1, keepdims=True)  # type: ignore[no-any-return]

    def update(self, state: State, rows: Rows, signals: Array, correct: Array) -> None:
        known = np.take_along_axis(state["known"], rows.places, 1)
        now = _after(known, self.weights["chances"][rows.places], correct[:, None])[1]
        np.put_along_axis(state["known"], rows.places, now, 1)


def fit_bkt(log: Log, progress: Progress = iter) -> BKT:
    """Fits by EM, on every student's run of answers on every skill at once."""
    width = len(log.skills) + SPARE
    model = BKT(log.skills, {"chances": np.tile(_START, (width, 1))})
    places, shares = log.places(model.known)
    rows, slots = np.nonzero(shares[log.tagging])
    skills = places[log.tagging[rows], slots]
    runs = log.student[rows].astype(np.int64) * width + skills
    order = np.argsort(runs, kind="stable")
    skills, correct = skills[order], log.correct[rows[order]]
    groups = list(Log(runs[order], skills, skills, correct, (), (), ()).walk(1))
    for _ in progress(range(_ROUNDS)):
        tallies = np.zeros((2, width, 4))
        for chosen, active in groups:
            tallies += _expect(model.weights["chances"], skills[chosen], correct[chosen], active)
        # Past these bounds, "known" and "unknown" could swap meanings.
        chances = (tallies[0] + _PRIOR * _START) / (tallies[1] + _PRIOR)
        model.weights["chances"] = chances.clip(0.001, [0.999, 0.999, 0.49, 0.49])
    return model


def _expect(chances: Array, skills: Array, correct: Array, active: list[int]) -> Array:
    """Takes EM's E step, for each skill's and parameter's expected count, and out of how many."""
    own, ends = chances[skills[: active[0]]], np.cumsum(active)
    was, will, known = np.zeros(len(skills)), np.zeros(len(skills)), own[:, 0]
    for end, count in zip(ends, active, strict=True):
        now = slice(end - count, end)
        was[now], will[now] = _after(known[:count], own[:count], correct[now])
        known = will[now]
    learned, goes_on = np.zeros(len(skills)), np.zeros(len(skills))
    for start, count, before in zip(ends[-2::-1], active[:0:-1], active[-2::-1], strict=True):
        now, later = slice(start - before, start - before + count), was[start : start + count]
        kept = later * was[now] / will[now]
        was[now], learned[now], goes_on[now] = kept, later - kept, 1
    first = np.arange(len(skills)) < active[0]
    happened = (was * first, learned, (1 - was) * correct, was * (1 - correct))
    possible = (first, (1 - was) * goes_on, 1 - was, was)
    tallies = [np.bincount(skills, x, len(chances)) for x in (*happened, *possible)]
    return np.reshape(tallies, (2, 4, -1)).transpose(0, 2, 1)
