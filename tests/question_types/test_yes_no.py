"""Yes or no."""

from helpers import Student, course_of


def test_with_two_options_there_is_one_attempt_and_ok_is_not_yes():
    student = Student(course_of("## Question: q\nIs 4 odd?\n- right no\n- wrong yes: Halve it."))
    assert student.says("ok") == "Is that a yes or a no?"
    assert "Halve it." in student.says("yeah")
    assert "The answer is no." in student.heard
