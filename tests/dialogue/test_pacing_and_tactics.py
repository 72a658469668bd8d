"""What the engine does with the pacing and tactics that a policy chooses."""

import numpy as np
import pytest
from helpers import Student, course_of

from tutorloop import grading
from tutorloop.authoring.check import check_course
from tutorloop.course import load_course
from tutorloop.dialogue import Plan, Reply, Tutor, view
from tutorloop.policies import (
    certain,
    uniform,
)
from tutorloop.policies.rules import FEATURES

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
