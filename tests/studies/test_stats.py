"""A study's statistics, against statsmodels and SciPy."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.weightstats import DescrStatsW

from tutorloop.studies import stats


def test_a_perfect_pretest_has_no_gain_and_a_crossover_cancels_order():
    gains = stats.learning_gain(np.array([0.5, 1, 0.2]), np.array([0.75, 0.9, np.nan]))
    assert stats.mean(gains) == (1, 0.5, None, None)
    first, noise = np.arange(40) % 2, np.random.default_rng(0).normal(0, 0.01, (2, 40))
    between = 0.3 + 0.1 * first + noise[0]
    after = between + 0.05 + 0.1 * (1 - first) + noise[1]
    assert stats.crossover(np.zeros(40), between, after, first).value == pytest.approx(
        0.1, abs=0.01
    )


def cohort(conditions=3, size=90):
    """Unequal groups in twelve unequal classes, with some scores missing."""
    random = np.random.default_rng(0)
    room, before = random.integers(12, size=size), random.normal(size=size)
    group = room % conditions
    after = 0.6 * before + 0.4 * group + random.normal(0, 0.4, 12)[room] + random.normal(size=size)
    after[::11], before[5::17] = np.nan, np.nan
    return pd.DataFrame({"room": room, "group": group, "before": before, "after": after})


def columns(data, names):
    return (data[name].to_numpy() for name in names.split())


def assert_same_test(found, model):
    row = anova_lm(model, typ=2).loc["C(group)"]
    assert (found.f, found.p) == pytest.approx((row["F"], row["PR(>F)"]))
    assert found.freedom == (row["df"], model.df_resid)
    assert len(found.contrasts) == row["df"]
    for group, contrast in found.contrasts.items():
        term = f"C(group)[T.{group}]"
        expected = (model.params[term], model.bse[term], *model.conf_int().loc[term])
        assert contrast[:6] == pytest.approx((*expected, model.pvalues[term], model.df_resid))


@pytest.mark.parametrize("by_class", [False, True])
def test_a_mean_and_its_interval(by_class):
    known = (data := cohort()).dropna(subset="after")
    units = DescrStatsW(known.groupby("room").after.mean() if by_class else known.after)
    found = stats.mean(data.after.to_numpy(), data.room.to_numpy() if by_class else None)
    assert found == pytest.approx((len(known), units.mean, *units.tconfint_mean()))


@pytest.mark.parametrize("conditions", [2, 3])
def test_analysis_of_variance_and_of_covariance(conditions):
    data = cohort(conditions)
    assert_same_test(
        stats.ancova(*columns(data, "after group")), ols("after ~ C(group)", data).fit()
    )
    found, model = (
        stats.ancova(*columns(data, "after group before")),
        ols("after ~ C(group) + before", data).fit(),
    )
    assert_same_test(found, model)
    assert found.n == model.nobs


def test_assigned_classes_are_compared_by_their_adjusted_means():
    known = (data := cohort()).dropna()
    slope = ols("after ~ C(group) + before", known).fit().params["before"]
    rooms = known.assign(after=known.after - slope * known.before).groupby("room").mean()
    model = ols("after ~ C(group)", rooms.astype({"group": int})).fit()
    assert_same_test(stats.ancova(*columns(data, "after group before room")), model)


def test_hedges_g_and_its_interval():
    data = cohort(2).dropna()
    (_, control), (_, treated) = data.groupby("group").after
    g, _ = effectsize_smd(
        *(x for one in (treated, control) for x in (one.mean(), one.std(), len(one)))
    )
    size = stats.ancova(*columns(data, "after group")).contrasts[1].size
    assert size.value == pytest.approx(g)
    # Hedges and Olkin's variance. The one in statsmodels has n - 3.94 for n, and so is near it.
    variance = 1 / len(treated) + 1 / len(control) + g**2 / (2 * len(data))
    expected = scipy.stats.t.interval(0.95, len(data) - 2, g, np.sqrt(variance))
    assert (size.low, size.high) == pytest.approx(expected)


def test_a_crossover_is_the_treatment_effect_beside_student_and_period():
    random, first = np.random.default_rng(0), (np.arange(31) % 3 == 0) * 1
    scores = random.normal(size=(3, 31)).cumsum(0)
    period, student = np.indices((2, 31)).reshape(2, -1)
    halves = {"gain": np.diff(scores, axis=0).ravel(), "treated": np.append(first, 1 - first)}
    data = pd.DataFrame(halves | {"period": period, "student": student})
    model = ols("gain ~ treated + period + C(student)", data).fit()
    expected = (31, model.params["treated"], *model.conf_int().loc["treated"])
    assert stats.crossover(*scores, first) == pytest.approx(expected)
