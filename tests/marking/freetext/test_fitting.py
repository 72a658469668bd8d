"""Fitting the shared model, and its shortcuts."""

from types import SimpleNamespace

import numpy as np
import pytest
from gradients import gradient
from samples.free_text import LABELS, model
from scipy.optimize import minimize
from sklearn.linear_model import Ridge
from statsmodels.discrete.discrete_model import Logit

from tutorloop.marking.freetext import fitting
from tutorloop.marking.freetext.fitting import held_out_signals


def test_held_out_signals_are_those_of_a_model_without_that_batch():
    labels = [label._replace(batch=1 + at % 4) for at, label in enumerate(LABELS)]
    whole, rest = model(labels), model([label for label in labels if label.batch != 1])
    hidden = [at for at, label in enumerate(labels) if label.batch == 1]
    alike = whole.kernel[
        np.ix_(np.array(hidden) + 1, [whole.learned.index(x) for x in rest.learned])
    ]
    assert np.allclose(held_out_signals(whole)[hidden, :, 2], alike @ rest.weights, atol=1e-5)


def test_the_softmax_loss_has_the_gradient_that_it_gives(monkeypatch):
    random, losses = np.random.default_rng(0), []
    signals = [random.normal(size=(9, classes, 4)) for classes in (2, 3)]
    truth = [np.eye(classes)[random.integers(classes, size=9)] for classes in (2, 3)]

    def spying(loss, *arguments, **options):
        losses.append(loss)
        return minimize(loss, *arguments, **options)

    monkeypatch.setattr(fitting, "minimize", spying)
    fitting.fit_softmax(signals, truth, random.normal(size=4), random.uniform(1, 3, 4))
    (loss,), at = losses, random.normal(size=4)
    assert loss(at)[1] == pytest.approx(gradient(lambda weights: loss(weights)[0], at))


def test_with_two_classes_and_no_stiffness_it_is_logistic_regression():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(80, 3))
    second = (random.logistic(size=80) < inputs @ [1, -1, 0]) * 1
    signals = np.stack([0 * inputs, inputs], 1)
    found = fitting.fit_softmax([signals], [np.eye(2)[second]], np.zeros(3), 0)
    assert found == pytest.approx(Logit(second, inputs).fit(disp=False).params, abs=1e-3)


def test_leaving_a_question_out_gives_the_ridge_fitted_without_it():
    random = np.random.default_rng(0)
    inputs, truth = random.normal(size=(30, 5)), np.eye(3)[random.integers(3, size=30)]
    parts = {"a": slice(0, 8), "b": slice(8, 30)}
    data = {name: (SimpleNamespace(wording=inputs[at]), truth[at]) for name, at in parts.items()}
    everyone, apart = fitting._fit_wording(data)
    for found, rows in ((everyone, slice(None)), (apart["a"], parts["b"])):
        ridge = Ridge(fitting._RIDGE, fit_intercept=False).fit(inputs[rows], truth[rows] - 1 / 3)
        assert found == pytest.approx(ridge.coef_.T)
