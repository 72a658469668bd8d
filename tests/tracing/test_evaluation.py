"""The scores of a model's predictions, against scikit-learn."""

import numpy as np
import pytest
from sklearn import calibration, metrics

from tutorloop.tracing import evaluation
from tutorloop.tracing.log import Log


def test_auc_counts_ties_as_half():
    assert evaluation.auc(np.array([0, 0, 1, 1]), np.array([0.1, 0.5, 0.5, 0.9])) == 0.875


def test_every_score_is_scikit_learns():
    random = np.random.default_rng(0)
    chances = random.integers(100, size=500) / 100 + 0.005  # with ties, and none on a band's edge
    correct = random.random(500) < chances**2
    found = evaluation.score(Log.of(("a", "q", [], right) for right in correct), chances)
    assert found.auc == pytest.approx(metrics.roc_auc_score(correct, chances))
    assert found.accuracy == pytest.approx(metrics.accuracy_score(correct, chances >= 0.5))
    assert found.log_loss == pytest.approx(metrics.log_loss(correct, chances))
    observed, predicted = calibration.calibration_curve(correct, chances, n_bins=10)
    sizes = np.histogram(chances, 10, (0, 1))[0]
    bands = np.array([[*band.values()] for band in found.calibration])
    assert bands == pytest.approx(np.column_stack([predicted, observed, sizes]))
    assert found.calibration_error == pytest.approx(
        np.average(abs(observed - predicted), weights=sizes)
    )
