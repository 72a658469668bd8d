"""A study's results, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.weightstats import DescrStatsW

from tutorloop.studies.analysis import analyse
from tutorloop.studies.participants import Participants


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(0)
    names = ("pretest", "posttest", "delayed", "minutes", "pretest:a", "posttest:a", "agree:fun")
    data = pd.DataFrame({name: random.uniform(0, 0.9, 60) for name in names})
    data["condition"], data["rushed"] = ["control", "new"] * 30, random.random(60) < 0.2
    data.loc[::7, "posttest"], data.loc[3, "pretest"] = np.nan, 1
    data["unmarked:posttest"] = data.index == 7
    return data, analyse(Participants.of(["control", "new"], data.to_dict("records")))


def gain(before, after):
    return (after - before) / (1 - before.where(before < 1))


def outcomes(data):
    """Each result's outcome, and what it is adjusted for."""
    before, after = data.pretest, data.posttest
    return {
        "pretest": (before, None),
        "posttest": (after, before),
        "learning_gain": (gain(before, after), None),
        "if_missing_gained_nothing": (after.fillna(before).mask(data["unmarked:posttest"]), before),
        "without_rushed": (after.mask(data.rushed), before),
        "delayed": (data.delayed, before),
        "minutes": (data.minutes, None),
    }


def assert_tested(test, data, outcome, covariate):
    table = pd.DataFrame({"y": outcome, "x": covariate, "new": (data.condition == "new") * 1})
    model = ols("y ~ new" if covariate is None else "y ~ new + x", table).fit()
    found = (test["n"], test["contrasts"]["new"]["effect"], test["p"])
    assert found == pytest.approx((model.nobs, model.params["new"], model.pvalues["new"]))


def assert_means(means, data, outcome):
    for name, values in outcome.dropna().groupby(data.condition):
        expected = (len(values), values.mean(), *DescrStatsW(values).tconfint_mean())
        assert tuple(means[name].values()) == pytest.approx(expected)


def test_each_result_is_the_model_that_the_manual_describes(study):
    data, found = study
    for name, (outcome, covariate) in outcomes(data).items():
        assert_tested(found[name]["test"], data, outcome, covariate)
        assert_means(found[name]["means"], data, outcome)
    assert_tested(found["agree"]["fun"]["test"], data, data["agree:fun"], None)


def test_a_skill_shows_its_gains_and_is_tested_by_ancova(study):
    data, found = study
    before, after = data["pretest:a"], data["posttest:a"]
    assert_means(found["skills"]["a"]["means"], data, gain(before, after))
    assert_tested(found["skills"]["a"]["test"], data, after, before)
