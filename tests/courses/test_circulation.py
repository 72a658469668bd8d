"""The bundled course on circulation."""

from helpers import Student

from tutorloop.authoring.check import check_course
from tutorloop.course import load_course


def test_the_circulation_course():
    course = load_course("circulation")
    report = check_course(course)
    assert report.errors + report.warnings == []
    assert sum(s.question.is_open for s in course.sections.values() if s.question) >= 15
    assert "model-written" in " ".join(course.credits)
    student = Student(course)
    for asking in ("what's TPR?", "whats TPR mean"):
        assert "oppose the flow" in student.says(asking)
    while student.at:
        student.answers()
    assert all(event.unaided for event in student.logged("closed"))
