"""The mastery that people are shown."""

import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from tutorloop.tracing.mastery import Mastery


@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("abc"), min_size=1), st.booleans(), st.floats(-9, 9))
    )
)
def test_mastery_moves_only_the_way_that_the_answer_points(answers):
    mastery = Mastery()
    for skills, correct, ease in answers:
        before = [mastery.value(skill) for skill in "abc"]
        mastery.observe(sorted(skills), correct, ease)
        for skill, was in zip("abc", before, strict=True):
            now = mastery.of(skill)
            assert now.low <= now.value <= now.high
            assert now.value >= was if correct else now.value <= was


def test_the_range_is_an_80_percent_wald_interval_on_the_log_odds():
    mastery = Mastery()
    for correct in (1, 1, 0, 1, 1):
        mastery.observe(["a"], correct)
    value, answers = mastery._belief("a")
    weights = [value * answers, (1 - value) * answers]
    model = sm.GLM([1, 0], [1, 1], sm.families.Binomial(), freq_weights=weights).fit()
    low, high = model.family.link.inverse(model.conf_int(0.2)[0])
    assert mastery.of("a") == pytest.approx((value, low, high, 5), abs=1e-4)
