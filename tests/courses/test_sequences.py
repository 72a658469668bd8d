"""The bundled course. The transcripts follow Figure 1 of the MathBot paper."""

import pytest
from helpers import Student
from hypothesis import given, settings
from hypothesis import strategies as st

from tutorloop.authoring.check import check_course
from tutorloop.course import load_course

COURSE = load_course("sequences")
QUESTION = "What's the common difference of 2, 8, 14, 20, …?"


@pytest.fixture
def alice():
    student = Student(COURSE)
    student.jumps("common-difference")
    assert student.says("I'm ready").endswith(QUESTION)
    return student


def test_6_moves_on_to_a_new_question(alice):
    heard = alice.says("6")
    assert alice.messages[0].kind == "right"
    assert alice.messages[-1].kind == "question"
    assert QUESTION not in heard


def test_minus_6_gets_feedback_on_the_sign_which_changes_the_second_time(alice):
    assert alice.says("-6").startswith("Almost! The common difference is negative only when")
    assert alice.says("-6") == "Take the first term away from the second."
    assert [event.tag for event in alice.logged("answered")] == ["sign-flip"] * 2


def test_26_is_sent_back_to_the_question(alice):
    assert alice.says("26") == "That's the next term. Have another look at the question."


def test_alices_whole_path():
    alice = Student(COURSE)
    assert alice.heard.endswith("What number comes next in 2, 4, 6, 8, …?")
    assert alice.says("10").startswith("Good work!")
    while QUESTION not in alice.heard:
        alice.answers()
    assert "a step back.\nHow far apart are the first two terms of 2, 8" in alice.says("2")
    assert alice.says("6").endswith("How far apart are the 2nd and 3rd terms?")
    assert alice.says("6").endswith(QUESTION)
    assert alice.says("I think it's -6").startswith("Almost!")
    assert "How far apart" not in alice.heard
    alice.says("6")
    assert alice.messages[0].kind == "right"
    assert "This one is different" in alice.answers()  # a decreasing sequence, after the check


def test_not_knowing_then_failing_the_sub_question_reviews_one_prerequisite(alice):
    assert "How far apart are the first two terms" in alice.says("I don't know")
    assert "review what terms are.\nWhat is the 2nd term of" in alice.says("10")
    assert alice.at == "terms#name-a-term"
    assert "How far apart are the first two terms" in alice.answers()
    assert alice.says("6", "6").endswith(QUESTION)
    asked = [event.question for event in alice.logged("asked")]
    assert [name for name in asked if name.startswith("terms")] == ["terms#name-a-term"]


def test_it_passes_check_with_eleven_full_lessons_and_a_quiz_of_twelve():
    report = check_course(COURSE)
    assert (report.lessons, report.quizzes, report.errors, report.warnings) == (11, 1, [], [])
    for name in COURSE.order[:-1]:
        path = COURSE.lessons[name].path
        assert {"explain", "check"} <= {section.kind for section in path}
    assert len(COURSE.lessons["quiz"].path) == 12


@pytest.mark.parametrize("seed", range(5))
def test_a_student_who_knows_it_all(seed):
    student = Student(COURSE, seed)
    while not student.chat.state.done:
        student.answers()
    assert "You got 20 out of 20." in student.heard
    assert {event.verdict for event in student.logged("answered")} == {"correct"}
    assert sum(event.role == "practice" for event in student.logged("closed")) == 11


@pytest.mark.parametrize(
    "reply", ["idk", "hint", "999", "asdf", "", "no", "yes", "explain again", "example", "6 or 7"]
)
def test_nobody_gets_stuck_saying_one_thing(reply):
    student = Student(COURSE)
    for _ in range(1000):
        student.says(reply)
    assert student.chat.state.done
    assert len(student.logged("closed")) == len(student.logged("asked"))


@settings(max_examples=40)
@given(
    st.integers(0, 2**53),
    st.lists(
        st.sampled_from(["idk", "hint", "skip", "ready", "example", "explain", "3", "A", "map"])
        | st.builds("go to {}".format, st.integers(0, 13))
        | st.text(max_size=20)
        | st.none(),
        min_size=30,
        max_size=80,
    ),
)
def test_the_tutor_always_answers(seed, replies):
    student = Student(COURSE, seed)
    for reply in replies:
        known = reply is None and student.at
        assert student.answers() if known else student.says(reply or "")
