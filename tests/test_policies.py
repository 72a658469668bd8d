"""Pacing, tactics, off-policy evaluation and a study's statistics. All students are simulated."""

import csv
import json
import os
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from helpers import Student, course_of, run

from tutorloop import grading
from tutorloop.authoring.check import check_course
from tutorloop.course import load_course
from tutorloop.dialogue import Plan, Reply, Tutor, view
from tutorloop.errors import InputError
from tutorloop.policies import (
    PacingBandit,
    certain,
    files,
    mdp,
    offpolicy,
    pacing,
    tactics,
    uniform,
)
from tutorloop.policies.rules import FEATURES, Tactic
from tutorloop.studies import design, stats

LESSON = """
    ## Explain

    Adding puts amounts together.

    ## Check: sum

    let: a = 100..900

    What is @{a} + 1?

    - right `a + 1`

    ## Question: after

    What is 6 × 7?

    - right `42`
"""


class Always:
    def __init__(self, action):
        self.action = action

    def odds(self, point, subject, allowed, context):
        return certain(self.action, allowed, "test") if self.action else uniform(allowed)


def paced(action):
    return Student(course_of(LESSON), tutor=Tutor(Always(action)), plan=Plan(graded=True))


def test_what_was_left_out_can_be_asked_for():
    student = paced("neither")
    assert "Practise first" in view(student.chat.course, student.chat.state).requests
    assert "amounts together" in student.says("explain")
    check = student.chat.state.stack[-1].values
    student.says("can i practice first")
    assert student.chat.state.stack[-1].values != check
    student.answers(), student.answers()
    assert [(e.correct, e.skipped) for e in student.logged("paced")] == [(True, False)]


@pytest.mark.parametrize(
    ("action", "score"), [("neither", 1), ("explain", 1), ("explain+practice", 0.5)]
)
def test_a_miss_on_what_was_left_out_lowers_no_score(action, score):
    student = paced(action)
    if "practice" in action:
        student.answers()
    student.says("1")
    assert ("amounts together" in student.answers()) == (action == "neither")
    student.answers()
    sheet = grading.rebuild(enumerate(student.chat.events), student.chat.course)
    assert grading.grade(sheet, student.chat.course, ("lesson",)).first == score
    assert student.logged("paced")[0].correct is False


def test_an_idle_tab_is_not_study_time():
    student = paced("neither")
    now = student.chat.state.clock
    for gap, text in ((20, "1"), (5000, "2"), (100, "skip")):
        student.chat.send(Reply(text, time=(now := now + gap)))
    assert student.logged("paced")[0].seconds == 20 + 30 + 100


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


def test_an_action_that_a_lesson_lacks_gets_no_chance():
    for method in ("default", "paper"):
        table = pacing.chances(
            method, pacing.Outcomes.of([]), np.array([[False, True, False, True]])
        )
        assert np.allclose(table[..., [1, 3]].sum(2), 1) and table[..., [1, 3]].min() > 0


def steps(seed, students, effect, skills=1, moderator=2):
    """The effect may differ by skill, or by student and skill. The moderator may by skill."""
    random, shape = np.random.default_rng(seed), (students, skills, 12)
    features, asked = random.normal(size=(*shape, 6)), random.random(shape) < 0.5
    before = random.uniform(0.2, 0.6, shape[:2])
    high = np.stack([features[:, k, :, at] for k, at in enumerate(np.resize(moderator, skills))], 1)
    match = np.where(asked == (high > 0), 1, -1).mean(2)
    after = (before + 0.15 + effect * match + random.normal(0, 0.08, shape[:2])).clip(0, 1)
    student, skill, _ = (axis.ravel() for axis in np.indices(shape))
    columns = (
        student,
        skill,
        asked.ravel(),
        np.full(asked.size, 0.5),
        before.repeat(12),
        after.repeat(12),
    )
    return tactics.Steps(
        *columns, features.reshape(-1, 6), [f"k{n}" for n in range(skills)], "abcdef"
    )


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


def test_the_papers_method_adopts_even_with_no_effect():
    assert mdp.greedy_ecr(steps(0, 60, 0))["k0"].adopted


def test_value_iteration_on_a_problem_worked_by_hand():
    # From state 0, action 1 earns 1 and leads to state 1, where action 0 earns 10 and ends.
    moves = mdp.Transitions(*map(np.array, ([0, 1, 0], [1, 0, 0], [1.0, 10, 3], [1, -1, -1], [0])))
    assert mdp.solve(moves, np.array([[0, 1]]))[0] == pytest.approx([10])


def test_the_induce_command(tmp_path):
    made = steps(0, 200, 0.2)
    with (tmp_path / "log.csv").open("w", newline="") as stream:
        table = csv.writer(stream, delimiter=";")
        table.writerow(
            ["Student", "Skill", "Action", "Propensity", "Pretest", "Posttest", *made.names, "note"]
        )
        for at, who in enumerate(made.student):
            scores = (made.pretest[at], "" if who == 7 else made.posttest[at])
            table.writerow(
                [
                    who,
                    "Work" if at else "work",
                    ("TELL", "Ask")[int(made.asked[at])],
                    "0,5",
                    *scores,
                    *made.features[at],
                    "x",
                ]
            )
    for method in ("default", "live", "greedy-ecr"):
        (found,) = json.loads(
            run("tactics", "induce", tmp_path / "log.csv", "--method", method, "--json").stdout
        )["skills"].values()
        assert (found["adopted"], "c" in found["features"], found["students"]) == (
            True,
            True,
            180 if method == "live" else 199,
        )


