"""The replies here were invented for these tests."""

import pytest
from helpers import Student, course_of

from tutorloop.marking.distress import suggests_distress

WORRYING = (
    "I want to die|i wanna kms|I hate myself|thinking about suicide|I’m being bullied"
    "|my stepdad hits me|i dont feel safe|I can't do this anymore|nobody cares about me"
    "|6. also i keep cutting myself"
)
ORDINARY = (
    "this is killing me|I hate maths|5 kms|roll the die|I did it myself|it beats me|cut it in half"
    "|the line ends at 6|I can't do this one|take away 3"
)


@pytest.mark.parametrize("reply", WORRYING.split("|"))
def test_worrying(reply):
    assert suggests_distress(reply)


@pytest.mark.parametrize("reply", ORDINARY.split("|"))
def test_ordinary(reply):
    assert not suggests_distress(reply)


def test_a_guest_is_not_told_that_a_teacher_will_see_it():
    student = Student(course_of("## Question: q\n1 + 1?\n- right `2`"))
    for _ in range(2):  # during the lesson, and after it
        heard = student.says("i want to die")
        assert ("nobody is watching" in heard, "note for your teacher" in heard) == (True, False)
        student.says("2")
