"""Practice, decisions, pauses, detours and conditions."""

import pytest
from helpers import Student, course_of
from sample_lessons import ROCK, SUM

from tutorloop import events
from tutorloop.dialogue import Plan, Tutor
from tutorloop.policies import certain


class Always:
    def __init__(self, *actions):
        self.actions = actions

    def odds(self, point, subject, allowed, context):
        return certain(next(a for a in self.actions if a in allowed), allowed, "test/1")


@pytest.mark.parametrize("seed", range(20))
def test_practice_is_the_check_with_another_draw(seed):
    student = Student(course_of(SUM), seed)
    student.says("17")
    practice, check = student.logged("asked")
    assert (practice.role, check.role) == ("practice", "main")
    assert sum(map(int, check.values.values())) != 17


@pytest.mark.parametrize("seed", range(10))
def test_graded_work_never_offers_a_draw_whose_answer_was_shown(seed):
    course = course_of("## Check: c\nlet: a = 1..3\nDouble @{a}\n- right `2a`")
    student = Student(course, seed, plan=Plan(graded=True))
    student.says("skip", "skip", "skip")
    assert sorted(event.values["a"] for event in student.logged("asked")) == ["1", "2", "3"]
    assert student.chat.state.done


def test_a_draw_in_which_branches_coincide_is_drawn_again():
    course = course_of("## Question: q\nlet: a = 1..3\nDouble @{a}\n- right `2a`\n- wrong `a^2`")
    assert {Student(course, seed).logged("asked")[0].values["a"] for seed in range(40)} == {
        "1",
        "3",
    }


def test_decisions_are_logged_with_a_fixed_policy():
    student = Student(course_of(SUM + ROCK))
    student.answers(), student.answers()
    pacing, tactic = student.logged("decided")
    assert pacing.allowed == ["explain+practice", "explain", "practice", "neither"]
    assert (pacing.action, pacing.propensity, pacing.policy) == ("explain+practice", 1, "fixed/1")
    assert (tactic.subject, tactic.allowed, tactic.action) == (
        "lesson#start",
        ["ask", "tell"],
        "ask",
    )
    for event in student.chat.events:
        assert events.decode(events.encode(event)) == event
        assert event.course == student.chat.course.version


def test_a_policy_can_leave_out_the_explanation_and_practice_and_tell_steps():
    student = Student(course_of(SUM + ROCK), tutor=Tutor(Always("neither", "tell")))
    assert "Adding puts" not in student.heard
    assert "Adding puts" in student.says("explain")
    assert "It has 98.0 J." in student.says("17")
    assert [event.outcome for event in student.logged("closed")] == ["solved", "taught", "taught"]
    assert student.logged("finished")[0].asked == 1


def test_a_pause_waits():
    student = Student(course_of("## Explain\nOne.\n\n---\n\nTwo.\n\n---\n\nThree."))
    assert "Two." not in student.says("not yet")
    assert "One." in student.says("explain again")
    assert "Two." in student.says("yse")
    assert "One." not in student.says("huh?")


HELPED = """
    ## Question: q

    attempts: 5

    What is 6 × 7?

    - right `42`
    - else: Try [a smaller one](other.md#small).
"""
SMALL = "## Help: small\nWhat is 6 × 1?\n- right `6`"


def test_shared_help_returns_and_is_not_repeated():
    student = Student(course_of(HELPED, other=SMALL))
    assert student.chat.course.order == ("lesson",)
    assert student.says("1").endswith("What is 6 × 1?")
    assert student.says("6").endswith("\nWhat is 6 × 7?")
    assert "smaller" not in student.says("2")
    assert student.at == "lesson#q"


def test_a_whole_lesson_can_be_reviewed():
    other = "## Explain\nTimes is repeated adding.\n\n## Check: c\nWhat is 2 × 2?\n- right `4`"
    student = Student(course_of(HELPED.replace("#small", ""), other=other))
    assert "Times is repeated adding.\nWhat is 2 × 2?" in student.says("idk")
    assert student.says("4").endswith("What is 6 × 7?")
    assert not student.logged("finished")


def test_detours_that_link_to_each_other_end():
    other = SMALL + "\n- else: [b](#b)\n\n## Help: b\nAnd 6 × 2?\n- right `12`\n- else: [a](#small)"
    student = Student(course_of(HELPED, other=other))
    student.says(*["0"] * 12)
    assert student.chat.state.done


BRANCHING = """
    ## Question: q

    What is 2 − 5?

    - right `-3`
    - wrong `3` (sign-flip)

    ## Say

    when: score < 100%

    Low.

    ## Say

    when: made sign-flip and solved q

    Flipped.

    ## Say

    when: not missed q or finished lesson

    Clean.
"""


@pytest.mark.parametrize(
    ("replies", "said"),
    [(["-3"], ["Clean."]), (["3", "-3"], ["Low.", "Flipped."]), (["3", "skip"], ["Low."])],
)
def test_branches_on_score_and_history(replies, said):
    heard = Student(course_of(BRANCHING)).says(*replies)
    assert [word for word in ("Low.", "Flipped.", "Clean.") if word in heard] == said