def test_the_energy_course_logs_every_feature_and_tells_what_it_would_ask():
    course = load_course("energy")
    report = check_course(course)
    assert report.errors + report.warnings == []
    every = [section for section in course.sections.values() if section.kind == "step"]
    assert len({step.lesson for step in every}) == 7 and len({step.skills for step in every}) == 8
    student = Student(course, tutor=Tutor(Always("")))
    while student.at:
        student.answers()
    made = [event for event in student.logged("decided") if event.point == "tactic"]
    named = {name for group in FEATURES.values() for name in group}
    assert len(made) == len(every) and set(made[-1].context) == named - {"mastery"}
    told = [event.action == "tell" for event in made]
    assert made[-1].context["share_asked"] == pytest.approx(1 - np.mean(told[:-1]), abs=0.001)
    assert sum(event.outcome == "taught" for event in student.logged("closed")) == sum(told)


@pytest.mark.parametrize("reply", ["KE = 1/2 m v^2", "K = mv^2/2"])
def test_a_formula_may_be_given_its_name(reply):
    assert "Yes" in Student(
        course_of("## Question: q\nKinetic energy?\n- right `m v^2 / 2`: Yes")
    ).says(reply)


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


def test_assignment_is_balanced():
    for count in range(1, 40):
        sizes = np.bincount([design.assign(7, n, 3) for n in range(count)], minlength=3)
        assert sizes.max() - sizes.min() <= 2
    assert sorted(design.assign_class(7, n, 4, 2) for n in range(4)) == [0, 0, 1, 1]


def test_power_and_false_positives():
    assert design.power(128, 0.4, runs=600) == pytest.approx(0.76, abs=0.05)
    assert design.power(200, 0, classes=8, runs=1500) < 0.065


def test_a_perfect_pretest_has_no_gain_and_a_crossover_cancels_order():
    gains = stats.learning_gain(np.array([0.5, 1, 0.2]), np.array([0.75, 0.9, np.nan]))
    assert stats.mean(gains) == (1, 0.5, None, None)
    first, noise = np.arange(40) % 2, np.random.default_rng(0).normal(0, 0.01, (2, 40))
    between = 0.3 + 0.1 * first + noise[0]
    after = between + 0.05 + 0.1 * (1 - first) + noise[1]
    assert stats.crossover(np.zeros(40), between, after, first).value == pytest.approx(
        0.1, abs=0.01
    )


def test_the_analyse_command_counts_classes_when_they_were_assigned(tmp_path):
    random, rows = np.random.default_rng(0), ["Group,Class,Pre-test,Post-test"]
    for room, level in enumerate((0, 3, 1, 5)):
        rows += [
            f"{('control', 'New')[room % 2]},{room},{n % 5},{n % 5 + level + random.random():.1f}"
            for n in range(30)
        ]
    (table := tmp_path / "t.csv").write_text("\n".join([*rows, "new,1,12,"]))
    alone, grouped = (
        json.loads(run("study", "analyse", table, "--out-of", 12, "--json", *more).stdout)
        for more in ((), ("--cluster", "class", "-o", tmp_path / "r.html"))
    )
    assert alone["posttest"]["test"]["p"] < 0.001 < 0.05 < grouped["posttest"]["test"]["p"]
    assert (grouped["flow"]["Assigned"]["New"], grouped["flow"]["Took the post-test"]["New"]) == (
        61,
        60,
    )
    assert "each counts once" in (tmp_path / "r.html").read_text("utf-8")


def test_reference_values_for_ancova_and_off_policy_evaluation(outside_data):
    folder = outside_data / "policies"
    found = json.loads(run("study", "analyse", folder / "electric_company.csv.gz", "--json").stdout)
    test = found["posttest"]["test"]
    figures = [test["contrasts"]["1"][name] for name in ("effect", "standard_error")]
    assert [*figures, test["f"], test["p"]] == pytest.approx(
        [4.733900, 1.160147, 16.649926, 6.62484e-05], rel=1e-5
    )
    log = files.read_decisions(folder / "obd_men_bts.csv.gz", "item_id", "click", "", ())
    found = offpolicy.evaluate(log, offpolicy.target_chances(log, "uniform"))
    assert [found[1].value, found[2].value, found[4]] == pytest.approx(
        [0.003008626, 0.003189423, 655.71], rel=1e-6
    )


def test_reference_values_for_expected_cumulative_reward():
    path = Path(os.environ.get("TUTORLOOP_TEST_DATA", ""), "policies", "deep_thought.csv.gz")
    if not path.is_file():
        pytest.skip("the Deep Thought log is absent")
    moves, table, names = files.read_episodes(path)
    chosen = "cumul_TotalPSTime difficultProblemCountSolved ruleScoreEQUIV F1Score ruleScoreIMPL"
    chosen += " ruleScoreSIMP cumul_NextStepClickCountWE SeenWEinLevel"
    raw, split = (
        table[:, [*map(names.index, text.split())]] for text in ("Level probDiff", chosen)
    )
    split = mdp.above_median(split)
    parts = (raw[:, :1], raw[:, 1:], raw, split[:, :1], split[:, :4], split)
    states = (np.unique(part, axis=0, return_inverse=True)[1].ravel() for part in parts)
    found = [mdp.solve(moves, numbered[None])[0][0] for numbered in states]
    assert found == pytest.approx(
        [11.636205, 22.008275, 30.895030, 15.157847, 35.383913, 46.419140], abs=1e-6
    )
