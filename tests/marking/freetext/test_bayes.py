"""Naive Bayes, against scikit-learn and SciPy."""

import numpy as np
import pytest
import scipy.stats
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB

from tutorloop.marking.freetext import bayes
from tutorloop.marking.freetext.rubric import Judgement


def test_likelihoods_add_half_to_each_weighted_count():
    random = np.random.default_rng(0)
    table, classes = (random.random((40, 6)) < 0.4) * 1.0, random.integers(3, size=40)
    weights = random.uniform(1, 3, 40)
    expected = BernoulliNB(alpha=0.5).fit(table, classes, weights)
    found, priors = bayes._estimate(sparse.csr_array(table), np.eye(3)[classes] * weights[:, None])
    assert found == pytest.approx(expected.feature_log_prob_.T)
    assert np.exp(priors) == pytest.approx(expected.class_count_ + 0.5)


def test_entropy_is_in_bits():
    chances = (0.7, 0.2, 0.1, 0)
    assert bayes.entropy(Judgement(chances, 0.7)) == pytest.approx(
        scipy.stats.entropy(chances, base=2)
    )
