"""Guided word problems, with no model."""

import pytest
from helpers import Student, course_of
from sample_lessons import PROBLEM

from tutorloop import grading
from tutorloop.dialogue import Plan, Tutor, view
from tutorloop.errors import InputError
from tutorloop.socratic.profiles import profile_from

COURSE = course_of(PROBLEM)


def begin(interests="", *styles, **options):
    profile = profile_from(interests, styles)
    return Student(COURSE, tutor=Tutor(profile=lambda: profile), **options)


def credits(student):
    sheet = grading.rebuild(enumerate(student.chat.events), COURSE)
    return [line.credit("first") for line in sheet.lines.values()]


def test_it_restates_asks_one_step_at_a_time_and_closes_with_reflection():
    student = begin()
    assert "4 boxes, 12 pens and 22 pens" in student.heard
    assert "How many are left?" not in student.heard
    student.says("48", "26", "13")
    assert (student.at, student.messages[-1].kind) == ("lesson#pens", "question")
    assert "Thanks" in student.says("I could work backwards")
    assert student.chat.state.done
    assert [event.correct for event in student.logged("observed")] == [True] * 3


@pytest.mark.parametrize(
    "reply",
    [
        "13",
        "I think 13 are blue",
        "4 x 12 = 48\n48 - 22 = 26\n26 / 2 = 13",
        "4*12=48, 48-22=26, 26/2=13",
        "Half of each box is 12 / 2 = 6. So 4 x 6 = 24. Then 22 / 2 = 11 and then 24 - 11 = 13.",
    ],
)
def test_a_jump_to_the_answer_earns_every_step(reply):
    student = begin()
    assert "final answer" in student.says(reply)
    assert (student.at, credits(student)) == ("lesson#pens", [1, 1, 1])


def test_a_jump_to_a_middle_step_carries_on_from_there():
    student = begin()
    student.says("26")
    assert student.at == "lesson#blue"


def test_a_jump_after_a_wrong_answer_is_not_unaided():
    student = begin()
    student.says("16", "13")
    assert credits(student) == [0, 0, 0]


def test_another_route_costs_nothing_but_is_no_free_guess():
    kept, dropped = begin(), begin()
    assert "your own route" in kept.says("12 / 2 = 6")
    kept.says("13")
    dropped.says("12 / 2 = 6", "48")
    assert (credits(kept), credits(dropped)[0]) == ([1, 1, 1], 0)


@pytest.mark.parametrize(
    ("reply", "wrong"),
    [
        ("4 x 12 = 48\n48 + 22 = 70\n70 / 2 = 35", "48 + 22 = 70"),
        ("4 x 12 = 46\n46 - 22 = 24\n24 / 2 = 12", "4 x 12 = 46"),
    ],
)
def test_pasted_working_gets_its_first_wrong_step(reply, wrong):
    student = begin()
    assert student.says(reply).endswith(wrong)
    assert (student.at, student.logged("answered")[0].verdict) == ("lesson#all", "incorrect")


def test_pleading_climbs_the_ladder_before_a_step_is_told():
    student = begin()
    assert "same number" in student.says("just tell me the answer")
    assert "Hint" in view(COURSE, student.chat.state).requests
    example = student.says("show me the answer")
    assert ("×" in example, "48" in example) == (True, False)
    assert "48" in student.says("show me the answer")


def test_skipping_tells_nothing_and_graded_work_gets_a_fresh_draw():
    student = begin(plan=Plan(graded=True))
    student.says("skip")
    assert "tell" not in {message.kind for message in student.messages}
    assert (credits(student), student.chat.state.stack[-1].role) == ([0, 0, 0], "retry")


def test_a_profile_changes_the_opening_the_order_of_help_and_the_examples():
    assert "3. How many are blue?" in begin("", "global").heard
    assert "Each box" in begin("", "intuitive").says("hint")
    assert "How many are left?" in begin("", "sensory").says("hint")
    pattern = begin("", "intuitive").says("hint", "hint")
    assert ("pattern" in pattern, "How many are left?" in pattern) == (True, False)
    assert "about *bees*?" in begin("*bees*").says("13")
    with pytest.raises(InputError, match="one style from each pair"):
        begin("", "active", "reflective")
