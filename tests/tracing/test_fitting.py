"""The default model's hand-written derivatives, against numerical ones."""

import numpy as np
import pytest
from gradients import gradient, hessian, log_loss

from tutorloop.tracing import blend, fitting
from tutorloop.tracing.log import Log
from tutorloop.tracing.tracer import logistic


def test_backpropagation_gives_the_gradient_of_the_log_loss():
    random, sizes = np.random.default_rng(0), (5, 6, 4, 1)
    weights = {f"layer{at}": random.normal(size=sizes[at : at + 2]) for at in range(3)}
    weights |= {f"bias{at}": random.normal(size=sizes[at + 1]) for at in range(3)}
    inputs, odds, correct = random.normal(size=(20, 5)), random.normal(size=20), np.arange(20) % 2
    slopes = {name: np.zeros_like(values) for name, values in weights.items()}
    fitting._backpropagate(weights, inputs, odds, correct, slopes)
    for name in weights:

        def loss(values, name=name):
            return log_loss(
                odds + blend.forward(weights | {name: values}, inputs)[-1][:, 0], correct
            )

        assert slopes[name].any()
        assert slopes[name] == pytest.approx(gradient(loss, weights[name]), abs=1e-6)


def test_effects_are_newton_steps_on_the_penalised_log_loss():
    random = np.random.default_rng(0)
    log = Log.of((str(at // 5), "q", [], random.random() < 0.7) for at in range(80))
    groups, odds = random.integers(3, size=80), random.normal(size=80)

    def newton(rows):
        def loss(effects):
            return log_loss((odds + effects[groups])[rows], log.correct[rows]) + effects @ effects

        return -np.linalg.solve(hessian(loss, np.zeros(3)), gradient(loss, np.zeros(3)))

    step, model = newton(slice(None)), blend.Blend([], {})
    assert fitting._offsets(groups, log, odds, 2) == pytest.approx(step, abs=1e-5)
    held_out = fitting._effects(model, "x", groups, log, logistic(odds), 2)
    assert model.weights["x.values"][:, 0] == pytest.approx(step, abs=1e-5)
    own = log.student % fitting._FOLDS == 1
    assert held_out[own, 0] == pytest.approx(newton(~own)[groups[own]], abs=1e-5)
