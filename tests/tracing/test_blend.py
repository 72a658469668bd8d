"""The default model's update after an answer."""

import numpy as np
import pytest
from gradients import gradient, hessian, log_loss

from tutorloop.tracing import blend, models
from tutorloop.tracing.log import Log


@pytest.mark.parametrize("correct", [False, True])
def test_the_kalman_update_is_a_newton_step_on_the_log_posterior(correct):
    model = models.fit(Log.of([("a", "q", ["s"], True), ("a", "r", ["t"], False)]))
    model.weights["loadings"][:2] = np.random.default_rng(0).normal(0, 0.5, (2, blend.FACTORS))
    student = model.student()
    student.observe("r", ["t"], True)
    before, doubt = (student.state[name][0].astype(float) for name in ("latent", "doubt"))
    rows = model.rows(Log.of([("a", "q", ["s"], correct)]))
    odds, loadings = model.signals(student.state, rows)[0, blend.ODDS], model.weights["loadings"][0]

    def loss(move):
        return log_loss(odds + loadings @ move, correct) + move @ np.linalg.solve(doubt, move) / 2

    still = np.zeros(blend.FACTORS)
    expected = np.linalg.inv(hessian(loss, still))
    student.observe("q", ["s"], correct)
    assert student.state["doubt"][0] == pytest.approx(expected, abs=1e-4)
    assert student.state["latent"][0] == pytest.approx(
        before - expected @ gradient(loss, still), abs=1e-4
    )
