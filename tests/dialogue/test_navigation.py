"""Moving between lessons."""

from helpers import Student, course_of
from sample_lessons import SUM


def test_jumping_away_and_back_keeps_the_place_and_the_numbers():
    student = Student(course_of(SUM, other="## Say\nElsewhere.\n\n---"))
    student.says("17", "0")
    before = student.chat.state.stack[-1]
    assert "Elsewhere." in student.says("go to 2")
    assert "1. Lesson\n2. Other" in student.says("map")
    student.jumps("lesson")
    assert student.chat.state.stack[-1] == before
