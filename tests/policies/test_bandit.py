"""`PacingBandit`, on simulated students."""

import numpy as np
import pytest

from tutorloop.errors import InputError
from tutorloop.policies import (
    PacingBandit,
)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_bandit_learns_who_needs_what(method):
    random, bandit, late = np.random.default_rng(0), PacingBandit("ab", seed=1, method=method), []
    for student in range(400):
        pretest = student % 2
        for lesson in "ab":
            made = bandit.choose(student, lesson, pretest)
            right = random.random() < (0.9 if pretest or made.explain else 0.1)
            bandit.observe(made, correct=right, seconds=20 + 40 * (made.explain + made.practice))
            late += [(made.explain, made.practice) == (not pretest, False)] * (student > 200)
    assert np.mean(late) > 0.9


def test_propensities_are_the_true_ones_and_a_seed_repeats():
    bandits = [PacingBandit(["a"], seed=5, warm_start=0) for _ in range(2)]
    one, other = ([bandit.choose(n, "a", None) for n in range(4000)] for bandit in bandits)
    assert one == other
    for made in {d[:3] for d in one}:
        assert sum(d[:3] == made for d in one) / 4000 == pytest.approx(made[2], abs=0.025)
    for call in (
        lambda: bandits[0].choose(1, "b", 0),
        lambda: bandits[0].choose(1, "a", 6),
        lambda: bandits[0].observe(one[0], correct=True, seconds=float("nan")),
    ):
        with pytest.raises(InputError):
            call()
