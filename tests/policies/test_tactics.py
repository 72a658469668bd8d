"""Finding ask-or-tell rules, on simulated students."""

import msgspec
import numpy as np
import pytest
import statsmodels.api as sm
from samples.decision_logs import steps
from statsmodels.stats.multitest import multipletests

from tutorloop.policies import (
    tactics,
)
from tutorloop.policies.rules import Tactic


def test_the_default_finds_the_rule_and_rarely_one_that_is_not_there():
    found = tactics.induce(steps(0, 300, 0.1))["k0"]
    assert [*map(str, found.rules)] == ["If c is over 0, ask.", "If c is at most 0, tell."]
    assert (found.chance_of_asking({"c": 1}), found.chance_of_asking({})) == (0.9, 0.5)
    assert sum(tactics.induce_live(steps(n, 130, 0))["k0"].adopted for n in range(150)) <= 9
    assert all(tactic.features == ["c"] for tactic in tactics.induce(steps(0, 40, 0.1, 8)).values())


def adopting(found):
    return [at for at, tactic in enumerate(found.values()) if tactic.adopted]


@pytest.mark.parametrize("method", [tactics.induce, tactics.induce_live])
@pytest.mark.parametrize(("helped", "skills"), [(1, 40), (10, 40), (39, 40), (4, 8), (7, 8)])
def test_a_rule_is_adopted_only_in_the_skills_that_it_helps(method, helped, skills):
    found = method(steps(1, 300, 0.1 * (np.arange(skills) < helped), skills))
    assert adopting(found) == [*range(helped)]
    assert found[f"k{helped}"].evidence.startswith("Some other skills have a rule, but none")


def test_small_skills_that_agree_borrow_and_say_so():
    worlds = [tactics.induce(steps(seed, 40, 0.1, 8)) for seed in range(20)]
    assert sum(t.features == ["c"] for found in worlds for t in found.values()) >= 0.95 * 160
    made = steps(0, 300, 0.1 * (np.arange(8) < 6), 8)
    found = tactics.induce(made.rows((made.skill > 0) | (made.student < 24)))
    assert adopting(found) == [*range(6)]
    assert [name for name, tactic in found.items() if tactic.borrowed] == ["k0"]
    assert found["k0"].evidence.startswith("This rule is borrowed from other skills.")
    assert found["k0"].evidence.endswith("Of the 8 skills tested, 6 support it.")


@pytest.mark.parametrize(
    ("own", "others", "students", "supports"),
    [(1.5, 2.2, 64, True), (-0.1, 2.2, 64, False), (1.5, 4.8, 300, False), (3, 4.8, 300, True)],
)
def test_skills_that_agree_do_not_overrule_one_that_does_not(own, others, students, supports):
    helped = tactics._helped(np.array([own] + [others] * 39), np.full(40, students))
    assert helped.tolist() == [supports] + [True] * 39


def test_faint_results_do_not_pass_for_agreement():
    worlds = [tactics.induce(steps(n, 24, 0.08 * (np.arange(40) < 20), 40)) for n in range(10)]
    assert sum(at >= 20 for found in worlds for at in adopting(found)) <= 0.05 * 200


def test_each_group_of_skills_gets_its_own_rule():
    effects, moderators = np.repeat([0.1, -0.1, 0.1, 0], 5), np.repeat([2, 2, 4, 2], 5)
    found = [*tactics.induce(steps(0, 150, effects, 20, moderators)).values()]
    firsts = [t.adopted and (*t.features, t.rules[0].action) for t in found]
    assert firsts == [("c", "ask")] * 5 + [("c", "tell")] * 5 + [("e", "ask")] * 5 + [False] * 5
    assert any(tactic.borrowed for tactic in found)


def test_a_feature_that_only_resembles_the_right_one_is_not_borrowed():
    made = steps(0, 40, 0.1, 8)
    made.features[:, :2] = 0.9 * made.features[:, 2:3] + 0.4 * made.features[:, :2]
    assert [t.features for t in tactics.induce(made).values()] == [["c"]] * 8


def test_a_skill_that_was_never_put_to_the_test_borrows_nothing():
    made = steps(0, 40, 0.1, 8)
    made.asked[made.skill == 0], made.propensity[made.skill == 0] = True, 1
    assert adopting(tactics.induce(made)) == [*range(1, 8)]


@pytest.mark.parametrize(("skills", "early", "borrowed"), [(8, 0.1, True), (1, 0.3, False)])
def test_a_live_rule_is_dropped_when_more_students_do_not_bear_it_out(skills, early, borrowed):
    effects = np.full((590, skills), 0.1)
    effects[:36, 0], effects[36:, 0] = early, 0
    made = steps(0, 590, effects, skills)
    first = tactics.induce_live(made.rows(made.student < 36))["k0"]
    assert (first.adopted, first.borrowed) == (True, borrowed)
    assert adopting(tactics.induce_live(made)) == [*range(1, skills)]


def test_many_skills_rarely_adopt_a_rule_that_is_not_there():
    assert sum(bool(adopting(tactics.induce(steps(n, 30, 0, 4)))) for n in range(200)) <= 10


def test_a_tactic_from_an_earlier_release_loads():
    stored = {"adopted": True, "rules": [], "students": 99, "evidence": ""}
    assert not msgspec.convert(stored, Tactic).borrowed


@pytest.mark.parametrize("skills", [1, 3])
def test_candidates_get_t_tests_with_bonferronis_correction(skills):
    made = steps(0, 50, 0.15, skills)
    own = [made.rows(made.skill == at) for at in range(skills)]
    parts = [tactics._evidence(one, np.zeros(6)) for one in own]
    for one, part in zip(own, parts, strict=True):
        misses = sm.OLS(one.posttest[::12], sm.add_constant(one.pretest[::12])).fit().resid
        assert part.gains == pytest.approx(misses / misses.std())
    gains, matches = map(np.concatenate, zip(*parts, strict=True))
    models = [sm.OLS(gains, column) for column in matches.T]
    for model in models:
        model.df_resid = len(gains) - 2 * skills - 1  # each skill has spent two on its pre-test
    fits = [model.fit() for model in models]
    assert tactics._t_values(parts)[0] == pytest.approx([fit.tvalues[0] for fit in fits])
    passed, corrected, *_ = multipletests([fit.pvalues[0] for fit in fits], 0.05, "bonferroni")
    expected = {(at, np.sign(fits[at].params[0])): corrected[at] for at in np.flatnonzero(passed)}
    assert expected and tactics._significant(parts, 0.05) == pytest.approx(
        expected, rel=1e-6, abs=0
    )
