"""The engine as a whole."""

import pytest
from helpers import Student, course_of
from sample_lessons import SUM

from tutorloop.dialogue import Reply, Start, State, step
from tutorloop.errors import InputError


def test_the_tone_varies():
    lesson = "".join(f"## Question: q{n}\nType {n}\n- right `{n}`\n" for n in range(4))
    student = Student(course_of(lesson))
    assert len({student.says(str(n)).split("\n")[0] for n in range(4)}) == 4


def test_step_is_pure_and_guards_its_inputs():
    course = course_of(SUM)
    state, _, _ = step(course, State(seed=7), Start(time=0))
    before = state.dumps()
    assert step(course, state, Reply("17", time=5)) == step(course, state, Reply("17", time=5))
    assert state.dumps() == before
    with pytest.raises(InputError, match="another version"):
        step(course_of(SUM + "\n    ## Say\n\n    New."), state, Reply("17", time=5))
    with pytest.raises(InputError, match="at most 2,000"):
        step(course, state, Reply("1" * 2001, time=5))


def test_the_state_does_not_grow_with_the_turns():
    lesson = "".join(f"## Question: q{n}\nType {n}\n- right `{n}`\n" for n in range(300))
    student, sizes = Student(course_of(lesson)), []
    for _ in range(299):
        student.answers()
        sizes.append(len(student.chat.state.dumps()))
    assert max(sizes) < sizes[0] + 50
