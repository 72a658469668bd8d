"""Errors that are carried from one step to the next."""

from helpers import Student, course_of
from sample_lessons import ROCK


def test_an_error_carried_forward_is_recognised_and_costs_nothing():
    student = Student(course_of(ROCK))
    student.says("49 J", "skip")
    assert "Your method is right" in student.says("7 m/s")
    assert "What are its units?" in student.says("9.9")
    student.says("35.6 km/h")
    assert student.logged("closed")[-1].unaided


def test_in_a_quiz_an_error_carried_forward_earns_the_mark():
    student = Student(course_of("    ---\n    kind: quiz\n    ---\n" + ROCK))
    assert "You got 1 out of 2." in student.says("49 J", "7 m/s")
