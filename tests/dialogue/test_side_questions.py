"""Questions that a student asks along the way."""

import pytest
from helpers import Student, course_of
from sample_lessons import OPEN

from tutorloop.dialogue import Plan


@pytest.fixture
def student():
    return Student(course_of(OPEN))


@pytest.mark.parametrize(
    ("asked", "heard"),
    [
        ("what's rho?", "how much mass"),
        ("wait, wat does densty mean", "how much mass"),
        ("I don't know what density is", "how much mass"),
        ("Why does salt water freeze colder?", "gets in the way"),
        ("what is buoyancy", "giving this question away"),
        ("so why does ice float?", "giving this question away"),
        ("who is Archimedes?", "can't find that"),
    ],
)
def test_a_students_question_is_dealt_with_and_the_lesson_resumes(student, asked, heard):
    assert heard in student.says(asked)
    assert student.heard.endswith("Why does ice float on water?")
    assert "less dense" not in student.heard
    student.answers()
    assert student.logged("closed")[0].unaided


def test_what_was_held_back_is_told_once_the_question_is_over(student):
    student.answers()
    assert "less dense" in student.says("what is buoyancy")


def test_a_question_that_the_course_cannot_answer_goes_to_the_teacher():
    student = Student(course_of(OPEN), plan=Plan(teacher=True))
    assert "passed it to your teacher" in student.says("who is Archimedes?")
    assert [flag.text for flag in student.logged("flagged")] == ["who is Archimedes?"]


@pytest.mark.parametrize("reply", ["is it 4?", "how about 4?", "what about 4"])
def test_an_answer_put_as_a_question_is_an_answer(student, reply):
    student.answers()
    student.says(reply)
    assert student.logged("answered")[-1].verdict == "correct"
