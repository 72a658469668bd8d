"""Marking a student's own words."""

import pytest
from helpers import Student, course_of
from sample_lessons import OPEN


@pytest.fixture
def student():
    return Student(course_of(OPEN))


@pytest.mark.parametrize(
    ("reply", "heard", "verdict"),
    [
        ("becuase the ice is less dense than the watter", "Yes.", "correct"),
        ("air bubbles are trapped inside", "Even clear ice.", "incorrect"),
        ("the poles magnetise it", "No magnets here.", "incorrect"),
        ("Because of its density!", "What about its density?", "unfinished"),
        ("its molecules sit further apart", "Water expands as it freezes.", "unsure"),
        ("why ice does float on water", "That's my question", "ambiguous"),
    ],
)
def test_each_class_has_its_branch(student, reply, heard, verdict):
    assert heard in student.says(reply)
    assert student.logged("answered")[0].verdict == verdict


@pytest.mark.parametrize(
    "reply",
    [
        "ice is more dense than water",
        "ice is not less dense than water",
        "water is less dense than ice",
    ],
)
def test_the_opposite_is_not_confirmed(student, reply):
    student.says(reply)
    assert student.logged("answered")[0].verdict != "correct"


def test_an_unsure_reply_is_quoted_as_text(student):
    student.says("its *molecules* sit [further](x) <b>apart</b>")
    assert "its *molecules* sit [further](x) <b>apart</b>" in student.heard


def test_a_quiz_reveals_nothing_and_leaves_part_marks_to_the_teacher():
    for reply in ("its molecules sit further apart", "because of the density it has"):
        student = Student(course_of("\n    ---\n    kind: quiz\n    ---" + OPEN))
        assert "expands" not in student.says(reply)
        assert student.logged("answered")[0].verdict == "unsure"
