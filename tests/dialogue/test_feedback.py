"""What the tutor says about answers."""

import pytest
from helpers import Student, course_of
from sample_lessons import SUM


def test_feedback_depends_on_the_attempt_and_ends_with_the_worked_answer():
    student = Student(course_of(SUM))
    assert student.says("11") == "You subtracted."
    assert student.says("11") == "Still subtracting."
    assert "It is 17." in student.says("11")
    closed = student.logged("closed")[0]
    assert (closed.outcome, closed.attempts, closed.unaided) == ("told", 3, False)


def test_replies_that_are_not_answers_cost_no_attempt():
    student = Student(course_of(SUM))
    assert student.says("3") == "That's one of them."
    assert "a closing “)” is missing" in student.says("(17")
    assert "more than one answer" in student.says("17 or 18")
    assert "what the question gives you" in student.says("3 + 14")
    assert student.says("17").startswith("Yes.")
    assert student.logged("closed")[0].unaided


def test_slips_are_diagnosed_without_a_branch():
    assert Student(course_of(SUM)).says("-17") == "Close! Check the sign."


@pytest.mark.parametrize(("reply", "outcome"), [("skip", "skipped"), ("just tell me", "told")])
def test_giving_up_shows_the_worked_answer(reply, outcome):
    student = Student(course_of(SUM))
    assert "It is 17." in student.says(reply)
    assert student.logged("closed")[0].outcome == outcome


def test_working_is_pointed_at():
    student = Student(course_of("## Question: q\nSolve $2x + 3 = 11$.\n- right `4`"))
    assert "Check line 2" in student.says("2x = 8\nx = 16")
