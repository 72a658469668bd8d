"""Assignment to conditions, and power."""

import numpy as np
import pytest
from statsmodels.stats.power import FTestAnovaPower, TTestIndPower

from tutorloop.studies import design


def test_assignment_is_balanced():
    for count in range(1, 40):
        sizes = np.bincount([design.assign(7, n, 3) for n in range(count)], minlength=3)
        assert sizes.max() - sizes.min() <= 2
    assert sorted(design.assign_class(7, n, 4, 2) for n in range(4)) == [0, 0, 1, 1]


def test_power_and_false_positives():
    assert design.power(128, 0.4, runs=600) == pytest.approx(0.76, abs=0.05)
    assert design.power(200, 0, classes=8, runs=1500) < 0.065


def test_simulated_power_is_what_theory_gives():
    noise, kept = (1 - design.CORRELATION**2) ** 0.5, 1 - design.MISSING
    two = TTestIndPower().power(0.4 / noise, 100 * kept / 2, 0.05)
    assert design.power(100, 0.4, runs=1000) == pytest.approx(two, abs=0.04)
    # One condition in three is better, which makes Cohen's f the effect times the root of 2/9.
    three = FTestAnovaPower().power(0.4 / noise * (2 / 9) ** 0.5, 120 * kept, 0.05, 3)
    assert design.power(120, 0.4, conditions=3, runs=1000) == pytest.approx(three, abs=0.04)


def test_simulated_power_by_class_is_that_of_a_test_on_class_means():
    own = 1 - design.CORRELATION**2 - design.CLASS_SHARE
    spread = (design.CLASS_SHARE + own / (20 * (1 - design.MISSING))) ** 0.5
    expected = TTestIndPower().power(0.5 / spread, 6, 0.05)
    assert design.power(240, 0.5, classes=12, runs=1000) == pytest.approx(expected, abs=0.04)
