"""The mathematics of the built-in pacing policies, against slower and plainer ways."""

import numpy as np
import pytest
import statsmodels.api as sm
from gradients import gradient
from scipy.stats import multivariate_normal

from tutorloop.policies import pacing

LESSONS, CELLS = 3, 4 * pacing.LEVELS
RANDOM = np.random.default_rng(0)
OBSERVED = RANDOM.normal(0, 0.4, (2, LESSONS, CELLS))
NOISE = RANDOM.uniform(0.02, 0.5, OBSERVED.shape)
SPREADS = RANDOM.uniform(0.01, 0.1, pacing._SPREADS.shape)


def covariance(spreads):
    """Between every pair of cells in every lesson, for one outcome."""
    shared, own = (spreads @ pacing._KERNELS).reshape(2, CELLS, CELLS)
    return np.kron(np.ones((LESSONS, LESSONS)), shared) + np.kron(np.eye(LESSONS), own)


@pytest.mark.parametrize("outcome", [0, 1])
def test_solving_lesson_by_lesson_gives_the_whole_gaussian_process(outcome):
    found, prior = pacing._Posterior(SPREADS, OBSERVED, NOISE), covariance(SPREADS[outcome])
    gain = prior @ np.linalg.inv(prior + np.diag(NOISE[outcome].ravel()))
    assert found.shift[outcome].ravel() == pytest.approx(gain @ OBSERVED[outcome].ravel())
    centring = np.kron(np.eye(LESSONS * pacing.LEVELS), np.eye(4) - 1 / 4)
    variances = np.diag(centring @ (prior - gain @ prior) @ centring)
    assert found.variances()[outcome].ravel() == pytest.approx(variances)


@pytest.mark.parametrize("outcome", [0, 1])
def test_the_spreads_move_by_the_gradient_of_the_marginal_likelihood(outcome):
    def total(spreads):
        return covariance(spreads) + np.diag(NOISE[outcome].ravel())

    now, observed = SPREADS[outcome], OBSERVED[outcome].ravel()
    slope = gradient(lambda s: multivariate_normal.logpdf(observed, cov=total(s)), now, 1e-6)
    room = gradient(lambda s: np.linalg.slogdet(total(s))[1], now, 1e-6)
    # The fixed-point step, in which `fit - room` is twice the gradient.
    expected = (now**2 * (2 * slope + room) + 2 * pacing._SPREADS[outcome]) / (now * room + 2)
    found = pacing._Posterior(SPREADS, OBSERVED, NOISE).likelier_spreads[outcome]
    assert found == pytest.approx(expected, rel=1e-4)


def outcomes(size, lessons=1):
    random = np.random.default_rng(1)
    lesson, level, action = (random.integers(n, size=size) for n in (lessons, pacing.LEVELS, 4))
    right, seconds = random.random(size) < 0.7 - 0.07 * action, random.uniform(30, 90, size)
    return pacing.Outcomes(np.arange(size) // lessons, lesson, level, action, right * 1.0, seconds)


def test_thompson_sampling_draws_from_the_least_squares_estimate():
    def terms(level, action):
        factors = np.column_stack([np.ones(len(level)), action < 2, action % 2 == 0])
        return np.hstack([factors, factors * level[:, None]])

    log = outcomes(120)
    model = sm.OLS(150 * log.correct - log.seconds, terms(log.level, log.action)).fit()
    draws = np.random.default_rng(0).multivariate_normal(model.params, model.cov_params(), 20_000)
    rewards = (terms(*np.divmod(np.arange(CELLS), 4)) @ draws.T).reshape(pacing.LEVELS, 4, -1)
    found = pacing.fit_thompson(log, np.ones((1, 4), bool), 150)[0]
    assert found == pytest.approx(np.eye(4)[rewards.argmax(1)].mean(1), abs=0.06)  # of 500 draws


def test_a_fit_does_not_depend_on_the_fits_before_it():
    log, allowed = outcomes(300, 3), np.ones((3, 4), bool)
    pacing._early_fit.cache_clear()
    fresh = pacing.fit_pooled(log, allowed, 150)
    pacing._early_fit.cache_clear()
    for size in (100, 260, 290):
        pacing.fit_pooled(pacing.Outcomes(*(column[:size] for column in log)), allowed, 150)
    assert np.array_equal(pacing.fit_pooled(log, allowed, 150), fresh)
    assert pacing._early_fit.cache_info().hits == 2
