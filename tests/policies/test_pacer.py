"""The table of pacing policies, and the code that runs any of them."""

import numpy as np
import pytest
from installing import installed
from samples.plugins import PACING_PLUGIN

from tutorloop.errors import InputError
from tutorloop.plugins import PluginError
from tutorloop.policies import PACING, PACING_POLICIES, Outcomes, Pacer, PacingBandit


@pytest.mark.parametrize("method", ["default", "paper", "uniform"])
def test_an_action_that_a_lesson_lacks_gets_no_chance(method):
    allowed, log = ["explain", "neither"], Outcomes.of([(n, 0, 3, 1, 1, 40) for n in range(40)])
    for outcomes in (Outcomes.of([]), log):
        table = PACING_POLICIES[method].fit(outcomes, np.array([[False, True, False, True]]), 150)
        assert table[..., [1, 3]].min() > 0
    for learned in Pacer(method).learn(log, {"a": allowed}).values():
        assert np.allclose(np.array(learned)[:, [1, 3]].sum(1), 1)
    chances = Pacer(method).chances(None, 3, allowed)
    assert (len(chances), sum(chances), min(chances) > 0) == (2, pytest.approx(1), True)


def test_an_action_that_a_lesson_has_gained_since_the_fit_gets_a_chance():
    assert min(Pacer("default").chances([[0, 0.5, 0, 0.5]] * 7, 3, PACING)) > 0


def test_only_lessons_that_have_been_taken_are_learned():
    log, lessons = Outcomes.of([(0, 1, 3, 0, 1, 40)]), dict.fromkeys("abc", PACING)
    assert list(Pacer("default").learn(log, lessons)) == ["b"]
    assert Pacer("uniform").learn(log, lessons) == Pacer("fixed").learn(log, lessons) == {}


def test_the_warm_start_is_uniform_unless_the_policy_is_fixed():
    default, fixed = Pacer("default", warm_start=2), Pacer("fixed", warm_start=2)
    first, second, third = (default.chances(None, 3, PACING, arrival) for arrival in range(3))
    assert first == second == [0.25] * 4 != third
    assert fixed.chances(None, 3, PACING[1:], 0) == [1, 0, 0]


def test_the_papers_level_comes_from_the_pretest_alone():
    assert [Pacer(method).level(0.5, 20, 20) for method in ("default", "paper")] == [4, 3]


def test_an_installed_policy_runs_in_the_bandit():
    with installed(PACING_POLICIES, PACING_PLUGIN, most_often_right="POLICY"):
        bandit = PacingBandit(["a"], seed=0, method="most_often_right", warm_start=20)
        for student in range(20):
            made = bandit.choose(student, "a", None)
            bandit.observe(made, correct=made.practice and not made.explain, seconds=30)
        made = bandit.choose("new", "a", None)
        assert (made.explain, made.practice, made.propensity > 0.8) == (False, True, True)
    with pytest.raises(InputError, match="Choose from: default, fixed, paper, uniform"):
        PacingBandit(["a"], seed=0, method="most_often_right")


@pytest.mark.parametrize(
    "fit", ["1 / 0", "[1, 1, 1]", "[0] * 4", "[2, -1, 1, 1]", "[float('nan')] * 4"]
)
def test_a_policy_that_gives_no_usable_weights_is_named(fit):
    source = f"from tutorloop.policies import *\nP = PacingPolicy(title='', fit=lambda *_: {fit})"
    with (
        installed(PACING_POLICIES, source, faulty="P"),
        pytest.raises(PluginError, match="'faulty'"),
    ):
        PacingBandit(["a"], seed=0, method="faulty", warm_start=0).choose(1, "a", None)


@pytest.mark.parametrize("name", ["default", "frozen"])
def test_a_policy_may_not_take_a_name_that_is_stored_with_another_meaning(name):
    with installed(PACING_POLICIES, PACING_PLUGIN, **{name: "POLICY"}):
        assert list(PACING_POLICIES) == ["default", "fixed", "paper", "uniform"]
        with pytest.raises(PluginError, match=f"'{name}' of the package extras"):
            PACING_POLICIES.check()
