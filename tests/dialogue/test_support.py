"""Hints, explanations and examples."""

import pytest
from helpers import Student, course_of
from sample_lessons import PROBLEM, SUM


def test_hints_climb_and_a_hinted_answer_is_not_unaided():
    student = Student(course_of(SUM))
    assert student.says("hnit pls") == "Start at 14."
    assert student.says("can I have hint 2") == "Count on 3."
    assert "another hint" in student.says("hint")
    student.says("thanks for the hint, it's 17")
    closed = student.logged("closed")[0]
    assert (closed.outcome, closed.unaided) == ("solved", False)


def test_explain_again_returns_to_the_question():
    heard = Student(course_of(SUM)).says("i dont get it")
    assert "Adding puts amounts together." in heard
    assert heard.endswith("What is 3 + 14?")


@pytest.mark.parametrize("seed", range(20))
def test_an_example_never_shares_the_open_answer(seed):
    heard = Student(course_of(SUM), seed).says("another example")
    assert "It is " in heard
    assert "It is 17." not in heard


def test_an_authors_example_comes_first():
    student = Student(course_of(SUM + "\n    ## Example\n\n    1 + 1 = 2\n"))
    assert "1 + 1 = 2" not in student.heard
    assert "1 + 1 = 2" in student.says("example")
    assert "It is " in student.says("example")


def test_asking_to_practise_a_step_gets_an_example():
    student = Student(course_of(PROBLEM))
    student.says("practise")
    assert [event.help for event in student.logged("helped")] == ["example"]
    assert student.at == "lesson#all"
