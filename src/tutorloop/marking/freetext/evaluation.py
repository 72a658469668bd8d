"""Measures how well a question's model marks labelled replies that it has not learned from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.fitting import batches_of, labelled
from tutorloop.marking.freetext.model import QuestionModel, softmax, solve
from tutorloop.marking.freetext.rubric import SURE

FOLDS = 5
_SIZES = (0, 5, 10, 20, 40, 80, 160, 320, 640)


class AccuracyReport(NamedTuple):
    tested: int
    accuracy: float  # of the class that it finds likeliest
    confusion: list[list[int]]  # a row for each class that people gave
    curve: list[tuple[int, float]]  # the accuracy after so many labels
    confirmed: int  # as right, with no person asked
    wrongly_confirmed: int


def cross_validate(
    model: QuestionModel, usable: Array | None = None, limit: int | None = None
) -> Array:
    """Predicts each labelled reply, from at most `limit` of the other folds' `usable` labels."""
    rows, examples = labelled(model), np.arange(len(model.question.examples))
    folds = np.unique(batches_of(model)[rows], return_inverse=True)[1] % FOLDS
    usable = np.ones(len(rows), bool) if usable is None else usable
    chances: Array = np.zeros_like(model.truth[rows])
    for fold in set(folds):
        others = np.random.default_rng(fold).permutation(rows[usable & (folds != fold)])
        learned, tested = np.append(examples, others[:limit]), rows[folds == fold]
        weights = solve(model.kernel[np.ix_(learned, learned)], model.errors[learned])
        alike = model.kernel[np.ix_(tested, learned)]
        signals = model.signals(model.features.rows(tested), alike, alike @ weights, learned)
        chances[folds == fold] = softmax(signals @ model.shared.blend)
    return chances


def hits(model: QuestionModel, chances: Array) -> int:
    return int((chances.argmax(1) == model.classes[labelled(model)]).sum())


def merit(model: QuestionModel, chances: Array) -> int:
    """Scores predictions. Confirming a wrong answer is the worst error, so costs the most."""
    kinds = model.question.kinds
    confirmed = chances[:, kinds == 0].sum(1) >= SURE
    is_wrong = kinds[model.classes[labelled(model)]] > 0
    return hits(model, chances) - 2 * int(is_wrong[confirmed].sum())


def _seen_by(old: QuestionModel, new: QuestionModel) -> Array:
    before = set(old.learned)
    return np.array([label in before for label in new.learned[len(new.question.examples) :]], bool)


def is_no_worse(new: QuestionModel, old: QuestionModel) -> bool:
    """Compares two models on the same folds. One that rests on a withdrawn label always loses."""
    if not set(old.learned) <= set(new.learned):
        return True
    rival = cross_validate(replace(new, shared=old.shared), _seen_by(old, new))
    return merit(new, cross_validate(new)) >= merit(new, rival)


def report(model: QuestionModel, live: QuestionModel | None = None) -> AccuracyReport:
    """Tests on all of `model`'s labels: the `live` model, if that was kept in its place."""
    usable = _seen_by(live or model, model)
    model = replace(model, shared=live.shared) if live else model
    rows, chances, kinds = labelled(model), cross_validate(model, usable), model.question.kinds
    given, size = model.classes[rows], max(len(rows), 1)
    confusion = model.truth[rows].T @ np.eye(len(kinds))[chances.argmax(1)]
    taught = int(usable.sum()) * (FOLDS - 1) // FOLDS
    sizes = [n for n in _SIZES if n < taught]
    curve = [(n, hits(model, cross_validate(model, usable, n)) / size) for n in sizes]
    accuracy, batches, confirmed = hits(model, chances) / size, batches_of(model), []
    known = np.append(np.ones(len(model.question.examples), bool), usable)
    for at in np.flatnonzero(chances[:, kinds == 0].sum(1) >= SURE):
        reply = model.question.read(model.learned[rows[at]].reply)
        doubt = model.doubt(reply, np.flatnonzero(known & (batches != batches[rows[at]])))
        if model.conclude(chances[at], doubt, reply).right >= SURE:
            confirmed.append(kinds[given[at]] > 0)
    table = confusion.astype(int).tolist()
    curve.append((taught, accuracy))
    return AccuracyReport(len(rows), accuracy, table, curve, len(confirmed), int(sum(confirmed)))
