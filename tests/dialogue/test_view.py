"""The buttons that are offered."""

from helpers import Student, course_of
from sample_lessons import SUM

from tutorloop.dialogue import view


def test_every_button_is_understood():
    course = course_of(SUM)
    for button in view(course, Student(course).chat.state).requests:
        student = Student(course)
        student.says(button)
        assert not student.logged("answered")
        assert student.logged("helped") or student.logged("closed")
