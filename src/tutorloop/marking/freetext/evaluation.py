"""How well a question's model marks labelled replies that it has not learned from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tutorloop.artifacts import Array
from tutorloop.marking.freetext.fitting import batches_of, labelled
from tutorloop.marking.freetext.model import Model, softmax, solve
from tutorloop.marking.freetext.rubric import SURE

FOLDS = 5
_SIZES = (0, 5, 10, 20, 40, 80, 160, 320, 640)


class Report(NamedTuple):
    tested: int
    accuracy: float  # of the class that it finds likeliest
    confusion: list[list[int]]  # a row for each class that people gave
    curve: list[tuple[int, float]]  # the accuracy after so many labels
    confirmed: int  # as right, with no person asked
    wrongly_confirmed: int


def cross_validate(model: Model, usable: Array | None = None, limit: int | None = None) -> Array:
    """Chances for each labelled reply, from at most `limit` of the other folds' `usable` labels."""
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


def hits(model: Model, chances: Array) -> int:
    return int((chances.argmax(1) == model.classes[labelled(model)]).sum())


def is_no_worse(new: Model, old: Model) -> bool:
    """On the same folds. A model that rests on a label since withdrawn never stays."""
    labels, before = new.learned[len(new.question.examples) :], set(old.learned)
    if not before <= set(new.learned):
        return True
    usable = np.array([label in before for label in labels], bool)
    rival = replace(new, shared=old.shared)
    return hits(new, cross_validate(new)) >= hits(new, cross_validate(rival, usable))


def report(model: Model) -> Report:
    rows, chances, kinds = labelled(model), cross_validate(model), model.question.kinds
    given, size = model.classes[rows], max(len(rows), 1)
    confusion = model.truth[rows].T @ np.eye(len(kinds))[chances.argmax(1)]
    taught = len(rows) * (FOLDS - 1) // FOLDS
    curve = [(n, hits(model, cross_validate(model, limit=n)) / size) for n in _SIZES if n < taught]
    accuracy, batches, confirmed = hits(model, chances) / size, batches_of(model), []
    for at in np.flatnonzero(chances[:, kinds == 0].sum(1) >= SURE):
        reply = model.question.read(model.learned[rows[at]].reply)
        doubt = model.doubt(reply, np.flatnonzero(batches != batches[rows[at]]))
        if model.conclude(chances[at], doubt, reply).right >= SURE:
            confirmed.append(kinds[given[at]] > 0)
    table = confusion.astype(int).tolist()
    return Report(
        len(rows),
        accuracy,
        table,
        [*curve, (taught, accuracy)],
        len(confirmed),
        int(sum(confirmed)),
    )
