"""Fits the model that questions share, from all of their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.features import Features
from tutorloop.marking.freetext.model import NOISE, QuestionModel, SharedModel, softmax

_RIDGE = 3.0
_STIFFNESS = 3.0  # how firmly weights keep to the prior's


def fit_softmax(
    signals: Sequence[Array], truth: Sequence[Array], start: Array, stiffness: Array | float
) -> Array:
    """Fits weights near `start` for `softmax(signals @ weights)`. Each part has its own classes."""

    def loss(weights: Array) -> tuple[float, Array]:
        slope = stiffness * (weights - start)
        total = slope @ (weights - start) / 2
        for given, wanted in zip(signals, truth, strict=True):
            chances = softmax(given @ weights)
            total -= (wanted * np.log(chances + 1e-12)).sum()
            slope = slope + (chances - wanted).ravel() @ given.reshape(-1, len(weights))
        return total, slope

    weights: Array = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return weights


def labelled(model: QuestionModel) -> Array:
    """Returns the rows that are students' replies, rather than the author's examples."""
    return np.arange(len(model.question.examples), len(model.learned))


def held_out_signals(model: QuestionModel) -> Array:
    """Returns each labelled reply's signals, as they would be had its batch not been labelled."""
    rows, batches = labelled(model), batches_of(model)
    inverse = np.linalg.inv(model.kernel + NOISE * np.eye(len(model.kernel)))
    weights, corrections = inverse @ model.errors, model.errors.copy()
    for batch in set(batches[rows]):
        at = np.flatnonzero(batches == batch)
        corrections[at] -= np.linalg.solve(inverse[np.ix_(at, at)], weights[at])
    apart = np.where(batches[rows, None] == batches, 0, model.kernel[rows])
    everything = np.arange(len(model.learned))
    return model.signals(model.features.rows(rows), apart, corrections[rows], everything)


def batches_of(model: QuestionModel) -> Array:
    """Numbers each label's batch. Labels given together are alike, so can't test each other."""
    return np.array([label.batch or -at - 1 for at, label in enumerate(model.learned)])


def fit_shared(
    models: Mapping[str, QuestionModel], start: SharedModel
) -> tuple[SharedModel, dict[str, QuestionModel]]:
    """Fits the shared model, and puts each question on a copy that has not seen its labels."""
    data = {name: _data(model) for name, model in models.items() if len(labelled(model))}
    if not data:
        return start, dict(models)
    everyone, apart = _fit_wording(data)
    profiles = np.concatenate([features.profile for features, _ in data.values()])
    truth = np.concatenate([truth for _, truth in data.values()])
    guesses = np.concatenate([data[name][0].wording @ apart[name] for name in data])
    kinds, size = truth.shape[1], start.profile.size
    # Each kind has its own copy of the profile, and all share one weight for the wording.
    copies = np.einsum("nf,kj->nkfj", profiles, np.eye(kinds)).reshape(-1, kinds, size)
    stiffness = np.append(np.full(size, _STIFFNESS), 0.3)
    inputs = np.dstack([copies, guesses])
    weights = fit_softmax([inputs], [truth], np.append(start.profile, 0), stiffness)
    profile, trust = weights[:-1].reshape(-1, kinds), max(weights[-1], 0)
    shared = replace(start, profile=profile, wording=trust * everyone)

    def refitted(name: str) -> QuestionModel:
        wording = trust * apart.get(name, everyone)
        return replace(models[name], shared=replace(shared, wording=wording))

    fitted = [refitted(name) for name in data]
    signals = [held_out_signals(model) for model in fitted]
    truths = [model.truth[labelled(model)] for model in fitted]
    shared = replace(shared, blend=fit_softmax(signals, truths, start.blend, 5.0))
    return shared, {name: refitted(name) for name in models}


def _data(model: QuestionModel) -> tuple[Features, Array]:
    rows = labelled(model)
    return model.features.rows(rows), model.question.pool(model.truth[rows])


def _fit_wording(data: Mapping[str, tuple[Features, Array]]) -> tuple[Array, dict[str, Array]]:
    """Fits ridge regression on every question's labels, and with each question's left out."""
    parts = {
        name: (features.wording.astype(np.float64), truth - 1 / truth.shape[1])
        for name, (features, truth) in data.items()
    }
    inputs, targets = (np.concatenate(part) for part in zip(*parts.values(), strict=True))
    inverse = np.linalg.inv(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1]))
    everyone, apart = inverse @ (inputs.T @ targets), {}
    for name, (own, wanted) in parts.items():
        pull = inverse @ own.T
        missed = np.linalg.solve(np.eye(len(own)) - own @ pull, wanted - own @ everyone)
        apart[name] = everyone - pull @ missed
    return everyone, apart
