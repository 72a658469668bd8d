"""Scores a model's predictions, on students that it was not fitted on."""

from typing import NamedTuple

import numpy as np

from tutorloop.errors import InputError
from tutorloop.files.model_files import Array
from tutorloop.tracing.log import Log

HELD_OUT = 0.2


class Scores(NamedTuple):
    students: int
    answers: int
    auc: float | None  # nothing, if every answer had the same result
    accuracy: float
    log_loss: float
    calibration_error: float  # the mean gap between predicted and observed, over ten bands
    calibration: list[dict[str, float]]

    def headlines(self) -> dict[str, float | None]:
        names = ("AUC", "Accuracy", "Log loss", "Calibration error")
        return dict(zip(names, self[2:6], strict=True))


def split(log: Log, seed: int = 0) -> tuple[Log, Log]:
    present = np.unique(log.student)
    if len(present) < 2:
        raise InputError(
            "A model is tested on students that it has not seen, so it needs at least two."
        )
    shuffled = np.random.default_rng(seed).permutation(present)
    held = np.isin(log.student, shuffled[: round(len(present) * HELD_OUT) or 1])
    return log.rows(~held), log.rows(held)


def auc(correct: Array, chances: Array) -> float | None:
    """Returns the chance that a right answer was rated above a wrong one. A tie is half."""
    right, wrong = chances[correct == 1], np.sort(chances[correct == 0])
    below = sum(np.searchsorted(wrong, right, side).sum() for side in ("left", "right"))
    return float(below / 2 / len(right) / len(wrong)) if len(right) and len(wrong) else None


def score(log: Log, chances: Array) -> Scores:
    correct, chances = log.correct, chances.astype(np.float64)
    bands = (chances * 10).astype(int)
    sizes, predicted, observed = (np.bincount(bands, x, 10) for x in (None, chances, correct))
    return Scores(
        students=len(np.unique(log.student)),
        answers=len(correct),
        auc=auc(correct, chances),
        accuracy=float(((chances >= 0.5) == correct).mean()),
        log_loss=float(-np.log(np.where(correct, chances, 1 - chances)).mean()),
        calibration_error=float(np.abs(predicted - observed).sum() / len(correct)),
        calibration=[
            {"predicted": float(p / size), "observed": float(o / size), "answers": int(size)}
            for size, p, o in zip(sizes, predicted, observed, strict=True)
            if size
        ],
    )
