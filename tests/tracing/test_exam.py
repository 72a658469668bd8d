"""Exam forecasts, on simulated students."""

import numpy as np
import pytest
from samples.answer_logs import cohort
from sklearn.linear_model import RidgeCV

from tutorloop.errors import InputError
from tutorloop.tracing import exam


@pytest.mark.parametrize("options", [{}, {"rising": True}, {"paper": True}])
def test_a_forecast_is_calibrated_and_blames_the_right_skill(options):
    model, (columns, scores) = exam.fit(*cohort(200), **options), cohort(1000, seed=1)
    found = model.forecast(columns)
    assert 0.73 < (np.abs(found.predicted - scores) <= found.margin).mean() < 0.88
    weak = model.forecast(
        {"fractions": [0.1, np.nan, 0.5], "ratio": [0.8, 0.5, 0.5], "noise": [0.5] * 3}
    )
    assert weak.shares[0, 0] < -10 < 0 < weak.shares[0, 1]
    assert abs(weak.predicted[1] - weak.predicted[2]) < 4  # a missing score is not a zero


def test_no_forecast_from_too_little():
    with pytest.raises(InputError, match="at least 30 students"):
        exam.fit(*cohort(29))
    with pytest.raises(InputError, match="clearly better"):
        exam.fit(cohort(100)[0], cohort(100, seed=5)[1])


def test_the_ridge_has_the_penalty_with_the_least_leave_one_out_error():
    random = np.random.default_rng(0)
    table = random.normal(size=(40, 12))
    scores = table[:, 0] - table[:, 1] + random.normal(0, 1.5, 40)
    expected = RidgeCV(np.logspace(-1, 4, 21)).fit(table, scores)
    assert 1 < expected.alpha_ < 1000
    found = exam._ridge(table - table.mean(0), scores - scores.mean(), rising=False)
    assert found == pytest.approx(expected.coef_)
