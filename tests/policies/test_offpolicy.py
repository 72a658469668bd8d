"""Off-policy estimates, on simulated students."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

from tutorloop.errors import InputError
from tutorloop.policies import (
    offpolicy,
)


def bandit_log(seed=0, size=6000):
    """The second action earns 10 more for those with a high pre-test, and 10 less for the rest."""
    random = np.random.default_rng(seed)
    student, pretest = np.arange(size) // 3, random.random(size // 3).repeat(3)
    second = np.where(pretest > 0.5, 0.2, 0.7)
    action = (random.random(size) < second) * 1
    reward = 40 * pretest + action * np.where(pretest > 0.5, 10, -10) + random.normal(0, 5, size)
    chances = np.column_stack([1 - second, second])
    own = chances[np.arange(size), action]
    return offpolicy.Decisions(
        student, student % 2, action, reward, own, pretest[:, None], "ab", chances
    )


@pytest.mark.parametrize(
    ("policy", "truth"), [("uniform", 20), ("b", 20), ("regression", 25), ("lasso", 25)]
)
def test_off_policy_intervals_hold_the_truth(policy, truth):
    found = offpolicy.evaluate(log := bandit_log(), offpolicy.target_chances(log, policy))
    assert found.replay is None
    assert all(e.low - 0.3 < truth < e.high + 0.3 and e.high - e.low < 4 for e in found[1:4])


def test_actions_are_compared_fairly_although_different_students_got_them():
    log = bandit_log()
    assert log.reward[log.action == 0].mean() - log.reward[log.action == 1].mean() > 10
    assert abs(offpolicy.compare_actions(log, 0, 1)[0].value) < 2


def test_a_log_with_no_choice_in_it_is_refused():
    log = replace(bandit_log(), propensity=np.ones(6000))
    with pytest.raises(InputError, match="can't support"):
        offpolicy.evaluate(log, offpolicy.target_chances(log, "uniform"))


def clustered_mean(values, students, weights=1):
    """A weighted mean, as a regression on a constant with errors clustered by student."""
    model = sm.WLS(values, np.ones(len(values)), weights * np.ones(len(values)))
    return model.fit(cov_type="cluster", cov_kwds={"groups": students}, use_t=True)


def test_each_estimate_is_a_mean_with_errors_clustered_by_student():
    log = replace(bandit_log(size=300), propensity=np.full(300, 0.5))
    target = np.column_stack([log.context[:, 0], 1 - log.context[:, 0]])
    taken, guesses = (np.arange(300), log.action), offpolicy.held_out_rewards(log, "regression")
    weights = target[taken] / log.propensity
    robust = (target * guesses).sum(1) + weights * (log.reward - guesses[taken])
    means = [
        (log.reward, target[taken]),
        (weights * log.reward, 1),
        (log.reward, weights),
        (robust, 1),
    ]
    found = offpolicy.evaluate(log, target)
    for estimate, (values, by) in zip(found[:4], means, strict=True):
        model = clustered_mean(values, log.student, by)
        assert estimate == pytest.approx((*model.params, *model.conf_int()[0]))
    assert found.effective_sample_size == pytest.approx(
        300 / (1 + weights.var() / weights.mean() ** 2)
    )


def test_rewards_are_predicted_by_a_ridge_that_never_saw_the_student():
    log = replace(bandit_log(size=300), subject=np.zeros(300, int))
    score = (log.context - log.context.mean()) / log.context.std()
    terms, held = np.hstack([np.ones_like(score), score]), log.student % offpolicy.FOLDS == 2
    found, mean = offpolicy.held_out_rewards(log, "regression"), log.reward[~held].mean()
    for action in (0, 1):
        rows = ~held & (log.action == action)
        ridge = Ridge(1, fit_intercept=False).fit(terms[rows], log.reward[rows] - mean)
        assert found[held, action] == pytest.approx(mean + ridge.predict(terms[held]))


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_a_comparison_is_a_clustered_t_test_whose_error_has_a_floor(seed):
    log = replace(bandit_log(seed, 300), subject=np.zeros(300, int))
    surprise = log.reward - [log.reward[:at].mean() if at else 0 for at in range(300)]
    weights = np.sqrt(log.chances.prod(1))
    model = clustered_mean((1 - 2 * log.action) * surprise / log.propensity, log.student, weights)
    error = max(model.bse[0], np.linalg.norm(surprise) / weights.sum())
    test = model.t_test([1], cov_p=np.array([[error**2]]))
    estimate, p = offpolicy.compare_actions(log, 0, 1)
    assert (*estimate, p) == pytest.approx((*model.params, *test.conf_int()[0], float(test.pvalue)))
