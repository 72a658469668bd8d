"""The bundled word problems."""

from helpers import Student

from tutorloop.authoring.check import check_course
from tutorloop.course import load_course


def test_the_bundled_problems_can_all_be_solved_by_steps():
    course = load_course("word-problems")
    assert sum(section.guided for section in course.sections.values()) == 30
    assert check_course(course).errors == []
    student = Student(course)
    while not student.chat.state.done:
        student.answers()
    assert {event.outcome for event in student.logged("closed")} == {"solved"}
