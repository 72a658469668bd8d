"""Fitting Bayesian knowledge tracing."""

import numpy as np
import pytest
from gradients import gradient

from tutorloop.tracing import bkt
from tutorloop.tracing.log import Log


def test_the_expected_counts_give_the_gradient_of_the_likelihood():
    """That is Fisher's identity, which holds only if the forward and backward passes are right."""
    random = np.random.default_rng(0)
    runs = [(at % 2, random.random(random.integers(1, 9)) < 0.6) for at in range(14)]
    chances = random.uniform(0.1, 0.4, (2, 4))

    def log_likelihood(chances):
        total = 0
        for skill, results in runs:
            first, learning, guess, slip = chances[skill]
            states = np.array([1 - first, first])
            for right in results:
                states = states * ([guess, 1 - slip] if right else [1 - guess, slip])
                states = states @ [[1 - learning, learning], [0, 1]]
            total += np.log(states.sum())
        return total

    log = Log.of((str(n), str(skill), [], x) for n, (skill, run) in enumerate(runs) for x in run)
    ((rows, active),) = log.walk(1)
    happened, possible = bkt._expect(chances, log.item[rows], log.correct[rows], active)
    slope = happened / chances - (possible - happened) / (1 - chances)
    assert slope == pytest.approx(gradient(log_likelihood, chances), rel=1e-5)
